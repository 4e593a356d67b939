"""Saves a running task's stage and output for the evaluation's page, and notices when it is cancelled."""

import time

from leaderboard.jobs.leases import Lease
from scoring.models import TaskEvaluation

_MAX_LOG_CHARACTERS = 60_000
_SAVE_INTERVAL_SECONDS = 0.5


class TaskWatcher:
    """Implements the sandbox's Watcher: it saves the stage on the job, and the log on the TaskEvaluation."""

    def __init__(self, lease: Lease, task_evaluation_id: int) -> None:
        self._lease = lease
        self._task_evaluation_id = task_evaluation_id
        self._log = ""
        self._saved_log = ""
        self._last_save_time = 0.0

    def show_stage(self, stage: str) -> None:
        self._lease.progress(stage, 0, None)
        self.raise_if_cancelled()

    def show_output(self, text: str) -> None:
        self._log = (self._log + text)[-_MAX_LOG_CHARACTERS:]

    def raise_if_cancelled(self) -> None:
        # Saving the log is what raises on a cancellation. It asks the database, so it is not done every time.
        if time.monotonic() - self._last_save_time > _SAVE_INTERVAL_SECONDS:
            self.save_log()

    def save_log(self) -> None:
        """Saves the log if it has changed. Raises if the job was cancelled or went to another worker."""
        self._lease.raise_if_lost()
        if self._log != self._saved_log:
            # PostgreSQL cannot store a NUL character in text.
            storable_log = self._log.replace("\0", "")
            TaskEvaluation.objects.filter(pk=self._task_evaluation_id).update(log=storable_log)
        self._saved_log = self._log
        self._last_save_time = time.monotonic()


class StageWatcher:
    """Implements the sandbox's Watcher for a job that shows its stage and keeps no log."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._stage = ""

    def show_stage(self, stage: str) -> None:
        self._stage = stage
        self.raise_if_cancelled()

    def show_output(self, text: str) -> None:
        pass

    def raise_if_cancelled(self) -> None:
        # Reporting progress raises if the job was cancelled or went to another worker.
        self._lease.progress(self._stage, 0, None)
