"""Freezes a board's ranking under a name, as a snapshot that can be cited."""

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.formats.snapshots import FrozenBoard, write_snapshot
from leaderboard.models import Event, Snapshot, SnapshotRun
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_board
from leaderboard.queries.snapshots.freezing import frozen_board
from leaderboard.queries.snapshots.showing import sha256_of


def freeze(name: str, board_slug: str | None = None) -> Snapshot:
    """Stores the board's ranking for good as a snapshot, and lists that in the history.

    Without `board_slug`, it freezes the official board.
    """
    checked_id(name, "The snapshot's name")
    with write_transaction():
        board = find_board(UNRESTRICTED_VIEWER, board_slug)
        _check_name_is_free(name)
        frozen = frozen_board(board, name)
        if not frozen.rows:
            raise LeaderboardError(f"The board {board.slug} has no runs, so there is nothing to freeze.")
        document = write_snapshot(frozen)
        snapshot = Snapshot.objects.create(
            name=name,
            board=board,
            board_slug=board.slug,
            board_name=board.name,
            simulated=board.simulated,
            staff_only=not board.public,
            created=frozen.created,
            document=document,
            sha256=sha256_of(document),
        )
        SnapshotRun.objects.bulk_create(
            SnapshotRun(snapshot=snapshot, frozen_id=run_id, run_id=run_id)
            for row in frozen.rows
            for run_id in row.runs
        )
        Event.objects.create(kind=Event.Kind.SNAPSHOT, snapshot=snapshot, detail=_describe(frozen))
        bump_data_version()
    return snapshot


def _check_name_is_free(name: str) -> None:
    # Names that differ only in case would be taken for each other in a citation.
    namesake = Snapshot.objects.filter(name__iexact=name).first()
    if namesake:
        raise LeaderboardError(
            f"There is already a snapshot {namesake.name}, which never changes. Choose another name.",
            field="name",
        )


def _describe(frozen: FrozenBoard) -> str:
    ranked_rows = frozen.results
    description = f"{frozen.board_name} was frozen with {plural(len(ranked_rows), 'ranked row')}."
    return f"Simulated data. {description}" if frozen.simulated else description
