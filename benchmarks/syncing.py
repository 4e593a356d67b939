"""Measures the CPU time of a first sync of 30 invented per-test entries, beside scoring their files."""

import json
import random
import shutil
import time

import msgspec
from django.conf import settings
from django.db import connection
from programbench import submission

from benchmarks.measuring import cpu_seconds_of_children, median_pair, report, run_python
from leaderboard.models import Result, Run, TaskSuite
from tests.support import files
from tests.support.real import ROOT

ENTRY_COUNT = 30
MEGABYTE = 10**6


def write_entries(registry):
    """Writes entries that have an outcome for each counted test, and returns their score files by id."""
    tests_by_task = {}
    for task_suite in TaskSuite.objects.all():
        suite = task_suite.suite
        tests_by_task[task_suite.task_id] = sorted(suite.names_in(suite.expected_bits))

    generator = random.Random(0)
    score_paths = {}
    for number in range(ENTRY_COUNT):
        entry_id = f"invented-{number}"
        scores = {}
        for task_id, tests in tests_by_task.items():
            share_passed = generator.random()
            scores[task_id] = {test: generator.random() < share_passed for test in tests}
        folder = registry / "submissions" / entry_id
        files.write(folder / "submission.yaml", f"system:\n  model: Invented {number}\n  agent: Invented\n")
        # ProgramBench indents its files like this.
        score_json = msgspec.json.format(msgspec.json.encode(scores), indent=2)
        score_paths[entry_id] = files.write(folder / "_stats/score.json", score_json)
    return score_paths


def main(scratch):
    score_paths = write_entries(scratch / "registry")
    connection.close()
    home = scratch / "home"
    upstream_scores = {}

    def sync_new_site():
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(settings.LEADERBOARD_HOME, home)
        start = cpu_seconds_of_children()
        run_python("manage.py", "sync_registry", scratch / "registry", code=ROOT, home=home)
        return cpu_seconds_of_children() - start

    def score_as_upstream_does():
        start = time.process_time()
        for entry_id, path in score_paths.items():
            upstream_scores[entry_id] = {
                task_id: submission.score_from_tests(passed_by_test)
                for task_id, passed_by_test in json.loads(path.read_text()).items()
            }
            submission.aggregate(upstream_scores[entry_id], len(upstream_scores[entry_id]))
        return time.process_time() - start

    our_seconds, upstream_seconds = median_pair(sync_new_site, score_as_upstream_does, rounds=5)

    connection.settings_dict["NAME"] = home / "leaderboard.sqlite3"
    for entry_id, scores in upstream_scores.items():
        results = Result.objects.filter(revision=Run.objects.get(pk=entry_id).revision_id)
        assert dict(results.values_list("task", "score")) == scores, entry_id
    megabytes = sum(path.stat().st_size for path in score_paths.values()) / ENTRY_COUNT / MEGABYTE
    description = (
        f"Syncing {ENTRY_COUNT} entries of {megabytes:.0f} MB: {our_seconds:.1f} s of CPU, "
        f"upstream's scoring {upstream_seconds:.1f} s, ratio"
    )
    report(description, our_seconds / upstream_seconds, at_most=2)
