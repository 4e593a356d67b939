"""What every reader gives: one run's results, not yet stored."""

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
    # The metrics that are known, by the name of their `Result` column.
    metrics: dict[str, float] = field(default_factory=dict)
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
    # For a table with a column of an optional metric, this is the content hash without that column.
    # A release that did not read the column stored the same table under this hash.
    earlier_content_hash: str = ""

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


def name_unknown_task(task: str, catalogue: Catalogue) -> str:
    """Returns the end of a sentence about an unknown task: its id, and then the nearest real one."""
    match = nearest(task, catalogue, cutoff=0)
    hint = f" The nearest is {match}." if match else ""
    return f"{shortened(one_line(task), 100)}.{hint}"


def skipped_task_warnings(unknown: list[str], catalogue: Catalogue) -> list[str]:
    named = unknown[:MAX_NAMED_TASKS]
    warnings = [f"Skipped the unknown task {name_unknown_task(task, catalogue)}" for task in named]
    if len(unknown) > len(named):
        warnings.append(f"Skipped {len(unknown) - len(named):,} more unknown tasks.")
    return warnings


def left_out_warning(metric_name: str, problems: list[str]) -> str:
    """Returns the warning about unusable values of an optional metric, which quotes the first problem."""
    others = f" It is the first of {len(problems):,} such problems." if len(problems) > 1 else ""
    return f"Left out unusable {metric_name}. {problems[0]}{others}"
