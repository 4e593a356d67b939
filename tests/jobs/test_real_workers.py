"""A real server, real Celery workers and real kills."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support import files, servers, services
from tests.support.processes import Script, wait_for
from tests.support.real import GRON, ROOT, RUN


@pytest.fixture
def site(make_site):
    return make_site(LEADERBOARD_LEASE_SECONDS="2")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A run that takes long enough to be killed in the middle of."""
    folder = tmp_path_factory.mktemp("large") / "run"
    evals = {task: files.records(failing=3, task=task) for task in files.all_tasks()}
    return files.packed(files.run_folder(folder, evals))


def test_the_curl_lines_in_the_docs(site, archive, tmp_path):
    services.program("curl")
    upload, status, publish = re.search(r"```sh\n(curl.*?)```", (ROOT / "docs/admin.md").read_text(), re.S)[
        1
    ].splitlines()
    shutil.copy(archive, tmp_path / "run.tar.gz")
    with site.serving("--no-sample") as server:
        variables = site.environment | {
            "SITE": server.url,
            "TOKEN": Script(site, server).token,
            "no_proxy": "*",
        }

        def shell(line):
            return json.loads(subprocess.check_output(line, shell=True, cwd=tmp_path, env=variables))

        assert shell(upload)["id"] == 1
        wait_for(lambda: shell(status)["state"] == "ready")
        assert shell(publish)["run"] == RUN
        assert server.api(f"runs/{RUN}/")["tasks_attempted"] == 195
        assert list((site.home / "files/uploads").iterdir()) == []


def test_a_killed_workers_job_is_taken_up_again_and_done_once(site, large):
    with site.serving("--no-sample", "--no-worker") as server:
        script = Script(site, server)
        upload = script.start(large)
        [message] = (site.home / "spool").iterdir()
        shutil.copy(message, message.with_name(f"0{message.name}"))
        with site.start("worker"):
            wait_for(lambda: site.query("SELECT 1 FROM leaderboard_job WHERE state = 'running'"))
        assert script.curl(f"{upload}/")["state"] == "checking"
        with site.start("worker"), site.start("worker"):
            assert script.until(upload, "ready", "failed")["previews"][0]["tasks_attempted"] == 200
    assert site.query("SELECT attempts FROM leaderboard_job") == [(2,)]
    assert site.query("SELECT COUNT(*) FROM leaderboard_result") == [(200,)]


def test_two_uploads_of_one_id_at_the_same_moment_make_one_run(site, tmp_path):
    about = files.manifest("same")
    paths = [
        files.packed(files.run_folder(tmp_path / str(n), {GRON: files.records(n)}, about)) for n in range(4)
    ]
    with site.serving("--no-sample") as server, ThreadPoolExecutor() as pool:
        script = Script(site, server)
        uploads = list(pool.map(script.start, paths))
        for upload in uploads:
            script.until(upload, "ready")
        answers = list(pool.map(lambda upload: script.curl(f"{upload}/publish/", "-X", "POST"), uploads))
        assert server.api("runs/?search=same")["count"] == 1
    assert (
        sorted(answer.get("state") or "replace" * ("replace" in answer["detail"]) for answer in answers)
        == ["published"] + ["replace"] * 3
    )


def test_killing_an_import_leaves_no_half_of_a_run(site, large):
    def is_writing():
        with closing(sqlite3.connect(site.home / "leaderboard.sqlite3", timeout=0)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    with site.start("import_results", large):
        wait_for(is_writing)
    counts = "SELECT (SELECT COUNT(*) FROM leaderboard_revision), (SELECT COUNT(*) FROM leaderboard_result)"
    assert site.query(counts) in ([(30, 0)], [(31, 200)])
    site.run("import_results", large)
    assert site.query(counts) == [(31, 200)]


def test_a_worker_that_was_busy_while_redis_was_away_takes_jobs_again(make_site, tmp_path, large):
    with servers.redis() as redis:
        site = make_site(CELERY_BROKER_URL=redis.url, LEADERBOARD_LEASE_SECONDS="4")
        with site.serving("--no-sample", "--no-worker") as server:
            script, small = Script(site, server), files.write(tmp_path / "score.json", {GRON: 1})
            script.start(large)
            reserved = script.start(small)
            with site.start("worker", "--concurrency=1"):
                wait_for(lambda: site.query("SELECT 1 FROM leaderboard_job WHERE stage = 'Reading'"))
                redis.stop(signal.SIGKILL)
                wait_for(lambda: site.query("SELECT 1 FROM leaderboard_job WHERE state = 'done'"))
                time.sleep(2)
                redis.start()
                for key in (reserved, script.start(small)):
                    assert script.until(key, "ready", "failed")["state"] == "ready"
