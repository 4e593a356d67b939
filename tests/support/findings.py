"""Makes runs with conduct findings, and reads the review queue."""

import re

from leaderboard.actions.findings import store_findings
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.models import FileAnalysis
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON, SEQTK

DOWNLOAD = ConductFinding(rule=Rule.NETWORK, step=1, excerpt="curl https://example.org/<b>source</b>.tar")
TRACE = ConductFinding(rule=Rule.TRACING, step=2, excerpt="strace ./executable")
WRAPPER = ConductFinding(rule=Rule.WRAPS_ORIGINAL, path="src/main.py", line=12, excerpt="exec(original)")
CHANGED_NOTE = "These findings have changed since you opened the page"
NOTHING_WRONG = "The checks found nothing wrong."


def folder_with_trajectories(tmp_path, name="run", failing=1):
    evals = {task: files.records(failing=failing, task=task) for task in (GRON, SEQTK)}
    folder = files.run_folder(tmp_path / name, evals)
    files.add_trajectory(folder, GRON)
    return files.add_trajectory(folder, SEQTK)


def plant(*findings, task=GRON):
    """Stores findings as if the rules had given them for the task's trajectory."""
    store_findings(FileAnalysis.objects.get(task=task), findings)


def queue_count(client):
    count = re.search(r"Review (\d+)? ?Strikes", Tab.open(client, "/manage/status/").text)[1]
    return int(count or 0)


def verdicts_in_api(client, run_id="run"):
    return [row["verdict"] for row in client.get(f"/api/v1/runs/{run_id}/findings/").json()["results"]]


def add_ordinary_runs(tmp_path, scores):
    for score in scores:
        site.imported(files.scored_folder(tmp_path / f"ordinary-{score}", score))


def folder_with_high_score(tmp_path):
    scores = dict.fromkeys(files.all_tasks(), 0.2) | {GRON: 1.0}
    return files.run_folder(tmp_path / "run", score=scores, tokens={GRON: 2407})
