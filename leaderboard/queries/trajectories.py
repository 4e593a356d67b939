"""Reads an agent's trajectory on a task from storage."""

from functools import lru_cache

from django.conf import settings
from zstandard import ZstdError

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.secrets import publishable
from leaderboard.formats.trajectories import Trajectory, read_trajectory
from leaderboard.models import Result, Run, Task, blobs
from leaderboard.queries.lookups import NotFoundError


def trajectory_of(run: Run, task: Task) -> Trajectory | None:
    """Returns the trajectory, or None if its file is too large to show or in an unknown format.

    Staff can still download such a file.
    """
    results = Result.objects.filter(revision=run.revision_id, task=task)
    digest = results.values_list("trajectory_blob", flat=True).first()
    if not digest:
        raise NotFoundError(f"The files of {run.id} have no trajectory for {task.id}.")
    try:
        return _read_stored_trajectory(digest, max_bytes=settings.LEADERBOARD_LIMITS.parsed_bytes)
    except (FileNotFoundError, ZstdError):
        raise NotFoundError("This trajectory is missing from storage.") from None


# Blobs never change, so caching is safe. It saves parsing the file again for each page of steps.
@lru_cache(maxsize=4)
def _read_stored_trajectory(digest: str, max_bytes: int) -> Trajectory | None:
    content = bytearray()
    for chunk in blobs.chunks(digest):
        content += chunk
        if len(content) > max_bytes:
            return None
    try:
        trajectory = read_trajectory(bytes(content))
    except LeaderboardError:
        return None
    trajectory.prompt = _shown(trajectory.prompt)
    for step in trajectory.steps:
        step.text = _shown(step.text)
        step.reasoning = _shown(step.reasoning)
        for action in step.actions:
            action.command = _shown(action.command)
            action.output = action.output and _shown(action.output)
            action.path = _shown(action.path)
            action.folder = _shown(action.folder)
            action.written = _shown(action.written)
    return trajectory


def _shown(text: str) -> str:
    text = publishable(text)
    if len(text) <= 20_000:
        return text
    return f"{text[:10_000]}\n[{len(text) - 20_000:,} characters left out]\n{text[-10_000:]}"
