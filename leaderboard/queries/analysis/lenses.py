"""Rescores a board through a lens, which gives its tests other weights."""

from dataclasses import dataclass

import msgspec
import numpy as np

from leaderboard.core.figures import Figures
from leaderboard.core.ranking import ranks
from leaderboard.core.statistics import Floats
from leaderboard.core.weighting import Weighting, WeightingRule
from leaderboard.models import Board, Lens
from leaderboard.models.lenses import EVER_PASSED_LENS_SLUG, LISTED_LENS_SLUG
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    leave_out,
    partial_runs,
    rows_without_task_scores,
)
from leaderboard.queries.analysis.lens_rules import suite_matches, unlisted_matches
from leaderboard.queries.analysis.matrix import (
    RowLabel,
    ScoreFigures,
    ScoreMatrix,
    run_rows_with_task_scores,
    score_matrix,
)
from leaderboard.queries.analysis.tasks_across_runs import (
    TaskAcrossRuns,
    runs_without_bare_scores,
    tasks_across_runs,
)
from leaderboard.queries.caching import cached
from leaderboard.queries.lookups import NotFoundError
from leaderboard.queries.standings import standings

# The ever-passed lens keeps only the tests that some run passes. With fewer runs than this, it would score
# each run on little but that run's own passes.
_MIN_RUNS_FOR_EVER_PASSED = 3


@dataclass(frozen=True)
class OfferedRule:
    """A weight for the tests that match a pattern. If `task` is null, the rule applies to every task."""

    task: str | None
    pattern: str
    weight: float


@dataclass(frozen=True)
class OfferedLens:
    """A lens that a reader can choose on one board, with only the rules that apply to that board's tasks.

    A built-in lens comes with the site, instead of being made by an admin, and lists no rules.
    """

    slug: str
    name: str
    description: str
    built_in: bool
    rules: list[OfferedRule]


@dataclass(frozen=True)
class OfferedLenses:
    results: list[OfferedLens]


# The next two classes are Structs, because a lens may change every result and a dataclass is slower to make.
class RescoredTask(msgspec.Struct, frozen=True, gc=False):
    """One run's result on a task that the lens changes.

    `passed` is the sum of the lens's weights over the tests that passed, and `total` is their sum over all
    counted tests. The fields that start with `official_` have what this site gives without the lens.
    """

    run: str
    task: str
    passed: float
    total: float
    score: float
    official_score: float
    official_passed: int
    official_total: int


class ChangedResult(msgspec.Struct, frozen=True, gc=False):
    """A run's result that the lens changes, with the label of the row that the run belongs to."""

    who: RowLabel
    change: RescoredTask

    @property
    def difference(self) -> float:
        return self.change.score - self.change.official_score


@dataclass(frozen=True)
class LensRow:
    """One row as the lens scores it.

    `rank_before` is its rank without the lens, counting only the rows that the lens ranks. `move` is how many
    places it has risen, and is negative if it has fallen.
    """

    who: RowLabel
    rank: int
    rank_before: int
    move: int
    figures: ScoreFigures
    # `before` has the row's figures without the lens.
    before: ScoreFigures
    changed_tasks: list[RescoredTask]


@dataclass(frozen=True)
class SetAsideRow:
    """A row that the lens does not rank, with the reason."""

    who: RowLabel
    reason: str


@dataclass(frozen=True)
class RescoredBoard:
    """A board as one lens scores it. It is not the official score, so `official` is always false.

    `set_aside` has the board's rows that the lens cannot rank: partial runs, and rows without per-test
    results. `left_out` has the same rows in the format of every other analysis's `left_out`. It adds the rows
    of larger boards that this board cannot borrow, because only their totals are known.
    """

    lens: OfferedLens
    official: bool
    results: list[LensRow]
    set_aside: list[SetAsideRow]
    left_out: list[LeftOutRow]

    def changed_results(self) -> list[ChangedResult]:
        """Returns the changed tasks of all the rows, with the largest change of score first."""
        changed_results = [
            ChangedResult(who=row.who, change=change) for row in self.results for change in row.changed_tasks
        ]
        return sorted(changed_results, key=lambda changed: abs(changed.difference), reverse=True)


