"""Finds and describes the disqualifications that stored scores do not show.

A headline run has no task score to set to 0, so its disqualifications stay unapplied. A draft's
disqualifications are stored only when it is published, so until then they are applied as its scores are read.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Case, F, When

from leaderboard.core.display import plural
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.models import Board, Disqualification, Run
from leaderboard.models.results import ResultQuerySet


def with_shown_score(
    results: ResultQuerySet, runs: Sequence[Run], *, without_local_strikes: bool
) -> ResultQuerySet:
    """Annotates each result with `shown_score`, the score that a reader should see.

    It is 0 if the result belongs to a draft, among `runs`, that is disqualified on the task. Otherwise it is
    the result's stored `score`. With `without_local_strikes`, the stored `official_score` is used instead.
    """
    stored_score = F("official_score" if without_local_strikes else "score")
    zeroes = [
        When(
            revision=run.revision_id,
            task__in=list(run.pending_disqualifications),
            score__isnull=False,
            then=0.0,
        )
        for run in runs
        if run.pending_disqualifications
    ]
    return results.annotate(shown_score=Case(*zeroes, default=stored_score))


def unapplied_disqualifications(run_ids: Collection[str], board: Board) -> dict[str, list[Disqualification]]:
    """Returns these runs' disqualifications on the board's tasks, by run id. Pass only headline runs."""
    disqualifications_by_run = defaultdict(list)
    disqualifications = Disqualification.objects.filter(run__in=run_ids, task__boards=board)
    for disqualification in disqualifications.order_by("task"):
        disqualifications_by_run[disqualification.run_id].append(disqualification)
    return disqualifications_by_run


def unapplied_disqualifications_flag(disqualifications: Sequence[Disqualification]) -> Finding:
    """Returns the public flag of a run whose headline figures do not reflect these disqualifications."""
    reasons = " ".join(
        f"On {disqualification.task_id}: {disqualification.reason}" for disqualification in disqualifications
    )
    return Finding(
        code=FlagCode.DISQUALIFIED,
        message=f"The run is disqualified on {plural(len(disqualifications), 'task')}, but its headline "
        f"figures have no task to set to 0, so they may be too high. {reasons}",
    )


def unapplied_disqualifications_warning(disqualifications: Sequence[Disqualification]) -> str:
    """Returns what an admin is told before publishing headline figures despite these disqualifications."""
    task_ids = ", ".join(disqualification.task_id for disqualification in disqualifications)
    return (
        f"The run is disqualified on {task_ids}, but headline figures have no task to set to 0. Whatever it "
        "scored there counts again, and the run gets a public flag with the reason."
    )
