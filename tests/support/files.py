"""Builds small result files and run folders from the packaged catalogue."""

import json
import shutil
from functools import cache
from pathlib import Path

import yaml

from leaderboard.core import bitset
from leaderboard.core.suite import Suite
from leaderboard.formats.catalogue import packaged_folder, read_task, task_folders
from tests.support.real import GRON


@cache
def suite(task=GRON):
    """Returns the task's test suite, as a new site has it."""
    return Suite().updated(read_task(packaged_folder() / task).branches)


def counted(task=GRON):
    """Returns the names of the tests that count towards the task's score."""
    task_suite = suite(task)
    return [task_suite.names[position] for position in bitset.to_positions(task_suite.expected_bits)]


def all_tasks():
    """Returns the ids of the official tasks."""
    return [folder.name for folder in task_folders(packaged_folder())]


def records(failing=0, task=GRON):
    """Returns a name and a status for each counted test. The first `failing` fail, and the others pass."""
    tests = counted(task)
    failures = [(test, "failure") for test in tests[:failing]]
    passes = [(test, "passed") for test in tests[failing:]]
    return failures + passes


def evaluation(test_records, extra=None, **other_fields):
    """Returns the content of an eval.json. Every test gets `extra`, which is where failure text goes."""
    test_results = []
    for test, status in test_records:
        branch, _, name = test.partition("/")
        test_results.append({"branch": branch, "name": name, "status": status, "extra": extra or {}})
    return {"test_results": test_results, **other_fields}


def write(path, content):
    """Writes text or bytes as they are, and anything else as YAML or JSON. Returns the path."""
    if not isinstance(content, str | bytes):
        content = yaml.safe_dump(content) if path.suffix == ".yaml" else json.dumps(content)
    if isinstance(content, str):
        content = content.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def manifest(run_id="run", model="Model", submitter="Lab", **system):
    """Returns the content of a submission.yaml. Its contact must never show in public."""
    return {
        "submission_id": run_id,
        "submitter": {"name": submitter, "contact": "private@example.org"},
        "system": {"model": model, "provider": "Acme", "agent": "loop", **system},
    }


def run_folder(path, evals=None, about=None, **stats):
    """Writes a run folder and returns its path.

    `evals` maps each task to a list of test records, or to the whole content of its eval.json.
    Each further keyword becomes a file of that name in _stats.
    """
    write(path / "submission.yaml", about or manifest(path.name))
    for task, content in (evals or {}).items():
        if isinstance(content, list):
            content = evaluation(content)
        write(path / task / f"{task}.eval.json", content)
    for name, values in stats.items():
        write(path / "_stats" / f"{name}.json", values)
    return path


def scored_folder(path, score, about=None, tasks=200, **stats):
    """Writes a run folder that has no test results, only the same score on the first `tasks` tasks."""
    scores = dict.fromkeys(all_tasks()[:tasks], score)
    return run_folder(path, about=about, score=scores, **stats)


def catalogue_task(root, task, branches, **task_fields):
    """Writes one task into the catalogue folder `root`, and returns that folder."""
    write(root / task / "task.yaml", {"repository": "example/tool", "commit": "abc1234", **task_fields})
    write(root / task / "tests.json", {"branches": branches})
    return root


def packed(folder):
    """Writes a zip archive beside the folder, and returns its path."""
    return Path(shutil.make_archive(folder, "zip", folder))


def add_trajectory(folder, task=GRON, text="I will look."):
    """Adds a trajectory of one step to a run folder. Its API key must never show in public."""
    trajectory = {
        "info": {"exit_status": "Submitted", "config": {"api_key": "private@example.org"}},
        "messages": [{"role": "assistant", "content": text}],
    }
    write(folder / task / f"{task}.traj.json", trajectory)
    return folder
