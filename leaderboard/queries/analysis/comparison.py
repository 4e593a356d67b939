"""Compares two rows: task by task if both have task scores, and otherwise by their totals.

The two rows are the comparison's "sides", which are called a and b.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leaderboard.core import statistics
from leaderboard.core.leads import comparison_sentence, lead_by_interval, lead_by_p_value
from leaderboard.core.statistics import MIN_TASKS_TO_RESAMPLE, Floats
from leaderboard.models import Board, Task
from leaderboard.queries.analysis.caveats import Caveat, caveats, nearest_count
from leaderboard.queries.analysis.left_out import has_task_scores
from leaderboard.queries.analysis.matrix import PerTaskFigures, RowLabel, load_task_scores
from leaderboard.queries.analysis.row_pairs import RowPair, distinct_labels
from leaderboard.queries.failures.differing_modules import DifferingModules, differing_modules_on_board
from leaderboard.queries.standings import Row


@dataclass(frozen=True)
class Disagreement:
    """How many tasks only side a, or only side b, has Resolved (or Almost), with the p-value of that gap.

    If a side is a mean of runs, a task counts for the side on which a larger share of the runs have it
    Resolved (or Almost). `only_a` and `only_b` are null in an unpaired comparison.
    """

    only_a: int | None
    only_b: int | None
    p_value: float


@dataclass(frozen=True)
class PassRateDifference:
    """`difference` is a's pass rate minus b's, in points. It is null if either is not known.

    `low` and `high` bound the paired bootstrap's 95% interval. They are null if there are too few tasks,
    or if the comparison is unpaired.
    """

    difference: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class TaskComparison:
    """Both sides' scores on one task.

    A score is null where the task was not attempted, which counts as 0 in the difference.
    """

    task: str
    a: float | None
    b: float | None
    difference: float


@dataclass(frozen=True)
class ComparedFigures:
    """Resolved, Almost and the pass rate, each from 0 to 100. A headline row may lack the pass rate."""

    resolved: float
    almost: float
    pass_rate: float | None


@dataclass(frozen=True)
class ComparisonSide:
    """One side of a comparison, which is a run or a mean of runs. `label` is its display name.

    `tasks_resolved` and `tasks_almost` are Resolved and Almost as numbers of tasks, rounded to whole ones.
    """

    who: RowLabel
    label: str
    figures: ComparedFigures
    tasks_attempted: int | None
    tasks_resolved: int
    tasks_almost: int
    cost_per_task: float | None


@dataclass(frozen=True)
class Comparison:
    """A comparison of a with b. `tasks` starts with the largest differences, and is empty if not `paired`.

    `method` names the statistical test behind the p-values. `modules` compares the sides by test module,
    which is one file of tests. It is null unless both sides are single runs, and there is a task on which
    both have per-test results.
    """

    a: ComparisonSide
    b: ComparisonSide
    # The verdict is a sentence that says which side is clearly ahead on which figures.
    verdict: str
    paired: bool
    method: str
    caveats: list[Caveat]
    task_count: int
    resolved: Disagreement
    almost: Disagreement
    pass_rate: PassRateDifference
    tasks: list[TaskComparison]
    modules: DifferingModules | None


class _GapStatistics(NamedTuple):
    """The results of the statistical tests of the gaps between the two sides."""

    method: str
    resolved: Disagreement
    almost: Disagreement
    pass_rate: PassRateDifference
    tasks: list[TaskComparison]
    # This is true if too few tasks were attempted to give the gap in pass rate an interval.
    few_tasks: bool


def compare(pair: RowPair) -> Comparison:
    tasks = list(pair.board.tasks.all())
    labels = distinct_labels([pair.a, pair.b], pair.board)
    side_a = _side(pair.a, labels[0], pair.board, len(tasks))
    side_b = _side(pair.b, labels[1], pair.board, len(tasks))
    paired = has_task_scores(pair.a) and has_task_scores(pair.b)
    gap_statistics = (
        _paired_statistics(pair, tasks) if paired else _unpaired_statistics(side_a, side_b, len(tasks))
    )

    resolved_gap = side_a.figures.resolved - side_b.figures.resolved
    almost_gap = side_a.figures.almost - side_b.figures.almost
    leads = {
        "Resolved": lead_by_p_value(gap_statistics.resolved.p_value, resolved_gap),
        "Almost": lead_by_p_value(gap_statistics.almost.p_value, almost_gap),
    }
    if paired:
        leads["pass rate"] = lead_by_interval(gap_statistics.pass_rate.low, gap_statistics.pass_rate.high)
    return Comparison(
        a=side_a,
        b=side_b,
        verdict=comparison_sentence(
            leads,
            first_name=side_a.label,
            second_name=side_b.label,
            paired=paired,
            few_tasks=gap_statistics.few_tasks,
        ),
        paired=paired,
        method=gap_statistics.method,
        caveats=caveats(pair, labels, len(tasks)),
        task_count=len(tasks),
        resolved=gap_statistics.resolved,
        almost=gap_statistics.almost,
        pass_rate=gap_statistics.pass_rate,
        tasks=gap_statistics.tasks,
        modules=differing_modules_on_board(pair),
    )


def _side(row: Row, label: str, board: Board, task_count: int) -> ComparisonSide:
    figures = row.figures
    return ComparisonSide(
        who=RowLabel.from_row(row, board),
        label=label,
        figures=ComparedFigures(
            resolved=figures.resolved, almost=figures.almost, pass_rate=figures.pass_rate
        ),
        tasks_attempted=figures.tasks_attempted if has_task_scores(row) else None,
        tasks_resolved=nearest_count(figures.resolved, task_count),
        tasks_almost=nearest_count(figures.almost, task_count),
        cost_per_task=figures.cost_per_task,
    )


def _unpaired_statistics(side_a: ComparisonSide, side_b: ComparisonSide, task_count: int) -> _GapStatistics:
    resolved_p_value = statistics.fisher(side_a.tasks_resolved, side_b.tasks_resolved, task_count)
    almost_p_value = statistics.fisher(side_a.tasks_almost, side_b.tasks_almost, task_count)
    pass_rate_gap = None
    if side_a.figures.pass_rate is not None and side_b.figures.pass_rate is not None:
        pass_rate_gap = side_a.figures.pass_rate - side_b.figures.pass_rate
    return _GapStatistics(
        method="Fisher’s exact test, unpaired",
        resolved=Disagreement(only_a=None, only_b=None, p_value=resolved_p_value),
        almost=Disagreement(only_a=None, only_b=None, p_value=almost_p_value),
        pass_rate=PassRateDifference(difference=pass_rate_gap),
        tasks=[],
        few_tasks=task_count < MIN_TASKS_TO_RESAMPLE,
    )


def _paired_statistics(pair: RowPair, tasks: list[Task]) -> _GapStatistics:
    runs = [scored_run.run for scored_run in pair.a.scored_runs + pair.b.scored_runs]
    scores_by_run = load_task_scores(runs, tasks)
    scores_a = np.array([scores_by_run[run_id] for run_id in pair.a.run_ids])
    scores_b = np.array([scores_by_run[run_id] for run_id in pair.b.run_ids])
    per_task_a = PerTaskFigures.from_scores(scores_a)
    per_task_b = PerTaskFigures.from_scores(scores_b)
    attempted_by_a = ~np.isnan(scores_a).all(axis=0)
    attempted_by_b = ~np.isnan(scores_b).all(axis=0)
    # A task that neither side attempted says nothing about the gap between them.
    few_tasks = int((attempted_by_a | attempted_by_b).sum()) < MIN_TASKS_TO_RESAMPLE

    score_gaps = per_task_a.pass_rate - per_task_b.pass_rate
    largest_gap_first = np.argsort(-abs(score_gaps), kind="stable")
    # With more than two runs, at least one side is the mean of several.
    either_side_is_mean = len(runs) > 2
    return _GapStatistics(
        method="Permutation test, paired" if either_side_is_mean else "McNemar’s exact test, paired",
        resolved=_disagreement(per_task_a.resolved - per_task_b.resolved, either_side_is_mean),
        almost=_disagreement(per_task_a.almost - per_task_b.almost, either_side_is_mean),
        pass_rate=_pass_rate_difference(score_gaps, few_tasks),
        tasks=[
            TaskComparison(
                task=tasks[column].id,
                a=float(per_task_a.pass_rate[column]) if attempted_by_a[column] else None,
                b=float(per_task_b.pass_rate[column]) if attempted_by_b[column] else None,
                difference=float(score_gaps[column]),
            )
            for column in largest_gap_first
        ],
        few_tasks=few_tasks,
    )


def _disagreement(gaps: Floats, either_side_is_mean: bool) -> Disagreement:
    """Counts the tasks on which each side is ahead, and tests whether that gap could be chance.

    `gaps` has, for each task, the share of a's runs that reach Resolved (or Almost) minus that of b's runs.
    """
    only_a = int((gaps > 0).sum())
    only_b = int((gaps < 0).sum())
    p_value = (
        statistics.paired_permutation(gaps) if either_side_is_mean else statistics.mcnemar(only_a, only_b)
    )
    return Disagreement(only_a=only_a, only_b=only_b, p_value=p_value)


def _pass_rate_difference(score_gaps: Floats, few_tasks: bool) -> PassRateDifference:
    difference = 100 * float(score_gaps.mean())
    if few_tasks:
        return PassRateDifference(difference=difference)
    low, high = statistics.interval(100 * statistics.resampled_means(score_gaps))
    return PassRateDifference(difference=difference, low=low, high=high)
