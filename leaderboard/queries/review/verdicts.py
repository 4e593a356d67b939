"""Finds the admins' verdicts on conduct that apply to a revision, and counts them for the public.

A verdict is tied to a task and to the hash of what was judged, so it applies to every revision that has both.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet

from leaderboard.models import Board, ConductVerdict, Disqualification, Result, Revision, Run


class TaskFile(NamedTuple):
    """A trajectory or a solution on one task. The same file on another task needs a verdict of its own."""

    task_id: str
    digest: str


@dataclass(frozen=True, kw_only=True)
class ReviewCounts:
    """All that the public learns of a run's review. It depends on verdicts alone, and never on findings."""

    tasks_reviewed: int
    # This many of the reviewed tasks are disqualified.
    tasks_disqualified: int


def revisions_by_file(
    digests: QuerySet[Any, Any], revision_ids: Collection[int]
) -> dict[TaskFile, list[int]]:
    """Returns the ids of the revisions that contain each trajectory or solution.

    Only the files in `digests` and the revisions in `revision_ids` are included.
    """
    revision_ids_by_file = defaultdict(list)
    for column in ("trajectory_blob", "solution_blob"):
        # The revisions are filtered in Python, so that the database searches by the digests, which are few.
        results = Result.objects.filter(**{f"{column}__in": digests})
        for revision_id, task_id, digest in results.values_list("revision", "task", column):
            if revision_id in revision_ids:
                revision_ids_by_file[TaskFile(task_id=task_id, digest=digest)].append(revision_id)
    return revision_ids_by_file


def verdicts_by_revision(revisions: Collection[Revision]) -> dict[int, list[ConductVerdict]]:
    """Returns the verdicts on each revision's files and scores, by the revision's id."""
    verdicts: dict[int, list[ConductVerdict]] = {revision.pk: [] for revision in revisions}
    revision_ids_by_file = revisions_by_file(ConductVerdict.objects.values("digest"), verdicts.keys())
    # A verdict's `digest` is usually the hash of a file. But the conduct rule `high_score` suspects a score
    # that is far above the expected one, and reads no file. A verdict on that has the revision's
    # `results_hash` as its `digest`.
    revision_ids_by_results_hash = defaultdict(list)
    for revision in revisions:
        revision_ids_by_results_hash[revision.results_hash].append(revision.pk)

    digests = {file.digest for file in revision_ids_by_file} | revision_ids_by_results_hash.keys()
    for verdict in ConductVerdict.objects.filter(digest__in=digests).select_related("user"):
        file = TaskFile(task_id=verdict.task_id, digest=verdict.digest)
        ids_with_file = revision_ids_by_file.get(file, [])
        ids_with_results = revision_ids_by_results_hash.get(verdict.digest, [])
        for revision_id in ids_with_file + ids_with_results:
            verdicts[revision_id].append(verdict)
    return verdicts


def disqualification_reasons(runs: Collection[Run]) -> dict[str, dict[str, str]]:
    """Returns the reason for each of the runs' disqualifications, at `[run_id][task_id]`."""
    reasons: dict[str, dict[str, str]] = {run.id: {} for run in runs}
    for disqualification in Disqualification.objects.filter(run__in=reasons):
        reasons[disqualification.run_id][disqualification.task_id] = disqualification.reason
    return reasons


def verdicts_in_force(
    verdicts: Sequence[ConductVerdict], disqualified_tasks: Collection[str]
) -> list[ConductVerdict]:
    """Returns a run's verdicts, except any that disqualifies a task which is not in `disqualified_tasks`.

    For example, two published runs have the same solution, and an admin disqualifies the task in one of them.
    The verdict is tied to the file, so it is found for both runs, but the second run keeps its score.
    """
    return [
        verdict for verdict in verdicts if not verdict.disqualifies or verdict.task_id in disqualified_tasks
    ]


def review_counts(runs: Collection[Run], board: Board) -> dict[str, ReviewCounts]:
    """Returns how many of the board's tasks were reviewed in each run, by the run's id."""
    verdicts = verdicts_by_revision([run.revision for run in runs])
    reasons = disqualification_reasons(runs)
    board_tasks = set(board.tasks.values_list("id", flat=True))
    counts = {}
    for run in runs:
        run_verdicts = verdicts_in_force(verdicts[run.revision_id], reasons[run.id])
        reviewed_tasks = board_tasks.intersection(verdict.task_id for verdict in run_verdicts)
        counts[run.id] = ReviewCounts(
            tasks_reviewed=len(reviewed_tasks),
            tasks_disqualified=len(reviewed_tasks & reasons[run.id].keys()),
        )
    return counts
