"""Times striking a test and ranking again, beside scoring the same 30 simulated runs from score.json."""

import json
import math

from programbench import submission

from benchmarks.measuring import medians, report, seconds_taken
from leaderboard.actions.strikes import strike
from leaderboard.importing.simulation import simulate
from leaderboard.models import Board, Run, Task
from leaderboard.queries.exports import run_export
from leaderboard.queries.standings import standings
from tests.support import files

RUNS = 30
OFFICIAL_TASK_COUNT = 200


def export_score_json(run_id, scratch):
    exported_files = run_export(Run.objects.get(pk=run_id))
    return files.write(scratch / f"{run_id}.json", exported_files["_stats/score.json"])


def main(scratch):
    score_paths = {run_id: export_score_json(run_id, scratch) for run_id in simulate(RUNS)}
    board = Board.objects.get(pk="sample")
    # The task with the most tests is the slowest to score again.
    largest_task_id = Task.objects.latest("counted_count").id
    tests_to_strike = iter(files.counted(largest_task_id))
    struck_tests = {largest_task_id: set()}
    our_pass_rates = {}
    upstream_pass_rates = {}

    def strike_and_rank():
        test = next(tests_to_strike)
        struck_tests[largest_task_id].add(test)
        strike({largest_task_id: [test]}, "Measured.")
        for scored_run in standings(board).scored_runs:
            our_pass_rates[scored_run.run.id] = scored_run.figures.pass_rate

    def score_as_upstream_does():
        for run_id, path in score_paths.items():
            scores = {
                task_id: submission.score_from_tests(passed_by_test, struck_tests.get(task_id, set()))
                for task_id, passed_by_test in json.loads(path.read_text()).items()
            }
            # Upstream's summary is part of the work that is timed. It is rounded, so it is not compared.
            submission.aggregate(scores, OFFICIAL_TASK_COUNT)
            upstream_pass_rates[run_id] = 100 * sum(scores.values()) / OFFICIAL_TASK_COUNT

    our_seconds, upstream_seconds = medians(
        lambda: seconds_taken(strike_and_rank), lambda: seconds_taken(score_as_upstream_does), rounds=5
    )
    for run_id in score_paths:
        assert math.isclose(our_pass_rates[run_id], upstream_pass_rates[run_id]), run_id
    description = f"Ours {our_seconds * 1000:.0f} ms, upstream {upstream_seconds:.2f} s, times faster"
    report(description, upstream_seconds / our_seconds, at_least=50)
