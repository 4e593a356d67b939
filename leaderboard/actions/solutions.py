"""Opens a run's solutions to the public, and closes them again."""

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Event, Revision, Run


def open_solutions(run: Run, reason: str) -> None:
    """Opens the solutions of the published revision. A later revision's solutions start private."""
    reason = checked_reason(reason)
    with write_transaction():
        if not run.revision.results.exclude(solution_blob="").exists():
            raise LeaderboardError(f"The files of {run.id} have no solutions.")
        still_private = Revision.objects.filter(pk=run.revision_id, solutions_public=False)
        if still_private.update(solutions_public=True):
            record_event(
                Event.Kind.EDITED, "Its solutions were opened to the public.", run=run, reason=reason
            )


def close_solutions(run: Run, reason: str) -> None:
    """Closes the solutions of every revision, so that going back to an earlier one does not open them."""
    reason = checked_reason(reason)
    with write_transaction():
        if run.revisions.filter(solutions_public=True).update(solutions_public=False):
            record_event(
                Event.Kind.EDITED, "Its solutions were closed to the public.", run=run, reason=reason
            )
