"""Holds what an admin can do to a published run, such as withdraw, move, disqualify or delete it."""

from leaderboard.actions.duplicates import refresh_duplicate_flags, results_hashes_of
from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.set_ups import clear_set_up_that_moved_run_does_not_state, restore_departures
from leaderboard.actions.stored_files import delete_unused_files_on_commit
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import (
    Board,
    ConductVerdict,
    Configuration,
    Disqualification,
    Event,
    Headline,
    Revision,
    Run,
    Tombstone,
)
from leaderboard.queries import eligibility
from leaderboard.queries.review.verdicts import verdicts_by_revision
from leaderboard.queries.revisions import check_going_back, going_back_warning
from leaderboard.queries.run_state import RunState, changes_between


def withdraw(run: Run, reason: str) -> None:
    """Hides a run from the public. Withdrawing it a second time changes nothing."""
    reason = checked_reason(reason)
    with write_transaction():
        still_listed = Run.objects.filter(pk=run.pk, withdrawn=False)
        if still_listed.update(withdrawn=True, withdrawal_reason=reason):
            refresh_duplicate_flags(results_hashes_of(run))
            record_event(Event.Kind.WITHDRAWN, run=run, reason=reason)


def reinstate(run: Run, reason: str) -> None:
    """Puts a withdrawn run back on its board."""
    reason = checked_reason(reason)
    with write_transaction():
        still_withdrawn = Run.objects.filter(pk=run.pk, withdrawn=True)
        # A headline run's totals are true only for the tasks that they were measured on. Migration 0012
        # withdraws some runs for being on a board with other tasks, and they must not reappear on that board.
        headline_run = still_withdrawn.filter(revision__headline__isnull=False).first()
        if headline_run:
            eligibility.check_revision_fits(headline_run.board, headline_run.revision)
        if still_withdrawn.update(withdrawn=False, withdrawal_reason=""):
            refresh_duplicate_flags(results_hashes_of(run))
            record_event(Event.Kind.REINSTATED, run=run, reason=reason)


def go_back_to(revision: Revision, reason: str, accepted_warning: str = "") -> None:
    """Makes another of a run's revisions the published one, and pins it so that a sync leaves it there.

    If `going_back_warning` gives a warning, `accepted_warning` must equal it, to show that the admin saw it.
    """
    reason = checked_reason(reason)
    with write_transaction():
        run = Run.objects.with_related_rows().filter(revisions=revision).exclude(revision=revision).first()
        if run is None:
            return
        check_going_back(run, revision)
        warning = going_back_warning(run, revision)
        if warning and warning != accepted_warning:
            raise LeaderboardError(f"Nothing was done yet, because you have not accepted this. {warning}")
        state_before = RunState.stored(run.id)
        Run.objects.filter(pk=run.pk).update(revision=revision, pinned=True)
        Headline.objects.filter(revision=revision).update(board=run.board)
        refresh_duplicate_flags(results_hashes_of(run))
        restore_departures(Run.objects.get(pk=run.pk))
        record_event(
            Event.Kind.REVISED,
            f"Back to the revision of {revision.created:%Y-%m-%d}.",
            run=run,
            reason=reason,
            changes=changes_between(state_before, RunState.stored(run.id)),
        )


def check_move(run: Run, board: Board, configuration: Configuration) -> None:
    """Raises a LeaderboardError if the run may not move to this board and this configuration.

    The run's results must fit the board. The configuration must state every departure from the standard
    set-up that the run's present one states, such as internet access, or the move would hide it.
    """
    # The run is read from the database, because the admin's form has put the new values on `run`.
    stored_run = Run.objects.with_related_rows().get(pk=run.pk)
    # A headline run is checked even if its board stays the same, because it may already be on a board with
    # other tasks than its totals were measured on. Migration 0012 leaves some runs there, withdrawn.
    if board != stored_run.board or not stored_run.revision.has_task_scores:
        eligibility.check_revision_fits(board, stored_run.revision)
    stored_configuration = stored_run.configuration
    hidden_departures = sorted(set(stored_configuration.departures) - set(configuration.departures))
    if hidden_departures:
        raise LeaderboardError(
            f"The run had {', '.join(hidden_departures)}, and {configuration.slug} does not say so.",
            field="configuration",
        )
    eligibility.check_simulated_configuration_kept_apart(board, configuration)


