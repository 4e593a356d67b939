"""Makes challenges that have a verdict, without a Docker engine."""

import hashlib

import msgspec

from leaderboard.models import Job
from scoring.calls.challenge_calls import checked_call
from scoring.calls.judging import judge
from scoring.calls.records import Answer
from scoring.models import Challenge
from scoring.queries.challenges import stated_solution_hash


def printed(text, exit_code=0):
    """Returns the answer of a program that printed this text."""
    stdout = text.encode()
    return Answer(
        exit_code=exit_code,
        stdout=stdout,
        stdout_bytes=len(stdout),
        stdout_sha256=hashlib.sha256(stdout).hexdigest(),
    )


def judged(run, task, *, args=("7",), original="VII", solution="wrong"):
    """Stores a finished challenge, in which the two programs always printed these texts."""
    call = checked_call(args=args, stdin=b"", files={})
    judgement = judge(
        call,
        call_original=lambda calls: [printed(original)] * len(calls),
        call_solution=lambda calls: [printed(solution)] * len(calls),
    )
    return Challenge.objects.create(
        revision=run.revision,
        task_id=task,
        call_data=msgspec.to_builtins(call),
        job=Job.objects.create(kind="run_challenge", state=Job.State.DONE),
        judgement_data=msgspec.to_builtins(judgement),
        solution_sha256=stated_solution_hash(run.revision, task),
    )
