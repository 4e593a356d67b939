"""The pages about a whole board, one click from its ranking."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from leaderboard.core.figures import ALMOST
from leaderboard.queries.analysis import breakdowns, distribution, health, lenses, uncertainty
from leaderboard.queries.analysis.parameters import ThresholdParameters
from leaderboard.queries.filtering import OneOf, Parameters
from leaderboard.queries.lookups import find_board
from leaderboard.web.analysis import charts
from leaderboard.web.analysis.frame import show
from leaderboard.web.charts import METRICS
from leaderboard.web.pages import public_page

_CURVES, _MOST_CURVES = 6, 24
_HEATMAP_RUNS = 30


class _MetricParameters(Parameters):
    metric = OneOf(METRICS, "What the tables and the chart show.")


@public_page
def distribution_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    found = distribution.distribution(board, ThresholdParameters.of(request.GET).percent)
    official, asked = (
        sorted(found.results, key=lambda each: each.who.rank or 0),
        set(request.GET.getlist("run")),
    )
    chosen = [each for each in official if asked.intersection(each.who.runs)][:_MOST_CURVES] or official[
        :_CURVES
    ]
    return show(
        request,
        "distribution",
        board,
        found=found,
        chosen=chosen,
        chart=charts.curves(chosen, found.threshold),
    )


@public_page
def heatmap_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    found, names = distribution.heatmap(board), {task.id: task.name for task in board.tasks.all()}
    page = Paginator(found.results, _HEATMAP_RUNS).get_page(request.GET.get("page"))

    def cell(run: distribution.RunScores, at: int) -> tuple[str, int | None, bool]:
        # Rounded down, so that no score shows above a mark that it misses.
        score = run.scores[at]
        return run.who.runs[0], None if score is None else int(100 * score + 1e-9), (score or 0) >= ALMOST

    rows = [(task, names[task], [cell(run, at) for run in page]) for at, task in enumerate(found.tasks)]
    return show(request, "heatmap", board, page=page, rows=rows)


@public_page
def breakdowns_page(request: HttpRequest, slug: str) -> HttpResponse:
    board, metric = (
        find_board(request.user, slug),
        _MetricParameters.of(request.GET).cleaned_data["metric"] or "pass_rate",
    )
    found = breakdowns.breakdowns(board)

    def cells(row: breakdowns.RowGroups, names: list[str]) -> list[tuple[float | None, int]]:
        groups = map(row.groups.get, names)
        return [(getattr(group.figures, metric), group.tasks) if group else (None, 0) for group in groups]

    tables = {
        name: {"groups": each.groups, "rows": [(row.who, cells(row, each.groups)) for row in each.results]}
        for name, each in (
            ("language", found.language),
            ("difficulty", found.difficulty),
            ("written", found.written_in),
        )
    }
    chart = charts.timeline(found.releases, metric)
    return show(request, "breakdowns", board, tables=tables, metric=metric, metrics=METRICS, chart=chart)


@public_page
def uncertainty_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    return show(request, "uncertainty", board, found=uncertainty.uncertainty(board))


@public_page
def health_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    return show(request, "health", board, found=health.health(board), few=health.A_FEW_TESTS)


@public_page
def lenses_page(request: HttpRequest, slug: str, lens: str | None = None) -> HttpResponse:
    board = find_board(request.user, slug)
    found = lenses.through_lens(board, lens) if lens else None
    return show(request, "lenses", board, offered=lenses.lenses(board).results, found=found)
