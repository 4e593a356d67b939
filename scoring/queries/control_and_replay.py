"""Reads what the control and the replay showed about one solution, and puts it into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import msgspec

from scoring.calls.replay import Agreement, NoReplay, Replay, Trial
from scoring.models import EvaluatedResult, TaskEvaluation
from scoring.queries.controls import ControlSummary


class NoControlOrReplay(StrEnum):
    """A reason why there is neither a control nor a replay to show."""

    NOT_EVALUATED = "not_evaluated"
    NO_VERDICT = "no_verdict"
    EARLIER_RELEASE = "earlier_release"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    NoControlOrReplay.NOT_EVALUATED: (
        "This site has not evaluated this result, so it had no control and no replay."
    ),
    NoControlOrReplay.NO_VERDICT: "This site has run this solution, and has no verdict on it.",
    NoControlOrReplay.EARLIER_RELEASE: (
        "It was evaluated by a release of this site that had no control and no replay."
    ),
}


@dataclass(frozen=True, kw_only=True)
class ControlAndReplay:
    """What comparing one solution with its task's original showed, or why they were not compared."""

    control: ControlSummary | None = None
    # Either this reason is set, or `recorded` and `fresh` are.
    why_not_replayed: NoReplay | NoControlOrReplay | None = None
    # These say on how many calls the solution answered as the original did. Recorded calls are those that the
    # task's tests make. Fresh calls are near copies of them, whose answers a solution cannot have memorised.
    recorded: Agreement | None = None
    fresh: Agreement | None = None
    # These are a few of the calls on which the solution and the original gave different answers.
    counterexamples: Sequence[Trial] = ()

    @classmethod
    def stored_in(cls, row: TaskEvaluation | EvaluatedResult) -> Self:
        """Reads the row's `control` and `replay`.

        Pass a TaskEvaluation only once its result is stored. Until then its `replay` is empty, and it would
        be reported as evaluated by a release of this site that had no replays.
        """
        if row.replay is None:
            return cls(why_not_replayed=NoControlOrReplay.EARLIER_RELEASE)
        control = msgspec.convert(row.control, ControlSummary) if row.control else None
        replay = msgspec.convert(row.replay, Replay)
        if replay.skipped:
            return cls(control=control, why_not_replayed=replay.skipped)
        return cls(
            control=control,
            recorded=replay.recorded,
            fresh=replay.fresh,
            counterexamples=replay.counterexamples,
        )

    @property
    def was_replayed(self) -> bool:
        return self.why_not_replayed is None

    @property
    def at_most_one_counterexample(self) -> Sequence[Trial]:
        """A list of only the first counterexample, for pages of many tasks. It is empty if there is none."""
        return self.counterexamples[:1]

    @property
    def replay_description(self) -> str:
        """A sentence on how many recorded and fresh calls matched, or on why there was no replay."""
        if self.why_not_replayed:
            return self.why_not_replayed.explanation
        assert self.recorded is not None
        assert self.fresh is not None
        start = f"Replayed, it matched the original on {_matched_of_tried(self.recorded)} recorded calls"
        if not self.fresh.tried:
            return f"{start}. There was no fresh call to try."
        return f"{start} and {_matched_of_tried(self.fresh)} fresh calls."


def control_and_replay_of(task: TaskEvaluation) -> ControlAndReplay | None:
    """Returns the task's control and replay, or None for as long as the task has no result."""
    return ControlAndReplay.stored_in(task) if task.eval_blob else None


def load_replays(tasks: Sequence[TaskEvaluation]) -> None:
    """Loads the tasks' `replay` in one query. Lists of tasks defer that field, because it can be large."""
    rows = TaskEvaluation.objects.filter(pk__in=[task.pk for task in tasks])
    replay_by_id = dict(rows.values_list("pk", "replay"))
    for task in tasks:
        task.replay = replay_by_id.get(task.pk)


def _matched_of_tried(agreement: Agreement) -> str:
    return f"{agreement.matched:,} of {agreement.tried:,}"
