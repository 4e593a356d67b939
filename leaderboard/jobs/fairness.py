"""Makes workers serve the teams in turn, so that one team's jobs cannot starve another's.

The staff's jobs have no team, and together they count as one more team.
"""

from datetime import UTC, datetime

from django.db.models import Count, Max, Q
from django.utils import timezone

from leaderboard.jobs import runner
from leaderboard.jobs.leases import worker_is_stopping
from leaderboard.models import Job
from leaderboard.models.jobs import queue_of

_NEVER = datetime.min.replace(tzinfo=UTC)


def run_in_turn(job_id: int) -> None:
    """Runs the job that a Celery message names, but first runs the jobs of teams whose turn comes earlier.

    When the messages for those other jobs arrive, they do nothing, because the jobs are no longer waiting.
    If this worker is told to stop, the named job stays queued, and another worker's sweep resends it.
    """
    while not worker_is_stopping.is_set():
        named_job = Job.objects.waiting().filter(pk=job_id).first()
        if named_job is None:
            return
        next_job = _next_in_turn(named_job)
        runner.run(next_job.pk)
        if next_job == named_job:
            return


def _next_in_turn(named_job: Job) -> Job:
    """Returns the job to run next: `named_job`, or another team's oldest waiting job in the same queue.

    The team with the fewest running jobs goes first. In a tie, it is the team that has gone longest without
    a job of its own being started.
    """
    queue = queue_of(named_job.kind)
    is_due = Q(not_before=None) | Q(not_before__lte=timezone.now())
    rivals = Job.objects.waiting().in_queue(queue).filter(is_due).exclude(team=named_job.team_id)
    job_by_team = {named_job.team_id: named_job}
    for job in rivals.only("team").order_by("id"):
        job_by_team.setdefault(job.team_id, job)
    if len(job_by_team) == 1:
        return named_job
    return min(job_by_team.values(), key=lambda job: (*_recent_service(job.team_id, queue), job.pk))


def _recent_service(team_id: str | None, queue: str) -> tuple[int, datetime]:
    """Returns how many of the team's jobs in the queue are running, and when it last had one started."""
    service = (
        Job.objects.in_queue(queue)
        .filter(team=team_id)
        .aggregate(running=Count("pk", filter=Q(state=Job.State.RUNNING)), last_start=Max("started"))
    )
    return service["running"], service["last_start"] or _NEVER
