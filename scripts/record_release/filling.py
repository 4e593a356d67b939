"""Gives a new site one of every stored thing, through its commands, its API and its forms."""

import re

from scripts.record_release.inputs import OWN_TASKS, TASKS
from scripts.record_release.site import wait_until


def import_runs(site, inputs):
    site.run("load_tasks", inputs / "own-tasks", "--board", "own")
    site.run("load_tasks", inputs / "hidden-tasks", "--board", "hidden", "--staff-only")
    site.run("import_results", inputs / "first-revision.tar.gz")
    site.run("import_results", inputs / "second-revision.tar.gz", "--replace")
    site.run("import_results", inputs / "rollout.tar.gz", "--configuration", "revised")
    for name in ("withdrawn.tar.gz", "deleted.tar.gz", "partial.tar.gz", "table.csv"):
        site.run("import_results", inputs / name)
    site.run("import_results", inputs / "claimed.tar.gz", "--board", "own")
    site.run("sync_registry", inputs / "registry")
    site.run("delete_board", "hard")


def make_corrections(admin):
    _strike(admin, {"task": TASKS[1], "pattern": "test_case_00", "reason": "It depends on the locale."})
    _strike(admin, {"task": TASKS[2], "pattern": "main/*_01", "reason": "It seemed flaky."})
    _strike(admin, {"task": TASKS[2], "pattern": "main/*_01", "reason": "It is sound.", "undo": "on"})
    disqualification = {"action": "disqualify", "target": TASKS[0], "reason": "It wraps the original."}
    admin.submit("/manage/runs/rollout/", disqualification)
    admin.submit("/manage/runs/withdrawn/", {"action": "withdraw", "reason": "It saw the tests."})
    admin.submit("/admin/leaderboard/run/deleted/delete/", {"post": "yes"})


def _strike(admin, fields):
    preview = admin.submit("/manage/strikes/", fields, status=200)
    fingerprint = re.search(r'name="confirm" value="(\w+)"', preview.text).group(1)
    admin.submit("/manage/strikes/", {**fields, "confirm": fingerprint})


def add_board_and_lens(admin):
    admin.submit(
        "/admin/leaderboard/board/add/", {"slug": "rust", "name": "Rust", "public": "on", "language": "rs"}
    )
    lens = {
        "slug": "weighted",
        "name": "Weighted",
        "description": "The main branch counts three times.",
        "rules-TOTAL_FORMS": 1,
        "rules-INITIAL_FORMS": 0,
        "rules-0-pattern": "main/*",
        "rules-0-weight": 3,
    }
    admin.submit("/admin/leaderboard/lens/add/", lens)


def add_uploads(admin, api, inputs):
    """Types in a row, and uploads a bad file and a good one. Returns the draft that the good one makes."""
    row = {
        "model": "Invented row",
        "resolved": 25,
        "almost": 50,
        "source": "Example Lab",
        "date": "2026-02-01",
    }
    preview_page = admin.submit("/upload/headline/", row).headers["Location"]
    typed_in = re.search(r"\d+", preview_page).group()
    api.post(f"/api/v1/uploads/{typed_in}/publish/", id="typed-in")

    _wait_for(api, _create(api, "uploads", file=inputs / "unreadable.json"), "failed")

    address = _create(api, "uploads", file=inputs / "draft.tar.gz", effort="low")
    draft = _wait_for(api, address, "ready")
    preview = draft["previews"][0]
    figures = {name: preview[name] for name in ("resolved", "almost", "pass_rate", "cost_per_task")}
    return {"address": address, "run": draft["run"], "figures": figures}


def evaluate(api, inputs):
    """Publishes an evaluated run. Returns the addresses of a held evaluation and of a verification."""
    evaluation = _wait_for(api, _create(api, "evaluations", file=inputs / "evaluated.tar.gz"), "done")
    api.post(f"/api/v1/uploads/{evaluation['upload']}/publish/")

    held = _create(api, "evaluations", file=inputs / "held.tar.gz")
    _wait_for(api, held, "blocked")

    verification = _create(api, "evaluations", run="claimed")
    _wait_for(api, verification, "done", "blocked")
    return held, verification


def leave_jobs_waiting(admin, api, inputs, held, verification):
    """Queues a job of each kind while no worker runs.

    Returns, for each kind, an address and what it answers once the job is done. None needs an engine.
    """
    upload = _create(api, "uploads", file=inputs / "waiting.tar.gz", publish=True, id="waited")
    admin.submit("/manage/sync/", {})
    api.post("/api/v1/runs/revised/fetch/")
    unplanned = _create(api, "evaluations", file=inputs / "unplanned.tar.gz")
    api.post(f"{held}review/", task=OWN_TASKS[0], decision="reject", reason="It has a conftest.py.")
    unsolved = f"{verification}tasks/{OWN_TASKS[2]}/"
    no_solution = api.get_json(unsolved)["errors"]
    api.post(f"{verification}retry/")
    return {
        "check_upload": {"address": upload, "answer": {"state": "published", "run": "waited"}},
        "sync_registry": {"address": "/api/v1/runs/synced-later/", "answer": {"id": "synced-later"}},
        "fetch_details": {"address": "/api/v1/runs/revised/fetch/", "answer": {"state": "done"}},
        "plan_evaluation": {"address": unplanned, "answer": {"tasks": [{"task": OWN_TASKS[0]}]}},
        "evaluate_task": {"address": unsolved, "answer": {"state": "error", "errors": no_solution}},
        "conclude_evaluation": {"address": held, "answer": {"state": "done"}},
    }


def _create(api, collection, **fields):
    """Returns the address of the new upload or evaluation."""
    created = api.post(f"/api/v1/{collection}/", **fields)
    return f"/api/v1/{collection}/{created['id']}/"


def _wait_for(api, address, *states):
    wait_until(lambda: api.get_json(address)["state"] in states, f"{address} to be {' or '.join(states)}")
    return api.get_json(address)
