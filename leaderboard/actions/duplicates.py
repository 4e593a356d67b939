"""Flags a run whose results are the same, or nearly the same, as those of an earlier run."""

from django.db.models import Min, Q

from leaderboard.core.display import plural
from leaderboard.core.flags import FlagCode
from leaderboard.models import Flag, Result, Revision, Run
from leaderboard.queries.near_copies import NearCopyFinder, describe_near_copy

_DUPLICATE_MESSAGE = "Its results are identical to those of a run that was imported before it."
# Unrelated runs with scores on this many tasks or fewer may have identical results by chance. They are still
# flagged, but the message says so.
_MAX_TASKS_EQUAL_BY_CHANCE = 3


def results_hashes_of(run: Run) -> set[str]:
    """Returns the `results_hash` of each revision of the run. It covers only the scores and outcomes."""
    return set(run.revisions.exclude(results_hash="").values_list("results_hash", flat=True))


def refresh_duplicate_flags(results_hashes: set[str], *, are_simulated: bool = False) -> None:
    """Recomputes the `duplicate` and `near_copy` flags after a change to a run.

    Call it when a run is published, changed, hidden or deleted, with the hashes from
    `results_hashes_of(run)`. A duplicate has exactly the results of an earlier run, and a near copy has
    nearly its task scores. Set `are_simulated` if the results are simulated, to skip the search for near
    copies.
    """
    _flag_identical_runs(results_hashes)
    # Near copies are looked for among real runs only.
    if results_hashes and not are_simulated:
        _flag_near_copies(results_hashes)


def _flag_identical_runs(results_hashes: set[str]) -> None:
    for results_hash in results_hashes:
        revisions = Revision.objects.filter(results_hash=results_hash).exclude(run=None)
        Flag.objects.filter(revision__in=revisions, code=FlagCode.DUPLICATE).delete()
        # Revisions' ids only grow, so a lower id was imported earlier.
        first_revision_by_run = dict(revisions.order_by().values_list("run").annotate(Min("id")))
        # Only copies of a public run are flagged, or the flag would reveal that a hidden run exists.
        public_runs = Run.objects.public().filter(pk__in=first_revision_by_run).values_list("id", flat=True)
        if not public_runs:
            continue
        earliest_public_revision_id = min(first_revision_by_run[run_id] for run_id in public_runs)
        Flag.objects.bulk_create(
            Flag(revision_id=revision_id, code=FlagCode.DUPLICATE, message=_duplicate_message(revision_id))
            for revision_id, run_id in revisions.values_list("id", "run")
            if first_revision_by_run[run_id] > earliest_public_revision_id
        )


def _duplicate_message(revision_id: int) -> str:
    task_count = Result.objects.filter(revision=revision_id).exclude(score=None).count()
    if task_count > _MAX_TASKS_EQUAL_BY_CHANCE:
        return _DUPLICATE_MESSAGE
    return f"{_DUPLICATE_MESSAGE} They cover only {plural(task_count, 'task')}, so this may be chance."


def _flag_near_copies(changed_hashes: set[str]) -> None:
    """Flags each real run whose task scores are nearly those of a public run that was imported before it."""
    real_runs = (
        Run.objects.filter(board__simulated=False).exclude(revision__results_hash="").with_related_rows()
    )
    has_results_hash = Q(revisions__results_hash__gt="")
    first_revision_id = Min("revisions__id", filter=has_results_hash)
    oldest_first = list(real_runs.alias(first_revision_id=first_revision_id).order_by("first_revision_id"))
    finder = NearCopyFinder(oldest_first)
    affected_run_ids = _runs_affected_by(changed_hashes, oldest_first, finder)
    earlier_public_ids: list[str] = []
    earlier_public_hashes = set()
    flags = []
    for run in oldest_first:
        # A run with identical results is skipped, because it already has the stronger flag `duplicate`.
        if run.id in affected_run_ids and run.revision.results_hash not in earlier_public_hashes:
            copies = finder.near_copies_of(finder.scores_by_run[run.id], earlier_public_ids)
            if copies:
                nearest = max(copies.values(), key=lambda copy: copy.close_task_count)
                message = describe_near_copy(nearest, "a run that was imported before it")
                flags.append(Flag(revision_id=run.revision_id, code=FlagCode.NEAR_COPY, message=message))
        if run.board.public and not run.withdrawn:
            earlier_public_ids.append(run.id)
            earlier_public_hashes.add(run.revision.results_hash)
    Flag.objects.filter(code=FlagCode.NEAR_COPY).delete()
    Flag.objects.bulk_create(flags)


def _runs_affected_by(changed_hashes: set[str], oldest_first: list[Run], finder: NearCopyFinder) -> set[str]:
    """Returns the ids of the runs that may be near copies after the change. No other run need be checked.

    They are the runs that are flagged as near copies already, each run whose `results_hash` is in
    `changed_hashes`, and the runs imported after such a run that nearly copy it.
    """
    flagged_runs = Run.objects.filter(revision__flags__code=FlagCode.NEAR_COPY)
    affected_run_ids = set(flagged_runs.values_list("id", flat=True))
    for position, run in enumerate(oldest_first):
        if run.revision.results_hash in changed_hashes:
            later_ids = [later_run.id for later_run in oldest_first[position + 1 :]]
            affected_run_ids.add(run.id)
            affected_run_ids.update(finder.near_copies_of(finder.scores_by_run[run.id], later_ids))
    return affected_run_ids
