"""Decides which revision is analysed next.

The whole site has at most one analysis job queued or running, so that uploads, which share the job queue,
never wait behind a backlog of analyses.
"""

from datetime import timedelta

from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone

from leaderboard.actions.transactions import write_transaction
from leaderboard.jobs import job_queue
from leaderboard.models import Job
from leaderboard.models.analyses import revisions_awaiting_analysis

ANALYSIS_JOB = "analyse_revision"
# A revision whose job failed is not tried again for this long, so that other revisions get their turn.
REST_AFTER_FAILURE = timedelta(minutes=10)


def queue_next_analysis() -> None:
    """Queues a job for the next revision that awaits analysis, unless one is already queued or running.

    Saving a revision calls this, and so does each analysis job as it ends. Workers also call it in their
    regular sweeps. That finds the revisions that came from a restored backup or an earlier release, and those
    that were analysed under an older `RULES_VERSION`.
    """
    # Most sweeps find nothing to do, and need no lock to see that.
    if _next_revision_id() is None:
        return
    with write_transaction():
        revision_id = _next_revision_id()
        if revision_id is None:
            return
        failed_job = Job.objects.filter(
            kind=ANALYSIS_JOB, state=Job.State.FAILED, arguments__revision_id=revision_id
        ).first()
        # The failed job is used again, so that a long outage does not fill the status page with failures.
        if failed_job:
            job_queue.retry(failed_job)
        else:
            job_queue.enqueue(ANALYSIS_JOB, revision_id=revision_id)


def _next_revision_id() -> int | None:
    """Returns the id of the revision to analyse next, or None if none waits or an analysis is under way.

    Newer revisions come first, but a revision that its run no longer publishes comes after all others.
    """
    jobs = Job.objects.filter(kind=ANALYSIS_JOB)
    if jobs.unfinished().exists():
        return None
    recent_failures = jobs.filter(state=Job.State.FAILED, finished__gt=timezone.now() - REST_AFTER_FAILURE)
    resting_ids = [job.arguments["revision_id"] for job in recent_failures]
    is_replaced = ExpressionWrapper(Q(run__isnull=False, published_as__isnull=True), BooleanField())
    revisions = revisions_awaiting_analysis().exclude(pk__in=resting_ids).order_by(is_replaced, "-id")
    return revisions.values_list("id", flat=True).first()
