"""Storing each board's ranks, so that a page about one run need not score all the others."""

from leaderboard.models import Board, Ranks
from leaderboard.queries.caching import cache_stamp
from leaderboard.queries.standings import standings


def store_ranks() -> None:
    """Stores the ranks of each board that has runs of its own."""
    for board in Board.objects.filter(runs__withdrawn=False).distinct():
        ranks = {row.configuration.slug: row.rank for row in standings(board).results}
        Ranks(board=board, stamp=cache_stamp(), by_configuration=ranks).save()
