"""Lists the signals of one trajectory. A signal counts one kind of event, such as a timeout."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.models import Result, Run
from leaderboard.queries.behaviour.signals import PER_TASK_RULE_BY_NAME

# Each signal's public name maps to a function that returns a step number for each occurrence, such as each
# probe (a command that runs the original program). It returns None if the trajectory does not tell.
STEPS_BY_SIGNAL: dict[str, Callable[[TrajectorySummary], list[int] | None]] = {
    "probes": lambda summary: summary.probe_steps,
    "early_probes": lambda summary: summary.early_probe_steps,
    "refused_probes": lambda summary: summary.refused_probe_steps,
    "comparing_steps": lambda summary: summary.comparing_steps,
    "timeouts": lambda summary: summary.timed_out_steps,
    "format_errors": lambda summary: summary.format_error_steps,
}


@dataclass(frozen=True, kw_only=True)
class TrajectorySignal:
    """A measure of how the agent worked, such as its number of probes.

    `count` is how often the event happened, or null if the trajectory does not tell. `steps` has the numbers
    of the steps in which it happened, each once. Two probes in step 7 give a `count` of 2 and `steps` of [7].
    """

    name: str
    label: str
    count: int | None
    steps: list[int]


def signals_of(summary: TrajectorySummary) -> list[TrajectorySignal]:
    signals = []
    for name, steps_of in STEPS_BY_SIGNAL.items():
        label = PER_TASK_RULE_BY_NAME[name].label
        steps = steps_of(summary)
        count = None if steps is None else len(steps)
        signals.append(TrajectorySignal(name=name, label=label, count=count, steps=sorted(set(steps or ()))))
    return signals


def was_overconfident(summary: TrajectorySummary, run: Run, result: Result) -> bool | None:
    """Returns whether the agent submitted a low-scoring solution with much of its time limit still left.

    It returns None if that is not known.
    """
    # A disqualified task is skipped, because its score of 0 says nothing of how well the solution works.
    if result.score is None or result.task_id in run.disqualification_reasons():
        return None
    return summary.is_overconfident(result.score, time_limit_seconds=run.configuration.time_limit_seconds)
