"""Ranks a board's runs on the tasks that a reader chooses, under a ceiling on their cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from leaderboard.models import Board, Result, Run, Task
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    headline_rows_of_larger_boards,
    leave_out,
)
from leaderboard.queries.analysis.matrix import load_task_scores, score_matrix
from leaderboard.queries.draft_rows import draft_rows, standings_with
from leaderboard.queries.intervals import IntervalsByConfiguration, estimate_intervals
from leaderboard.queries.scored_runs import ScoredRun, score_runs
from leaderboard.queries.standings import Row, Standings, best_first, ranked_rows, ranks_by_run

# A cost is rounded before it is compared, so that floating-point noise cannot lift it over the ceiling.
_COST_DECIMALS_COMPARED = 10


@dataclass(frozen=True)
class Selection:
    """A ranking on some of a board's tasks. It is never the official score."""

    board: Board
    tasks: list[Task]
    # `max_cost` is the ceiling: the most that a row may cost per chosen task, on average, in dollars.
    max_cost: float | None
    # `ranked_rows` is the ranking that a board of just these tasks would have. The rows in `left_out` are not
    # in it, and do not affect its ranks.
    ranked_rows: list[Row]
    left_out: list[LeftOutRow]

    @property
    def task_ids(self) -> list[str]:
        return [task.id for task in self.tasks]


def rank_selection(
    board: Board, tasks: list[Task], max_cost: float | None, drafts: Sequence[Run] = ()
) -> Selection:
    """Ranks the board's runs on the tasks. Each run is either in a ranked row, or left out with a reason."""
    if not tasks:
        return Selection(board=board, tasks=[], max_cost=max_cost, ranked_rows=[], left_out=[])

    board_standings = standings_with(drafts, board)
    scored_runs, headline_runs = _score_on(tasks, board_standings)
    partial_runs = [scored_run for scored_run in scored_runs if scored_run.figures.is_partial(len(tasks))]
    rows = _ranked_with_drafts(scored_runs, len(tasks))

    rows_by_reason: dict[LeftOutReason, list[Row]] = {}
    if max_cost is not None:
        affordable_rows, rows_by_reason = _apply_ceiling(rows, tasks, max_cost)
        affordable_runs = [scored_run for row in affordable_rows for scored_run in row.scored_runs]
        rows = _ranked_with_drafts(affordable_runs, len(tasks))
    rows_by_reason[LeftOutReason.PARTIAL] = _one_unranked_row_each(partial_runs)
    rows_by_reason[LeftOutReason.NO_TASK_SCORES] = _one_unranked_row_each(headline_runs)
    return Selection(
        board=board,
        tasks=tasks,
        max_cost=max_cost,
        ranked_rows=rows,
        left_out=_left_out_records(rows_by_reason, board_standings) + headline_rows_of_larger_boards(board),
    )


def _ranked_with_drafts(scored_runs: list[ScoredRun], task_count: int) -> list[Row]:
    """Ranks the public runs, and adds each draft that is not partial with the rank that it would take."""
    public_rows = ranked_rows(
        [scored_run for scored_run in scored_runs if not scored_run.run.draft], task_count
    )
    scored_drafts = [scored_run for scored_run in scored_runs if scored_run.run.draft]
    ranked_drafts = [row for row in draft_rows(scored_drafts, public_rows, task_count) if row.rank]
    return best_first([*public_rows, *ranked_drafts])


def selection_intervals(selection: Selection) -> IntervalsByConfiguration:
    """Returns the 95% intervals of the selection's rows, over its tasks."""
    matrix = score_matrix(selection.board)
    chosen_ids = set(selection.task_ids)
    is_chosen = [task.id in chosen_ids for task in matrix.tasks]
    scores_by_run = {run_id: scores[is_chosen] for run_id, scores in matrix.scores_by_run.items()}
    drafts = [row.scored_runs[0].run for row in selection.ranked_rows if row.is_draft]
    scores_by_run |= load_task_scores(
        [run for run in drafts if run.revision.has_task_scores], selection.tasks
    )
    return estimate_intervals(selection.ranked_rows, scores_by_run, len(selection.tasks))


def _score_on(tasks: list[Task], board_standings: Standings) -> tuple[list[ScoredRun], list[ScoredRun]]:
    """Returns two lists: the runs scored on these tasks, and the headline runs, which cannot be."""
    # If every task is chosen, the board's own figures apply. Then headline runs can be ranked too, by their
    # totals, so the second list is empty.
    if len(tasks) == board_standings.task_count:
        return board_standings.scored_runs, []

    runs_with_task_scores = []
    headline_runs = []
    for scored_run in board_standings.scored_runs:
        if scored_run.run.revision.has_task_scores:
            runs_with_task_scores.append(scored_run.run)
        else:
            headline_runs.append(scored_run)
    task_ids = [task.id for task in tasks]
    return score_runs(runs_with_task_scores, board_standings.board, task_ids=task_ids), headline_runs


def _apply_ceiling(
    rows: list[Row], tasks: list[Task], max_cost: float
) -> tuple[list[Row], dict[LeftOutReason, list[Row]]]:
    """Returns the rows known to cost at most `max_cost` a task, and the rest by why they are left out."""
    revisions_missing_costs = _revisions_missing_costs(rows, tasks)
    affordable_rows = []
    too_dear = []
    partly_known = []
    unknown = []
    for row in rows:
        if row.figures.cost_per_task is None:
            unknown.append(row)
        elif _least_possible_cost(row) > max_cost:
            too_dear.append(row)
        elif any(_lacks_a_cost(scored_run, revisions_missing_costs) for scored_run in row.scored_runs):
            partly_known.append(row)
        else:
            affordable_rows.append(row)
    return affordable_rows, {
        LeftOutReason.OVER_MAX_COST: too_dear,
        LeftOutReason.COST_PARTLY_KNOWN: partly_known,
        LeftOutReason.COST_UNKNOWN: unknown,
    }


def _least_possible_cost(row: Row) -> float:
    """Returns what the row would cost a task if every cost that is not known were 0."""
    costs = [scored_run.figures.cost_per_task or 0 for scored_run in row.scored_runs]
    return round(fsum(costs) / len(costs), _COST_DECIMALS_COMPARED)


def _lacks_a_cost(scored_run: ScoredRun, revisions_missing_costs: set[int]) -> bool:
    return scored_run.figures.cost_per_task is None or scored_run.run.revision_id in revisions_missing_costs


def _revisions_missing_costs(rows: list[Row], tasks: list[Task]) -> set[int]:
    """Returns the rows' revisions that have a score, but no cost, on any of the tasks."""
    revision_ids = [scored_run.run.revision_id for row in rows for scored_run in row.scored_runs]
    results = Result.objects.filter(revision__in=revision_ids, task__in=tasks, cost=None).exclude(score=None)
    return set(results.order_by().values_list("revision", flat=True).distinct())


def _one_unranked_row_each(scored_runs: list[ScoredRun]) -> list[Row]:
    return [
        Row(rank=None, scored_runs=[scored_run], figures=scored_run.figures) for scored_run in scored_runs
    ]


def _left_out_records(
    rows_by_reason: dict[LeftOutReason, list[Row]], board_standings: Standings
) -> list[LeftOutRow]:
    """Returns a LeftOutRow for each row, with its reason and with its rank on the whole board."""
    board_ranks = ranks_by_run(board_standings.rows)
    records = []
    for reason, rows in rows_by_reason.items():
        rows_with_board_ranks = [replace(row, rank=board_ranks[row.run_ids[0]]) for row in rows]
        records += leave_out(rows_with_board_ranks, board_standings.board, reason)
    return records
