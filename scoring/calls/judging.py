"""Decides whether a solution and the original answer one call differently."""

from enum import StrEnum

import msgspec

from leaderboard.core.errors import LeaderboardError
from scoring.calls.records import Answer, Call
from scoring.calls.selection import CallAnswerer

# A program is given the call this many times in one container, to show whether its answer varies.
REPEATS_IN_A_CONTAINER = 3


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    # The call cannot be judged, for one of three reasons. The original's answer varied, or the original did
    # not finish, or the solution finished only some of the time and matched whenever it did.
    UNSTABLE = "unstable"


class Judgement(msgspec.Struct, frozen=True, kw_only=True):
    """A verdict, with an answer of each program. It is stored as JSON, so the fields must not change."""

    verdict: Verdict
    explanation: str
    original: Answer
    solution: Answer


def judge(call: Call, *, call_original: CallAnswerer, call_solution: CallAnswerer) -> Judgement:
    """Gives the call to both programs several times, and compares their exit codes and standard output."""
    calls = [call] * REPEATS_IN_A_CONTAINER
    original_answers = call_original(calls)
    solution_answers = call_solution(calls)
    judgement = _compare(original_answers, solution_answers)
    if judgement.verdict is not Verdict.DIFFERENT:
        return judgement
    # An original that prints the time or its host's name can give one answer several times in a row in one
    # container, and no solution could match it. So a difference stands only if the original still gives that
    # answer later, in another container.
    return _compare(original_answers + call_original(calls), solution_answers)


def _compare(original_answers: list[Answer], solution_answers: list[Answer]) -> Judgement:
    _raise_unless_all_ran(original_answers, "The task's original program")
    _raise_unless_all_ran(solution_answers, "The solution")
    expected = original_answers[0]
    instability = _instability_of_original(original_answers)
    mismatches = [answer for answer in solution_answers if not expected.matches(answer)]
    wrong_answers = [answer for answer in mismatches if not answer.problem]
    shown_answer = (wrong_answers or mismatches or solution_answers)[0]
    run_count = len(solution_answers)

    if instability:
        verdict = Verdict.UNSTABLE
        explanation = instability
    elif not mismatches:
        verdict = Verdict.SAME
        explanation = f"Both programs gave the same exit code and standard output in {run_count} runs each."
    elif wrong_answers:
        verdict = Verdict.DIFFERENT
        explanation = (
            f"The original always gave one answer. In {len(wrong_answers)} of {run_count} runs, "
            f"the solution gave another {_differing_part(expected, shown_answer)}."
        )
    elif len(mismatches) == run_count:
        verdict = Verdict.DIFFERENT
        explanation = f"The original always gave one answer. The solution finished none of {run_count} runs."
    else:
        # On a busy machine, a correct solution that is near its time limit may exceed it now and then.
        verdict = Verdict.UNSTABLE
        explanation = (
            f"The solution did not finish {len(mismatches)} of {run_count} runs, and matched in the rest."
        )
    return Judgement(verdict=verdict, explanation=explanation, original=expected, solution=shown_answer)


def _raise_unless_all_ran(answers: list[Answer], program: str) -> None:
    for answer in answers:
        if answer.could_not_run:
            raise LeaderboardError(f"{program} could not be run. {answer.problem}")


def _instability_of_original(answers: list[Answer]) -> str:
    """Returns why the original's answers are unfit to compare with, or "" if they are fit."""
    for answer in answers:
        if answer.reached_limit:
            return f"The original did not finish. {answer.problem}"
    for answer in answers:
        if not answers[0].matches(answer):
            return f"The original's {_differing_part(answers[0], answer)} changed from one run to another."
    return ""


def _differing_part(expected: Answer, actual: Answer) -> str:
    if expected.exit_code == actual.exit_code:
        return "standard output"
    if expected.stdout_sha256 == actual.stdout_sha256:
        return "exit code"
    return "exit code and standard output"