_LISTED_LENS = OfferedLens(
    slug=LISTED_LENS_SLUG,
    name="Only listed tests",
    description="Leaves out the tests that a result has but the catalogue does not list.",
    built_in=True,
    rules=[],
)
_EVER_PASSED_LENS = OfferedLens(
    slug=EVER_PASSED_LENS_SLUG,
    name="Only tests that some run has passed",
    description="Leaves out the tests that no run on this board passes, "
    "which may check what cannot be discovered.",
    built_in=True,
    rules=[],
)


def offered_lenses(board: Board) -> OfferedLenses:
    """Returns the built-in lenses that the board can use, and each admin's lens that applies to its tasks."""
    lenses = [_LISTED_LENS]
    ranked_run_rows = [row for row in run_rows_with_task_scores(board) if row.rank]
    if len(runs_without_bare_scores(ranked_run_rows, board)) >= _MIN_RUNS_FOR_EVER_PASSED:
        lenses.append(_EVER_PASSED_LENS)

    board_task_ids = set(board.tasks.values_list("id", flat=True))
    for lens in Lens.objects.prefetch_related("rules"):
        # A rule about a task of another board is left out, because that task may be for staff only.
        rules = [
            OfferedRule(task=rule.task_id, pattern=rule.pattern, weight=rule.weight)
            for rule in lens.rules.all()
            if rule.task_id is None or rule.task_id in board_task_ids
        ]
        if rules:
            lenses.append(
                OfferedLens(
                    slug=lens.slug, name=lens.name, description=lens.description, built_in=False, rules=rules
                )
            )
    return OfferedLenses(results=lenses)


def through_lens(board: Board, slug: str) -> RescoredBoard:
    """Returns the board as the lens with that slug scores it."""
    lens = _find_offered_lens(board, slug)
    return cached(f"lens {board.slug} {slug}", lambda: _rescore_board(board, lens))


def _find_offered_lens(board: Board, slug: str) -> OfferedLens:
    for lens in offered_lenses(board).results:
        if lens.slug == slug:
            return lens
    if slug == EVER_PASSED_LENS_SLUG:
        raise NotFoundError(
            f"That lens is offered once {_MIN_RUNS_FOR_EVER_PASSED} ranked runs have per-test results."
        )
    raise NotFoundError(f"The board {board.slug} has no such lens.")


@dataclass(frozen=True)
class _RescoredRun:
    """One run as a lens scores it. `scores` is in the order of the score matrix's tasks."""

    scores: Floats
    changed_tasks: list[RescoredTask]


def _rescore_board(board: Board, lens: OfferedLens) -> RescoredBoard:
    matrix = score_matrix(board)
    rescorable_run_ids = runs_without_bare_scores(matrix.single_run_rows, board)
    rescored_runs = _rescore_runs(matrix, lens, rescorable_run_ids)

    rows = [row for row in matrix.ranked_rows if rescorable_run_ids.issuperset(row.run_ids)]
    figures_after = []
    for row in rows:
        scores = np.array([rescored_runs[run_id].scores for run_id in row.run_ids])
        figures_after.append(ScoreFigures.from_scores(scores))
    ranks_after = ranks([Figures(**vars(figures)) for figures in figures_after])
    ranks_before = ranks([row.figures for row in rows])

    results = [
        LensRow(
            who=RowLabel.from_row(row, board),
            rank=rank,
            rank_before=rank_before,
            move=rank_before - rank,
            figures=figures,
            before=ScoreFigures.from_scores(matrix.scores_of(row.run_ids)),
            changed_tasks=[task for run_id in row.run_ids for task in rescored_runs[run_id].changed_tasks],
        )
        for row, figures, rank, rank_before in zip(
            rows, figures_after, ranks_after, ranks_before, strict=True
        )
    ]
    results.sort(key=lambda lens_row: lens_row.rank)
    rows_without_tests = [row for row in matrix.ranked_rows if not rescorable_run_ids.issuperset(row.run_ids)]
    return RescoredBoard(
        lens=lens,
        official=False,
        results=results,
        set_aside=_set_aside_rows(board, rescorable_run_ids),
        left_out=[
            *rows_without_task_scores(board),
            *leave_out(rows_without_tests, board, LeftOutReason.NO_TEST_RESULTS),
            *partial_runs(board),
        ],
    )


