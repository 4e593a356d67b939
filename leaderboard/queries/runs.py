from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.core import display
from leaderboard.core.figures import Figures
from leaderboard.models import Board, Headline, Run
from leaderboard.queries.scored_runs import ScoredRun, score_runs
from leaderboard.queries.standings import Row, by_run, local_strikes, rows_of, standings

_SHOWN_AS: dict[str, Callable[[float | None], str]] = {
    "resolved": display.percent,
    "almost": display.percent,
    "pass_rate": display.percent,
    "cost_per_task": display.dollars,
    "calls_per_task": display.number,
}


@dataclass(frozen=True)
class RunSummary:
    scored_run: ScoredRun
    board: Board
    task_count: int
    # The row that it is part of. A withdrawn run has none.
    row: Row | None
    published: Headline | None
    # Its figures without this site's own strikes, where they differ.
    official: Figures | None

    @property
    def run(self) -> Run:
        return self.scored_run.run

    @property
    def rank(self) -> int | None:
        return self.row.rank if self.row else None

    @property
    def partial(self) -> bool:
        return self.scored_run.figures.is_partial(self.task_count)

    @property
    def published_differences(self) -> dict[str, str]:
        """The published figures that a reader would see to differ from ours."""
        if self.published is None or not self.run.revision.has_tasks:
            return {}
        theirs, ours = self.published.figures, self.scored_run.figures
        return {
            name: shown(value)
            for name, shown in _SHOWN_AS.items()
            if (value := getattr(theirs, name)) is not None and shown(value) != shown(getattr(ours, name))
        }


def run_summary(run: Run, board: Board) -> RunSummary:
    rows = rows_of(run.configuration, board)
    listed = [scored_run for row in rows for scored_run in row.scored_runs if scored_run.run == run]
    # A withdrawn run is in no row.
    return _summaries(listed or score_runs([run], board), rows, board)[0]


def run_rows(board: Board) -> list[Row]:
    return by_run(standings(board).rows)


def run_summaries(rows: list[Row], board: Board) -> list[RunSummary]:
    return _summaries([row.scored_runs[0] for row in rows], standings(board).rows, board)


def _summaries(scored_runs: list[ScoredRun], rows: list[Row], board: Board) -> list[RunSummary]:
    runs, task_count = [scored_run.run for scored_run in scored_runs], board.tasks.count()
    published, row_of = _published(runs, board), {run: row for row in rows for run in row.runs}
    plain = score_runs(runs, board, official=True) if local_strikes(board) else scored_runs
    return [
        RunSummary(
            scored_run,
            board,
            task_count,
            row_of.get(scored_run.run.id),
            published.get(scored_run.run.id),
            None if unstruck.figures == scored_run.figures else unstruck.figures,
        )
        for scored_run, unstruck in zip(scored_runs, plain, strict=True)
    ]


def _published(runs: list[Run], board: Board) -> dict[str | None, Headline]:
    """Each run's newest headline figures for this board."""
    found = (
        Headline.objects.filter(revision__run__in=runs, board=board)
        .select_related("revision")
        .order_by("revision_id")
    )
    return {headline.revision.run_id: headline for headline in found}
