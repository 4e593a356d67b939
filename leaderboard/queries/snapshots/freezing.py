"""Copies a board's present ranking into plain values, which refer to nothing that can change."""

from dataclasses import asdict

from django.utils import timezone

from leaderboard.formats.snapshots import FrozenBoard, FrozenFlag, FrozenInterval, FrozenIntervals, FrozenRow
from leaderboard.models import Board
from leaderboard.queries.analysis.uncertainty import Estimate, RowUncertainty, uncertainty
from leaderboard.queries.standings import Row, standings


def frozen_board(board: Board, name: str) -> FrozenBoard:
    board_standings = standings(board)
    rows_with_uncertainty = zip(board_standings.results, uncertainty(board).results, strict=True)
    return FrozenBoard(
        name=name,
        board=board.slug,
        board_name=board.name,
        simulated=board.simulated,
        created=timezone.now(),
        task_count=board_standings.task_count,
        local_strikes=board_standings.local_strikes,
        results=[_frozen_row(row, row_uncertainty) for row, row_uncertainty in rows_with_uncertainty],
        partial=[_frozen_row(row, row_uncertainty=None) for row in board_standings.partial],
    )


def _frozen_row(row: Row, row_uncertainty: RowUncertainty | None) -> FrozenRow:
    configuration = row.configuration
    return FrozenRow(
        rank=row.rank,
        configuration=configuration.slug,
        model=configuration.model,
        effort=configuration.effort or None,
        provider=configuration.provider or None,
        agent=configuration.agent or None,
        open_weights=configuration.open_weights,
        human=configuration.is_human,
        runs=row.runs,
        **asdict(row.figures),
        intervals=_intervals(row_uncertainty),
        best_rank=row_uncertainty.best_rank if row_uncertainty else None,
        worst_rank=row_uncertainty.worst_rank if row_uncertainty else None,
        departures=configuration.departures,
        standard_setup=configuration.has_standard_set_up,
        evidence=row.evidence,
        home_board=row.home_board.slug,
        not_rescored=row.not_rescored,
        flags=[FrozenFlag(code=flag.code, message=flag.message) for flag in row.flags],
    )


def _intervals(row_uncertainty: RowUncertainty | None) -> FrozenIntervals:
    if row_uncertainty is None:
        return FrozenIntervals()
    return FrozenIntervals(
        resolved=_interval(row_uncertainty.resolved),
        almost=_interval(row_uncertainty.almost),
        pass_rate=_interval(row_uncertainty.pass_rate),
    )


def _interval(estimate: Estimate) -> FrozenInterval | None:
    if estimate.low is None or estimate.high is None:
        return None
    return FrozenInterval(low=float(estimate.low), high=float(estimate.high))
