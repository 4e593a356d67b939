"""Reads how single tests ended: all of one run's tests on a task, or one test in every run."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from leaderboard.core import bitset
from leaderboard.core.outcomes import Status
from leaderboard.core.suite import branch_of
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Result, Run, Strike, Task
from leaderboard.queries.lookups import NotFoundError
from leaderboard.queries.tasks import counting_rules_for, scored_results_on

_STATUS_ORDER = {status: position for position, status in enumerate(Status)}


class TestOutcome(NamedTuple):
    """How one test ended in one run."""

    name: str
    status: Status
    # `reasons` says why the test does not count. It is empty for a test that counts.
    reasons: list[str]
    # This is the id of the test's group of failure messages. Only `with_message_groups` fills it in.
    message_group: str = ""

    @property
    def counted(self) -> bool:
        return not self.reasons


@dataclass(frozen=True)
class BranchSummary:
    """How the tests of one branch ended in one run."""

    name: str
    # Only the tests that count are in `statuses`. `ignored` is the number of the others.
    statuses: dict[Status, int]
    ignored: int

    @property
    def total(self) -> int:
        return sum(self.statuses.values())

    @property
    def passed(self) -> int:
        return self.statuses.get(Status.PASSED, 0)

    @property
    def score(self) -> float | None:
        return self.passed / self.total if self.total else None


@dataclass(frozen=True)
class RunOutcomes:
    """The outcomes of all of one run's tests on one task."""

    # Counted tests come before the others. In both parts, failures come first and passes last.
    tests: list[TestOutcome]
    # This many of the catalogue's tests have no status in the result, such as those added since its import.
    unrecorded: int = 0
    # The next two fields explain why a result may be out of 98 tests, say, while its task has 100 that count.
    # `counted_unlisted` names the tests that count for this result although the catalogue does not list them.
    # `counted_but_unrecorded` is the number of tests that count for the task but have no status here.
    counted_unlisted: list[str] = field(default_factory=list)
    counted_but_unrecorded: int = 0

    @property
    def branches(self) -> list[BranchSummary]:
        """Returns a summary of each branch, starting with the one that has the most tests left to pass."""
        tests_by_branch: dict[str, list[TestOutcome]] = defaultdict(list)
        for test in self.tests:
            tests_by_branch[branch_of(test.name)].append(test)
        summaries = []
        for branch, tests in tests_by_branch.items():
            statuses = _count_statuses(tests)
            ignored_count = len(tests) - sum(statuses.values())
            summaries.append(BranchSummary(name=branch, statuses=statuses, ignored=ignored_count))
        return sorted(summaries, key=_most_unpassed_first)

    @property
    def statuses(self) -> dict[Status, int]:
        """Returns how many of the tests that count ended with each status."""
        return _count_statuses(self.tests)

    @property
    def ignored(self) -> int:
        """Returns how many tests do not count."""
        return sum(not test.counted for test in self.tests)


def _count_statuses(tests: list[TestOutcome]) -> dict[Status, int]:
    """Returns how many tests ended with each status, leaving out those that do not count."""
    counts = Counter(test.status for test in tests if test.counted)
    return {status: counts[status] for status in Status if counts[status]}


def _most_unpassed_first(branch: BranchSummary) -> tuple[int, bool, str]:
    unpassed_count = branch.total - branch.passed
    is_wholly_ignored = branch.total == 0
    return -unpassed_count, is_wholly_ignored, branch.name


@dataclass(frozen=True)
class TestAcrossRuns:
    """How one test ended in the runs of one board."""

    name: str
    # `reasons` says why the test does not count. It is empty for a test that counts.
    reasons: list[str]
    strike: Strike | None
    # `run_count` runs have an outcome for the test, and `passed_count` of them passed it.
    run_count: int
    passed_count: int
    # The runs are in order of their score on the task, best first. The list may have only the best ones,
    # if `find_test` was given `max_runs_listed`.
    statuses: list[tuple[Run, Status]]


