import pytest

from leaderboard.formats.bundle import Blob
from leaderboard.formats.layout import trajectory_files
from tests.support.real import GRON


@pytest.mark.parametrize(
    ("size_by_name", "chosen"),
    [
        ({"traj.json": 1, "usage.jsonl": 9}, "traj.json"),
        ({f"{GRON}.traj.json": 1, "trajectory.json": 9}, f"{GRON}.traj.json"),
        ({"trajectory.json": 1, "trajectory.summarization-1-summary.json": 9}, "trajectory.json"),
        ({"rollout-2026.jsonl": 9, "usage.jsonl": 1}, "rollout-2026.jsonl"),
        ({"claude.jsonl": 1, "transcript.txt": 9}, "claude.jsonl"),
        ({"agent/trajectory.json": 1, "usage.jsonl": 9}, "agent/trajectory.json"),
        ({"agent/trajectory.json": 9, f"{GRON}.traj.json": 1}, f"{GRON}.traj.json"),
    ],
)
def test_the_likeliest_of_a_tasks_files_is_its_trajectory(size_by_name, chosen):
    files = {f"{GRON}/{name}": Blob(digest="0", size=size) for name, size in size_by_name.items()}
    assert trajectory_files(files) == {GRON: f"{GRON}/{chosen}"}
