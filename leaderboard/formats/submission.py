"""What every reader gives: one run's results, not yet stored."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.evidence import Evidence, weakest
from leaderboard.core.flags import Finding
from leaderboard.core.names import nearest, one_line
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest

MAX_PROBLEMS = 100
_MAX_NAMED_TASKS = 20

Catalogue = Mapping[str, Suite]


@dataclass
class TaskResult:
    # None where the task was not attempted, though it may have cost something.
    evidence: Evidence | None = None
    outcomes: Outcomes | None = None
    # Only where there are no outcomes to count.
    score: float | None = None
    passed: int | None = None
    total: int | None = None
    cost: float | None = None
    calls: float | None = None
    tokens: int | None = None
    language: str = ""
    error_code: str = ""
    eval_blob: str = ""
    log_blob: str = ""
    trajectory_blob: str = ""
    environment: dict[str, object] | None = None
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Submission:
    content_hash: str
    manifest: Manifest = field(default_factory=Manifest)
    results: dict[str, TaskResult] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    corrections: Corrections = field(default_factory=Corrections)
    # In place of results.
    headline: ReportedFigures | None = None

    @classmethod
    def of_headline(cls, manifest: Manifest, figures: ReportedFigures) -> "Submission":
        return cls(
            hashlib.sha256(msgspec.json.encode([manifest, figures])).hexdigest(), manifest, headline=figures
        )

    @property
    def evidence(self) -> Evidence:
        if self.headline:
            return Evidence.HEADLINE
        return weakest(result.evidence for result in self.results.values() if result.evidence)


class Problems:
    """Gathers errors, so that one report can list them all."""

    def __init__(self) -> None:
        self.found: list[str] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except LeaderboardError as error:
            self.found += error.problems
        if len(self.found) >= MAX_PROBLEMS:
            raise LeaderboardError(*self.found[:MAX_PROBLEMS], f"Stopped after {MAX_PROBLEMS} problems.")

    def raise_any(self) -> None:
        if self.found:
            raise LeaderboardError(*self.found)


def unknown_tasks(unknown: list[str], catalogue: Catalogue) -> list[str]:
    messages = []
    for task in unknown[:_MAX_NAMED_TASKS]:
        hint = f" The nearest is {match}." if (match := nearest(task, catalogue, cutoff=0)) else ""
        messages.append(f"Skipped the unknown task {shortened(one_line(task), 100)}.{hint}")
    if (rest := len(unknown) - _MAX_NAMED_TASKS) > 0:
        messages.append(f"Skipped {rest:,} more unknown tasks.")
    return messages
