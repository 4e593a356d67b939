"""What staff need to know of the machinery: workers, queues and where the data lives."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection

from leaderboard.models import Job, Worker
from leaderboard.models.jobs import QUEUES, queue_of
from leaderboard.queries.probes import service_problems


@dataclass(frozen=True)
class Queue:
    name: str
    workers: int
    waiting: int
    running: int
    waiting_since: datetime | None


@dataclass(frozen=True)
class SiteStatus:
    queues: list[Queue]
    workers: list[Worker]
    failures: list[Job]
    services: dict[str, str]
    problems: list[str]


def status() -> SiteStatus:
    workers, jobs = (
        list(Worker.objects.all()),
        list(Job.objects.unfinished().only("kind", "state", "created")),
    )
    return SiteStatus(
        [_queue(name, workers, [job for job in jobs if queue_of(job.kind) == name]) for name in QUEUES],
        workers,
        list(Job.objects.filter(state=Job.State.FAILED).order_by("-finished")[:10]),
        {
            "Database": connection.display_name,
            "Broker": "Redis" if settings.CELERY_BROKER_URL.startswith("redis") else "A file spool",
            "Cache": "Redis" if "Redis" in settings.CACHES["default"]["BACKEND"] else "Each process’s memory",
            "Files": "S3" if "S3" in settings.STORAGES["default"]["BACKEND"] else "The home folder",
        },
        service_problems(),
    )


def _queue(name: str, workers: list[Worker], jobs: list[Job]) -> Queue:
    waiting = [job.created for job in jobs if job.state == Job.State.QUEUED]
    alive = sum(worker.is_alive and name in worker.queues for worker in workers)
    return Queue(name, alive, len(waiting), len(jobs) - len(waiting), min(waiting, default=None))
