"""Sums up how a run's agent behaved on a board's tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from leaderboard.behaviour.classes import CommandClass
from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.core.failures.names import Kind
from leaderboard.models import Board, Run
from leaderboard.queries.behaviour.analysed_files import Coverage
from leaderboard.queries.behaviour.medians import median_of_known
from leaderboard.queries.behaviour.shapes import RunShape, run_shape
from leaderboard.queries.behaviour.signal_rules import ERROR_TESTS_RULE, SIGNAL_RULES
from leaderboard.queries.behaviour.signals import Signal, signal_over_tasks
from leaderboard.queries.behaviour.task_facts import load_run_analyses
from leaderboard.queries.failures.pass_counts import KindCount
from leaderboard.queries.failures.passes_by_test_kind import PassesByTestKind, passes_by_test_kind

_SECONDS_PER_MINUTE = 60


@dataclass(frozen=True)
class ActionCount:
    """How many of a run's commands are of one class, such as reading or probing.

    `share` is their share of all the run's commands, from 0 to 1.
    """

    name: CommandClass
    label: str
    commands: int
    share: float | None


@dataclass(frozen=True)
class RunBehaviour:
    """How a run's agent behaved.

    `trajectories` is the number of analysed trajectories, and `coverage` says why the other tasks have none.
    `median_calls` and `median_minutes` are the medians, over tasks, of its model calls and of its time.
    """

    trajectories: int
    coverage: Coverage
    median_calls: float | None
    median_minutes: float | None
    commands: int
    # This many commands could be parsed only in part, so `actions` and `signals` may have missed something.
    partly_parsed_commands: int
    # `actions` has the number of commands in each class, such as reading or probing.
    actions: list[ActionCount]
    signals: list[Signal]
    # `kinds` says how many tests of each kind, such as error handling, the run passes. It covers the tasks
    # that have per-test results, of which there are `tasks_with_tests`. `tasks_without_tests` and
    # `disqualified_tasks` count the board's other tasks.
    kinds: list[KindCount]
    tasks_with_tests: int
    tasks_without_tests: int
    disqualified_tasks: int
    shape: RunShape

    @property
    def has_analysed_files(self) -> bool:
        return bool(self.trajectories or self.shape.solutions.analysed)


def median_calls(summaries: Iterable[TrajectorySummary]) -> float | None:
    return median_of_known(summary.calls for summary in summaries)


def median_minutes(summaries: Iterable[TrajectorySummary]) -> float | None:
    seconds = median_of_known(summary.seconds for summary in summaries)
    return None if seconds is None else seconds / _SECONDS_PER_MINUTE


def run_behaviour(run: Run, board: Board) -> RunBehaviour:
    # This is not cached. The data version does not change when a worker finishes analysing a draft's files,
    # so a cached answer for the draft would go stale.
    analyses = load_run_analyses(run, board)
    summaries = list(analyses.trajectories.facts_by_task.values())
    test_passes = passes_by_test_kind(run, board)
    return RunBehaviour(
        trajectories=len(summaries),
        coverage=analyses.trajectories.coverage,
        median_calls=median_calls(summaries),
        median_minutes=median_minutes(summaries),
        commands=sum(summary.command_count for summary in summaries),
        partly_parsed_commands=sum(len(summary.partly_parsed_steps) for summary in summaries),
        actions=_count_actions(summaries),
        signals=[
            _error_tests_signal(test_passes)
            if rule is ERROR_TESTS_RULE
            else signal_over_tasks(rule, analyses.tasks)
            for rule in SIGNAL_RULES
        ],
        kinds=test_passes.kinds,
        tasks_with_tests=test_passes.tasks_with_tests,
        tasks_without_tests=test_passes.tasks_without_tests,
        disqualified_tasks=test_passes.disqualified_tasks,
        shape=run_shape(analyses.solutions),
    )


def _count_actions(summaries: Sequence[TrajectorySummary]) -> list[ActionCount]:
    if not summaries:
        return []
    total = sum(summary.command_count for summary in summaries)
    actions = []
    for command_class in CommandClass:
        count = sum(summary.commands_by_class[command_class] for summary in summaries)
        share = count / total if total else None
        actions.append(
            ActionCount(name=command_class, label=command_class.label, commands=count, share=share)
        )
    return actions


def _error_tests_signal(test_passes: PassesByTestKind) -> Signal:
    pass_rate = next((kind.score for kind in test_passes.kinds if kind.name is Kind.ERRORS), None)
    measured_task_count = 0 if pass_rate is None else test_passes.tasks_with_tests
    return Signal.of(ERROR_TESTS_RULE, value=pass_rate, measured_task_count=measured_task_count)
