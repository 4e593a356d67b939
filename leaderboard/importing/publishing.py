"""Pointing a run at a draft."""

import msgspec

from leaderboard.actions.duplicates import hashes_of, refresh_duplicates
from leaderboard.actions.history import record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.placement import Change, Placement, place, why_replacing
from leaderboard.models import Event, Headline, Revision, Run, Tombstone


def publish(draft: Revision, options: ImportOptions) -> Placement:
    """Applies the rules for importing an id twice. A draft that changes nothing is deleted."""
    with write_transaction():
        placement = place(draft, options)
        if placement.change is Change.REPLACE and not options.replace:
            raise LeaderboardError(
                f"{why_replacing(draft, placement)} Ask to replace it (--replace), or give another id (--id)."
            )
        if changes_nothing(placement, options):
            draft.delete()
        else:
            commit(draft, placement, pinned=placement.change in (Change.REPLACE, Change.GO_BACK))
    return placement


def changes_nothing(placement: Placement, options: ImportOptions) -> bool:
    return placement.change is Change.NONE or (placement.change is Change.GO_BACK and not options.replace)


def commit(draft: Revision, placement: Placement, pinned: bool = False) -> None:
    revision = placement.twin or draft
    placement.configuration.save()
    run = placement.run or Run(id=placement.run_id)
    run.configuration, run.board, run.revision, run.pinned = (
        placement.configuration,
        placement.board,
        revision,
        pinned,
    )
    run.save()
    Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=run.id).delete()
    Headline.objects.filter(revision=revision).update(board=placement.board)
    if placement.twin:
        draft.delete()
    else:
        draft.run, draft.manifest_data = run, msgspec.to_builtins(placement.manifest)
        draft.save()
    refresh_duplicates(hashes_of(run))
    for task in run.disqualifications.values_list("task", flat=True):
        rescore(task)
    kind = Event.Kind.REVISED if placement.run else Event.Kind.PUBLISHED
    record_event(kind, f"Evidence: {revision.level.label.lower()}. {revision.get_origin_display()}.", run=run)
