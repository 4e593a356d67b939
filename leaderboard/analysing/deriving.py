"""Reads one stored trajectory or solution, and derives what the site keeps of it. Nothing is written here."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.conf import settings

from leaderboard.conduct.findings import ConductFinding
from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.solution_shape import SolutionListing
from leaderboard.formats.solutions import read_solution
from leaderboard.formats.trajectories import read_trajectory
from leaderboard.models import FileAnalysis, StoredCommand, Task, blobs


@dataclass(frozen=True, kw_only=True)
class Derived:
    """What one file gave. If it could not be read, `error` says why, in words that may be public."""

    facts: dict[str, Any] | None = None
    commands: list[StoredCommand] = field(default_factory=list)
    findings: list[ConductFinding] = field(default_factory=list)
    error: str = ""


def derive(kind: FileAnalysis.Kind, digest: str, task: Task) -> Derived:
    if kind is FileAnalysis.Kind.TRAJECTORY:
        return _from_trajectory(digest, task)
    return _from_solution(digest, task)


def _from_trajectory(digest: str, task: Task) -> Derived:
    trajectory = read_trajectory(_read_within_limit(digest))
    return Derived(facts={"steps": len(trajectory.steps)})


def _read_within_limit(digest: str) -> bytes:
    max_bytes = settings.LEADERBOARD_LIMITS.parsed_bytes
    content = bytearray()
    for chunk in blobs.chunks(digest):
        content += chunk
        if len(content) > max_bytes:
            raise LeaderboardError(f"The trajectory is over {size(max_bytes)}, which is too large to read.")
    return bytes(content)


def _from_solution(digest: str, task: Task) -> Derived:
    listing = SolutionListing(read_solution(blobs.chunks(digest)))
    return Derived(facts=msgspec.to_builtins(listing.shape()))
