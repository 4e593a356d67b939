"""A board's per-test results, one task at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from leaderboard.core import bitset
from leaderboard.core.counting import Counting
from leaderboard.core.flags import FlagCode
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Flag, Result, Strike, TaskSuite
from leaderboard.queries.standings import Row


@dataclass(frozen=True)
class TaskOutcomes:
    task: str
    counting: Counting
    # By run. A disqualified run has none: its passes are not to be believed.
    outcomes: dict[str, Outcomes]

    @property
    def passed_by_any(self) -> int:
        return bitset.union(each.passed for each in self.outcomes.values())

    @property
    def unlisted_passed_by_any(self) -> set[str]:
        return {
            n
            for each in self.outcomes.values()
            for n, status in each.unlisted.items()
            if status is Status.PASSED
        }


def by_revision(rows: list[Row]) -> dict[int, str]:
    return {scored_run.run.revision_id: scored_run.run.id for row in rows for scored_run in row.scored_runs}


def outcomes_by_task(rows: list[Row], tasks: Collection[str]) -> Iterator[TaskOutcomes]:
    runs = by_revision(rows)
    barred = set(
        Flag.objects.filter(code=FlagCode.DISQUALIFIED, task__in=tasks).values_list("revision", "task")
    )
    struck, packed = defaultdict(set), defaultdict[str, dict[str, bytes]](dict)
    for task, test in Strike.objects.active().filter(task__in=tasks).values_list("task", "test"):
        struck[task].add(test)
    results = Result.objects.filter(revision__in=runs, task__in=tasks).order_by("revision_id")
    for revision, task, data in results.values_list("revision", "task", "packed").iterator():
        if data and (revision, task) not in barred:
            packed[task][runs[revision]] = bytes(data)
    for stored in TaskSuite.objects.filter(task__in=tasks).order_by("task"):
        outcomes = {run: unpack_outcomes(data) for run, data in packed[stored.task_id].items()}
        yield TaskOutcomes(stored.task_id, Counting(stored.suite, struck[stored.task_id]), outcomes)


def runs_with_tests(rows: list[Row], board: Board) -> set[str]:
    """Those with per-test results on every task that they attempted."""
    runs = by_revision(rows)
    tasks = set(board.tasks.values_list("id", flat=True))
    bare = Result.objects.filter(revision__in=runs, packed=None).exclude(score=None)
    lacking = {revision for revision, task in bare.values_list("revision", "task") if task in tasks}
    return {run for revision, run in runs.items() if revision not in lacking}
