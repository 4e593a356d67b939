"""Workers saying that they are there, for the staff's status page."""

import os
import socket
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Worker

_ENGINE_EVERY = timedelta(seconds=30)
# One that was killed stays on the page for this long.
_REMEMBERED = timedelta(hours=1)


class Presence:
    def __init__(self, queues: list[str], concurrency: int) -> None:
        name, self._engine_due = f"{socket.gethostname()}:{os.getpid()}", timezone.now()
        self.queues = queues
        self._row = Worker(name=name, queues=queues, concurrency=concurrency, started=timezone.now())

    def renew(self) -> None:
        if "evaluations" in self.queues and timezone.now() >= self._engine_due:
            self._ask_engine()
        self._row.seen = timezone.now()
        self._row.save()
        Worker.objects.filter(seen__lt=timezone.now() - _REMEMBERED).delete()

    def end(self) -> None:
        Worker.objects.filter(pk=self._row.pk).delete()

    def _ask_engine(self) -> None:
        self._engine_due = timezone.now() + _ENGINE_EVERY
        try:
            self._row.engine, self._row.engine_answers = import_string(settings.ENGINE_REPORT)(), True
        except LeaderboardError as error:
            self._row.engine, self._row.engine_answers = str(error), False
