"""Striking a test and ranking again, beside scoring the same 30 simulated runs from score.json."""

import json
import math

from programbench import submission

from benchmarks.measuring import medians, report, seconds
from leaderboard.actions.strikes import strike
from leaderboard.importing.simulation import simulate
from leaderboard.models import Board, Run, Task
from leaderboard.queries.exports import run_export
from leaderboard.queries.standings import standings
from tests.support import files

RUNS = 30


def main(scratch):
    paths = {
        run: files.write(scratch / f"{run}.json", run_export(Run.objects.get(pk=run))["_stats/score.json"])
        for run in simulate(RUNS)
    }
    # The task with the most tests, which is the slowest to score again.
    board, task = Board.objects.get(pk="sample"), Task.objects.latest("counted_count").id
    tests, struck, found = iter(files.counted(task)), {task: set()}, {}

    def ours():
        struck[task].add(test := next(tests))
        strike({task: [test]}, "Measured.")
        found["ours"] = {
            scored_run.run.id: scored_run.figures.pass_rate for scored_run in standings(board).scored_runs
        }

    def upstream():
        for run, path in paths.items():
            scores = {
                name: submission.score_from_tests(passes, struck.get(name, set()))
                for name, passes in json.loads(path.read_text()).items()
            }
            submission.aggregate(scores, 200)
            found[run] = sum(scores.values()) / 2

    mine, theirs = medians(5, lambda: seconds(ours), lambda: seconds(upstream))
    assert all(math.isclose(found["ours"][run], found[run]) for run in paths)
    report(f"Ours {mine * 1000:.0f} ms, upstream {theirs:.2f} s, times faster", theirs / mine, at_least=50)
