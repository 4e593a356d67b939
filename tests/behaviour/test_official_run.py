import csv
import json
import tarfile
from pathlib import Path

from leaderboard.behaviour.classes import classify_commands
from leaderboard.behaviour.summary import summarise
from leaderboard.conduct.in_trajectory import findings_in_trajectory
from leaderboard.formats.trajectories import read_trajectory

# A model labelled this random sample of the official commands, without seeing the rules' classes.
LABELS = Path(__file__).with_name("model_labelled_classes.csv")


def test_the_98_trajectories(data):
    """One test covers the classes, the summaries and the conduct, because reading them all takes seconds."""
    classes_by_step = {}
    summaries = []
    tasks_with_findings = set()
    tallies = json.loads((data / "expected/gpt-5-5-high-tasks.json").read_text())
    with tarfile.open(data / "gpt-5-5-high-trajectories.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            task = Path(member.name).name.removesuffix(".traj.json")
            trajectory = read_trajectory(archive.extractfile(member).read())
            commands = classify_commands(trajectory)
            summaries.append(summarise(trajectory, commands))
            if findings_in_trajectory(commands, task):
                tasks_with_findings.add(task)
            for command in commands:
                classes_by_step.setdefault((task, command.step), []).append(command.command_class)

    assert (len(summaries), sum(summary.command_count for summary in summaries)) == (98, 4012)
    assert all(summary.submitted and summary.early_probe_steps for summary in summaries)
    assert sum(len(summary.timed_out_steps) for summary in summaries) == 48
    assert tasks_with_findings == set()
    tasks = {task for task, _ in classes_by_step}
    assert sum(tallies[task]["passed"] < tallies[task]["total"] / 2 for task in tasks) == 22

    labels = list(csv.DictReader(LABELS.read_text().splitlines()))
    agreeing = [
        label
        for label in labels
        if classes_by_step[label["task"], int(label["step"])][int(label["command"]) - 1] == label["class"]
    ]
    assert len(labels) == 150
    assert len(agreeing) >= 148
