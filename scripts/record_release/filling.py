"""Gives a new site one of every stored thing, through its commands, its API and its forms.

teams.py adds what submitters store, and waiting_jobs.py the jobs.
"""

import re
import shutil

from scripts.record_release import database
from scripts.record_release.inputs import OWN_TASKS, TASKS


def import_runs(site, inputs):
    site.run("load_tasks", inputs / "own-tasks", "--board", "own")
    site.run("load_tasks", inputs / "hidden-tasks", "--board", "hidden", "--staff-only")
    site.run("import_results", inputs / "first-revision.tar.gz")
    site.run("import_results", inputs / "second-revision.tar.gz", "--replace")
    site.run("import_results", inputs / "rollout.tar.gz", "--configuration", "revised")
    for name in ("withdrawn", "deleted", "partial", "first-name", "reviewed"):
        site.run("import_results", inputs / f"{name}.tar.gz")
    site.run("import_results", inputs / "table.csv")
    site.run("import_results", inputs / "claimed.tar.gz", "--board", "own")
    site.run("sync_registry", inputs / "registry")
    # This snapshot has runs that are later withdrawn, deleted, renamed and rescored.
    site.run("snapshot", "earlier")
    site.run("snapshot", "simulated", "--board", "sample")
    shutil.rmtree(inputs / "registry/submissions/removed")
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
    for run in ("revised", "claimed"):
        admin.submit(f"/manage/runs/{run}/", {"action": "open-solutions", "reason": "Its authors agree."})
    for action in ("disqualify", "requalify", "withdraw", "reinstate"):
        correction = {"action": action, "target": TASKS[1], "reason": f"An admin chose to {action} it."}
        admin.submit("/manage/runs/first-name/", correction)
    new_id = {"action": "change-id", "target": "renamed", "reason": "The model has a new name."}
    admin.submit("/manage/runs/first-name/", new_id)


def give_verdicts(site, admin):
    """Dismisses one finding, disqualifies for another, and leaves a third open."""
    revision_id = database.revision_of(site.home, "reviewed")
    for task, action in ((TASKS[0], "dismiss"), (TASKS[1], "disqualify")):
        address = f"/manage/review/{revision_id}/?task={task}"
        finding_keys = re.findall(r'name="finding" value="([^"]+)"', admin.get(address).text)
        verdict = {"action": action, "task": task, "finding": finding_keys, "reason": "The step was read."}
        admin.submit(address, verdict)


def freeze_snapshot(admin):
    # The form's one-time token also makes the site store that this form was sent.
    admin.submit_with_hidden_fields("/manage/snapshots/", {"name": "later", "board": "official"})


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

    api.wait_for(api.create("/api/v1/uploads/", file=inputs / "unreadable.json"), "failed")
    return describe_draft(api, api.create("/api/v1/uploads/", file=inputs / "draft.tar.gz", effort="low"))


def describe_draft(api, upload_address):
    """Returns what a later release needs to publish the upload's draft, and to check the run."""
    upload = api.wait_for(upload_address, "ready")
    preview = upload["previews"][0]
    figures = {name: preview[name] for name in ("resolved", "almost", "pass_rate", "cost_per_task")}
    return {"address": upload_address, "run": upload["run"], "figures": figures}


def evaluate(api, inputs):
    """Publishes an evaluated run. Returns the addresses of a held evaluation and of a verification."""
    evaluation = api.wait_for(api.create("/api/v1/evaluations/", file=inputs / "evaluated.tar.gz"), "done")
    api.post(f"/api/v1/uploads/{evaluation['upload']}/publish/")

    held = api.create("/api/v1/evaluations/", file=inputs / "held.tar.gz")
    api.wait_for(held, "blocked")

    verification = api.create("/api/v1/evaluations/", run="claimed")
    api.wait_for(verification, "done", "blocked")
    return held, verification


def add_challenges(api, team):
    """Accepts an admin's challenge. A team's is accepted too, and then retracted."""
    for client in (api, team):
        challenge = post_challenge(client, word="two")
        api.wait_for(challenge, "done")
        api.post(f"{challenge}accept/", reason="It prints the wrong word.")
    api.post(f"{challenge}retract/", reason="It repeats an earlier challenge.")


def post_challenge(client, word):
    """Challenges a solution that always prints `one`, and returns the challenge's address."""
    call = {"args": [word], "stdin": "input", "files": {"notes/a.txt": "text"}}
    challenge = client.post_json(f"/api/v1/runs/claimed/results/{OWN_TASKS[1]}/challenges/", call)
    return f"/api/v1/challenges/{challenge['id']}/"
