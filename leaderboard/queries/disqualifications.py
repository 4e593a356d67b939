"""Finds and describes the disqualifications of headline runs.

A headline run has no task score to set to 0, so its disqualifications stay unapplied.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from leaderboard.core.display import plural
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.models import Board, Disqualification


def unapplied_disqualifications(run_ids: Collection[str], board: Board) -> dict[str, list[Disqualification]]:
    """Returns these runs' disqualifications on the board's tasks, by run id. Pass only headline runs."""
    disqualifications_by_run = defaultdict(list)
    disqualifications = Disqualification.objects.filter(run__in=run_ids, task__boards=board)
    for disqualification in disqualifications.order_by("task"):
        disqualifications_by_run[disqualification.run_id].append(disqualification)
    return disqualifications_by_run


def unapplied_flag(disqualifications: Sequence[Disqualification]) -> Finding:
    """Returns the public flag of a run whose headline figures do not reflect these disqualifications."""
    reasons = " ".join(
        f"On {disqualification.task_id}: {disqualification.reason}" for disqualification in disqualifications
    )
    return Finding(
        code=FlagCode.DISQUALIFIED,
        message=f"The run is disqualified on {plural(len(disqualifications), 'task')}, but its headline "
        f"figures have no task to set to 0, so they may be too high. {reasons}",
    )


def unapplied_warning(disqualifications: Sequence[Disqualification]) -> str:
    """Returns what an admin is told before publishing headline figures despite these disqualifications."""
    task_ids = ", ".join(disqualification.task_id for disqualification in disqualifications)
    return (
        f"The run is disqualified on {task_ids}, but headline figures have no task to set to 0. Whatever it "
        "scored there counts again, and the run gets a public flag with the reason."
    )