def move(run: Run, board: Board, configuration: Configuration) -> None:
    """Moves a run to another board, or under another configuration."""
    with write_transaction():
        check_move(run, board, configuration)
        state_before = RunState.stored(run.pk)
        was_public = Run.objects.public().filter(pk=run.pk).exists()
        not_yet_moved = Run.objects.filter(pk=run.pk).exclude(board=board, configuration=configuration)
        if not not_yet_moved.update(board=board, configuration=configuration):
            return
        clear_set_up_that_moved_run_does_not_state(run.pk, old_configuration=state_before.run.configuration)
        # Headline figures hold on any board with the same tasks, so they move along to such a board.
        if eligibility.task_ids_of(board) == eligibility.task_ids_of(state_before.run.board):
            Headline.objects.filter(revision__run=run, board=state_before.run.board).update(board=board)
        refresh_duplicate_flags(results_hashes_of(run))
        changes = changes_between(state_before, RunState.stored(run.pk))
        record_event(Event.Kind.EDITED, "Its board or its configuration changed.", run=run, changes=changes)
        if was_public and not board.public:
            # The run's own events are hidden along with it, so a public event that names no run is added.
            record_event(Event.Kind.EDITED, "A run was moved to a board that only staff see.")


def disqualify(run: Run, task_id: str, reason: str) -> None:
    """Makes a run score 0 on a task, in every revision that has task scores.

    It raises a LeaderboardError if the run's published revision has no score on that task.
    """
    reason = checked_reason(reason)
    with write_transaction():
        if not run.revision.results.filter(task=task_id).exclude(score=None).exists():
            raise LeaderboardError(f"{run.id} has no score on {task_id}.", field="task")
        store_disqualification(run, task_id, reason)


def store_disqualification(run: Run, task_id: str, reason: str) -> None:
    """Disqualifies a run on a task, without the check in `disqualify` that it has a score there.

    A headline run has no task score to set to 0, so its figures stay as they are and it shows a flag.
    """
    reason = checked_reason(reason)
    with write_transaction():
        Disqualification.objects.update_or_create(run=run, task_id=task_id, defaults={"reason": reason})
        rescore(task_id)
        record_event(Event.Kind.DISQUALIFIED, run=run, task=task_id, reason=reason)


def requalify(run: Run, task_id: str, reason: str) -> None:
    """Undoes a disqualification, and reopens the conduct findings that led to it."""
    reason = checked_reason(reason)
    with write_transaction():
        deleted_count, _ = run.disqualifications.filter(task=task_id).delete()
        if deleted_count:
            _delete_disqualifying_verdicts(run, task_id)
            rescore(task_id)
            record_event(Event.Kind.REQUALIFIED, run=run, task=task_id, reason=reason)


def _delete_disqualifying_verdicts(run: Run, task_id: str) -> None:
    """Deletes the conduct verdicts that disqualified the run on the task.

    A verdict belongs to a file and not to a run. If it stayed, publishing the same files again would
    disqualify the task again.
    """
    for verdicts in verdicts_by_revision(run.revisions.all()).values():
        verdict_ids = [verdict.pk for verdict in verdicts if verdict.disqualifies]
        ConductVerdict.objects.filter(pk__in=verdict_ids, task=task_id).delete()


def delete_run(run: Run) -> None:
    """Deletes a run so that no sync brings it back. Its configuration goes too, unless another run has it."""
    with write_transaction():
        if not run.simulated:
            _leave_tombstones(run)
        _record_deletion(run.id)
        delete_unused_files_on_commit(run.revisions.values_list("files_blob", flat=True))
        results_hashes = results_hashes_of(run)
        Run.objects.filter(pk=run.pk).delete()
        refresh_duplicate_flags(results_hashes, are_simulated=run.simulated)
        Configuration.objects.filter(pk=run.configuration_id, runs=None).delete()
        bump_data_version()


def _leave_tombstones(run: Run) -> None:
    """Leaves a tombstone for each of the run's ids, and for each set of results that a sync gave it.

    The tombstones of results keep the run out even if the registry renames its entry.
    """
    keys = run.all_ids()
    for revision in run.revisions.filter(origin=Revision.Origin.SYNC).exclude(results_hash=""):
        keys.append(Tombstone.results_key(revision.results_hash))
    for key in keys:
        Tombstone.objects.get_or_create(kind=Tombstone.Kind.RUN, key=key)


def _record_deletion(run_id: str) -> None:
    """Lists the deletion in the history, if the run was on a public board of real results."""
    run = Run.objects.filter(pk=run_id, board__public=True, board__simulated=False).first()
    if run:
        detail = "A run that was withdrawn." if run.withdrawn else f"The run {run.id}."
        record_event(Event.Kind.DELETED, detail, reason=run.withdrawal_reason)
