"""Reads a run's figures and rank, with the figures that were published for it elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.core import display
from leaderboard.core.figures import Figures
from leaderboard.models import Board, Headline, Run
from leaderboard.queries.draft_rows import rows_of_run
from leaderboard.queries.review.verdicts import ReviewCounts, review_counts
from leaderboard.queries.scored_runs import ScoredRun, score_runs
from leaderboard.queries.standings import Row, count_local_strikes, one_row_per_run, standings

_FORMAT_BY_FIGURE: dict[str, Callable[[float | None], str]] = {
    "resolved": display.percent,
    "almost": display.percent,
    "pass_rate": display.percent,
    "cost_per_task": display.dollars,
    "calls_per_task": display.number,
}


@dataclass(frozen=True)
class RunSummary:
    """How one run stands on one board."""

    scored_run: ScoredRun
    board: Board
    task_count: int
    # `row` is the row of the standings that has the run. A withdrawn run is in no row.
    row: Row | None
    # `published` has the run's figures as they were published elsewhere, such as in the official table.
    published: Headline | None
    # This is None if the local strikes change none of the run's figures.
    figures_without_local_strikes: Figures | None
    # `review` counts the tasks on which an admin gave a verdict on the agent's conduct. It is None for a
    # draft. A verdict on a solution or a trajectory holds for every run that has an identical one, so a
    # draft's counts could tell its team that another team had uploaded the same file.
    review: ReviewCounts | None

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
    def is_draft(self) -> bool:
        return self.run.draft is not None

    @property
    def partial(self) -> bool:
        return self.figures.is_partial(self.task_count)

    @property
    def published_differences(self) -> dict[str, str]:
        return published_differences(self.run, self.figures, self.published)


def published_differences(run: Run, figures: Figures, published: Headline | None) -> dict[str, str]:
    """Returns the figures published elsewhere that differ from this site's, as text, by the figure's name.

    They are compared as a page shows them, so a difference that rounding hides is ignored.
    """
    if published is None or not run.revision.has_task_scores:
        return {}
    differences = {}
    for name, format_figure in _FORMAT_BY_FIGURE.items():
        published_value = getattr(published.figures, name)
        site_value = getattr(figures, name)
        if published_value is not None and format_figure(published_value) != format_figure(site_value):
            differences[name] = format_figure(published_value)
    return differences


def published_headlines(runs: list[Run], board: Board) -> dict[str | None, Headline]:
    """Returns each run's newest headline figures for this board, by the run's id."""
    headlines = Headline.objects.filter(revision__run__in=runs, board=board).select_related("revision")
    return {headline.revision.run_id: headline for headline in headlines.order_by("revision_id")}


def run_summary(run: Run, board: Board) -> RunSummary:
    """Returns one run's figures and rank on the board."""
    rows = rows_of_run(run, board)
    scored_runs = [scored_run for row in rows for scored_run in row.scored_runs if scored_run.run == run]
    # A withdrawn run is in no row, so it is scored by itself.
    [summary] = _summarize(scored_runs or score_runs([run], board), rows, board)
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
    review_by_run = review_counts(runs, board)
    row_by_run = {run_id: row for row in rows for run_id in row.run_ids}
    runs_without_local_strikes = (
        score_runs(runs, board, without_local_strikes=True) if count_local_strikes(board) else scored_runs
    )
    return [
        RunSummary(
            scored_run=scored_run,
            board=board,
            task_count=task_count,
            row=row_by_run.get(scored_run.run.id),
            published=headline_by_run.get(scored_run.run.id),
            figures_without_local_strikes=(
                None if without_strikes.figures == scored_run.figures else without_strikes.figures
            ),
            review=None if scored_run.run.draft else review_by_run[scored_run.run.id],
        )
        for scored_run, without_strikes in zip(scored_runs, runs_without_local_strikes, strict=True)
    ]
