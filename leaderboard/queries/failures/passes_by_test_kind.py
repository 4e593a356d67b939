"""Adds up a whole run's tests by their kind, such as error handling. A test's name suggests its kind."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from leaderboard.core import bitset
from leaderboard.core.failures.names import Kind, kind_of
from leaderboard.core.flags import FlagCode
from leaderboard.core.outcomes import Status
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Flag, Result, Run, TaskSuite
from leaderboard.queries.analysis.tasks_across_runs import counting_rules_of_tasks
from leaderboard.queries.caching import cached
from leaderboard.queries.drafts import cached_unless_draft
from leaderboard.queries.eligibility import task_ids_of
from leaderboard.queries.failures.pass_counts import KindCount


@dataclass(frozen=True)
class PassesByTestKind:
    """A run's counted tests of each kind, pooled over its tasks. These are not official scores."""

    # The list is empty if no task has per-test results.
    kinds: list[KindCount]
    # The tests come from this many tasks.
    tasks_with_tests: int
    # The board's other tasks are left out, because they have no per-test results or are disqualified.
    tasks_without_tests: int
    disqualified_tasks: int


def passes_by_test_kind(run: Run, board: Board) -> PassesByTestKind:
    """Returns how many tests of each kind the run passes on the board's tasks."""
    return cached_unless_draft(run, f"kinds {board.slug} {run.revision_id}", lambda: _count_kinds(run, board))


def _count_kinds(run: Run, board: Board) -> PassesByTestKind:
    of_run_on_board = {"revision": run.revision_id, "task__boards": board}
    disqualifications = Flag.objects.filter(code=FlagCode.DISQUALIFIED, **of_run_on_board)
    disqualified_task_ids = set(disqualifications.values_list("task", flat=True))
    if run.pending_disqualifications:
        disqualified_task_ids |= task_ids_of(board).intersection(run.pending_disqualifications)
    results = Result.objects.filter(**of_run_on_board).exclude(task__in=disqualified_task_ids)
    packed_outcomes_by_task = {
        task_id: packed for task_id, packed in results.values_list("task", "packed") if packed
    }

    kinds = _pooled_counts(packed_outcomes_by_task, board) if packed_outcomes_by_task else []
    return PassesByTestKind(
        kinds=kinds,
        tasks_with_tests=len(packed_outcomes_by_task),
        tasks_without_tests=board.tasks.count() - len(packed_outcomes_by_task) - len(disqualified_task_ids),
        disqualified_tasks=len(disqualified_task_ids),
    )


def _pooled_counts(packed_outcomes_by_task: dict[str, bytes | memoryview], board: Board) -> list[KindCount]:
    # Sorting the tests into kinds by name is slow, so it is cached for all runs on the board.
    bitsets_by_task = cached(f"tests of each kind {board.slug}", lambda: _tests_of_each_kind(board))
    passed: Counter[Kind] = Counter()
    totals: Counter[Kind] = Counter()
    for task_id, counting in counting_rules_of_tasks(packed_outcomes_by_task):
        outcomes = unpack_outcomes(packed_outcomes_by_task[task_id])
        counted = counting.counted(outcomes)
        for kind, tests_of_kind in bitsets_by_task[task_id].items():
            totals[kind] += (counted & tests_of_kind).bit_count()
            passed[kind] += (counted & tests_of_kind & outcomes.passed).bit_count()
        for name, status in counting.counted_unlisted(outcomes).items():
            totals[kind_of(name)] += 1
            passed[kind_of(name)] += status is Status.PASSED
    return [KindCount(name=kind, passed=passed[kind], total=totals[kind]) for kind in Kind]


def _tests_of_each_kind(board: Board) -> dict[str, dict[Kind, int]]:
    """Returns the bitset of each kind's tests, for each of the board's tasks."""
    bitsets_by_task = {}
    for task_suite in TaskSuite.objects.filter(task__boards=board):
        positions_by_kind = defaultdict(list)
        for position, name in enumerate(task_suite.suite.names):
            positions_by_kind[kind_of(name)].append(position)
        bitsets_by_task[task_suite.task_id] = {
            kind: bitset.from_positions(positions) for kind, positions in positions_by_kind.items()
        }
    return bitsets_by_task
