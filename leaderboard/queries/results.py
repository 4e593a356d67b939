"""Scores on single tasks: all of one run's, or all runs' on one task."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, Q

from leaderboard.core.evidence import Evidence
from leaderboard.core.figures import ALMOST, RESOLVED
from leaderboard.core.flags import Finding
from leaderboard.core.metrics import METRIC_NAMES, Metric, metrics_to_show
from leaderboard.models import Board, Flag, Result, Run, Task


class Outcome(StrEnum):
    RESOLVED = "resolved"
    ALMOST = "almost"
    SOME_PASSED = "some_passed"
    NONE_PASSED = "none_passed"
    NOT_ATTEMPTED = "not_attempted"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


@dataclass(frozen=True)
class TaskScore:
    run: Run
    task: Task
    flags: list[Finding] = field(default_factory=list)
    score: float | None = None
    passed: int | None = None
    total: int | None = None
    # Every metric by its name, with None where it is unknown.
    metrics: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(METRIC_NAMES))
    # The language that the agent wrote in.
    language: str = ""
    has_tests: bool = False
    trajectory_blob: str = ""

    @property
    def shown_metrics(self) -> list[Metric]:
        return metrics_to_show([self.metrics])

    @property
    def resolved(self) -> bool:
        return (self.score or 0) >= RESOLVED

    @property
    def almost(self) -> bool:
        return (self.score or 0) >= ALMOST

    @property
    def outcome(self) -> Outcome:
        if self.score is None:
            return Outcome.NOT_ATTEMPTED
        if self.almost:
            return Outcome.RESOLVED if self.resolved else Outcome.ALMOST
        return Outcome.SOME_PASSED if self.score else Outcome.NONE_PASSED


def run_results(run: Run, board: Board) -> list[TaskScore]:
    """A row for each of the board's tasks, or none for a run that has only headline figures."""
    return _scores([run], list(board.tasks.all())) if run.revision.has_tasks else []


def task_results(task: Task, board: Board) -> list[TaskScore]:
    """A row for each of the board's runs that has task scores, best first."""
    runs = Run.objects.on(board).exclude(revision__evidence=Evidence.HEADLINE).with_details()
    return sorted(_scores(list(runs), [task]), key=lambda row: 1 if row.score is None else -row.score)


def one_result(run: Run, task: Task) -> TaskScore:
    return _scores([run], [task])[0]


def _scores(runs: Sequence[Run], tasks: Sequence[Task]) -> list[TaskScore]:
    chosen = Q(revision__in=[run.revision_id for run in runs], task__in=tasks)
    flags = defaultdict(list)
    for flag in Flag.objects.filter(chosen):
        flags[flag.revision_id, flag.task_id].append(flag.finding)
    results = Result.objects.filter(chosen).annotate(
        has_tests=ExpressionWrapper(~Q(packed=None), BooleanField())
    )
    columns = ("score", "passed", "total", "language", "has_tests", "trajectory_blob")
    rows: Iterable[Any] = results.values("revision", "task", *columns, *METRIC_NAMES)
    stored = {}
    for row in rows:
        key = (row.pop("revision"), row.pop("task"))
        row["metrics"] = {name: row.pop(name) for name in METRIC_NAMES}
        stored[key] = row
    return [
        TaskScore(
            run=run,
            task=task,
            flags=flags[run.revision_id, task.id],
            **stored.get((run.revision_id, task.id), {}),
        )
        for run in runs
        for task in tasks
    ]
