import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from leaderboard.actions.runs import disqualify
from leaderboard.actions.strikes import strike
from leaderboard.maintenance.score_check import check_scores
from leaderboard.models import Result, Run, blobs
from tests.support import files, site
from tests.support.processes import Script, Site
from tests.support.real import GRON, SEQTK
from tests.support.routes import READS, address
from tests.support.solution_archives import add_solution

ADD_ACCEPTED_CHALLENGE = f"""
from leaderboard.models import Run
from scoring.actions.challenges import accept_challenge
from tests.support.challenges import judged
accept_challenge(judged(Run.objects.get(pk="run"), "{GRON}").pk, "It drops a digit.")
"""
OPEN_SOLUTIONS = """
from leaderboard.actions.solutions import open_solutions

open_solutions(Run.objects.get(pk="run"), "Agreed.")
"""

DISMISS_A_FINDING = f"""
from leaderboard.models import ConductVerdict, Result
digest = Result.objects.get(revision__run="run", task="{GRON}").trajectory_blob
ConductVerdict.objects.create(
    task_id="{GRON}", digest=digest, rule="network", step=1, excerpt="curl", kind="dismissed", reason="Fine."
)
"""


def full_run(path):
    content = files.evaluation(files.records(failing=3)[1:], {"text": "The traceback"})
    return files.add_trajectory(
        files.run_folder(path, {GRON: content}, score={SEQTK: 0.5}, cost={GRON: 1 / 3})
    )


def test_a_backup_of_a_running_site_restores_to_identical_api_output(make_site, tmp_path):
    def everything(server):
        names = [name for name in (*READS, "api:history") if "api" in name]
        paths = {name: address(name) for name in names}
        paths |= {"snapshot": "/api/v1/snapshots/v1/", "feed": "/feed.atom"}
        paths["solution"] = f"/api/v1/runs/run/results/{GRON}/solution/?path=main.py"
        return {name: server.get(path).replace(server.url, "") for name, path in paths.items()}

    old = make_site("old")
    new = Site(tmp_path / "new")
    old.run("import_results", add_solution(full_run(tmp_path / "run"), {"main.py": "print(1)"}))
    old.run("shell", "--no-imports", "--command", ADD_ACCEPTED_CHALLENGE + OPEN_SOLUTIONS + DISMISS_A_FINDING)
    old.run("snapshot", "v1")
    with old.serving("--no-sample", "--no-worker") as server:
        script = Script(old, server)
        waiting = script.start(files.write(tmp_path / "score.json", {GRON: 1}))
        old.run("backup", tmp_path / "backup.zip")
        before = everything(server)
    assert "It drops a digit." in before["scoring:api-challenges"]
    assert json.loads(before["api:run"])["review"]["tasks_reviewed"] == 1
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0
    assert "already exists" in old.run("backup", tmp_path / "backup.zip", code=1).stderr
    assert "not empty" in old.run("restore", tmp_path / "backup.zip", code=1).stderr

    with (
        zipfile.ZipFile(tmp_path / "backup.zip") as whole,
        zipfile.ZipFile(tmp_path / "part.zip", "w") as part,
    ):
        for name in set(whole.namelist()) - {"tables/leaderboard_result.jsonl"}:
            part.writestr(name, whole.read(name))
    refusal = new.run("restore", tmp_path / "part.zip", code=1).stderr
    assert "not a whole backup: tables/leaderboard_result.jsonl" in refusal
    new.run("restore", tmp_path / "backup.zip")
    with new.serving() as server:
        assert everything(server) == before
        # The old token still works, and the upload that was waiting is checked.
        script.url = f"{server.url}/api/v1/uploads/"
        assert script.until(waiting, "ready", "failed")["state"] == "ready"
        assert script.start(tmp_path / "score.json") == waiting + 1
    assert new.query("SELECT created FROM knox_authtoken") == old.query("SELECT created FROM knox_authtoken")


def test_a_backup_from_a_later_release_is_refused(tmp_path):
    index = {"format": 1, "created": "2030-01-01T00:00:00Z", "migrations": [["leaderboard", "9999_later"]]}
    with zipfile.ZipFile(tmp_path / "later.zip", "w") as archive:
        archive.writestr("backup.json", json.dumps(index))
    assert "Upgrade first" in Site(tmp_path / "home").run("restore", tmp_path / "later.zip", code=1).stderr


@pytest.mark.django_db
def test_scores_are_derived_again_from_the_files(tmp_path):
    site.imported(full_run(tmp_path / "run"))
    site.command(
        "import_results",
        files.write(tmp_path / "runs.csv", f"task,score,model\n{GRON},0.5,A\n{GRON},0.7,B\n"),
    )
    strike({GRON: files.counted()[1:2]}, "Unfair.")
    disqualify(Run.objects.get(pk="run"), SEQTK, "It cheated.")
    assert "Checked 3 revisions: 0 differences" in site.command("check_scores")

    Result.objects.filter(pk=site.result("b").pk).update(score=1)
    default_storage.delete(blobs.storage_name(site.result().eval_blob))
    with pytest.raises(CommandError, match="3 differences"):
        site.command("check_scores")
    lost_file, unreadable_run, wrong_score = check_scores().differences
    assert f"{GRON}.eval.json is missing" in lost_file
    assert "its files cannot be read" in unreadable_run
    assert "the stored score is 1.0, and the files give 0.7" in wrong_score
