"""Keeps a worker's row up to date, so that the staff's status page shows which workers are alive."""

import os
import socket
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Worker

_CONTAINER_ENGINE_CHECK_INTERVAL = timedelta(seconds=30)
# A worker that was killed cannot delete its row, so other workers delete it after this long.
_SILENT_WORKER_KEPT_FOR = timedelta(hours=1)


class WorkerRowWriter:
    """Writes the `Worker` row of this process."""

    def __init__(self, queues: list[str], concurrency: int) -> None:
        self.queues = queues
        self._next_container_engine_check = timezone.now()
        self._worker = Worker(
            name=f"{socket.gethostname()}:{os.getpid()}",
            queues=queues,
            concurrency=concurrency,
            started=timezone.now(),
        )

    def renew(self) -> None:
        """Records that this worker is alive, and deletes the rows of workers that have long been silent."""
        if "evaluations" in self.queues and timezone.now() >= self._next_container_engine_check:
            self._check_container_engine()
        self._worker.seen = timezone.now()
        self._worker.save()
        Worker.objects.filter(seen__lt=timezone.now() - _SILENT_WORKER_KEPT_FOR).delete()

    def end(self) -> None:
        """Takes this worker off the status page."""
        Worker.objects.filter(pk=self._worker.pk).delete()

    def _check_container_engine(self) -> None:
        self._next_container_engine_check = timezone.now() + _CONTAINER_ENGINE_CHECK_INTERVAL
        # The setting is the dotted path of the function that describes the Docker engine.
        describe_engine = import_string(settings.ENGINE_REPORT)
        try:
            self._worker.engine = describe_engine()
            self._worker.engine_answers = True
        except LeaderboardError as error:
            self._worker.engine = str(error)
            self._worker.engine_answers = False
