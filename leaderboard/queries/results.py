"""Reads scores on single tasks: one run's on every task, or every run's on one task."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, Q

from leaderboard.core.evidence import Evidence
from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.flags import Finding, disqualification_flag
from leaderboard.core.metrics import METRIC_NAMES, Metric, metrics_to_show
from leaderboard.models import Board, Flag, Result, Run, Task


class ScoreBand(StrEnum):
    """The band that a task's score falls in. Every score is in exactly one."""

    RESOLVED = "resolved"
    # Unlike the figure Almost, this band leaves out the resolved tasks.
    ALMOST = "almost"
    SOME_PASSED = "some_passed"
    NONE_PASSED = "none_passed"
    NOT_ATTEMPTED = "not_attempted"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


@dataclass(frozen=True)
class TaskScore:
    """One run's result on one task. Its score is None if the run did not attempt the task."""

    run: Run
    task: Task
    flags: list[Finding] = field(default_factory=list)
    score: float | None = None
    passed: int | None = None
    total: int | None = None
    # Every metric has a key in `metrics`, with None where its value is unknown.
    metrics: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(METRIC_NAMES))
    # The agent wrote its solution in this language, which need not be the original program's.
    language: str = ""
    # `has_tests` is true if the result has each test's outcome, and not only a score.
    has_tests: bool = False
    trajectory_blob: str = ""

    @property
    def shown_metrics(self) -> list[Metric]:
        return metrics_to_show([self.metrics])

    @property
    def has_other_total(self) -> bool:
        """Whether `total` differs from the number of the task's tests that are neither ignored nor struck."""
        return self.total is not None and self.total != self.task.counted_count

    @property
    def resolved(self) -> bool:
        return (self.score or 0) >= MIN_RESOLVED_SCORE

    @property
    def almost(self) -> bool:
        """Whether the score reaches the threshold of Almost, as that of a resolved task does too."""
        return (self.score or 0) >= MIN_ALMOST_SCORE

    @property
    def band(self) -> ScoreBand:
        if self.score is None:
            return ScoreBand.NOT_ATTEMPTED
        if self.resolved:
            return ScoreBand.RESOLVED
        if self.almost:
            return ScoreBand.ALMOST
        if self.score > 0:
            return ScoreBand.SOME_PASSED
        return ScoreBand.NONE_PASSED

    @property
    def band_label(self) -> str:
        """The score's band in words, or "No result submitted" if the agent worked but left no score."""
        was_worked_on = self.trajectory_blob or any(self.metrics.values())
        if self.score is None and was_worked_on:
            return "No result submitted"
        return self.band.label


def run_results(run: Run, board: Board) -> list[TaskScore]:
    """Returns the run's score on each of the board's tasks, or nothing if it has only headline figures."""
    if not run.revision.has_task_scores:
        return []
    return _task_scores([run], list(board.tasks.all()))


def task_results(task: Task, board: Board) -> list[TaskScore]:
    """Returns the score on the task of each of the board's runs that has task scores, best first."""
    runs = Run.objects.shown_on(board).exclude(revision__evidence=Evidence.HEADLINE).with_related_rows()
    return sorted(_task_scores(list(runs), [task]), key=_best_first_and_unattempted_last)


def _best_first_and_unattempted_last(task_score: TaskScore) -> tuple[bool, float]:
    return task_score.score is None, -(task_score.score or 0)


def task_score_of(run: Run, task: Task) -> TaskScore:
    """Returns the run's score on the task, which is empty if the run has no result there."""
    [task_score] = _task_scores([run], [task])
    return task_score


def _task_scores(runs: Sequence[Run], tasks: Sequence[Task]) -> list[TaskScore]:
    """Returns a score for every pair of a run and a task, whether or not it has a result."""
    in_runs_and_tasks = Q(revision__in=[run.revision_id for run in runs], task__in=tasks)
    findings_by_pair = defaultdict(list)
    for flag in Flag.objects.filter(in_runs_and_tasks):
        findings_by_pair[flag.revision_id, flag.task_id].append(flag.finding)

    # The annotation saves loading the packed outcomes only to see whether there are any.
    results = Result.objects.filter(in_runs_and_tasks).annotate(
        has_tests=ExpressionWrapper(~Q(packed=None), BooleanField())
    )
    columns = ("score", "passed", "total", "language", "has_tests", "trajectory_blob")
    rows: Iterable[Any] = results.values("revision", "task", *columns, *METRIC_NAMES)
    fields_by_pair = {}
    for row in rows:
        pair = (row.pop("revision"), row.pop("task"))
        row["metrics"] = {name: row.pop(name) for name in METRIC_NAMES}
        fields_by_pair[pair] = row

    task_scores = []
    for run in runs:
        for task in tasks:
            pair = (run.revision_id, task.id)
            result_fields = fields_by_pair.get(pair, {})
            # A draft's stored scores do not reflect its disqualifications yet, so they are applied here.
            if result_fields and task.id in run.pending_disqualifications:
                result_fields["score"] = 0.0
                result_fields["passed"] = None if result_fields["passed"] is None else 0
                findings_by_pair[pair].append(disqualification_flag(run.pending_disqualifications[task.id]))
            task_scores.append(TaskScore(run=run, task=task, flags=findings_by_pair[pair], **result_fields))
    return task_scores
