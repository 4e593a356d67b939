"""Defines a submission: one run's results, read from an upload of any format but not yet stored."""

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

# Messages name at most this many unknown tasks, because finding the nearest known id for each is slow.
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
    # `score`, `passed` and `total` are set only where there are no outcomes to count.
    score: float | None = None
    passed: int | None = None
    total: int | None = None
    # The name of each reported metric, such as `cost`, maps to its value.
    metrics: dict[str, float] = field(default_factory=dict)
    # `language` is the programming language of the agent's solution.
    language: str = ""
    error_code: str = ""
    # Each `_blob` field is the digest of one of the task's files, or is blank if that file is missing.
    eval_blob: str = ""
    log_blob: str = ""
    trajectory_blob: str = ""
    # If this site evaluated the task, `environment` records the image, harness, limits and network.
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
    # Earlier releases ignored a table's columns for metrics that were added later, such as `seconds`.
    # If a table has such a column, this is the content hash under which those releases stored it.
    earlier_content_hash: str = ""

    @classmethod
    def of_headline(cls, manifest: Manifest, figures: ReportedFigures) -> "Submission":
        content_hash = hashlib.sha256(msgspec.json.encode([manifest, figures])).hexdigest()
        return cls(content_hash=content_hash, manifest=manifest, headline=figures)

    @property
    def evidence(self) -> Evidence:
        """Returns the weakest evidence among the tasks that the run attempted."""
        if self.headline:
            return Evidence.HEADLINE
        return weakest(result.evidence for result in self.results.values() if result.evidence)


def describe_unknown_task(task: str, catalogue: Catalogue) -> str:
    """Returns `<id>. The nearest is <known id>.`, to end a message about an unknown task."""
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
    """Returns a warning that a metric's unusable values were left out. It quotes the first problem."""
    others = f" It is the first of {len(problems):,} such problems." if len(problems) > 1 else ""
    return f"Left out unusable {metric_name}. {problems[0]}{others}"
