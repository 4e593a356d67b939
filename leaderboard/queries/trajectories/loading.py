"""Reads and parses stored trajectories, and caches them in memory for all of the process's threads."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache, cached
from django.conf import settings

from leaderboard.behaviour.classes import CommandClass, classify_commands
from leaderboard.behaviour.summary import TrajectorySummary, summarise
from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError, LostFileError
from leaderboard.formats.secrets import without_keys_or_control_codes
from leaderboard.formats.trajectories import Trajectory, read_trajectory
from leaderboard.models import Result, Run, Task, blobs
from leaderboard.queries.lookups import NotFoundError

# The cache keeps recent trajectories up to about this size in all. One that is larger by itself is still
# cached, but pushes out all the others.
_CACHE_BYTES = 32 * 2**20
# Each step, and each action (a command with its output), takes about this much memory beside its text.
_BYTES_PER_RECORD = 500
# Reading needs over twice the file's size in memory, so a process reads only one file at a time.
_reading_lock = threading.Lock()


class UnreadableTrajectoryError(NotFoundError):
    """The file is stored, and staff can download it, but the site cannot show it."""


@dataclass(frozen=True, kw_only=True)
class LoadedTrajectory:
    """A trajectory with its texts uncut and its API keys masked. Threads share it, so never change it."""

    trajectory: Trajectory
    summary: TrajectorySummary
    # Each step's number maps to the kind of command (its CommandClass) of each of its actions, in order.
    classes_by_step: dict[int, list[CommandClass]]
    # This is the size of the trajectory's file, from which the cache estimates the memory used.
    file_bytes: int


def result_with_trajectory(run: Run, task: Task) -> Result:
    # `packed` has the outcome of each test, which is large and is not needed here.
    result = Result.objects.filter(revision=run.revision_id, task=task).defer("packed").first()
    if result is None or not result.trajectory_blob:
        raise NotFoundError(f"The files of {run.id} have no trajectory for {task.id}.")
    return result


def load_trajectory(digest: str) -> LoadedTrajectory:
    try:
        loaded = _load_or_give_reason(digest, settings.LEADERBOARD_LIMITS.parsed_bytes)
    except LostFileError as error:
        raise NotFoundError(f"This trajectory is {error.fault} in storage.") from None
    if isinstance(loaded, str):
        raise UnreadableTrajectoryError(loaded)
    return loaded


def _size_in_cache(loaded: LoadedTrajectory | str) -> int:
    if isinstance(loaded, str):
        return _BYTES_PER_RECORD
    record_count = loaded.summary.step_count + loaded.summary.command_count
    return min(loaded.file_bytes + record_count * _BYTES_PER_RECORD, _CACHE_BYTES)


# Blobs never change, so caching is safe. With `condition`, a thread that wants a file which another thread is
# already reading waits for that result, and does not read the file again.
@cached(LRUCache(_CACHE_BYTES, getsizeof=_size_in_cache), condition=threading.Condition())
def _load_or_give_reason(digest: str, max_bytes: int) -> LoadedTrajectory | str:
    """Returns the trajectory, or else a message that says why it cannot be read.

    The message is returned and not raised, so that it is cached too.
    """
    with _reading_lock:
        content = blobs.read_within_limit(digest, max_bytes)
        if content is None:
            return f"The trajectory is over {size(max_bytes)}, which is too large to show."
        file_bytes = len(content)
        try:
            trajectory = read_trajectory(content)
        except LeaderboardError as error:
            return str(error)
        # The file's bytes are freed before the analysis, to keep the peak of memory low.
        del content

        commands = classify_commands(trajectory)
        summary = summarise(trajectory, commands)
        classes_by_step: dict[int, list[CommandClass]] = {step.number: [] for step in trajectory.steps}
        for command in commands:
            classes_by_step[command.step].append(command.command_class)
        _make_publishable(trajectory)
    return LoadedTrajectory(
        trajectory=trajectory, summary=summary, classes_by_step=classes_by_step, file_bytes=file_bytes
    )


def _make_publishable(trajectory: Trajectory) -> None:
    """Masks API keys in all of the trajectory's texts, in place.

    If they were masked only when shown, a reader could guess a key by searching the trajectory for it.
    """
    trajectory.prompt = without_keys_or_control_codes(trajectory.prompt)
    for step in trajectory.steps:
        step.text = without_keys_or_control_codes(step.text)
        step.reasoning = without_keys_or_control_codes(step.reasoning)
        step.follow_up = without_keys_or_control_codes(step.follow_up)
        for action in step.actions:
            action.command = without_keys_or_control_codes(action.command).strip("\n")
            action.output = action.output and without_keys_or_control_codes(action.output).strip("\n")
            action.path = without_keys_or_control_codes(action.path)
            action.folder = without_keys_or_control_codes(action.folder)
            action.written = without_keys_or_control_codes(action.written)
