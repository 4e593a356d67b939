"""What an admin can do to a published run."""

from leaderboard.actions.duplicates import hashes_of, refresh_duplicates
from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.stored_files import release_files
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import (
    Board,
    Configuration,
    Disqualification,
    Event,
    Headline,
    Revision,
    Run,
    Tombstone,
)
from leaderboard.queries.eligibility import checked_board, coverage


def withdraw(run: Run, reason: str) -> None:
    reason = checked_reason(reason)
    with write_transaction():
        if Run.objects.filter(pk=run.pk, withdrawn=False).update(withdrawn=True, withdrawal_reason=reason):
            refresh_duplicates(hashes_of(run))
            record_event(Event.Kind.WITHDRAWN, run=run, reason=reason)


def reinstate(run: Run, reason: str) -> None:
    reason = checked_reason(reason)
    with write_transaction():
        if Run.objects.filter(pk=run.pk, withdrawn=True).update(withdrawn=False, withdrawal_reason=""):
            refresh_duplicates(hashes_of(run))
            record_event(Event.Kind.REINSTATED, run=run, reason=reason)


def go_back_to(revision: Revision, reason: str) -> None:
    reason = checked_reason(reason)
    with write_transaction():
        if (
            Run.objects.filter(revisions=revision)
            .exclude(revision=revision)
            .update(revision=revision, pinned=True)
        ):
            detail = f"Back to the revision of {revision.created:%Y-%m-%d}."
            record_event(Event.Kind.REVISED, detail, run=revision.run, reason=reason)


def check_move(run: Run, board: Board, configuration: Configuration) -> None:
    coverage(run.revision, checked_board(run.revision, board.slug))
    stored = Configuration.objects.get(runs=run.pk)
    if unmarked := sorted(set(stored.departures) - set(configuration.departures)):
        raise LeaderboardError(
            f"The run had {', '.join(unmarked)}, and {configuration.slug} does not say so."
        )
    if configuration.simulated != board.simulated:
        raise LeaderboardError(
            f"{configuration.slug} and the board {board.slug} mix simulated and real results."
        )


def move(run: Run, board: Board, configuration: Configuration) -> None:
    """To another board, or under another configuration."""
    with write_transaction():
        check_move(run, board, configuration)
        others = Run.objects.filter(pk=run.pk).exclude(board=board, configuration=configuration)
        was_public = Run.objects.public().filter(pk=run.pk).exists()
        if others.update(board=board, configuration=configuration):
            Headline.objects.filter(revision=run.revision_id).update(board=board)
            refresh_duplicates(hashes_of(run))
            record_event(Event.Kind.EDITED, "Its board or its configuration changed.", run=run)
            if was_public and not board.public:
                record_event(Event.Kind.EDITED, "A run was moved to a board that only staff see.")


def disqualify(run: Run, task: str, reason: str) -> None:
    reason = checked_reason(reason)
    with write_transaction():
        if not run.revision.results.filter(task=task).exclude(score=None).exists():
            raise LeaderboardError(f"{run.id} has no score on {task}.")
        Disqualification.objects.update_or_create(run=run, task_id=task, defaults={"reason": reason})
        rescore(task)
        record_event(Event.Kind.DISQUALIFIED, run=run, task=task, reason=reason)


def requalify(run: Run, task: str, reason: str) -> None:
    reason = checked_reason(reason)
    with write_transaction():
        if run.disqualifications.filter(task=task).delete()[0]:
            rescore(task)
            record_event(Event.Kind.REQUALIFIED, run=run, task=task, reason=reason)


def delete_run(run: Run) -> None:
    """For good: no sync brings it back. Its configuration goes too, unless another run has it."""
    with write_transaction():
        if not run.simulated:
            Tombstone.objects.get_or_create(kind=Tombstone.Kind.RUN, key=run.id)
        if listed := Run.objects.filter(pk=run.pk, board__public=True, board__simulated=False).first():
            what = "A run that was withdrawn." if listed.withdrawn else f"The run {run.id}."
            record_event(Event.Kind.DELETED, what, reason=listed.withdrawal_reason)
        release_files(run.revisions.values_list("files_blob", flat=True))
        hashes = hashes_of(run)
        Run.objects.filter(pk=run.pk).delete()
        refresh_duplicates(hashes)
        Configuration.objects.filter(pk=run.configuration_id, runs=None).delete()
        bump_data_version()
