"""Changes a run's id. The run keeps its results and its history, and the old id still leads to it."""

from django.db.models import ForeignObjectRel

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.models import Event, FormerRunId, Run, Tombstone


def change_run_id(run: Run, new_id: str, reason: str) -> Run:
    """Gives the run another id, which may be one that it had before, and returns the run with that id."""
    new_id = checked_id(new_id.strip(), "The id")
    reason = checked_reason(reason)
    with write_transaction():
        # Another admin may have changed the id since `run` was loaded.
        old_id = Run.objects.known_as(run.id).values_list("id", flat=True).first()
        if old_id is None:
            raise LeaderboardError(f"The run {run.id} has been deleted.")
        _check_id_is_free(new_id, old_id)
        _replace_primary_key(old_id, new_id)
        FormerRunId.objects.filter(pk=new_id).delete()
        FormerRunId.objects.create(id=old_id, run_id=new_id)
        renamed_run = Run.objects.get(pk=new_id)
        detail = f"Its id changed from {old_id} to {new_id}."
        record_event(Event.Kind.EDITED, detail, run=renamed_run, reason=reason)
    return renamed_run


def _check_id_is_free(new_id: str, old_id: str) -> None:
    if new_id == old_id:
        raise LeaderboardError(f"The run already has the id {new_id}.")
    run_with_id = Run.objects.known_as(new_id).exclude(pk=old_id).first()
    if run_with_id and run_with_id.id == new_id:
        raise LeaderboardError(f"The id {new_id} is taken by another run.")
    if run_with_id:
        raise LeaderboardError(f"The id {new_id} is taken: it is an old id of the run {run_with_id.id}.")
    # The registry may still have an entry with a deleted run's id. If this run took that id, the next sync
    # would import the entry's results into this run.
    if Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=new_id).exists():
        raise LeaderboardError(f"The id {new_id} is taken: it belonged to a run that was deleted.")


def _replace_primary_key(old_id: str, new_id: str) -> None:
    """Updates the run's row and every row that refers to it.

    Between the updates, some rows refer to an id that no longer exists. The database allows that, because it
    checks foreign keys only when the transaction commits.
    """
    Run.objects.filter(pk=old_id).update(id=new_id)
    for relation in Run._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            column = relation.field.attname
            referring_rows = relation.field.model._base_manager.filter(**{column: old_id})
            referring_rows.update(**{column: new_id})
