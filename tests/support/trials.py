"""Makes the records that the control and the replay store, so that tests of pages need no engine."""

import hashlib
import json
from unittest.mock import Mock

from django.utils import timezone

from leaderboard.models import Job
from scoring.actions import example
from scoring.actions.task_results import TestedSolution, store_result
from scoring.calls.in_container.make_calls import KEPT_OUTPUT_BYTES
from scoring.calls.records import Answer, Call
from scoring.calls.replay import Agreement, CallKind, Replay, Trial
from scoring.harness.records import HarnessResult
from scoring.models import Control
from tests.support import files


def answer(stdout, exit_code=0, stderr=b""):
    """Returns the Answer that is stored for a program which printed these bytes."""
    return Answer(
        exit_code=exit_code,
        stdout_sha256=hashlib.sha256(stdout).hexdigest(),
        stdout_bytes=len(stdout),
        stdout=stdout[:KEPT_OUTPUT_BYTES],
        stderr=stderr[:KEPT_OUTPUT_BYTES],
    )


def counterexample(kind, argument):
    call = Call(args=[argument], stdin=b"1 2 +\n")
    return Trial(kind=kind, call=call, original=answer(b"right\n"), solution=answer(b"wrong\n", exit_code=3))


REPLAYED = Replay(
    recorded=Agreement(tried=20, matched=19),
    fresh=Agreement(tried=40, matched=37),
    counterexamples=[
        counterexample(CallKind.RECORDED, "first one"),
        counterexample(CallKind.FRESH, "second"),
    ],
)
MEMORISED = Replay(
    recorded=Agreement(tried=20, matched=20),
    fresh=Agreement(tried=40, matched=0),
    counterexamples=[counterexample(CallKind.FRESH, "unforeseen")],
)
ARCHIVE_HASH = "5e" * 32
ENVIRONMENT = {
    "image": "example/task:1",
    "image_digest": f"sha256:{'ab' * 32}",
    "harness_version": "1.2.5",
    "limits": {"cpus": 2, "memory_bytes": 2**30, "processes": 99, "build_seconds": 9, "branch_seconds": 9},
    "network": {"build": False, "tests": False},
    "test_archives": {"items": ARCHIVE_HASH},
}
NETWORK_CAUSE = "The likely cause is that the tests need the network, which was off."


def example_tests(task_id):
    """Returns the names of an example task's tests."""
    branches = json.loads((example.FOLDER / "tasks" / task_id / "tests.json").read_text())["branches"]
    return [f"{name}/{test}" for name, branch in branches.items() for test in branch["tests"]]


def finish_task(task, scratch, *, replay=REPLAYED, original_fails=0, failing=0, environment=ENVIRONMENT):
    """Stores a result for a task of the example pack, as its job would.

    The solution fails the first `failing` tests, and the original the first `original_fails`. If that is
    None, the task has no original.
    """
    tests = example_tests(task.task_id)
    records = [(test, "failure" if position < failing else "passed") for position, test in enumerate(tests)]
    control = None
    if original_fails is not None:
        control = Control(
            pk=1, was_built=True, failed_tests=tests[:original_fails], likely_cause=NETWORK_CAUSE
        )
    harness_result = HarnessResult(
        eval_json=files.evaluation(records),
        audit_findings=[],
        missing_packages={},
        limit_notes=[],
        built_image="built",
    )
    tested = TestedSolution(
        harness_result=harness_result, environment=environment, control=control, replay=replay
    )
    lease = Mock(
        finish=lambda: Job.objects.filter(pk=task.job_id).update(state="done", finished=timezone.now())
    )
    store_result(task, tested, lease=lease, scratch=scratch)
