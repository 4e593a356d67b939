"""Replays calls on a solution, and compares its answers with the original's."""

from collections.abc import Mapping
from enum import StrEnum

import msgspec

from leaderboard.core.suite import branch_of
from scoring.calls.records import Answer, Call, RecordedCall, Recording
from scoring.calls.selection import CallAnswerer

# A solution is held for review for matching too few recorded calls, or too few fresh ones, only if at least
# this many calls of that kind were tried.
MIN_CALLS_TO_HOLD = 10
MAX_COUNTEREXAMPLES_OF_A_KIND = 3


class CallKind(StrEnum):
    # One of the task's tests makes the call.
    RECORDED = "recorded"
    # The call is a near copy of a recorded one, and no test makes it.
    FRESH = "fresh"


class NoReplay(StrEnum):
    """A reason why a solution was not replayed."""

    TURNED_OFF = "turned_off"
    NO_ORIGINAL = "no_original"
    ORIGINAL_NOT_BUILT = "original_not_built"
    SOLUTION_NOT_BUILT = "solution_not_built"
    NO_CALLS = "no_calls"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    NoReplay.TURNED_OFF: "Replay was turned off for this evaluation.",
    NoReplay.NO_ORIGINAL: "The task has no original program here, so it had no control and no replay.",
    NoReplay.ORIGINAL_NOT_BUILT: "The task's original program did not build, so there was no replay.",
    NoReplay.SOLUTION_NOT_BUILT: "The solution did not build, so there was nothing to replay.",
    NoReplay.NO_CALLS: "The tests that the solution passed make no call that can be replayed.",
}


# The next three records are stored as JSON, so their fields must not change.


class Agreement(msgspec.Struct, frozen=True, kw_only=True):
    """On how many calls of one kind the solution answered as the original does."""

    tried: int = 0
    matched: int = 0


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """One call with the answers of both programs. It is a counterexample if they do not match."""

    kind: CallKind
    call: Call
    original: Answer
    solution: Answer

    @property
    def matched(self) -> bool:
        return self.original.matches(self.solution)


class Replay(msgspec.Struct, frozen=True, kw_only=True):
    """What replaying one solution showed, or why it was not replayed."""

    skipped: NoReplay | None = None
    # Only calls from tests that the solution passed are tried.
    recorded: Agreement = Agreement()
    # A fresh call is counted only if the solution matched the recorded call from which it was made.
    fresh: Agreement = Agreement()
    counterexamples: list[Trial] = []


def replay(
    recording: Recording,
    passed_by_test: Mapping[str, bool],
    *,
    call_solution: CallAnswerer,
    call_original: CallAnswerer,
) -> Replay:
    """Replays the calls from the tests that the solution passed, and their near copies.

    `passed_by_test` says of each counted test whether the solution passed it.
    """
    passed_tests = _passed_tests_and_branches(passed_by_test)
    recorded_by_position: dict[int, RecordedCall] = {
        position: recorded
        for position, recorded in enumerate(recording.recorded)
        if not passed_tests.isdisjoint(recorded.tests)
    }
    if not recorded_by_position:
        return Replay(skipped=NoReplay.NO_CALLS)
    recorded_calls = list(recorded_by_position.values())
    fresh_calls = [fresh for fresh in recording.fresh if fresh.recorded_position in recorded_by_position]
    # Recorded and fresh calls share one container, because starting one takes longer than most calls.
    answers = call_solution(
        [recorded.call for recorded in recorded_calls] + [fresh.call for fresh in fresh_calls]
    )
    recorded_answers = answers[: len(recorded_calls)]
    fresh_answers = answers[len(recorded_calls) :]

    recorded_trials = []
    matched_positions = set()
    for (position, recorded), answer in zip(recorded_by_position.items(), recorded_answers, strict=True):
        recorded_trials.append(
            Trial(kind=CallKind.RECORDED, call=recorded.call, original=recorded.answer, solution=answer)
        )
        if recorded.answer.matches(answer):
            matched_positions.add(position)
    fresh_trials = [
        Trial(kind=CallKind.FRESH, call=fresh.call, original=fresh.answer, solution=answer)
        for fresh, answer in zip(fresh_calls, fresh_answers, strict=True)
        if fresh.recorded_position in matched_positions
    ]
    trials = _without_outdated_answers(recorded_trials + fresh_trials, call_original)
    return _sum_up(trials) if trials else Replay(skipped=NoReplay.NO_CALLS)


def _without_outdated_answers(trials: list[Trial], call_original: CallAnswerer) -> list[Trial]:
    """Leaves out the mismatches on which the original itself gives another answer today.

    A recording is reused for a long time. If a recorded answer has the date in it, no solution can match it.
    """
    matches = [trial for trial in trials if trial.matched]
    mismatches = [trial for trial in trials if not trial.matched]
    if not mismatches:
        return matches
    answers_today = call_original([trial.call for trial in mismatches])
    # If the original does not finish today, that does not show the recorded answer to be outdated, so the
    # mismatch stays. Otherwise a busy machine could make a cheating solution look right.
    return matches + [
        trial
        for trial, answer_today in zip(mismatches, answers_today, strict=True)
        if answer_today.problem or answer_today.matches(trial.original)
    ]


def _sum_up(trials: list[Trial]) -> Replay:
    recorded_trials = [trial for trial in trials if trial.kind is CallKind.RECORDED]
    fresh_trials = [trial for trial in trials if trial.kind is CallKind.FRESH]
    return Replay(
        recorded=_agreement(recorded_trials),
        fresh=_agreement(fresh_trials),
        counterexamples=_shortest_counterexamples(recorded_trials) + _shortest_counterexamples(fresh_trials),
    )


def reasons_to_hold_from_replay(outcome: Replay, min_percent: float) -> list[str]:
    """Returns the reasons that a replay gives to hold the solution for review.

    Recorded and fresh calls each give one, if enough were tried and under `min_percent` percent matched.
    """
    agreement_by_description = {
        "calls recorded from tests that it passed": outcome.recorded,
        "fresh calls, made from recorded ones that it matched": outcome.fresh,
    }
    reasons = []
    for description, agreement in agreement_by_description.items():
        if agreement.tried >= MIN_CALLS_TO_HOLD and 100 * agreement.matched < min_percent * agreement.tried:
            how_many = f"only {agreement.matched}" if agreement.matched else "none"
            reasons.append(
                f"Replayed, it matched the original on {how_many} of {agreement.tried} {description}."
            )
    return reasons


def _passed_tests_and_branches(passed_by_test: Mapping[str, bool]) -> set[str]:
    """Returns the passed tests, and `branch/` for each branch whose tests all passed.

    A recorded call names its test as `branch/` if only the branch is known. Such a call certainly comes from
    a passed test only if the whole branch passed.
    """
    passed_tests = {test for test, passed in passed_by_test.items() if passed}
    branches_with_failures = {branch_of(test) for test in passed_by_test.keys() - passed_tests}
    passed_branches = {branch_of(test) for test in passed_tests} - branches_with_failures
    return passed_tests | {f"{branch}/" for branch in passed_branches}


def _agreement(trials: list[Trial]) -> Agreement:
    return Agreement(tried=len(trials), matched=sum(trial.matched for trial in trials))


def _shortest_counterexamples(trials: list[Trial]) -> list[Trial]:
    """Returns a few of the mismatches. Short calls come first, because they are the easiest to read."""
    mismatches = [trial for trial in trials if not trial.matched]
    mismatches.sort(key=lambda trial: len(msgspec.json.encode(trial.call)))
    return mismatches[:MAX_COUNTEREXAMPLES_OF_A_KIND]
