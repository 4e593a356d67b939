"""Reads what staff need to know of the site's machinery: its workers, queues and services."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from leaderboard.models import Job, Worker
from leaderboard.models.jobs import QUEUES, queue_of
from leaderboard.queries.service_checks import service_problems


@dataclass(frozen=True)
class QueueStatus:
    """The numbers of one queue's live workers and unfinished jobs."""

    name: str
    live_worker_count: int
    waiting: int
    running: int
    # The oldest waiting job was created at this time.
    waiting_since: datetime | None


@dataclass(frozen=True)
class SiteStatus:
    queues: list[QueueStatus]
    workers: list[Worker]
    # The job that failed most recently comes first.
    failures: QuerySet[Job]
    # Each service's name maps to what provides it, such as "Cache" to "Redis".
    services: dict[str, str]
    # Each service that is not usable has a sentence in `problems`.
    problems: list[str]


def site_status() -> SiteStatus:
    workers = list(Worker.objects.all())
    unfinished_jobs = list(Job.objects.unfinished().only("kind", "state", "created"))
    failed_jobs = Job.objects.filter(state=Job.State.FAILED).order_by("-finished", "-id")
    return SiteStatus(
        queues=[_queue_status(name, workers, unfinished_jobs) for name in QUEUES],
        workers=workers,
        failures=failed_jobs,
        services=_describe_services(),
        problems=service_problems(),
    )


def _queue_status(name: str, workers: list[Worker], unfinished_jobs: list[Job]) -> QueueStatus:
    jobs = [job for job in unfinished_jobs if queue_of(job.kind) == name]
    waiting_jobs = [job for job in jobs if job.state == Job.State.QUEUED]
    return QueueStatus(
        name=name,
        live_worker_count=sum(worker.is_alive and name in worker.queues for worker in workers),
        waiting=len(waiting_jobs),
        running=len(jobs) - len(waiting_jobs),
        waiting_since=min((job.created for job in waiting_jobs), default=None),
    )


def _describe_services() -> dict[str, str]:
    return {
        "Database": connection.display_name,
        "Broker": "Redis" if settings.CELERY_BROKER_URL.startswith("redis") else "A file spool",
        "Cache": "Redis" if "Redis" in settings.CACHES["default"]["BACKEND"] else "Each process’s memory",
        "Files": "S3" if "S3" in settings.STORAGES["default"]["BACKEND"] else "The home folder",
    }
