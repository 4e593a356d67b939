"""Analyses one stored trajectory or solution, without writing to the database.

It derives the file's conduct findings and its "facts". Those are a summary of the agent's behaviour for a
trajectory, and the shape (files, lines and language) for a solution.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.conf import settings

from leaderboard.behaviour.classes import ClassedCommand, classify_commands
from leaderboard.behaviour.summary import TrajectorySummary, summarise
from leaderboard.conduct.findings import ConductFinding
from leaderboard.conduct.in_solution import SolutionChecker
from leaderboard.conduct.in_trajectory import findings_in_trajectory
from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.secrets import without_keys_or_control_codes
from leaderboard.formats.solution_shape import SolutionListing
from leaderboard.formats.solutions import read_solution
from leaderboard.formats.trajectories import read_trajectory
from leaderboard.models import FileAnalysis, StoredCommand, Task, blobs

# Only this many characters of a command are stored for searching, as one command may hold a whole program.
MAX_COMMAND_LENGTH = 50_000


@dataclass(frozen=True, kw_only=True)
class AnalysisOutput:
    """What is stored about one file. If it could not be read, `error` says why, in words for visitors."""

    facts: dict[str, Any] | None = None
    commands: list[StoredCommand] = field(default_factory=list)
    findings: list[ConductFinding] = field(default_factory=list)
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class AnalysedTrajectory:
    summary: TrajectorySummary
    commands: list[ClassedCommand]
    findings: list[ConductFinding]


def analyse_stored_file(kind: FileAnalysis.Kind, digest: str, task: Task) -> AnalysisOutput:
    if kind is FileAnalysis.Kind.TRAJECTORY:
        return _from_trajectory(digest, task)
    return _from_solution(digest, task)


def analyse_trajectory(content: bytes, task_id: str) -> AnalysedTrajectory:
    trajectory = read_trajectory(content)
    commands = classify_commands(trajectory)
    return AnalysedTrajectory(
        summary=summarise(trajectory, commands),
        commands=commands,
        findings=findings_in_trajectory(commands, task_id),
    )


def _from_trajectory(digest: str, task: Task) -> AnalysisOutput:
    analysed = analyse_trajectory(_content_of_trajectory(digest), task.id)
    return AnalysisOutput(
        facts=msgspec.to_builtins(analysed.summary),
        commands=[_as_stored_command(command) for command in analysed.commands],
        findings=analysed.findings,
    )


def _as_stored_command(command: ClassedCommand) -> StoredCommand:
    text = without_keys_or_control_codes(command.action.command)
    return StoredCommand(
        step=command.step,
        command_class=command.command_class,
        text=text[:MAX_COMMAND_LENGTH],
        is_cut=len(text) > MAX_COMMAND_LENGTH,
    )


def _content_of_trajectory(digest: str) -> bytes:
    max_bytes = settings.LEADERBOARD_LIMITS.parsed_bytes
    content = blobs.read_within_limit(digest, max_bytes)
    if content is None:
        raise LeaderboardError(f"The trajectory is over {size(max_bytes)}, which is too large to read.")
    return content


def _from_solution(digest: str, task: Task) -> AnalysisOutput:
    listing = SolutionListing()
    checker = SolutionChecker(task.id)
    for file in read_solution(blobs.chunks(digest)):
        listing.add(file)
        checker.add(file)
    return AnalysisOutput(facts=msgspec.to_builtins(listing.shape()), findings=checker.findings(listing))
