"""Names in the simulated sample, and invented runs for the journeys that the sample cannot carry."""

from tests.support import files
from tests.support.real import GRON, SEQTK

BEST_SAMPLE_RUN = "simulated-sample-0-1"
SAMPLE_RUN = "simulated-sample-0-2"
RUN_WITH_TRAJECTORY = "with-trajectory"

# This is a script for `shell`, because no command makes a board of only some tasks.
CREATE_SMALL_BOARD = """
from tests.support import files, site

site.board("small", files.all_tasks()[:12], simulated=True)
site.command("simulate", "--board=small", "--runs=2")
site.command("snapshot", "first", "--board=small")
site.command("simulate", "--board=small", "--runs=8")
site.command("snapshot", "second", "--board=small")
"""


def write_run_with_trajectory(parent):
    """Writes a run on SEQTK whose trajectory has 46 steps, which is more than one page."""
    replies = ["I will look.\n```bash\n./executable --help\n```"] * 45 + [
        "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
    ]
    messages = []
    for reply in replies:
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": "<returncode>0</returncode>"})
    filler = "A line of the manual.\n" * 50
    messages[1]["content"] += f"\n<output>\n{filler}--rare-option\n{filler}</output>"
    info = {"exit_status": "Submitted", "model_stats": {"instance_cost": 1.25, "api_calls": len(replies)}}

    folder = files.run_folder(parent / RUN_WITH_TRAJECTORY, {SEQTK: files.records(failing=1, task=SEQTK)})
    files.write(folder / SEQTK / f"{SEQTK}.traj.json", {"info": info, "messages": messages})
    return folder


def write_run_one_strike_from_almost(parent):
    """Writes a run that passes 212 of GRON's 224 tests, resolves SEQTK and has half of 188 other tasks."""
    other_tasks = [task for task in files.all_tasks() if task not in (GRON, SEQTK)]
    scores = dict.fromkeys(other_tasks[:188], 0.5) | {SEQTK: 1}
    manifest = files.manifest("newcomer", model="Newcomer")
    return files.run_folder(parent / "newcomer", {GRON: files.records(failing=12)}, manifest, score=scores)
