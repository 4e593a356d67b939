"""Gives a tested solution the calls that the tests make, and compares its answers with the original's.

The calls are recorded from the original when they are first needed, and are stored with its control.
"""

import zlib
from collections.abc import Sequence
from functools import partial
from random import Random

import msgspec
from django.utils.crypto import salted_hmac

from leaderboard.actions.transactions import write_transaction
from leaderboard.queries.tasks import counting_rules_for
from scoring.actions.kept_builds import ensure_kept_build
from scoring.actions.task_sandbox import Program, TaskSandbox
from scoring.calls.recorder import Recorder
from scoring.calls.records import Answer, Call, Recording
from scoring.calls.replay import NoReplay, Replay, replay
from scoring.calls.selection import select_calls
from scoring.harness.records import HarnessResult
from scoring.models import Control
from scoring.queries.controls import counted_tests
from scoring.sandbox.engine import EngineError

# A call is replayed only if the original answers it within the first limit. The solution's limit is far
# longer, so that a solution does not fail a call merely by being slower.
_ORIGINAL_SECONDS_PER_CALL = 2
_SOLUTION_SECONDS_PER_CALL = 10


def replay_solution(
    sandbox: TaskSandbox, solution_result: HarnessResult, *, original: Program, control: Control
) -> Replay:
    if solution_result.built_image is None:
        return Replay(skipped=NoReplay.SOLUTION_NOT_BUILT)
    if not control.was_built:
        return Replay(skipped=NoReplay.ORIGINAL_NOT_BUILT)
    recording = _ensure_recording(sandbox, original, control)
    passed_tests = solution_result.passed_tests()
    counting_rules = counting_rules_for(sandbox.task_definition.task.id)
    passed_by_test = {test: test in passed_tests for test in counted_tests(counting_rules)}
    sandbox.watcher.show_stage("Replaying")
    caller = sandbox.caller(solution_result.built_image, seconds_per_call=_SOLUTION_SECONDS_PER_CALL)
    return replay(
        recording,
        passed_by_test,
        call_solution=caller.answers_to,
        call_original=partial(_ask_original_again, sandbox, original),
    )


def _ask_original_again(sandbox: TaskSandbox, original: Program, calls: Sequence[Call]) -> list[Answer]:
    """Returns the original's answers as they are today.

    They show whether a recorded answer that the solution did not match is outdated, as one with a date is.
    """
    built_image = ensure_kept_build(sandbox, original, label="The original")
    sandbox.watcher.show_stage("Checking the differences")
    return sandbox.caller(built_image, seconds_per_call=_ORIGINAL_SECONDS_PER_CALL).answers_to(calls)


def _ensure_recording(sandbox: TaskSandbox, original: Program, control: Control) -> Recording:
    if control.recording is not None:
        return msgspec.json.decode(zlib.decompress(control.recording), type=Recording)
    recording = _record(sandbox, original)
    with write_transaction():
        Control.objects.filter(pk=control.pk).update(recording=zlib.compress(msgspec.json.encode(recording)))
    return recording


def _record(sandbox: TaskSandbox, original: Program) -> Recording:
    """Runs the tests on the original, logs the calls that they make, and picks the calls to replay.

    A script in the original's place does the logging. It could change a test's outcome, which is why the
    control comes from a separate pass without it.
    """
    recorder = Recorder()
    result = sandbox.test_original(original, label="Recording the original", recorder=recorder)
    if result.built_image is None:
        raise EngineError("The task's original program built for its control, but not for its recording.")
    sandbox.watcher.show_stage("Choosing the calls to replay")
    caller = sandbox.caller(result.built_image, seconds_per_call=_ORIGINAL_SECONDS_PER_CALL)
    # With the site's secret key in the seed, the choice is repeatable here, but no outsider can predict it.
    seed = salted_hmac("scoring.replay", sandbox.task_definition.task.id, algorithm="sha256").digest()
    return select_calls(recorder.calls, caller.answers_to, Random(seed))
