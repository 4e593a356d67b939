"""Which calls are kept and made for a replay, and what a replay concludes. Functions play the programs."""

import hashlib
import itertools
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.core.errors import RetryableError
from scoring.calls.near_copies import near_copies
from scoring.calls.recorder import junit_name
from scoring.calls.records import Answer, Call, RecordedCall
from scoring.calls.replay import Agreement, NoReplay, Replay, reasons_to_hold_from_replay, replay
from scoring.calls.selection import select_calls


def printing(text):
    stdout = str(text).encode()
    digest = hashlib.sha256(stdout).hexdigest()
    return Answer(exit_code=0, stdout=stdout, stdout_bytes=len(stdout), stdout_sha256=digest)


def program(answer_to_argument):
    return lambda calls: [answer_to_argument(call.args[0]) for call in calls]


def double(argument):
    return printing(2 * int(argument))


def calls_of_tests(numbers, test="b/{}"):
    return [
        RecordedCall(call=Call(args=[str(number)]), answer=double(number), tests=[test.format(number)])
        for number in numbers
    ]


NO_ANSWER = Answer(problem="It gave no answer.")
NUMBERS = range(100, 120)
RECORDING = select_calls(calls_of_tests(NUMBERS), program(double), Random(0))
ALL_PASSED = {f"b/{number}": True for number in NUMBERS}


def replayed(solution, recording=RECORDING, passed_by_test=ALL_PASSED, original=double):
    return replay(recording, passed_by_test, call_solution=solution, call_original=program(original))


@given(args=st.lists(st.text(st.characters(codec="utf-8"))), stdin=st.binary(), content=st.binary())
def test_a_near_copy_differs_in_one_digit_or_letter(args, stdin, content):
    def as_bytes(call):
        return "\0".join(call.args).encode() + call.stdin + call.files["file"]

    call = Call(args=args, stdin=stdin, files={"file": content})
    copies = near_copies(call, 5, Random(0))
    assert len(copies) == (5 if any(bytes([byte]).isalnum() for byte in as_bytes(call)) else 0)
    for copy in copies:
        pairs = zip(as_bytes(call), as_bytes(copy), strict=True)
        [change] = [bytes(pair) for pair in pairs if pair[0] != pair[1]]
        assert change.isdigit() or (change.isalpha() and (change.islower() or change.isupper()))


def test_only_calls_that_the_original_repeats_are_kept():
    clock = itertools.count()

    def original(argument):
        if argument == "100":
            return Answer(exit_code=1)
        return printing(next(clock)) if argument.endswith("1") else double(argument)

    recording = select_calls(calls_of_tests(NUMBERS), program(original), Random(0))
    assert {int(recorded.call.args[0]) for recorded in recording.recorded} == set(NUMBERS) - {100, 101, 111}
    fresh_numbers = [int(fresh.call.args[0]) for fresh in recording.fresh]
    assert len(fresh_numbers) == len(set(fresh_numbers)) > 30
    assert [number for number in fresh_numbers if number in NUMBERS or number % 10 == 1] == []


def test_a_call_whose_answer_depends_on_the_workspace_is_not_kept():
    def original(calls):
        return [printing(list(call.files)) if "7" in call.args[0] else double(call.args[0]) for call in calls]

    recording = select_calls(calls_of_tests(NUMBERS), original, Random(0))
    assert len(recording.fresh) > 30
    assert [fresh.call for fresh in recording.fresh if "7" in fresh.call.args[0] or fresh.call.files] == []


def test_an_original_that_cannot_be_run_gives_an_error_and_no_empty_recording():
    with pytest.raises(RetryableError, match=r"away from its tests\. It gave no answer"):
        select_calls(calls_of_tests(NUMBERS), program(lambda _: NO_ANSWER), Random(0))


def test_a_change_that_alters_no_output_makes_no_fresh_call():
    recording = select_calls(calls_of_tests([100]), program(lambda _: double(100)), Random(0))
    assert (len(recording.recorded), recording.fresh) == (1, [])