def _rescore_runs(matrix: ScoreMatrix, lens: OfferedLens, run_ids: set[str]) -> dict[str, _RescoredRun]:
    if not run_ids:
        return {}
    rescored_runs = {
        run_id: _RescoredRun(scores=matrix.scores_by_run[run_id].copy(), changed_tasks=[])
        for run_id in run_ids
    }
    column_by_task = {task.id: column for column, task in enumerate(matrix.tasks)}
    for task in tasks_across_runs(matrix.single_run_rows, _affected_task_ids(matrix, lens)):
        if lens.slug == LISTED_LENS_SLUG:
            task = task.without_runs_that_count_only_listed_tests()
        weighting = Weighting(task.counting_rules, _weighting_rules(lens, task))
        column = column_by_task[task.task_id]
        for run_id in run_ids.intersection(task.outcomes_by_run):
            outcomes = task.outcomes_by_run[run_id]
            if not weighting.reweighs(outcomes):
                continue
            weighted = weighting.tally(outcomes)
            unweighted = task.counting_rules.tally(outcomes)
            if weighted.passed == unweighted.passed and weighted.total == unweighted.total:
                continue
            rescored_runs[run_id].scores[column] = weighted.score
            rescored_runs[run_id].changed_tasks.append(
                RescoredTask(
                    run=run_id,
                    task=task.task_id,
                    passed=weighted.passed,
                    total=weighted.total,
                    score=weighted.score,
                    official_score=float(matrix.scores_by_run[run_id][column]),
                    official_passed=unweighted.passed,
                    official_total=unweighted.total,
                )
            )
    return rescored_runs


def _affected_task_ids(matrix: ScoreMatrix, lens: OfferedLens) -> list[str]:
    """Returns the tasks that the lens can change, so that no other task's outcomes need be loaded."""
    named_task_ids = {rule.task for rule in lens.rules}
    affects_every_task = lens.built_in or None in named_task_ids
    return [task.id for task in matrix.tasks if affects_every_task or task.id in named_task_ids]


def _weighting_rules(lens: OfferedLens, task: TaskAcrossRuns) -> list[WeightingRule]:
    """Returns the lens's rules for one task. A built-in lens gives weight 0 to the tests it leaves out."""
    suite = task.counting_rules.suite
    unlisted_tests = {test for outcomes in task.outcomes_by_run.values() for test in outcomes.unlisted}
    if lens.slug == LISTED_LENS_SLUG:
        return [WeightingRule(suite_tests=~suite.listed, unlisted_tests=unlisted_tests, weight=0)]
    if lens.slug == EVER_PASSED_LENS_SLUG:
        if len(task.outcomes_by_run) < _MIN_RUNS_FOR_EVER_PASSED:
            return []
        never_passed = unlisted_tests - task.unlisted_passed_by_any
        return [WeightingRule(suite_tests=~task.passed_by_any, unlisted_tests=never_passed, weight=0)]

    rules = [rule for rule in lens.rules if rule.task in (None, task.task_id)]
    patterns = {rule.pattern for rule in rules}
    bits_by_pattern = suite_matches(task.task_id, suite, patterns)
    unlisted_by_pattern = unlisted_matches(list(unlisted_tests), patterns)
    return [
        WeightingRule(
            suite_tests=bits_by_pattern[rule.pattern],
            unlisted_tests=unlisted_by_pattern.get(rule.pattern, frozenset()),
            weight=rule.weight,
        )
        for rule in rules
        if bits_by_pattern[rule.pattern] or rule.pattern in unlisted_by_pattern
    ]


def _set_aside_rows(board: Board, rescorable_run_ids: set[str]) -> list[SetAsideRow]:
    """Returns the rows that a lens cannot rank: those without per-test results, and the partial runs."""
    board_standings = standings(board)
    set_aside = []
    for row in board_standings.ranked_rows:
        if not rescorable_run_ids.issuperset(row.run_ids):
            reason = f"No per-test results: its evidence is “{row.evidence.label.lower()}”."
            set_aside.append(SetAsideRow(who=RowLabel.from_row(row, board), reason=reason))
    for row in board_standings.partial:
        set_aside.append(SetAsideRow(who=RowLabel.from_row(row, board), reason="It is partial."))
    return set_aside
