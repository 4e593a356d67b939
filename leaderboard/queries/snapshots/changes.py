"""Works out what changed in a board's ranking between two snapshots, or between a snapshot and today."""

from dataclasses import dataclass
from enum import StrEnum

from django import forms

from leaderboard.core.names import MAX_LENGTH
from leaderboard.formats.snapshots import SCORE_NAMES, FrozenBoard, FrozenRow
from leaderboard.models.fields import Viewer
from leaderboard.queries.filtering import InvalidQueryError, OneOf, Parameters
from leaderboard.queries.lookups import find_snapshot
from leaderboard.queries.snapshots.freezing import frozen_board
from leaderboard.queries.snapshots.showing import ShownSnapshot, load_shown_snapshot

_TODAY = "today"
# A row has changed if it differs in any field below. A page shows the old and new values of _MAIN_FIELDS, and
# only the label of any other field that changed.
_MAIN_FIELDS = ("rank", "model", "effort", *SCORE_NAMES)
_LABEL_BY_OTHER_FIELD = {
    "provider": "provider",
    "agent": "agent",
    "runs": "runs",
    "cost_per_task": "cost",
    "calls_per_task": "calls",
    "tasks_attempted": "tasks attempted",
    "departures": "set-up",
    "evidence": "evidence",
    "flags": "flags",
}


class ChangeKind(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"


@dataclass(frozen=True)
class RowChange:
    """A ranked row that was added, changed or removed. `fields` names what differs in a changed one."""

    kind: ChangeKind
    fields: list[str]
    before: FrozenRow | None
    after: FrozenRow | None

    @property
    def other_field_labels(self) -> list[str]:
        """What changed besides the row's name, rank and scores, in words."""
        return [label for name, label in _LABEL_BY_OTHER_FIELD.items() if name in self.fields]


@dataclass(frozen=True)
class RankingChanges:
    """What changed from the snapshot `since` to the snapshot `until`, which is null for today's board."""

    since: str
    until: str | None
    unchanged: int
    results: list[RowChange]


class ChangesParameters(Parameters):
    since = forms.CharField(
        required=False,
        max_length=MAX_LENGTH,
        help_text=(
            "The name of another snapshot of the same board. The answer then also lists the rows that "
            "changed from that snapshot to this one."
        ),
    )
    until = OneOf(
        [_TODAY], "With `today`, the answer also lists the rows that changed from this snapshot until now."
    )

    def changes(self, viewer: Viewer, shown_snapshot: ShownSnapshot) -> RankingChanges | None:
        """Returns the changes that the query string asks for, or None if it asks for none."""
        since = self.cleaned_data["since"]
        until = self.cleaned_data["until"]
        if since and until:
            raise InvalidQueryError({"until": ["Give either since or until, not both."]})
        if since:
            return _changes_since(load_shown_snapshot(find_snapshot(viewer, since)), shown_snapshot)
        if until:
            return _changes_until_today(shown_snapshot)
        return None


def _changes_since(earlier: ShownSnapshot, later: ShownSnapshot) -> RankingChanges:
    if earlier.frozen.board != later.frozen.board:
        problem = (
            f"{earlier.frozen.name} is a snapshot of the board {earlier.frozen.board}, "
            f"and {later.frozen.name} is one of {later.frozen.board}."
        )
        raise InvalidQueryError({"since": [problem]})
    # The slug of a deleted board can be given to a new one, whose figures are over other tasks.
    is_same_board = (
        earlier.snapshot.board_id == later.snapshot.board_id
        and earlier.frozen.task_count == later.frozen.task_count
    )
    if not is_same_board:
        problem = (
            f"{earlier.frozen.name} and {later.frozen.name} are snapshots of two different boards, "
            f"which both had the slug {later.frozen.board}."
        )
        raise InvalidQueryError({"since": [problem]})
    return _compare(earlier, later.frozen, later.row_keys, until=later.frozen.name)


def _changes_until_today(shown_snapshot: ShownSnapshot) -> RankingChanges:
    if shown_snapshot.snapshot.board is None:
        raise InvalidQueryError({"until": ["The snapshot's board has been deleted."]})
    today = frozen_board(shown_snapshot.snapshot.board, name=_TODAY)
    ranked_rows = today.results
    return _compare(shown_snapshot, today, [str(row.configuration) for row in ranked_rows], until=None)


def _compare(
    earlier: ShownSnapshot, later: FrozenBoard, later_keys: list[str], until: str | None
) -> RankingChanges:
    """Compares two rankings. `later_keys` has a key for each row of `later`, to match it with an earlier row.

    The added and changed rows come first, in the order of `later`. Then come the removed rows, and last the
    rows that changed only in rank.
    """
    # A frozen board's `results` are its ranked rows.
    unmatched_rows = dict(zip(earlier.row_keys, earlier.frozen.results, strict=True))
    changes = []
    unchanged_count = 0
    for key, after in zip(later_keys, later.results, strict=True):
        before = unmatched_rows.pop(key, None)
        if before is None:
            changes.append(RowChange(kind=ChangeKind.ADDED, fields=[], before=None, after=after))
            continue
        fields = _differing_fields(before, after)
        if fields:
            changes.append(RowChange(kind=ChangeKind.CHANGED, fields=fields, before=before, after=after))
        else:
            unchanged_count += 1
    for before in unmatched_rows.values():
        changes.append(RowChange(kind=ChangeKind.REMOVED, fields=[], before=before, after=None))
    # Rows that changed only in rank go last. One new row moves every row below it, and those moves would bury
    # the change that caused them.
    changes.sort(key=lambda change: change.fields == ["rank"])
    return RankingChanges(since=earlier.frozen.name, until=until, unchanged=unchanged_count, results=changes)


def _differing_fields(before: FrozenRow, after: FrozenRow) -> list[str]:
    names = (*_MAIN_FIELDS, *_LABEL_BY_OTHER_FIELD)
    return [name for name in names if _compared_value(before, name) != _compared_value(after, name)]


def _compared_value(row: FrozenRow, field: str) -> object:
    # Only the number of runs is compared, not their ids, so that a renamed run does not count as a change.
    return row.run_count if field == "runs" else getattr(row, field)
