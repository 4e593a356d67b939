"""Wrong settings for PostgreSQL, Redis and S3, and those services going away."""

import signal
import urllib.error

import pytest
from django.core.exceptions import ImproperlyConfigured

from leaderboard.project import environment, services
from tests.support import files, servers
from tests.support.processes import Script
from tests.support.real import GRON


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("DATABASE_URL", "postgres://user:hunter2/x@127.0.0.1/site", "write / "),
        ("DATABASE_URL", "postgres://user:1#hunter2@127.0.0.1/site", "write / "),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1/site?sslmod=require", "unknown option: sslmod"),
        ("CELERY_BROKER_URL", "redis://:hunter2?@127.0.0.1/0", "write / "),
        ("LEADERBOARD_CACHE_URL", ":hunter2@127.0.0.1:6379", "start with redis://"),
        ("LEADERBOARD_S3_ENDPOINT", "127.0.0.1:9000", "start with https://"),
        ("LEADERBOARD_SECRET_KEY", "hunter2", "32 random characters"),
    ],
)
def test_a_bad_setting_is_named_but_not_shown(monkeypatch, tmp_path, variable, value, words):
    def read():
        services.database(tmp_path), services.broker(), services.caches(), services.storage(tmp_path)
        environment.secret_key(tmp_path)

    monkeypatch.setenv("LEADERBOARD_S3_BUCKET", "bucket")
    monkeypatch.setenv(variable, value)
    with pytest.raises(ImproperlyConfigured, match=f"^{variable} .*{words}") as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


def test_an_encoded_password_and_options_arrive(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgresql://user:a%2Fb@c@127.0.0.1/site?connect_timeout=9")
    found = services.database(tmp_path)
    assert (found["PASSWORD"], found["OPTIONS"]["connect_timeout"]) == ("a/b@c", 9)


def test_a_start_warns_of_each_service_that_is_not_usable(make_site, tmp_path):
    with servers.redis() as redis, servers.s3(tmp_path / "s3") as (_, bucket):
        wrong = dict.fromkeys(("CELERY_BROKER_URL", "LEADERBOARD_CACHE_URL"), f"{redis.url}/99")
        site = make_site(**bucket | wrong | {"LEADERBOARD_S3_BUCKET": "misspelt"})
        with site.serving("--no-sample", "--no-worker") as server:
            assert "Resolved" in server.get("/")
    warnings = [line for line in server.log.read_text().splitlines() if line.startswith("Warning")]
    causes = ("DB index is out of range", "DB index is out of range", "NoSuchBucket")
    assert [cause in line for cause, line in zip(causes, warnings, strict=True)] == [True] * 3


def test_an_outage_is_never_kept_as_an_answer_and_a_silent_redis_holds_nothing(make_site, tmp_path):
    content = files.evaluation(files.records(1), {"text": "The traceback"})
    run = files.add_trajectory(files.run_folder(tmp_path / "run", {GRON: content}))
    with servers.redis() as redis, servers.s3(tmp_path / "s3") as (s3, bucket):
        site = make_site(**bucket, CELERY_BROKER_URL=redis.url, LEADERBOARD_CACHE_URL=redis.url)
        site.run("import_results", run)
        with site.serving("--no-sample", "--no-worker") as server:
            s3.stop()
            for path in (f"/runs/run/tasks/{GRON}/", f"/api/v1/runs/run/results/{GRON}/trajectory/"):
                with pytest.raises(urllib.error.HTTPError, match="503"):
                    server.get(path)
            s3.start()
            assert "The traceback" in server.get(f"/runs/run/tasks/{GRON}/")

            script = Script(site, server)
            redis.process.send_signal(signal.SIGSTOP)
            try:
                assert (
                    script.curl("", "--max-time", "60", "-F", f"file=@{files.packed(run)}")["state"]
                    == "queued"
                )
            finally:
                redis.process.send_signal(signal.SIGCONT)
