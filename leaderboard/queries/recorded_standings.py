"""Works out runs' ranks and figures, in the form that an `Event` in the site's history stores them."""

from collections.abc import Iterable

from leaderboard.core.recorded_standing import RecordedStanding
from leaderboard.models import Board
from leaderboard.queries.standings import standings


def current_standing_by_run(run_ids: Iterable[str]) -> dict[str, RecordedStanding]:
    """Returns each run's current rank and figures, by run id. Withdrawn runs are left out.

    The rank is on the board that the run belongs to, and not on any board that borrows it.
    """
    wanted_ids = set(run_ids)
    standing_by_run = {}
    for board in Board.objects.filter(runs__in=wanted_ids, runs__withdrawn=False).distinct():
        board_standings = standings(board)
        for row in board_standings.rows:
            for scored_run in row.scored_runs:
                if scored_run.run.id not in wanted_ids or scored_run.borrowed:
                    continue
                standing_by_run[scored_run.run.id] = RecordedStanding(
                    board_slug=board.slug,
                    task_count=board_standings.task_count,
                    figures=scored_run.figures,
                    row_run_count=len(row.scored_runs),
                    rank=row.rank,
                    ranked_row_count=len(board_standings.ranked_rows),
                    departures=row.configuration.departures,
                    is_flagged=any(flag.code.casts_doubt for flag in scored_run.flags),
                    local_strike_count=board_standings.local_strike_count,
                )
    return standing_by_run
