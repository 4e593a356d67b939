"""Writes the public history of publications and corrections."""

from collections.abc import Mapping, Sequence

import msgspec

from leaderboard.actions.transactions import bump_data_version
from leaderboard.core.changed_values import RecordedChange
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.models import Event, Run, StrikeDetail
from leaderboard.queries.history import describe_tests


def record_event(
    kind: Event.Kind,
    detail: str = "",
    *,
    run: Run | None = None,
    task: str | None = None,
    reason: str = "",
    changes: Sequence[RecordedChange] = (),
) -> None:
    """Adds an event to the history, unless its run is simulated. It always bumps the data version."""
    if run is None or not run.simulated:
        changes_data = msgspec.to_builtins(list(changes))
        Event.objects.create(
            kind=kind, detail=detail, run=run, task_id=task, reason=reason, changes_data=changes_data
        )
    bump_data_version()


def record_strikes(
    *, struck: Mapping[str, list[str]], counted_again: Mapping[str, list[str]], reason: str
) -> None:
    """Adds the tests that were struck or counted again to the history. It always bumps the data version.

    `struck` and `counted_again` map task ids to tests' names. If they name no test, no event is added.
    """
    details = _strike_details(Event.Kind.STRUCK, struck) + _strike_details(Event.Kind.UNSTRUCK, counted_again)
    # A change to several tasks gets one event for all of them, which names no task.
    if len({detail.task_id for detail in details}) > 1:
        kinds = {detail.kind for detail in details}
        kind = kinds.pop() if len(kinds) == 1 else Event.Kind.STRIKES_CHANGED
        event = Event.objects.create(kind=kind, reason=reason)
        for detail in details:
            detail.event = event
    else:
        # On a single task, striking and counting again each get an event of their own, which names the task.
        for detail in details:
            detail.event = Event.objects.create(
                kind=detail.kind, task_id=detail.task_id, detail=describe_tests(detail.tests), reason=reason
            )
    StrikeDetail.objects.bulk_create(details)
    bump_data_version()


def _strike_details(kind: Event.Kind, tests_by_task: Mapping[str, list[str]]) -> list[StrikeDetail]:
    return [
        StrikeDetail(task_id=task_id, kind=kind, test_count=len(tests), tests=tests)
        for task_id, tests in sorted(tests_by_task.items())
        if tests
    ]


def checked_reason(reason: str) -> str:
    """Returns an admin's reason as the public will see it. A blank or overlong one is refused."""
    reason = printable(reason.replace("\r\n", "\n")).strip()
    if not reason:
        raise LeaderboardError("Give a reason: it is shown to the public.", field="reason")
    if len(reason) > MAX_REASON_LENGTH:
        raise LeaderboardError(f"The reason is over {MAX_REASON_LENGTH:,} characters long.", field="reason")
    return reason
