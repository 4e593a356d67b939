"""Forecasts the scores and ranks that striking tests, or undoing their strikes, would give."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from leaderboard.core.counting import CountingRules
from leaderboard.core.figures import Figures
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Disqualification, Result, Run, TaskSuite
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.scored_runs import ScoredRun
from leaderboard.queries.standings import ranked_rows, ranks_by_run, standings
from leaderboard.queries.strikes import struck_tests

# Each score is keyed by a revision's id and a task's id.
ScoresByResult = dict[tuple[int, str], float]


@dataclass(frozen=True)
class StrikeEffect:
    """How a strike would change one run's figures and rank on its own board."""

    run: Run
    before: Figures
    after: Figures
    rank_before: int | None
    rank_after: int | None


def strike_effects(tests_by_task: Mapping[str, Collection[str]], undo: bool = False) -> list[StrikeEffect]:
    """Returns the effect on each run whose figures or rank would change if these tests were struck.

    With `undo`, it forecasts the opposite: that their strikes are removed, so that they count again.
    """
    with consistent_read():
        new_scores: ScoresByResult = {}
        for task_id, tests in tests_by_task.items():
            new_scores |= published_scores_with(task_id, counting_after_strikes(task_id, tests, undo))
        boards = Board.objects.filter(runs__withdrawn=False).distinct().in_menu_order()
        return [effect for board in boards for effect in _effects_on(board, new_scores)]


def counting_after_strikes(task_id: str, tests: Collection[str], undo: bool = False) -> CountingRules:
    """Returns which of a task's tests would count if `tests` were struck, or with `undo` no longer struck."""
    struck_now = struck_tests(task_id)
    struck = struck_now.difference(tests) if undo else struck_now.union(tests)
    return CountingRules(TaskSuite.objects.get(pk=task_id).suite, struck)


def published_scores_with(task_id: str, counting: CountingRules) -> ScoresByResult:
    """Returns the score that each run would have on the task under `counting`. Nothing is saved.

    Runs that are disqualified on the task, or that have no per-test outcomes for it, are left out.
    """
    disqualified_runs = Disqualification.objects.filter(task=task_id).values("run")
    revisions = Run.objects.exclude(pk__in=disqualified_runs).values("revision")
    results = Result.objects.filter(task=task_id, revision__in=revisions)
    return {
        (revision_id, task_id): counting.tally(unpack_outcomes(packed_outcomes)).score
        for revision_id, packed_outcomes in results.values_list("revision", "packed")
        if packed_outcomes
    }


def with_new_scores(
    scored_runs: list[ScoredRun], board: Board, new_scores: ScoresByResult
) -> list[ScoredRun]:
    """Returns the runs with the figures that they would have if `new_scores` replaced the stored scores."""
    task_ids = list(board.tasks.values_list("id", flat=True))
    revision_ids = {scored_run.run.revision_id for scored_run in scored_runs}
    changed_revision_ids = revision_ids.intersection(revision_id for revision_id, _ in new_scores)
    results = Result.objects.filter(revision__in=changed_revision_ids, task__in=task_ids)
    new_figures = {}
    for revision_id, rows in results.by_revision("task", "score", "cost", "calls"):
        _, tasks, stored_scores, costs, calls = zip(*rows, strict=True)
        scores = [
            new_scores.get((revision_id, task_id), stored_score)
            for task_id, stored_score in zip(tasks, stored_scores, strict=True)
        ]
        new_figures[revision_id] = Figures.from_task_values(
            len(task_ids), scores=scores, costs=costs, calls=calls
        )
    return [
        replace(scored_run, figures=new_figures.get(scored_run.run.revision_id, scored_run.figures))
        for scored_run in scored_runs
    ]


def _effects_on(board: Board, new_scores: ScoresByResult) -> list[StrikeEffect]:
    board_standings = standings(board)
    runs_after = with_new_scores(board_standings.scored_runs, board, new_scores)
    ranks_before = ranks_by_run(board_standings.ranked_rows)
    ranks_after = ranks_by_run(ranked_rows(runs_after, board_standings.task_count))
    effects = []
    for before, after in zip(board_standings.scored_runs, runs_after, strict=True):
        effect = StrikeEffect(
            run=before.run,
            before=before.figures,
            after=after.figures,
            rank_before=ranks_before.get(before.run.id),
            rank_after=ranks_after.get(before.run.id),
        )
        is_changed = effect.before != effect.after or effect.rank_before != effect.rank_after
        if is_changed and not before.borrowed:
            effects.append(effect)
    # The runs are listed in the order of their new ranks, with partial runs last.
    return sorted(effects, key=lambda effect: (effect.rank_after is None, effect.rank_after))
