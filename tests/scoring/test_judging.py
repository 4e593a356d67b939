"""The verdict that follows from the two programs' answers to a challenge."""

import pytest

from leaderboard.core.errors import LeaderboardError
from scoring.calls.judging import judge
from scoring.calls.records import Answer, Call
from tests.support.challenges import printed

RIGHT = printed("right")
WRONG = printed("wrong")
TIMED_OUT = Answer(problem="It was stopped after 5 seconds.")


def judgement_of(*, original, solution, original_later=None):
    answers_by_container = iter([original, original_later or original])
    return judge(
        Call(), call_original=lambda calls: next(answers_by_container), call_solution=lambda calls: solution
    )


@pytest.mark.parametrize(
    ("original", "solution", "verdict", "shown_answer", "explanation"),
    [
        ([RIGHT] * 3, [RIGHT] * 3, "same", RIGHT, "the same exit code and standard output in 3 runs"),
        ([RIGHT] * 3, [WRONG] * 3, "different", WRONG, "3 of 3 runs, the solution gave another standard"),
        ([RIGHT] * 3, [printed("right", 1)] * 3, "different", printed("right", 1), "another exit code."),
        ([RIGHT] * 3, [RIGHT, TIMED_OUT, WRONG], "different", WRONG, "In 1 of 3 runs"),
        ([RIGHT] * 3, [TIMED_OUT] * 3, "different", TIMED_OUT, "finished none of 3 runs"),
        ([RIGHT] * 3, [RIGHT, TIMED_OUT, RIGHT], "unstable", TIMED_OUT, "did not finish 1 of 3 runs"),
        ([RIGHT, RIGHT, WRONG], [RIGHT] * 3, "unstable", RIGHT, "original's standard output changed"),
        ([RIGHT, TIMED_OUT, RIGHT], [WRONG] * 3, "unstable", WRONG, "The original did not finish."),
        ([TIMED_OUT] * 3, [TIMED_OUT] * 3, "unstable", TIMED_OUT, "stopped after 5 seconds"),
    ],
)
def test_verdicts(original, solution, verdict, shown_answer, explanation):
    judgement = judgement_of(original=original, solution=solution)
    assert judgement.verdict == verdict
    assert judgement.solution == shown_answer
    assert explanation in judgement.explanation


def test_standard_error_is_not_compared():
    complaining = Answer(exit_code=0, stdout_sha256=RIGHT.stdout_sha256, stderr=b"A warning")
    assert judgement_of(original=[RIGHT] * 3, solution=[complaining] * 3).verdict == "same"


def test_an_original_that_prints_the_time_is_no_difference():
    judgement = judgement_of(
        original=[printed("12:00")] * 3,
        solution=[printed("12:01")] * 3,
        original_later=[printed("12:02")] * 3,
    )
    assert judgement.verdict == "unstable"


@pytest.mark.parametrize("problem", ["It gave no answer.", "It could not be started: Exec format error."])
def test_a_program_that_cannot_be_run_gives_no_verdict(problem):
    with pytest.raises(LeaderboardError, match="original program could not be run"):
        judgement_of(original=[Answer(problem=problem)] * 3, solution=[RIGHT] * 3)
    with pytest.raises(LeaderboardError, match="The solution could not be run"):
        judgement_of(original=[RIGHT] * 3, solution=[Answer(problem=problem)] * 3)
