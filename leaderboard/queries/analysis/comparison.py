"""Compares two runs, task by task."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

import numpy as np

from leaderboard.core import statistics
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.outcomes import Status
from leaderboard.core.statistics import SIGNIFICANCE, Floats
from leaderboard.models import Board, Run, Task
from leaderboard.models.fields import Viewer
from leaderboard.queries.analysis.matrix import (
    PerTaskFigures,
    RowLabel,
    ScoreFigures,
    load_task_scores,
    score_or_none,
)
from leaderboard.queries.lookups import find_board, find_run
from leaderboard.queries.single_tests import TestOutcome, outcomes_of_run
from leaderboard.queries.standings import Row, one_row_per_run, rows_of


@dataclass(frozen=True)
class Disagreement:
    """The numbers of tasks that only run a, or only run b, has Resolved (or Almost).

    `p_value` is from the exact McNemar test.
    """

    only_a: int
    only_b: int
    p_value: float


@dataclass(frozen=True)
class PassRateDifference:
    """`difference` is run a's pass rate minus run b's, in points.

    `low` and `high` bound the paired bootstrap's 95% interval. They are null if the board has too few tasks.
    """

    difference: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class TaskComparison:
    """Both runs' scores on one task.

    A score is null where the task was not attempted, which counts as 0 in the difference.
    """

    task: str
    a: float | None
    b: float | None
    difference: float


@dataclass(frozen=True)
class ComparedRun:
    """One of the two compared runs, with its figures on the board."""

    who: RowLabel
    figures: ScoreFigures
    tasks_attempted: int


@dataclass(frozen=True)
class Comparison:
    """A comparison of run a with run b. `tasks` starts with the largest differences in score."""

    a: ComparedRun
    b: ComparedRun
    # The verdict is a sentence that says which run is clearly ahead on which figures.
    verdict: str
    resolved: Disagreement
    almost: Disagreement
    pass_rate: PassRateDifference
    tasks: list[TaskComparison]


@dataclass(frozen=True)
class DifferingTests:
    """The counted tests of one task that only one of the runs passes.

    Both lists are null if either run lacks per-test results on the task.
    """

    task: str
    only_a: list[str] | None
    only_b: list[str] | None


def find_comparable_runs(
    viewer: Viewer, run_a_id: str, run_b_id: str, board_slug: str | None
) -> tuple[Run, Run, Board]:
    """Returns two runs that can be compared, and the board to compare them on.

    Without `board_slug`, the board is run a's own if it shows both runs, and otherwise run b's.
    """
    run_a, _ = find_run(viewer, run_a_id, board_slug)
    run_b, _ = find_run(viewer, run_b_id, board_slug)
    for run in (run_a, run_b):
        if run.withdrawn or not run.revision.has_tasks:
            obstacle = "is withdrawn" if run.withdrawn else "has only headline figures"
            raise LeaderboardError(f"{run.id} {obstacle}, so it cannot be compared task by task.")

    candidate_boards = [find_board(viewer, board_slug)] if board_slug else [run_a.board, run_b.board]
    for board in candidate_boards:
        if _single_run_row(run_a, board) and _single_run_row(run_b, board):
            return run_a, run_b, board
    raise LeaderboardError(f"{run_a_id} and {run_b_id} do not both have scores on one board.")


def _single_run_row(run: Run, board: Board) -> Row | None:
    """Returns the run as a row of its own, or None if it has no scores on the board."""
    for row in one_row_per_run(rows_of(run.configuration, board)):
        if row.runs == [run.id]:
            return row
    return None


def compare(run_a: Run, run_b: Run, board: Board) -> Comparison:
    """Compares two runs, which `find_comparable_runs` has found to have scores on the board."""
    tasks = list(board.tasks.all())
    scores_by_run = load_task_scores([run_a, run_b], tasks)
    scores_a = scores_by_run[run_a.id]
    scores_b = scores_by_run[run_b.id]
    per_task_a = PerTaskFigures.from_scores(scores_a)
    per_task_b = PerTaskFigures.from_scores(scores_b)
    score_gaps = per_task_a.pass_rate - per_task_b.pass_rate

    resolved = _disagreement(per_task_a.resolved, per_task_b.resolved)
    almost = _disagreement(per_task_a.almost, per_task_b.almost)
    pass_rate = _pass_rate_difference(score_gaps)
    leaders = {
        "Resolved": _leader_by_mcnemar(resolved),
        "Almost": _leader_by_mcnemar(almost),
        "pass rate": _leader_by_interval(pass_rate),
    }

    compared_a = _compared_run(run_a, board, scores_a)
    compared_b = _compared_run(run_b, board, scores_b)
    if compared_a.who.name == compared_b.who.name:
        verdict = _verdict(leaders, name_a=run_a.id, name_b=run_b.id)
    else:
        verdict = _verdict(leaders, name_a=compared_a.who.name, name_b=compared_b.who.name)

    largest_gap_first = np.argsort(-abs(score_gaps), kind="stable")
    return Comparison(
        a=compared_a,
        b=compared_b,
        verdict=verdict,
        resolved=resolved,
        almost=almost,
        pass_rate=pass_rate,
        tasks=[
            TaskComparison(
                task=tasks[column].id,
                a=score_or_none(scores_a[column]),
                b=score_or_none(scores_b[column]),
                difference=float(score_gaps[column]),
            )
            for column in largest_gap_first
        ],
    )


def _compared_run(run: Run, board: Board, scores: Floats) -> ComparedRun:
    row = cast(Row, _single_run_row(run, board))
    is_attempted = ~np.isnan(scores)
    return ComparedRun(
        who=RowLabel.from_row(row, board),
        figures=ScoreFigures.from_scores(scores),
        tasks_attempted=int(is_attempted.sum()),
    )


def _disagreement(reached_by_a: Floats, reached_by_b: Floats) -> Disagreement:
    """Counts the tasks that only one run has Resolved (or Almost), from arrays of 1 for yes and 0 for no."""
    only_a = int((reached_by_a > reached_by_b).sum())
    only_b = int((reached_by_b > reached_by_a).sum())
    return Disagreement(only_a=only_a, only_b=only_b, p_value=statistics.mcnemar(only_a, only_b))


def _pass_rate_difference(score_gaps: Floats) -> PassRateDifference:
    difference = 100 * float(score_gaps.mean())
    if len(score_gaps) < statistics.MIN_TASKS_TO_RESAMPLE:
        return PassRateDifference(difference=difference)
    low, high = statistics.interval(100 * statistics.resampled_means(score_gaps))
    return PassRateDifference(difference=difference, low=low, high=high)


class _Leader(Enum):
    """The run that is ahead on a figure by more than chance would explain."""

    RUN_A = auto()
    RUN_B = auto()
    NEITHER = auto()


def _leader_by_mcnemar(disagreement: Disagreement) -> _Leader:
    if disagreement.p_value >= SIGNIFICANCE:
        return _Leader.NEITHER
    return _Leader.RUN_A if disagreement.only_a > disagreement.only_b else _Leader.RUN_B


def _leader_by_interval(difference: PassRateDifference) -> _Leader:
    if difference.low is not None and difference.low > 0:
        return _Leader.RUN_A
    if difference.high is not None and difference.high < 0:
        return _Leader.RUN_B
    return _Leader.NEITHER


def _verdict(leaders_by_figure: dict[str, _Leader], name_a: str, name_b: str) -> str:
    """Returns one sentence that says which run is clearly ahead on which figures."""
    figures_led_by: dict[_Leader, list[str]] = {leader: [] for leader in _Leader}
    for figure, leader in leaders_by_figure.items():
        figures_led_by[leader].append(figure)

    clauses = []
    for leader, name in ((_Leader.RUN_A, name_a), (_Leader.RUN_B, name_b)):
        if figures_led_by[leader]:
            clauses.append(f"{name} is clearly ahead on {_joined_with_and(figures_led_by[leader])}")
    if not clauses:
        return f"No clear difference between {name_a} and {name_b}: the gaps could be chance."

    sentence = ", but ".join(clauses)
    if figures_led_by[_Leader.NEITHER]:
        sentence += f", with no clear difference on {_joined_with_and(figures_led_by[_Leader.NEITHER])}"
    return f"{sentence}."


def _joined_with_and(words: list[str]) -> str:
    """Returns `a`, `a and b` or `a, b and c`."""
    *leading_words, last_word = words
    return f"{', '.join(leading_words)} and {last_word}" if leading_words else last_word


def differing_tests(run_a: Run, run_b: Run, task: Task) -> DifferingTests:
    """Returns the counted tests of the task that only one of the two runs passes."""
    tests_a = outcomes_of_run(run_a, task).tests
    tests_b = outcomes_of_run(run_b, task).tests
    if not tests_a or not tests_b:
        return DifferingTests(task=task.id, only_a=None, only_b=None)
    passed_by_a = _counted_passes(tests_a)
    passed_by_b = _counted_passes(tests_b)
    return DifferingTests(
        task=task.id, only_a=sorted(passed_by_a - passed_by_b), only_b=sorted(passed_by_b - passed_by_a)
    )


def _counted_passes(tests: list[TestOutcome]) -> set[str]:
    return {test.name for test in tests if test.counted and test.status is Status.PASSED}
