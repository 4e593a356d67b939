"""A run's figures and rank, with what was published of it elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.core import display
from leaderboard.core.figures import Figures
from leaderboard.models import Board, Headline, Run
from leaderboard.queries.scored_runs import ScoredRun, score_runs
from leaderboard.queries.standings import Row, local_strikes, one_row_per_run, rows_of, standings

_FORMAT_BY_FIGURE: dict[str, Callable[[float | None], str]] = {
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
    # The run is part of this row of the standings. A withdrawn run is in no row.
    row: Row | None
    # These figures were published elsewhere, such as in the official table.
    published: Headline | None
    # These are the figures without this site's own strikes. They are None if the strikes change nothing.
    official: Figures | None

    @property
    def run(self) -> Run:
        return self.scored_run.run

    @property
    def figures(self) -> Figures:
        return self.scored_run.figures

    @property
    def rank(self) -> int | None:
        return self.row.rank if self.row else None

    @property
    def partial(self) -> bool:
        return self.figures.is_partial(self.task_count)

    @property
    def published_differences(self) -> dict[str, str]:
        return published_differences(self.run, self.figures, self.published)


def published_differences(run: Run, figures: Figures, published: Headline | None) -> dict[str, str]:
    """Returns each published figure that would not look the same as ours, formatted for a page."""
    if published is None or not run.revision.has_tasks:
        return {}
    differences = {}
    for name, formatted in _FORMAT_BY_FIGURE.items():
        theirs = getattr(published.figures, name)
        ours = getattr(figures, name)
        if theirs is not None and formatted(theirs) != formatted(ours):
            differences[name] = formatted(theirs)
    return differences


def published_headlines(runs: list[Run], board: Board) -> dict[str | None, Headline]:
    """Returns each run's newest headline figures for this board, by the run's id."""
    headlines = Headline.objects.filter(revision__run__in=runs, board=board).select_related("revision")
    return {headline.revision.run_id: headline for headline in headlines.order_by("revision_id")}


def run_summary(run: Run, board: Board) -> RunSummary:
    rows = rows_of(run.configuration, board)
    in_rows = [scored_run for row in rows for scored_run in row.scored_runs if scored_run.run == run]
    # A withdrawn run is in no row, so it is scored by itself.
    [summary] = _summarize(in_rows or score_runs([run], board), rows, board)
    return summary


def run_rows(board: Board) -> list[Row]:
    """Returns the board's standings with one row for each run."""
    return one_row_per_run(standings(board).rows)


def run_summaries(rows: list[Row], board: Board) -> list[RunSummary]:
    """Returns a summary for each of these rows, which come from `run_rows`."""
    return _summarize([row.scored_runs[0] for row in rows], standings(board).rows, board)


def _summarize(scored_runs: list[ScoredRun], rows: list[Row], board: Board) -> list[RunSummary]:
    runs = [scored_run.run for scored_run in scored_runs]
    task_count = board.tasks.count()
    headline_by_run = published_headlines(runs, board)
    row_by_run = {run_id: row for row in rows for run_id in row.runs}
    official_runs = score_runs(runs, board, official=True) if local_strikes(board) else scored_runs
    return [
        RunSummary(
            scored_run=scored_run,
            board=board,
            task_count=task_count,
            row=row_by_run.get(scored_run.run.id),
            published=headline_by_run.get(scored_run.run.id),
            official=None if official_run.figures == scored_run.figures else official_run.figures,
        )
        for scored_run, official_run in zip(scored_runs, official_runs, strict=True)
    ]
