"""Sends the Celery message that tells a worker about a job."""

import logging

from leaderboard.models import Job
from leaderboard.models.jobs import queue_of

logger = logging.getLogger(__name__)

# Messages that wait in the broker during an upgrade carry this name, so it must never change.
CELERY_TASK_NAME = "leaderboard.run_job"


def send_message(job: Job) -> bool:
    """Sends the job's id to its queue, and returns whether the broker took the message."""
    # The import is here because Celery is slow to load and most commands never need it.
    from leaderboard.project.celery import app

    try:
        app.send_task(CELERY_TASK_NAME, [job.pk], queue=queue_of(job.kind), retry=False)
    except Exception as error:
        logger.warning("The broker took no message for job %s. A sweep will send it again. %s", job.pk, error)
        return False
    return True
