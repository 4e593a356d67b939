"""Flagging a run whose results another run had first."""

from django.db.models import Min

from leaderboard.core.flags import FlagCode
from leaderboard.models import Flag, Revision, Run

_MESSAGE = "Its results are identical to those of a run that was imported before it."


def results_hashes_of(run: Run) -> set[str]:
    """Returns the hashes that identify the results of each of the run's revisions."""
    return set(run.revisions.exclude(results_hash="").values_list("results_hash", flat=True))


def refresh_duplicate_flags(results_hashes: set[str]) -> None:
    """Flags the runs that repeat these results. Call it when a run that has them comes, changes or goes."""
    for results_hash in results_hashes:
        revisions = Revision.objects.filter(results_hash=results_hash).exclude(run=None)
        Flag.objects.filter(revision__in=revisions, code=FlagCode.DUPLICATE).delete()
        # Revisions' ids only grow, so a lower id was imported earlier.
        first_revision_by_run = dict(revisions.order_by().values_list("run").annotate(Min("id")))
        # Only a public run can be the original, since the flag would otherwise give a hidden one away.
        public_runs = Run.objects.public().filter(pk__in=first_revision_by_run).values_list("id", flat=True)
        if not public_runs:
            continue
        original_revision_id = min(first_revision_by_run[run_id] for run_id in public_runs)
        Flag.objects.bulk_create(
            Flag(revision_id=revision_id, code=FlagCode.DUPLICATE, message=_MESSAGE)
            for revision_id, run_id in revisions.values_list("id", "run")
            if first_revision_by_run[run_id] > original_revision_id
        )
