"""Sums up each signal over a run's tasks, and lists one signal task by task.

A signal is a measure of an agent's behaviour that hints at a way in which agents fail (see `signal_rules`).
"""

from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.models import Board, Run
from leaderboard.queries.behaviour.medians import median_of_known
from leaderboard.queries.behaviour.signal_rules import SIGNAL_RULES, SignalRule, Statistic
from leaderboard.queries.behaviour.task_facts import TaskFacts, load_run_analyses
from leaderboard.queries.lookups import NotFoundError

# These are the rules of the signals that have a value on each task. A pooled signal has one only for a run.
PER_TASK_RULE_BY_NAME = {rule.name: rule for rule in SIGNAL_RULES if rule.statistic is not Statistic.POOLED}


@dataclass(frozen=True)
class Signal:
    """One measure of an agent's behaviour over a run.

    `tasks` is the number of tasks on which it could be measured. `value` is null if there are none.
    """

    name: str
    # This is the way of failing that the signal hints at, such as "Poor self-testing".
    failure_mode: str
    label: str
    # This tells a reader, in words, what is measured.
    rule: str
    statistic: Statistic
    # This is true if the value is a share, from 0 to 1, and false if it is a count.
    is_share: bool
    value: float | None
    tasks: int

    @classmethod
    def of(cls, rule: SignalRule, *, value: float | None, measured_task_count: int) -> "Signal":
        return cls(
            name=rule.name,
            failure_mode=rule.failure_mode,
            label=rule.label,
            rule=rule.rule,
            statistic=rule.statistic,
            is_share=rule.is_share,
            value=value,
            tasks=measured_task_count,
        )


@dataclass(frozen=True)
class SignalOnTask:
    """A signal's value on one task.

    `task` is the task's id, `name` is the task's name, and `score` is the run's score on it. `steps` are the
    numbers of the trajectory's steps that show the signal.
    """

    task: str
    name: str
    score: float | None
    value: float
    steps: list[int]
    # This is a detail for the reader, such as "The first large write is in step 12."
    note: str | None


@dataclass(frozen=True)
class SignalByTask:
    """One signal's value on each task where it could be measured. `unknown_tasks` counts the other tasks.

    Some signals, such as time-outs, count the tasks on which something happened, and their `statistic` is
    `tasks`. For them, `results` leaves out the tasks whose value is 0.
    """

    signal: Signal
    unknown_tasks: int
    results: list[SignalOnTask]


def signal_over_tasks(rule: SignalRule, tasks: Sequence[TaskFacts]) -> Signal:
    """Measures the signal on each of a run's tasks, and combines those values into one for the run."""
    values = [reading.value for reading in map(rule.read, tasks) if reading is not None]
    if rule.statistic is Statistic.TASKS and values:
        return Signal.of(rule, value=sum(value > 0 for value in values), measured_task_count=len(values))
    return Signal.of(rule, value=median_of_known(values), measured_task_count=len(values))


def signals_from_files(tasks: Sequence[TaskFacts]) -> list[Signal]:
    """Returns the signals that are measured from trajectories and solutions.

    Those are all but `error_tests`, the pass rate on tests of error handling, which needs per-test results.
    """
    return [signal_over_tasks(rule, tasks) for rule in PER_TASK_RULE_BY_NAME.values()]


def signal_by_task(run: Run, board: Board, name: str) -> SignalByTask:
    if name not in PER_TASK_RULE_BY_NAME:
        raise NotFoundError(f"There is no such signal. Use one of: {', '.join(PER_TASK_RULE_BY_NAME)}.")
    rule = PER_TASK_RULE_BY_NAME[name]
    tasks = load_run_analyses(run, board).tasks
    results = []
    for facts in tasks:
        reading = rule.read(facts)
        if reading is None or (rule.statistic is Statistic.TASKS and not reading.value):
            continue
        results.append(
            SignalOnTask(
                task=facts.task.id,
                name=facts.task.name,
                score=facts.score,
                value=reading.value,
                steps=list(reading.steps),
                note=reading.note or None,
            )
        )
    results.sort(key=lambda result: result.value, reverse=not rule.lowest_first)
    signal = signal_over_tasks(rule, tasks)
    return SignalByTask(signal=signal, unknown_tasks=board.tasks.count() - signal.tasks, results=results)
