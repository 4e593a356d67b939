"""Works out the ranks that planned runs would take. It writes nothing."""

from collections.abc import Sequence

from leaderboard.importing.planning import ImportPlan
from leaderboard.models import Board
from leaderboard.queries.scored_runs import ScoredRun
from leaderboard.queries.standings import ranked_rows, ranks_by_run, standings
from leaderboard.queries.strike_forecasts import (
    ScoresByResult,
    counting_after_strikes,
    published_scores_with,
    with_new_scores,
)


class RankForecaster:
    """Ranks planned runs among the published ones. It reads each board's standings only once."""

    def __init__(self) -> None:
        self._published_runs: dict[str, list[ScoredRun]] = {}

    def ranks_after(self, plans: Sequence[ImportPlan]) -> dict[str, int | None]:
        """Returns, by run id, the rank that each planned run would have once all the plans are published."""
        boards = {plan.placement.board for plan in plans}
        ranks_by_board = {board: self._ranks_on(board, plans) for board in boards}
        # A run that is withdrawn or partial has no rank.
        return {plan.run.id: ranks_by_board[plan.placement.board].get(plan.run.id) for plan in plans}

    def _ranks_on(self, board: Board, plans: Sequence[ImportPlan]) -> dict[str, int | None]:
        scored_runs = self._runs_on(board)
        for plan in plans:
            if plan.corrections.strikes:
                scored_runs = with_new_scores(scored_runs, board, _scores_after_strikes(plan))
        scored_run_by_id = {scored_run.run.id: scored_run for scored_run in scored_runs}
        for plan in plans:
            if plan.placement.board == board and not plan.run.withdrawn:
                scored_run_by_id[plan.run.id] = _as_scored_run(plan)
            elif plan.placement.existing_run and plan.placement.existing_run.board == board:
                # The plan moves its run to another board.
                scored_run_by_id.pop(plan.run.id, None)
        task_count = next(len(plan.placement.board_tasks) for plan in plans if plan.placement.board == board)
        return ranks_by_run(ranked_rows(scored_run_by_id.values(), task_count))

    def _runs_on(self, board: Board) -> list[ScoredRun]:
        if board.slug not in self._published_runs:
            self._published_runs[board.slug] = standings(board).scored_runs
        return self._published_runs[board.slug]


def _scores_after_strikes(plan: ImportPlan) -> ScoresByResult:
    """Returns the new scores of published runs on the tasks in which the plan strikes tests."""
    scores: ScoresByResult = {}
    for task_id, tests in plan.corrections.strikes.items():
        scores |= published_scores_with(task_id, counting_after_strikes(task_id, tests))
    return scores


def _as_scored_run(plan: ImportPlan) -> ScoredRun:
    # Only the run and its figures have a bearing on the rank, so the other fields get placeholders.
    return ScoredRun(run=plan.run, figures=plan.figures, flags=[], not_rescored=False, borrowed=False)
