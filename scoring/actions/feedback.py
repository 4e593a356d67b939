"""Queues a solution that a team wants tested for feedback, and deletes it once it has been tested."""

from uuid import uuid4

from django.core.files.uploadedfile import UploadedFile

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, NotAllowedError
from leaderboard.importing import inbox
from leaderboard.jobs import job_queue
from leaderboard.models import Board, Job, StorageUse, Task, Team
from leaderboard.teams import quotas
from scoring.models import Feedback
from scoring.queries.feedback import feedback_level

_GZIP_MAGIC = b"\x1f\x8b"


def ask_for_feedback(team: Team, task: Task, file: "UploadedFile[bytes]") -> Feedback:
    """Queues the job that tests the solution, or raises if the board or a quota does not allow it."""
    if feedback_level(task.id) is Board.Feedback.OFF:
        raise NotAllowedError(f"No board gives feedback on {task.id}. An admin of this site can turn it on.")
    quotas.check_daily_quota(team, quotas.Kind.FEEDBACK, task.id)
    if file.read(len(_GZIP_MAGIC)) != _GZIP_MAGIC:
        raise LeaderboardError("The file must be a .tar.gz of one solution, with its compile.sh at the top.")
    file.seek(0)

    feedback_id = uuid4()
    with inbox.put_and_drop_on_error(file) as (name, stored_as), write_transaction():
        job = job_queue.enqueue("give_feedback", team=team, feedback_id=str(feedback_id))
        quotas.spend(team, quotas.Kind.FEEDBACK, job=job, task_id=task.id)
        quotas.reserve_storage(
            team, name=f"{name}, until its feedback", size_in_bytes=file.size or 0, kept_by=job
        )
        return Feedback.objects.create(id=feedback_id, team=team, task=task, job=job, stored_as=stored_as)


def drop_tested_solutions() -> None:
    """Deletes the solutions whose jobs have ended, so that they no longer count towards a storage quota."""
    ended = Feedback.objects.exclude(stored_as="").exclude(job__in=Job.objects.unfinished())
    for feedback in ended.only("stored_as", "job"):
        with write_transaction():
            inbox.drop(feedback.stored_as)
            StorageUse.objects.filter(job=feedback.job_id).delete()
            Feedback.objects.filter(pk=feedback.pk).update(stored_as="")