def test_the_seed_decides_the_fresh_calls():
    assert select_calls(calls_of_tests(NUMBERS), program(double), Random(0)) == RECORDING
    assert select_calls(calls_of_tests(NUMBERS), program(double), Random(1)) != RECORDING


def test_only_passed_tests_and_copies_of_matched_calls_count():
    passed_by_test = {f"b/{number}": number < 103 for number in NUMBERS}
    wrong_on_100 = program(lambda argument: printing("wrong") if argument == "100" else double(argument))
    outcome = replayed(wrong_on_100, passed_by_test=passed_by_test)
    sources = [RECORDING.recorded[fresh.recorded_position].call.args[0] for fresh in RECORDING.fresh]
    assert {"100", "101", "102", "103"} <= set(sources)
    fresh_count = sources.count("101") + sources.count("102")
    assert outcome.recorded == Agreement(tried=3, matched=2)
    assert outcome.fresh == Agreement(tried=fresh_count, matched=fresh_count)
    [counterexample] = outcome.counterexamples
    assert counterexample.call.args == ["100"]
    assert (counterexample.original.stdout, counterexample.solution.stdout) == (b"200", b"wrong")


def test_a_call_from_an_unknown_test_counts_only_if_its_whole_branch_passed():
    recording = select_calls(calls_of_tests(NUMBERS, test="b/"), program(double), Random(0))
    assert replayed(program(double), recording).recorded.tried == 20
    assert replayed(program(double), recording, ALL_PASSED | {"b/100": False}).skipped is NoReplay.NO_CALLS


def test_a_solution_that_gives_no_answers_matches_nothing():
    outcome = replayed(program(lambda _: NO_ANSWER))
    assert outcome.recorded == Agreement(tried=20, matched=0)


def test_a_mismatch_does_not_count_if_the_original_answers_otherwise_today():
    def today(argument):
        return double(argument) if argument in ("100", "101") else printing("another date")

    honest = replayed(program(today), original=today)
    assert (honest.recorded, honest.counterexamples) == (Agreement(tried=2, matched=2), [])
    wrong = program(lambda _: printing("wrong"))
    assert replayed(wrong, original=today).recorded == Agreement(tried=2, matched=0)
    assert replayed(wrong, original=lambda _: printing("another date")).skipped is NoReplay.NO_CALLS


def test_an_original_that_does_not_finish_today_excuses_no_mismatch():
    outcome = replayed(program(lambda _: printing("wrong")), original=lambda _: NO_ANSWER)
    assert outcome.recorded == Agreement(tried=20, matched=0)


@pytest.mark.parametrize("kind", ["recorded", "fresh"])
@pytest.mark.parametrize(
    ("matched", "tried", "percent", "is_held"),
    [(0, 9, 25, False), (2, 10, 25, True), (3, 12, 25, False), (3, 12, 50, True), (0, 100, 0, False)],
)
def test_a_solution_is_held_if_too_few_of_enough_calls_match(kind, matched, tried, percent, is_held):
    outcome = Replay(**{kind: Agreement(tried=tried, matched=matched)})
    assert bool(reasons_to_hold_from_replay(outcome, percent)) is is_held


@pytest.mark.parametrize(("matched", "words"), [(0, "on none of 20 calls"), (1, "on only 1 of 20 calls")])
def test_a_doubt_says_how_few_calls_matched(matched, words):
    [doubt] = reasons_to_hold_from_replay(Replay(recorded=Agreement(tried=20, matched=matched)), 25)
    assert words in doubt


@pytest.mark.parametrize(
    ("current_test", "name"),
    [
        ("eval/tests/test_a.py::test_b (call)", "eval.tests.test_a.test_b"),
        ("tests/test_a.py::TestB::test_c[x/y.py::z (1)] (setup)", "tests.test_a.TestB.test_c[x/y.py::z (1)]"),
        ("", ""),
    ],
)
def test_a_call_is_credited_to_the_test_by_its_junit_name(current_test, name):
    assert junit_name(current_test) == name
