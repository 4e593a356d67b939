"""A worker's hold on a job."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Self
from uuid import UUID

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from leaderboard.models import Job

logger = logging.getLogger(__name__)

_BEAT_SECONDS = 0.3


class LeaseLostError(Exception):
    pass


def lease_length() -> timedelta:
    return timedelta(seconds=settings.LEADERBOARD_LEASE_SECONDS)


class Lease:
    """A thread renews it, and writes the job's progress outside the job's own transactions."""

    def __init__(self, job_id: int, token: UUID) -> None:
        self.token = token
        self._held = Job.objects.filter(pk=job_id, lease=token, state=Job.State.RUNNING)
        self._progress: tuple[str, int, int | None] = ("", 0, None)
        self._lost, self._over = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        self._thread.join()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        if self._lost.is_set():
            raise LeaseLostError
        self._progress = (stage, done, total)

    def finish(self, output: Sequence[str] = ()) -> None:
        """Call it in the transaction that stores the work, which then happens once or not at all."""
        if not self._held.update(
            state=Job.State.DONE, finished=timezone.now(), output=list(output), errors=[]
        ):
            raise LeaseLostError

    def fail(self, errors: list[str], retry_in: timedelta | None = None) -> None:
        if retry_in:
            self._held.update(
                state=Job.State.QUEUED, lease=None, resend_at=timezone.now() + retry_in, errors=errors
            )
        else:
            self._held.update(state=Job.State.FAILED, finished=timezone.now(), errors=errors)

    def check(self) -> None:
        """Asks the database now, without waiting for the next renewal."""
        if not self._held.exists():
            raise LeaseLostError

    def _beat(self) -> None:
        written, renewed = self._progress, time.monotonic()
        while not self._over.wait(_BEAT_SECONDS):
            if (
                self._progress != written
                or time.monotonic() - renewed > settings.LEADERBOARD_LEASE_SECONDS / 4
            ):
                written, renewed = self._progress, time.monotonic()
                self._renew(*written)
        connection.close()

    def _renew(self, stage: str, done: int, total: int | None) -> None:
        try:
            if not self._held.update(
                stage=stage, done=done, total=total, lease_until=timezone.now() + lease_length()
            ):
                self._lost.set()
        except Error as error:
            logger.warning("A lease could not be renewed: %s", error)
            connection.close()
