"""Stores ranks as a `write_transaction` ends.

It stores each board's ranks. In each history event that the transaction added, it also stores the rank of the
event's run.
"""

import msgspec
import numpy as np

from leaderboard.models import Board, Event, PackedBoard, Ranks, Run
from leaderboard.queries.caching import cache_stamp
from leaderboard.queries.recorded_standings import current_standing_by_run
from leaderboard.queries.standings import standings
from leaderboard.queries.task_values import task_values


def store_ranks() -> None:
    """Stores the ranks on each board, so that a run's page can show its rank without scoring other runs.

    A board that has no runs, or only borrows those of a larger board, is skipped.
    """
    for board in Board.objects.filter(runs__withdrawn=False).distinct():
        _pack_results(board)
        ranks = {row.configuration.slug: row.rank for row in standings(board).ranked_rows}
        Ranks(board=board, stamp=cache_stamp(), by_configuration=ranks).save()


def _pack_results(board: Board) -> None:
    """Stores the score, cost and calls of the board's runs on each task as one array, for quick reading."""
    runs = list(Run.objects.filter(board=board, withdrawn=False).only("revision", "board"))
    task_ids = list(board.tasks.values_list("id", flat=True))
    values_by_revision = task_values(runs, task_ids)
    PackedBoard(
        board=board,
        stamp=cache_stamp(),
        revision_ids=list(values_by_revision),
        task_ids=task_ids,
        packed=np.array(list(values_by_revision.values()), PackedBoard.VALUE_TYPE).tobytes(),
    ).save()


def store_standings_in_events(after_event_id: int) -> None:
    """Stores a run's present figures and rank in each of its events that came after `after_event_id`.

    The feed of the history (`queries/feed.py`) can then show where the run stood when the event happened.
    """
    events = list(Event.objects.filter(pk__gt=after_event_id).exclude(run=None))
    if not events:
        return
    standing_by_run = current_standing_by_run(str(event.run_id) for event in events)
    for event in events:
        event.standing_data = msgspec.to_builtins(standing_by_run.get(str(event.run_id)))
    Event.objects.bulk_update([event for event in events if event.standing_data], ["standing_data"])
