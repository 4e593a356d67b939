"""Chooses the calls for a replay: some that the tests made, and some fresh near copies of them."""

import string
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from msgspec.structs import replace

from leaderboard.core.errors import RetryableError
from scoring.calls.near_copies import near_copies
from scoring.calls.records import Answer, Call, FreshCall, RecordedCall, Recording
from scoring.sandbox.workspace import WORKSPACE

# A function of this type runs a program once for each call, in a new container, and returns its answers.
CallAnswerer = Callable[[Sequence[Call]], list[Answer]]

MAX_RECORDED_CALLS = 200
MAX_FRESH_CALLS = 200
_MAX_FRESH_CALLS_PER_RECORDED_CALL = 3
# Many near copies are refused by the original, or change nothing in its output, so more are tried than kept.
_NEAR_COPIES_TRIED_PER_RECORDED_CALL = 8
# Adding this file to a call exposes an original whose answer depends on the source files in the workspace,
# such as one that lists, counts or searches them.
_STRAY_SOURCE_FILE = {f"{WORKSPACE}/stray_source.c": string.printable.encode()}


def select_calls(all_calls: list[RecordedCall], call_original: CallAnswerer, random: Random) -> Recording:
    """Returns a sample of the tests' calls (recorded), and slightly changed copies of them (fresh).

    A call is included only if the original gives the same answer each time.
    """
    sample = random.sample(all_calls, min(len(all_calls), MAX_RECORDED_CALLS))
    recorded = _keep_repeatable(sample, call_original)
    all_call_digests = {recorded_call.call.content_digest() for recorded_call in all_calls}
    fresh = _make_fresh_calls(recorded, all_call_digests, call_original, random)
    return Recording(recorded=recorded, fresh=fresh)


def _keep_repeatable(sample: list[RecordedCall], call_original: CallAnswerer) -> list[RecordedCall]:
    """Gives each call to the original twice more, and keeps it if both answers match the recorded one."""
    calls = [recorded.call for recorded in sample]
    first_answers = call_original(calls)
    if calls and all(answer.could_not_run for answer in first_answers):
        # Carrying on would store an empty recording, and every later replay of the task would reuse it.
        raise RetryableError(
            f"The task's original program could not be run away from its tests. {first_answers[0].problem} "
            "If that lasts, evaluate without the replay."
        )
    second_answers = _repeat_in_other_surroundings(calls, call_original)
    return [
        # The answer logged during the tests has only a hash of the output. `first` has its text too.
        RecordedCall(call=recorded.call, answer=first, tests=recorded.tests)
        for recorded, first, second in zip(sample, first_answers, second_answers, strict=True)
        if recorded.answer.matches(first) and recorded.answer.matches(second)
    ]


def _make_fresh_calls(
    recorded: list[RecordedCall], taken_digests: set[str], call_original: CallAnswerer, random: Random
) -> list[FreshCall]:
    """Returns near copies of the recorded calls, on which the original succeeds with the same output twice.

    A copy is dropped if it has the same output as the call it was made from, because a solution that had
    memorised the tests' answers could get it right. `taken_digests` identifies the calls that a copy must not
    equal, and each new copy is added to it.
    """
    copies: list[Call] = []
    source_positions: list[int] = []
    for position, source in enumerate(recorded):
        for copy in near_copies(source.call, _NEAR_COPIES_TRIED_PER_RECORDED_CALL, random):
            digest = copy.content_digest()
            if digest not in taken_digests:
                taken_digests.add(digest)
                copies.append(copy)
                source_positions.append(position)

    candidates = []
    count_by_source: Counter[int] = Counter()
    for copy, position, answer in zip(copies, source_positions, call_original(copies), strict=True):
        has_new_output = answer.succeeded_with_output and not answer.matches(recorded[position].answer)
        if has_new_output and count_by_source[position] < _MAX_FRESH_CALLS_PER_RECORDED_CALL:
            count_by_source[position] += 1
            candidates.append(FreshCall(call=copy, answer=answer, recorded_position=position))

    sample = random.sample(candidates, min(len(candidates), MAX_FRESH_CALLS))
    second_answers = _repeat_in_other_surroundings([fresh.call for fresh in sample], call_original)
    return [
        fresh for fresh, second in zip(sample, second_answers, strict=True) if fresh.answer.matches(second)
    ]


def _repeat_in_other_surroundings(calls: list[Call], call_original: CallAnswerer) -> list[Answer]:
    """Makes the calls again under other conditions, to expose answers that depend on more than the call.

    No honest solution could be expected to match such an answer. The calls are made in reverse order, to
    expose an answer that depends on what earlier calls left behind. The workspace gets one more file, to
    expose an answer that depends on its files, which will be different in a solution's workspace.
    The answers are returned in the order of `calls`.
    """
    changed_calls = [replace(call, files=call.files | _STRAY_SOURCE_FILE) for call in reversed(calls)]
    return call_original(changed_calls)[::-1]
