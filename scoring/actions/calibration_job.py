"""Records a calibration as a running Job, so that its Docker containers are not cleaned up while in use.

Each container is labelled with the lease of the job that made it. The regular clean-up, called a sweep,
removes the site's containers whose lease belongs to no running job.

The command `load_tasks --calibrate` holds the lease itself. A worker gets the job only if that command was
killed or failed to clean up, and then the worker only cleans up.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from leaderboard.actions.stored_files import drop_file_references
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import RetryableError
from leaderboard.jobs import sweeps
from leaderboard.jobs.leases import Lease, lease_length
from leaderboard.models import Job
from scoring.actions.cleanup import live_leases
from scoring.actions.connection import connect
from scoring.sandbox.engine import Engine

_JOB_KIND = "calibrate_tasks"


class CalibrationJob:
    """The lease, the Docker engine and the stored files of one calibration."""

    def __init__(self, *, lease: Lease, engine: Engine, file_owner: str) -> None:
        self.lease = lease
        self.engine = engine
        # The task's files are stored with FileReference rows that have this text as their owner. Without such
        # a row, they could be deleted as unused during the calibration.
        self.file_owner = file_owner

    def clean_up(self) -> None:
        """Removes the calibration's stored files, its containers, and the images of its builds."""
        with write_transaction():
            drop_file_references(self.file_owner)
        # The sweep keeps the containers and images of the leases that it is given. This calibration's lease
        # is still live, but is left out of that set so that its containers and images are removed.
        self.engine.sweep(lambda: live_leases() - {self.engine.lease_token})


@contextmanager
def calibration_job() -> Iterator[CalibrationJob]:
    """Yields a running job. However the block ends, the job and all that was made under it are removed."""
    # On a site without workers, nothing else would end the lease of a calibration that was killed.
    sweeps.take_back_abandoned()
    token = uuid4()
    file_owner = f"calibration {token}"
    with closing(connect(lease_token=str(token))) as engine:
        job_row = Job.objects.create(
            kind=_JOB_KIND,
            arguments={"file_owner": file_owner},
            state=Job.State.RUNNING,
            lease=token,
            lease_until=timezone.now() + lease_length(),
        )
        with Lease(job_row.pk, token) as lease:
            job = CalibrationJob(lease=lease, engine=engine, file_owner=file_owner)
            try:
                yield job
            finally:
                try:
                    job.clean_up()
                except RetryableError as error:
                    lease.retry_later(error.messages, delay=timedelta())
                else:
                    job_row.delete()


def clean_up_after_command(lease: Lease, file_owner: str) -> None:
    """Removes a calibration's files, containers and images when a worker gets its job.

    That happens if `load_tasks --calibrate` was killed, or could not reach the engine to remove them itself.
    """
    with closing(connect(lease_token=str(lease.token))) as engine:
        CalibrationJob(lease=lease, engine=engine, file_owner=file_owner).clean_up()
    lease.finish(["Removed what an unfinished calibration had left."])
