"""Working out the rank that a planned run would take. Nothing is written."""

from leaderboard.importing.planning import ImportPlan
from leaderboard.models import Board
from leaderboard.queries.scored_runs import ScoredRun
from leaderboard.queries.standings import ranked_rows, ranks_by_run, standings
from leaderboard.queries.strike_forecasts import (
    ScoresByResult,
    counting_after,
    published_scores_with,
    with_new_scores,
)


class RankForecaster:
    """Ranks planned runs among the published ones. It reads each board's standings only once."""

    def __init__(self) -> None:
        self._published_runs: dict[str, list[ScoredRun]] = {}

    def rank_of(self, plan: ImportPlan, published_with: list[ImportPlan] | None = None) -> int | None:
        """Returns the plan's rank, if it and the plans in `published_with` were all published."""
        if plan.run.withdrawn or plan.is_partial:
            return None
        board = plan.placement.board
        scored_runs = self._runs_on(board)
        if plan.corrections.strikes:
            scored_runs = with_new_scores(scored_runs, board, _scores_after_strikes(plan))
        scored_run_by_id = {scored_run.run.id: scored_run for scored_run in scored_runs}
        for planned in [*(published_with or []), plan]:
            if planned.placement.board == board and not planned.run.withdrawn:
                scored_run_by_id[planned.run.id] = _as_scored_run(planned)
            elif planned.placement.existing_run and planned.placement.existing_run.board == board:
                # The plan moves its run to another board.
                scored_run_by_id.pop(planned.run.id, None)
        rows = ranked_rows(scored_run_by_id.values(), len(plan.placement.board_tasks))
        return ranks_by_run(rows)[plan.run.id]

    def _runs_on(self, board: Board) -> list[ScoredRun]:
        if board.slug not in self._published_runs:
            self._published_runs[board.slug] = standings(board).scored_runs
        return self._published_runs[board.slug]


def _scores_after_strikes(plan: ImportPlan) -> ScoresByResult:
    """Returns the published runs' scores that the plan's strikes would change."""
    scores: ScoresByResult = {}
    for task_id, tests in plan.corrections.strikes.items():
        scores |= published_scores_with(task_id, counting_after(task_id, tests))
    return scores


def _as_scored_run(plan: ImportPlan) -> ScoredRun:
    # Only the run and its figures have a bearing on the rank.
    return ScoredRun(run=plan.run, figures=plan.figures, flags=[], not_rescored=False, borrowed=False)
