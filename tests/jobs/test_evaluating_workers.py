"""Evaluations on real Celery workers, which really die."""

import shutil

import docker

from scoring.sandbox.engine import LEASE_LABEL, SITE_LABEL
from tests.support import files, services, solutions
from tests.support.processes import Script, wait_for
from tests.support.solutions import ROMAN, solution


def test_a_killed_worker_is_swept_up_after_and_finished_tasks_are_not_repeated(evaluating_site, tmp_path):
    site = evaluating_site
    solution(tmp_path / "run", ROMAN, build="false")
    packed = files.packed(solution(tmp_path / "run", build="echo Half way; sleep 4; false"))
    base = services.docker_engine()["LEADERBOARD_EVAL_BASE_IMAGE"]
    strangers = docker.from_env().containers.create(
        base, "true", labels={SITE_LABEL: "another site", LEASE_LABEL: "ended"}
    )
    with site.serving("--no-sample", "--no-worker") as server:
        script = Script(site, server, "evaluations")
        key = script.start(packed)
        [message] = (site.home / "spool").iterdir()
        shutil.copy(message, message.with_name(f"0{message.name}"))
        with site.start("worker", "--concurrency=1"):
            wait_for(lambda: site.query("SELECT 1 FROM scoring_taskevaluation WHERE log LIKE '%Half way%'"))
        assert solutions.leftovers(site.identity)
        with site.start("worker"), site.start("worker"):
            assert script.until(key, "done", "blocked")["counts"] == {"scored": 2}
    attempts = site.query("SELECT kind, attempts FROM leaderboard_job ORDER BY id")
    assert [count for kind, count in attempts if kind != "analyse_revision"] == [1, 1, 2, 1]
    strangers.remove()


def test_cancelling_or_stopping_serve_ends_a_build_and_uploads_do_not_wait(evaluating_site, tmp_path):
    site = evaluating_site
    with site.serving("--no-sample") as server:
        script, uploads = Script(site, server, "evaluations"), Script(site, server)
        key = script.start(files.packed(solution(tmp_path / "run", build="echo Half way; sleep 600")))
        wait_for(lambda: site.query("SELECT 1 FROM scoring_taskevaluation WHERE log LIKE '%Half way%'"))
        uploads.until(uploads.start(files.write(tmp_path / "score.json", {ROMAN: 1})), "ready")
        assert script.curl(f"{key}/cancel/", "-X", "POST")["state"] == "cancelled"
        wait_for(lambda: not solutions.leftovers(site.identity), 30)

        script.start(files.packed(solution(tmp_path / "again", build="echo Once more; sleep 600")))
        wait_for(lambda: site.query("SELECT 1 FROM scoring_taskevaluation WHERE log LIKE '%Once more%'"))
        server.process.terminate()
        assert server.process.wait() == 0
        assert solutions.leftovers(site.identity) == []
    assert site.query("SELECT state, attempts FROM leaderboard_job ORDER BY id")[-1] == ("queued", 0)
