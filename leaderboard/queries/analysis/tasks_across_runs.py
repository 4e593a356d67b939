"""Loads the per-test results of many runs, one task at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Exists, OuterRef

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.flags import FlagCode
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.formats.packing import unpack_outcomes, unpack_unlisted_tests
from leaderboard.models import Board, Flag, Result, Revision, Strike, TaskSuite
from leaderboard.queries.standings import Row


@dataclass(frozen=True)
class TaskAcrossRuns:
    """How the tests of one task ended in each run that has per-test results on it."""

    task_id: str
    counting_rules: CountingRules
    # A run that is disqualified on the task is left out, because its passes are not to be believed.
    packed_by_run: dict[str, bytes]

    @cached_property
    def outcomes_by_run(self) -> dict[str, Outcomes]:
        return {run_id: unpack_outcomes(packed) for run_id, packed in self.packed_by_run.items()}

    def without_runs_that_count_only_listed_tests(self) -> "TaskAcrossRuns":
        """Leaves out runs that the lens of listed tests cannot change, so that they are never unpacked."""
        # A suite keeps the tests that a newer catalogue dropped. They still count, and only a run's bitsets
        # show whether it has them, so every run must then stay.
        suite = self.counting_rules.suite
        has_dropped_tests = (suite.listed | suite.all_ignored).bit_count() < len(suite.names)
        if has_dropped_tests:
            return self
        packed_by_run = {
            run_id: packed for run_id, packed in self.packed_by_run.items() if unpack_unlisted_tests(packed)
        }
        return replace(self, packed_by_run=packed_by_run)

    @property
    def passed_by_any(self) -> int:
        """Returns the bitset of the suite's tests that at least one run passes."""
        return bitset.union(outcomes.passed for outcomes in self.outcomes_by_run.values())

    @property
    def unlisted_passed_by_any(self) -> set[str]:
        """Returns the names of the tests outside the suite that at least one run passes."""
        names: set[str] = set()
        for outcomes in self.outcomes_by_run.values():
            names.update(name for name, status in outcomes.unlisted.items() if status is Status.PASSED)
        return names


def run_ids_by_revision(rows: list[Row]) -> dict[int, str]:
    runs = (scored_run.run for row in rows for scored_run in row.scored_runs)
    return {run.revision_id: run.id for run in runs}


def counting_rules_of_tasks(task_ids: Collection[str]) -> Iterator[tuple[str, CountingRules]]:
    """Yields each task's id with the rules that count its tests. Only one suite is unpacked at a time."""
    struck_by_task = defaultdict(set)
    for task_id, test in Strike.objects.active().filter(task__in=task_ids).values_list("task", "test"):
        struck_by_task[task_id].add(test)
    for task_suite in TaskSuite.objects.filter(task__in=task_ids).order_by("task"):
        task_id = task_suite.task_id
        yield task_id, CountingRules(suite=task_suite.suite, struck=struck_by_task[task_id])


def tasks_across_runs(rows: list[Row], task_ids: Collection[str]) -> Iterator[TaskAcrossRuns]:
    """Yields each task with the outcomes of the rows' runs. Only one task is unpacked at a time."""
    packed_by_task = load_packed_outcomes(rows, task_ids)
    for task_id, counting in counting_rules_of_tasks(task_ids):
        yield TaskAcrossRuns(
            task_id=task_id, counting_rules=counting, packed_by_run=packed_by_task.get(task_id, {})
        )


def load_packed_outcomes(rows: list[Row], task_ids: Collection[str]) -> dict[str, dict[str, bytes]]:
    """Returns the runs' per-test results as the bytes that are stored, by task id and then by run id.

    A run is left out of any task on which it is disqualified.
    """
    run_ids = run_ids_by_revision(rows)
    disqualified_pairs = set(
        Flag.objects.filter(code=FlagCode.DISQUALIFIED, task__in=task_ids).values_list("revision", "task")
    )
    # A draft has no flags yet for the disqualifications that publishing would give it, so add those too.
    for row in rows:
        run = row.scored_runs[0].run
        disqualified_pairs.update((run.revision_id, task_id) for task_id in run.pending_disqualifications)
    results = Result.objects.filter(revision__in=run_ids, task__in=task_ids).order_by("revision_id")
    packed_by_task: dict[str, dict[str, bytes]] = defaultdict(dict)
    for revision_id, task_id, packed in results.values_list("revision", "task", "packed").iterator():
        if packed and (revision_id, task_id) not in disqualified_pairs:
            packed_by_task[task_id][run_ids[revision_id]] = bytes(packed)
    return packed_by_task


def runs_without_bare_scores(rows: list[Row], board: Board) -> set[str]:
    """Returns the ids of the runs that have no bare score, which is a task score without per-test results.

    Only the board's tasks are looked at. A run with no task scores, such as a headline run, is included.
    """
    run_ids = run_ids_by_revision(rows)
    bare_scores = Result.objects.filter(
        revision=OuterRef("pk"), task__boards=board, packed=None, score__isnull=False
    )
    revisions_without_bare_scores = Revision.objects.filter(~Exists(bare_scores), pk__in=run_ids)
    revision_ids = revisions_without_bare_scores.values_list("pk", flat=True)
    return {run_ids[revision_id] for revision_id in revision_ids}
