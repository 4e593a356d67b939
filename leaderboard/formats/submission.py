"""Defines what every reader returns: one run's results, which are not yet stored."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.evidence import Evidence, weakest
from leaderboard.core.flags import Finding
from leaderboard.core.names import nearest, one_line
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest

# Finding a task's nearest match is slow, and a longer list helps nobody.
MAX_NAMED_TASKS = 20
_MAX_QUOTED_TASK_LENGTH = 100

# A catalogue maps each known task's id to its tests.
Catalogue = Mapping[str, Suite]


@dataclass
class TaskResult:
    """What a run's files say about one task."""

    # The evidence is None if the task was not attempted, though it may have cost something.
    evidence: Evidence | None = None
    outcomes: Outcomes | None = None
    # These three are set only where there are no outcomes to count.
    score: float | None = None
    passed: int | None = None
    total: int | None = None
    # Each known metric is keyed by the name of their `Result` column.
    metrics: dict[str, float] = field(default_factory=dict)
    # This is the language that the agent wrote in.
    language: str = ""
    error_code: str = ""
    # These three are the digests of the task's files, or blank where it has none.
    eval_blob: str = ""
    log_blob: str = ""
    trajectory_blob: str = ""
    # Only a task that this site evaluated has an environment.
    environment: dict[str, object] | None = None
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Submission:
    """One run as it was read from an upload."""

    # Equal hashes mean that the same run was uploaded again.
    content_hash: str
    manifest: Manifest = field(default_factory=Manifest)
    results: dict[str, TaskResult] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    corrections: Corrections = field(default_factory=Corrections)
    # A run without per-task results has headline figures instead.
    headline: ReportedFigures | None = None
    # For a table with a column of an optional metric, this is the content hash without that column.
    # A release that did not read the column stored the same table under this hash.
    earlier_content_hash: str = ""

    @classmethod
    def of_headline(cls, manifest: Manifest, figures: ReportedFigures) -> "Submission":
        content_hash = hashlib.sha256(msgspec.json.encode([manifest, figures])).hexdigest()
        return cls(content_hash=content_hash, manifest=manifest, headline=figures)

    @property
    def evidence(self) -> Evidence:
        """A run's evidence is the weakest among the tasks that it attempted."""
        if self.headline:
            return Evidence.HEADLINE
        return weakest(result.evidence for result in self.results.values() if result.evidence)


def describe_unknown_task(task: str, catalogue: Catalogue) -> str:
    """Returns the end of a sentence about an unknown task: its id, and then the nearest real one."""
    nearest_task = nearest(task, catalogue, cutoff=0)
    hint = f" The nearest is {nearest_task}." if nearest_task else ""
    return f"{shortened(one_line(task), _MAX_QUOTED_TASK_LENGTH)}.{hint}"


def skipped_task_warnings(unknown_tasks: list[str], catalogue: Catalogue) -> list[str]:
    """Returns a warning for each of the first unknown tasks, and one that counts the rest."""
    named_tasks = unknown_tasks[:MAX_NAMED_TASKS]
    warnings = [f"Skipped the unknown task {describe_unknown_task(task, catalogue)}" for task in named_tasks]
    unnamed_count = len(unknown_tasks) - len(named_tasks)
    if unnamed_count:
        warnings.append(f"Skipped {unnamed_count:,} more unknown tasks.")
    return warnings


def left_out_warning(metric_name: str, problems: list[str]) -> str:
    """Returns the warning about unusable values of an optional metric, which quotes the first problem."""
    others = f" It is the first of {len(problems):,} such problems." if len(problems) > 1 else ""
    return f"Left out unusable {metric_name}. {problems[0]}{others}"
