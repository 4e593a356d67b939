"""Writing the public history of publications and corrections."""

from leaderboard.actions.transactions import bump_data_version
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.models import Event, Run


def record_event(
    kind: Event.Kind, detail: str = "", *, run: Run | None = None, task: str | None = None, reason: str = ""
) -> None:
    """Adds an event to the history, unless its run is simulated. It always bumps the data version."""
    if run is None or not run.simulated:
        Event.objects.create(kind=kind, detail=detail, run=run, task_id=task, reason=reason)
    bump_data_version()


def checked_reason(reason: str) -> str:
    """Returns an admin's reason as the public will see it. A blank or overlong one is refused."""
    reason = printable(reason.replace("\r\n", "\n")).strip()
    if not reason:
        raise LeaderboardError("Give a reason: it is shown to the public.", field="reason")
    if len(reason) > MAX_REASON_LENGTH:
        raise LeaderboardError(f"The reason is over {MAX_REASON_LENGTH:,} characters long.", field="reason")
    return reason
