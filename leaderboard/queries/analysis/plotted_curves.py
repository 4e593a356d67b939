"""Decides which curves the distribution's chart draws, from the rows whose checkboxes a reader ticked.

A row's curve gives, for each score from 0 to 100%, the share of tasks on which the row reaches that score.
"""

from collections.abc import Set
from dataclasses import dataclass

from leaderboard.models import Board
from leaderboard.queries.analysis.distribution import Distribution, ScoreCurve
from leaderboard.queries.analysis.left_out import LeftOutRow
from leaderboard.queries.analysis.matrix import RowLabel
from leaderboard.queries.standings import standings

MAX_CURVES = 24
_DEFAULT_CURVE_COUNT = 6


@dataclass(frozen=True)
class CurveChoice:
    """A curve that a reader can choose to draw. `tick_value` is the value that its checkbox submits."""

    curve: ScoreCurve
    tick_value: str
    is_ticked: bool


@dataclass(frozen=True)
class Plot:
    """The curves to draw, and why any row that the reader ticked is not drawn."""

    # `choices` has every curve, drawn or not, in the order of the table on the distribution's page.
    choices: list[CurveChoice]
    curves: list[ScoreCurve]
    # This is true if nothing was ticked, in which case the best few rows are drawn.
    is_default: bool
    # These rows were ticked, but have no task scores to draw.
    without_curve: list[LeftOutRow]
    # This many ticked curves are not drawn, because the chart has at most MAX_CURVES.
    over_limit: int
    # This many ticked values name no row of the board.
    unknown: int


def plot_of(board: Board, distribution: Distribution, ticked_values: Set[str]) -> Plot:
    """Returns what to draw.

    A row counts as ticked if `ticked_values` has the value of its checkbox, or the id of any of its runs.
    """
    tick_value_by_runs = {tuple(row.run_ids): row.id_in_urls for row in standings(board).rows}

    def values_that_tick(who: RowLabel) -> set[str]:
        return {*who.runs, tick_value_by_runs.get(tuple(who.runs), who.runs[0])}

    in_official_order = sorted(distribution.results, key=lambda curve: curve.who.rank or 0)
    if ticked_values:
        candidates = in_official_order + distribution.partial
        ticked_curves = [curve for curve in candidates if values_that_tick(curve.who) & ticked_values]
    else:
        ticked_curves = in_official_order[:_DEFAULT_CURVE_COUNT]
    first_run_ids_of_ticked_rows = {curve.who.runs[0] for curve in ticked_curves}

    known_values: set[str] = set()
    labels = [curve.who for curve in distribution.results] + [row.who for row in distribution.left_out]
    for who in labels:
        known_values |= values_that_tick(who)
    return Plot(
        choices=[
            CurveChoice(
                curve=curve,
                tick_value=tick_value_by_runs[tuple(curve.who.runs)],
                is_ticked=curve.who.runs[0] in first_run_ids_of_ticked_rows,
            )
            for curve in distribution.results + distribution.partial
        ],
        curves=ticked_curves[:MAX_CURVES],
        is_default=not ticked_values,
        without_curve=[
            row
            for row in distribution.left_out
            if values_that_tick(row.who) & ticked_values
            and row.who.runs[0] not in first_run_ids_of_ticked_rows
        ],
        over_limit=len(ticked_curves[MAX_CURVES:]),
        unknown=len(ticked_values - known_values),
    )
