"""The job that evaluates one task."""

import time
from contextlib import closing, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.utils import timezone

from leaderboard.actions.stored_files import reference_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.evals import read_evaluation
from leaderboard.jobs.leases import Lease
from leaderboard.models import TaskSuite, blobs
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.tasks import counting_for
from scoring.actions import task_environment
from scoring.actions.cleanup import live_leases
from scoring.actions.connection import connect
from scoring.actions.evaluations import settle
from scoring.fetch.sources import SOLUTION, Source
from scoring.harness.adapter import Assignment, Verdict, evaluate
from scoring.harness.results import encoded
from scoring.models import TaskEvaluation
from scoring.queries.comparing import compare
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.limits import SandboxLimits

_LOG_KEPT = 60_000
_TICK_SECONDS = 0.5


class _Watcher:
    """Shows the task's stage and output as they come, and notices when it is cancelled."""

    def __init__(self, lease: Lease, key: int) -> None:
        self.lease, self.row = lease, TaskEvaluation.objects.filter(pk=key)
        self.log = self.saved = ""
        self.ticked = 0.0

    def stage(self, text: str) -> None:
        self.lease.progress(text, 0, None)
        self.tick()

    def output(self, text: str) -> None:
        self.log = (self.log + text)[-_LOG_KEPT:]

    def tick(self) -> None:
        if time.monotonic() - self.ticked > _TICK_SECONDS:
            self.save()

    def save(self) -> None:
        self.lease.check()
        if self.log != self.saved:
            self.row.update(log=self.log.replace("\0", ""))
        self.saved, self.ticked = self.log, time.monotonic()


def evaluate_task(lease: Lease, key: int) -> None:
    row = TaskEvaluation.objects.select_related("evaluation", "task").get(pk=key)
    watcher = _Watcher(lease, key)
    watcher.row.update(started=timezone.now(), log="")
    try:
        with scratch_folder() as scratch:
            verdict, environment = _evaluate(row, lease, scratch, watcher)
            watcher.save()
            _store(row, verdict, environment, lease, scratch)
    except FileNotFoundError:
        raise LeaderboardError(
            "A stored file of this task or its solution is not in the worker's storage. "
            "Give every host the same LEADERBOARD_S3_BUCKET, then retry."
        ) from None


def _evaluate(
    row: TaskEvaluation, lease: Lease, scratch: Path, watcher: _Watcher
) -> tuple[Verdict, dict[str, Any]]:
    stored = TaskSuite.objects.get(pk=row.task_id)
    suite, recipe, network = stored.suite, stored.recipe, row.evaluation.network
    watcher.stage("Getting the solution and the tests")
    solution = _solution(Source(**row.solution), scratch / SOLUTION, watcher)
    tests = task_environment.archives_for(row.task, suite, recipe, scratch)
    with closing(connect(str(lease.token))) as engine:
        limits = SandboxLimits(**settings.LEADERBOARD_SANDBOX)  # type: ignore[arg-type]
        limits = replace(limits, cpus=min(limits.cpus, engine.info["NCPU"]))
        watcher.row.update(needs_sweep=True)
        try:
            engine.sweep(live_leases)
            image, prepared = task_environment.image_for(row.task, recipe, engine, limits, scratch, watcher)
            environment = _environment(engine, image, prepared, limits, network)
            assignment = Assignment(
                row.task_id, suite, prepared, solution, tests, recipe.clean_hashes, network
            )
            return evaluate(assignment, engine, limits, watcher), environment
        finally:
            with suppress(EngineError):
                engine.sweep(lambda: live_leases() - {engine.lease})
                watcher.row.filter(job__lease=lease.token).update(needs_sweep=False)


def _solution(source: Source, target: Path, watcher: _Watcher) -> Path:
    if source.problem:
        raise LeaderboardError(source.problem)
    if source.blob:
        return blobs.write_to(source.blob, target)
    return source.download_to(target, settings.LEADERBOARD_LIMITS.upload_bytes, watcher.tick)


def _environment(
    engine: Engine, image: str, prepared: str, limits: SandboxLimits, network: bool
) -> dict[str, Any]:
    return {
        "image": image,
        "image_digest": engine.image_digest(image),
        "prepared_image_digest": engine.image_digest(prepared),
        "harness_version": version("programbench"),
        "limits": asdict(limits),
        "network": {"build": False, "tests": network},
    }


def _store(
    row: TaskEvaluation, verdict: Verdict, environment: dict[str, Any], lease: Lease, scratch: Path
) -> None:
    bundle = Bundle(row.task_id, scratch, settings.LEADERBOARD_LIMITS)
    data = encoded(verdict.result, bundle.limits.parsed_bytes)
    blob, found = bundle.add("eval.json", [data]), read_evaluation(data, "eval.json")
    counting = counting_for(row.task_id)
    outcomes = Outcomes.of(found.records, counting.suite)
    findings = [
        *flags.check_errors(found.error_code, found.branch_errors, counting.suite),
        *flags.check_tests(outcomes, counting),
    ]
    unlisted = [finding.message for finding in findings if finding.code is flags.FlagCode.UNLISTED_TESTS]
    tally = counting.tally(outcomes)
    fields: dict[str, Any] = {
        "eval_blob": blob.digest,
        "eval_size": blob.size,
        "environment": environment,
        "passed": tally.passed,
        "total": tally.total,
        "audit": verdict.audit + unlisted,
        "wanting": [
            f"The branch {name} lacked a package: {printable(line)}" for name, line in verdict.wanting.items()
        ],
        "notes": [finding.message for finding in findings if finding.message not in unlisted] + verdict.notes,
    }
    if revision := row.evaluation.revision:
        claim = revision.results.get(task=row.task_id)
        claimed = claim.outcomes or claim.reported_score or 0.0
        fields["comparison"] = msgspec.to_builtins(
            compare(claimed, outcomes, counting, settings.LEADERBOARD_VERIFY_PERCENT)
        )
    with write_transaction():
        lease.finish()
        TaskEvaluation.objects.filter(pk=row.pk).update(**fields)
        settle(row.evaluation_id)
        reference_files(row.owner, bundle)