def outcomes_of_run(run: Run, task: Task) -> RunOutcomes:
    """Returns the run's tests on the task. There are none if it has no per-test results there."""
    result = Result.objects.filter(revision=run.revision_id, task=task).first()
    if result is None or result.outcomes is None:
        return RunOutcomes(tests=[])
    outcomes = result.outcomes
    counting = counting_rules_for(task.id)
    names = counting.suite.names
    reasons_by_position = counting.reasons_to_ignore_by_position()

    tests = []
    for status, bits in outcomes.bits.items():
        # A task can have thousands of tests, so the arguments are positional, which is faster than keywords.
        tests += [
            TestOutcome(names[position], status, reasons_by_position.get(position, []))
            for position in bitset.to_positions(bits)
        ]
    for name, status in outcomes.unlisted.items():
        tests.append(TestOutcome(name=name, status=status, reasons=counting.reasons_to_ignore_unlisted(name)))
    tests.sort(key=lambda test: (not test.counted, _STATUS_ORDER[test.status], test.name))
    # These counted tests have a position in the suite, but the current catalogue no longer lists them.
    no_longer_listed_positions = bitset.to_positions(counting.counted(outcomes) & ~counting.suite.listed)
    counted_unlisted = [
        *counting.counted_unlisted(outcomes),
        *(names[position] for position in no_longer_listed_positions),
    ]
    return RunOutcomes(
        tests=tests,
        unrecorded=(counting.suite.listed & ~outcomes.with_any_status).bit_count(),
        counted_unlisted=sorted(counted_unlisted),
        counted_but_unrecorded=(counting.listed_counted_bits & ~outcomes.with_any_status).bit_count(),
    )


def find_outcome(run: Run, task: Task, name: str) -> TestOutcome:
    """Returns how the named test ended in the run."""
    for test in outcomes_of_run(run, task).tests:
        if test.name == name:
            return test
    raise NotFoundError(f"{run.id} has no outcome for a test of that name on {task.id}.")


def find_test(
    task: Task, board: Board, name: str, known_to_exist: bool = False, max_runs_listed: int | None = None
) -> TestAcrossRuns:
    """Returns how the named test ended in the board's runs, and lists at most `max_runs_listed` of them.

    Raises NotFoundError if neither the catalogue nor any of the runs has the test, unless the caller sets
    `known_to_exist` because it has seen the test elsewhere, as in a withdrawn run.
    """
    counting = counting_rules_for(task.id)
    best_results_first = scored_results_on(board).filter(task=task).order_by("-score", "revision_id")
    revision_statuses = []
    for revision_id, packed_outcomes in best_results_first.values_list("revision", "packed"):
        status = unpack_outcomes(packed_outcomes).status_of(name, counting.suite) if packed_outcomes else None
        if status:
            revision_statuses.append((revision_id, status))

    position = counting.suite.positions.get(name)
    if position is None and not revision_statuses and not known_to_exist:
        raise NotFoundError(f"{task.id} has no test of that name.")
    reasons = (
        counting.reasons_to_ignore_unlisted(name)
        if position is None
        else counting.reasons_to_ignore_by_position().get(position, [])
    )
    strike = None
    if name in counting.struck:
        strike = Strike.objects.active().filter(task=task, test=name).first()

    shown_statuses = dict(revision_statuses[:max_runs_listed])
    shown_runs = Run.objects.filter(revision__in=shown_statuses).with_related_rows()
    runs_by_revision = {run.revision_id: run for run in shown_runs}
    return TestAcrossRuns(
        name=name,
        reasons=reasons,
        strike=strike,
        run_count=len(revision_statuses),
        passed_count=sum(status is Status.PASSED for _, status in revision_statuses),
        statuses=[(runs_by_revision[revision_id], status) for revision_id, status in shown_statuses.items()],
    )
