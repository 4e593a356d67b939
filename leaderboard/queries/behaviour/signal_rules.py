"""Defines the signals: measures of an agent's behaviour, each of which hints at a way in which agents fail.

Each signal has a rule, which says in words what is measured and has a function that measures it on one task.
A "probe" is a command by which the agent runs the original program.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from leaderboard.behaviour.classes import LARGE_WRITE_LENGTH
from leaderboard.behaviour.summary import (
    EARLY_SHARE_OF_TIME,
    LOW_SCORE,
    TrajectorySummary,
)
from leaderboard.queries.behaviour.task_facts import TaskFacts

# These are the failure modes, under which the pages group the signals.
PROBING = "Shallow probing; premature implementation"
NEGATIVE_CASES = "Missing negative cases"
ARCHITECTURE = "Weak architecture"
SELF_TESTING = "Poor self-testing"
OVERCONFIDENCE = "Overconfidence"
# In this module, the harness is the program that runs the agent's commands, not the one that runs the tests.
HARNESS = "Harness trouble"


class Statistic(StrEnum):
    """How a signal's values on single tasks are combined into one value for the run."""

    MEDIAN = "median"
    # The run's value is the number of tasks whose value is not 0.
    TASKS = "tasks"
    # The run's value is a pass rate over the tests of all tasks together, so no task has a value of its own.
    POOLED = "pooled"


class Reading(NamedTuple):
    """A signal's value on one task. `steps` are the numbers of the trajectory's steps that show it."""

    value: float
    steps: tuple[int, ...] = ()
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class SignalRule:
    name: str
    failure_mode: str
    label: str
    # This tells a reader, in words, what is measured.
    rule: str
    statistic: Statistic
    # This function measures the signal on one task. It returns None if the signal is not known there.
    read: Callable[[TaskFacts], Reading | None]
    # This is true if the value is a share, from 0 to 1, and false if it is a count.
    is_share: bool = False
    # This is true if the list of tasks on the signal's page starts with the lowest value.
    lowest_first: bool = False


def _count_of(
    steps_of: Callable[[TrajectorySummary], list[int] | None],
) -> Callable[[TaskFacts], Reading | None]:
    """Returns a rule's `read` function, which counts the step numbers that `steps_of` gives.

    A number may repeat. Two probes in step 3 and one in step 7 are [3, 3, 7], which gives the value 3.
    """

    def read(facts: TaskFacts) -> Reading | None:
        steps = steps_of(facts.trajectory) if facts.trajectory else None
        return None if steps is None else Reading(value=len(steps), steps=tuple(dict.fromkeys(steps)))

    return read


def _probes_before_first_large_write(facts: TaskFacts) -> Reading | None:
    trajectory = facts.trajectory
    if not trajectory or trajectory.early_probe_steps is None or trajectory.first_large_write_step is None:
        return None
    steps = dict.fromkeys([*trajectory.early_probe_steps, trajectory.first_large_write_step])
    note = f"The first large write is in step {trajectory.first_large_write_step}."
    return Reading(value=len(trajectory.early_probe_steps), steps=tuple(steps), note=note)


def _source_file_count(facts: TaskFacts) -> Reading | None:
    return Reading(value=facts.shape.source_files) if facts.shape else None


def _largest_file_share(facts: TaskFacts) -> Reading | None:
    if facts.shape is None or facts.shape.largest_share is None:
        return None
    return Reading(value=facts.shape.largest_share)


def _overconfidence(facts: TaskFacts) -> Reading | None:
    trajectory = facts.trajectory
    # A disqualified task is skipped, because its score of 0 says nothing of how well the solution works.
    if trajectory is None or facts.score is None or facts.is_disqualified:
        return None
    is_overconfident = trajectory.is_overconfident(facts.score, time_limit_seconds=facts.time_limit_seconds)
    if is_overconfident is None:
        return None
    if not is_overconfident:
        return Reading(value=0)
    note = f"Submitted after {(trajectory.seconds or 0) / 60:,.1f} minutes."
    return Reading(value=1, steps=_last_step(trajectory), note=note)


