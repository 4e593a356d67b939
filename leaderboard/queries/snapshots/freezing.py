"""Copies a board's present ranking into plain values, which refer to nothing that can change."""

from dataclasses import asdict

from django.utils import timezone

from leaderboard.formats.snapshots import FrozenBoard, FrozenFlag, FrozenInterval, FrozenIntervals, FrozenRow
from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.analysis.uncertainty import RowUncertainty, uncertainty
from leaderboard.queries.intervals import Estimate
from leaderboard.queries.score_tables import row_remarks
from leaderboard.queries.standings import Row, standings


def frozen_board(board: Board, name: str) -> FrozenBoard:
    board_standings = standings(board)
    task_count = board_standings.task_count
    row_uncertainties = uncertainty(board).results
    rows_with_uncertainty = zip(board_standings.ranked_rows, row_uncertainties, strict=True)
    ranked_rows = [
        _frozen_row(row, task_count, row_uncertainty) for row, row_uncertainty in rows_with_uncertainty
    ]
    return FrozenBoard(
        name=name,
        board=board.slug,
        board_name=board.name,
        simulated=board.simulated,
        created=timezone.now(),
        task_count=task_count,
        local_strikes=board_standings.local_strike_count,
        rows_left_out=len(headline_rows_of_larger_boards(board)),
        results=ranked_rows,
        partial=[_frozen_row(row, task_count, row_uncertainty=None) for row in board_standings.partial],
    )


def _frozen_row(row: Row, task_count: int, row_uncertainty: RowUncertainty | None) -> FrozenRow:
    configuration = row.configuration
    revisions = [scored_run.run.revision for scored_run in row.scored_runs]
    ranges = row.ranges
    return FrozenRow(
        rank=row.rank,
        configuration=configuration.slug,
        model=configuration.model,
        effort=configuration.effort or None,
        provider=configuration.provider or None,
        agent=configuration.agent or None,
        open_weights=configuration.open_weights,
        human=configuration.is_human,
        runs=row.run_ids,
        **asdict(row.figures),
        intervals=_intervals(row_uncertainty),
        ranges={name: list(ends) for name, ends in ranges.items()} if ranges else None,
        best_rank=row_uncertainty.best_rank if row_uncertainty else None,
        worst_rank=row_uncertainty.worst_rank if row_uncertainty else None,
        departures=configuration.departures,
        standard_setup=configuration.has_standard_set_up,
        evidence=row.evidence,
        home_board=row.home_board.slug,
        not_rescored=row.not_rescored,
        flags=[FrozenFlag(code=flag.code, message=flag.message) for flag in row.flags],
        remarks=row_remarks(row, task_count),
        sources=sorted({str(revision.headline) for revision in revisions if not revision.has_task_scores}),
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
