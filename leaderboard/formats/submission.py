"""Defines a submission: one run's results, read from an upload of any format but not yet stored."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.evidence import Evidence, weakest
from leaderboard.core.flags import Finding
from leaderboard.core.names import most_similar_name, one_line
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest

# Messages name at most this many unknown tasks, because finding the nearest known id for each is slow.
MAX_NAMED_TASKS = 20
_MAX_TASK_ID_LENGTH_IN_ERROR = 100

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
    # `error_code` says why the evaluation stopped, such as `compile_failed`. It is usually blank.
    error_code: str = ""
    # Each `_blob` field is the digest of one of the task's files, or is blank if that file is missing.
    eval_blob: str = ""
    log_blob: str = ""
    trajectory_blob: str = ""
    solution_blob: str = ""
    # If this site evaluated the task, `environment` records the image, harness, limits and network.
    environment: dict[str, object] | None = None
    # Each of these becomes a public flag on the result.
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Submission:
    """One run as it was read from an upload."""

    # Equal hashes mean that the same run was uploaded again.
    content_hash: str
    manifest: Manifest = field(default_factory=Manifest)
    results: dict[str, TaskResult] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # These are the strikes, disqualifications and flags that came with the run's files.
    corrections: Corrections = field(default_factory=Corrections)
    # A run without per-task results has headline figures instead.
    headline: ReportedFigures | None = None
    # The first release hashed a run from a table in another way, without the table's headers or the manifest.
    # This is that older hash, by which an import recognises a run that the first release stored. It is blank
    # unless the run comes from a table.
    first_release_hash: str = ""
    # This says whether the run's table has a column that the first release did not read, such as `seconds`.
    has_later_columns: bool = False
    # The readers add to `manifest` any set-up, such as a time limit, that they find in trajectories or in a
    # table's columns. This is the manifest from before they did so. It is None for a run that was not read
    # from files, such as a typed-in headline run.
    manifest_as_written: Manifest | None = None

    @classmethod
    def of_headline(cls, manifest: Manifest, figures: ReportedFigures) -> "Submission":
        # Sites have stored this hash, so it must not change. `sibling_hashes` is left out of it because the
        # first release's manifest did not have that field.
        hashed_fields = {name: value for name, value in vars(manifest).items() if name != "sibling_hashes"}
        content_hash = hashlib.sha256(msgspec.json.encode([hashed_fields, figures])).hexdigest()
        return cls(content_hash=content_hash, manifest=manifest, headline=figures)

    def drop_costs_if_all_zero(self) -> None:
        """Makes the run's cost unknown, with a warning, if every cost that it states is 0."""
        costed_results = [result for result in self.results.values() if "cost" in result.metrics]
        if not costed_results or any(result.metrics["cost"] for result in costed_results):
            return
        for result in costed_results:
            del result.metrics["cost"]
        self.warnings.append(
            "Every cost is 0, which agents write for a model without a price, so the cost counts as unknown."
        )

    @property
    def evidence(self) -> Evidence:
        """Returns the weakest evidence among the tasks that the run attempted."""
        if self.headline:
            return Evidence.HEADLINE
        return weakest(result.evidence for result in self.results.values() if result.evidence)


def describe_unknown_task(task: str, catalogue: Catalogue) -> str:
    """Returns `<id>. The nearest is <most similar known id>.`, to end a message about an unknown task."""
    nearest_task = most_similar_name(task, catalogue, cutoff=0)
    hint = f" The nearest is {nearest_task}." if nearest_task else ""
    return f"{shortened(one_line(task), _MAX_TASK_ID_LENGTH_IN_ERROR)}.{hint}"


def skipped_task_warnings(unknown_tasks: list[str], catalogue: Catalogue) -> list[str]:
    """Returns a warning for each of the first unknown tasks, and one that counts the rest."""
    named_tasks = unknown_tasks[:MAX_NAMED_TASKS]
    warnings = [f"Skipped the unknown task {describe_unknown_task(task, catalogue)}" for task in named_tasks]
    unnamed_count = len(unknown_tasks) - len(named_tasks)
    if unnamed_count:
        warnings.append(f"Skipped {unnamed_count:,} more unknown tasks.")
    return warnings


def left_out_warning(subject: str, problems: list[str]) -> str:
    """Returns a warning that unusable values were left out, which quotes the first of the `problems`.

    `subject` says which values they were, such as `cost`.
    """
    others = f" It is the first of {len(problems):,} such problems." if len(problems) > 1 else ""
    return f"Left out unusable {subject}. {problems[0]}{others}"