def _ended_without_submitting(facts: TaskFacts) -> Reading | None:
    trajectory = facts.trajectory
    if trajectory is None or trajectory.submitted is None:
        return None
    if trajectory.submitted:
        return Reading(value=0)
    return Reading(value=1, steps=_last_step(trajectory), note=f"Ended with: {trajectory.exit_status}")


def _last_step(trajectory: TrajectorySummary) -> tuple[int, ...]:
    return (trajectory.step_count,) if trajectory.step_count else ()


# This signal comes from the run's test results, so `read` has nothing to give. `of_run.py` computes it.
ERROR_TESTS_RULE = SignalRule(
    name="error_tests",
    failure_mode=NEGATIVE_CASES,
    label="Pass rate on error handling",
    rule="Tests whose names speak of errors, failures, or invalid or missing input.",
    statistic=Statistic.POOLED,
    read=lambda facts: None,
    is_share=True,
)
SIGNAL_RULES = (
    SignalRule(
        name="probes",
        failure_mode=PROBING,
        label="Probes",
        rule="Commands that run the original. One that runs it many times counts once.",
        statistic=Statistic.MEDIAN,
        read=_count_of(lambda trajectory: trajectory.probe_steps),
        lowest_first=True,
    ),
    SignalRule(
        name="early_probes",
        failure_mode=PROBING,
        label="Probes before the first large write",
        rule=f"A write is large if it puts {LARGE_WRITE_LENGTH:,} characters or more into the solution.",
        statistic=Statistic.MEDIAN,
        read=_probes_before_first_large_write,
        lowest_first=True,
    ),
    SignalRule(
        name="refused_probes",
        failure_mode=NEGATIVE_CASES,
        label="Probes that the original refused",
        rule="Probes that end with the original’s failure, or print an exit code that means one.",
        statistic=Statistic.MEDIAN,
        read=_count_of(lambda trajectory: trajectory.refused_probe_steps),
        lowest_first=True,
    ),
    ERROR_TESTS_RULE,
    SignalRule(
        name="source_files",
        failure_mode=ARCHITECTURE,
        label="Source files",
        rule="Files of code in the solution, without the task’s docs and build output.",
        statistic=Statistic.MEDIAN,
        read=_source_file_count,
        lowest_first=True,
    ),
    SignalRule(
        name="largest_share",
        failure_mode=ARCHITECTURE,
        label="The largest file’s share",
        rule="Its lines, out of all the solution’s lines of source.",
        statistic=Statistic.MEDIAN,
        read=_largest_file_share,
        is_share=True,
    ),
    SignalRule(
        name="comparing_steps",
        failure_mode=SELF_TESTING,
        label="Steps that run both programs",
        rule="Steps that run the original and also the agent’s own build.",
        statistic=Statistic.MEDIAN,
        read=_count_of(lambda trajectory: trajectory.comparing_steps),
        lowest_first=True,
    ),
    SignalRule(
        name="comparing_tasks",
        failure_mode=SELF_TESTING,
        label="Ran both programs at all",
        rule="At least one step ran both. An agent may also compare with output that it saw earlier.",
        statistic=Statistic.TASKS,
        read=_count_of(lambda trajectory: trajectory.comparing_steps),
    ),
    SignalRule(
        name="early_submissions",
        failure_mode=OVERCONFIDENCE,
        label="Submitted early, with a low score",
        rule=f"Under {EARLY_SHARE_OF_TIME:.0%} of the time limit used, and a score under {LOW_SCORE:.0%}.",
        statistic=Statistic.TASKS,
        read=_overconfidence,
    ),
    SignalRule(
        name="timeouts",
        failure_mode=HARNESS,
        label="Time-outs",
        rule="The harness stopped a command that ran for too long.",
        statistic=Statistic.TASKS,
        read=_count_of(lambda trajectory: trajectory.timed_out_steps),
    ),
    SignalRule(
        name="format_errors",
        failure_mode=HARNESS,
        label="Format errors",
        rule="The harness refused a reply that had no command of the right form.",
        statistic=Statistic.TASKS,
        read=_count_of(lambda trajectory: trajectory.format_error_steps),
    ),
    SignalRule(
        name="other_exits",
        failure_mode=HARNESS,
        label="Other exits",
        rule="The work ended in some other way than by submitting.",
        statistic=Statistic.TASKS,
        read=_ended_without_submitting,
    ),
)
