"""Leaves a job of each kind in a site's queue, for a later release's worker to do."""

from scripts.record_release import database
from scripts.record_release.filling import post_challenge
from scripts.record_release.inputs import OWN_TASKS, TASKS
from scripts.record_release.site import wait_until


def wait_until_idle(site):
    """Waits until the worker has done every job and taken every message."""

    def is_idle():
        return not database.unfinished_job_kinds(site.home) and not any(site.home.glob("spool/*.msg"))

    wait_until(is_idle, "the worker to finish its jobs")


def leave_jobs_waiting(site, inputs, *, admin, api, team, held, verification):
    """Queues a job of each kind while no worker runs.

    Returns, for each kind, an address and what it answers once a worker without an engine has done the job.
    """
    site.run("import_results", inputs / "unanalysed.tar.gz")
    upload = api.create("/api/v1/uploads/", file=inputs / "waiting.tar.gz", publish=True, id="waited")
    admin.submit("/manage/sync/", {})
    api.post("/api/v1/runs/revised/fetch/")
    unplanned = api.create("/api/v1/evaluations/", file=inputs / "unplanned.tar.gz")
    api.post(f"{held}review/", task=OWN_TASKS[0], decision="reject", reason="It has a conftest.py.")
    unsolved = f"{verification}tasks/{OWN_TASKS[2]}/"
    no_solution = api.get_json(unsolved)["errors"]
    api.post(f"{verification}retry/")
    challenge = post_challenge(api, word="waiting")
    feedback = team.create("/api/v1/feedback/", task=OWN_TASKS[0], file=inputs / "solution.tar.gz")
    return {
        "analyse_revision": {
            "address": "/api/v1/runs/unanalysed/behaviour/",
            "answer": {"trajectories": len(TASKS)},
            # Publishing sends no message for this job, and leaves it to a worker's sweep.
            "has_message": False,
        },
        "check_upload": {"address": upload, "answer": {"state": "published", "run": "waited"}},
        "sync_registry": {"address": "/api/v1/runs/synced-later/", "answer": {"id": "synced-later"}},
        "fetch_details": {"address": "/api/v1/runs/revised/fetch/", "answer": {"state": "done"}},
        "plan_evaluation": {"address": unplanned, "answer": {"tasks": [{"task": OWN_TASKS[0]}]}},
        "evaluate_task": {"address": unsolved, "answer": {"state": "error", "errors": no_solution}},
        "conclude_evaluation": {"address": held, "answer": {"state": "done"}},
        # These two cannot succeed without an engine. A job that the worker cannot read would fail too, but
        # would also leave a traceback in the log, which the test looks for.
        "run_challenge": {"address": challenge, "answer": {"state": "failed"}},
        "give_feedback": {"address": feedback, "answer": {"state": "failed"}},
    }
