"""Runs a challenge as a background job, and stores its verdict.

A challenge has one "call", which is one way to run a program, such as with certain arguments and input. The
job runs both an agent's solution and the task's original that way, and judges whether they behave alike.
"""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.conf import settings

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, SiteFaultError
from leaderboard.formats.task_files import REFERENCE_FOLDER
from leaderboard.jobs.leases import Lease, LeaseLostError
from leaderboard.project.scratch import scratch_folder
from scoring.actions.challenges import no_solution_message
from scoring.actions.cleanup import sweeping_before_and_after
from scoring.actions.connection import connect
from scoring.actions.kept_builds import ensure_kept_build, find_kept_build
from scoring.actions.task_sandbox import TaskSandbox, load_task_definition, sha256_of
from scoring.actions.task_watcher import StageWatcher
from scoring.calls.judging import Judgement, judge
from scoring.fetch.repository import add_repository_files
from scoring.fetch.sources import SOLUTION_FILE, find_solution
from scoring.harness.records import ORIGINAL_IN_IMAGE
from scoring.models import Challenge
from scoring.queries.challenges import stated_solution_hash, stored_files_of

# The solution gets this multiple of the original's time limit, so that a solution which is merely slower is
# not judged to be different.
SOLUTION_TIME_FACTOR = 3


class _BuiltSolution(NamedTuple):
    image: str
    archive_sha256: str


def run_challenge(lease: Lease, challenge_id: int) -> None:
    """Stores the challenge's verdict. Any fault of this site fails the job, and so gives no verdict."""
    challenge = Challenge.objects.select_related("revision__run", "task").filter(pk=challenge_id).first()
    if challenge is None:
        # The challenge has just been deleted along with its run, and that has cancelled this job.
        raise LeaseLostError
    try:
        with scratch_folder() as scratch:
            _run_in_sandbox(challenge, lease, scratch)
    except FileNotFoundError:
        raise SiteFaultError(
            "A stored file of this task or its solution is not in the worker's storage, or is damaged. "
            "Run check_files, and give every host the same LEADERBOARD_S3_BUCKET. "
            "Then post the challenge again."
        ) from None
    except SiteFaultError:
        raise
    except LeaderboardError as error:
        # Nothing in a challenge's call can cause this error, so it is the site's fault, not the team's.
        raise SiteFaultError(*error.problems) from error


def _run_in_sandbox(challenge: Challenge, lease: Lease, scratch: Path) -> None:
    with (
        closing(connect(lease_token=str(lease.token))) as engine,
        sweeping_before_and_after(engine, challenge, lease),
    ):
        # A challenge runs no tests. The test archives are still needed, because they decide which packages
        # are added to the task's image, and that image should be the same as in an evaluation.
        task_definition = load_task_definition(challenge.task, scratch)
        sandbox = TaskSandbox(
            task_definition,
            engine=engine,
            watcher=StageWatcher(lease),
            scratch=scratch,
            tests_have_network=False,
        )
        original = sandbox.original()
        if original is None:
            raise LeaderboardError(
                f"{challenge.task_id} has no original program to compare with: no {REFERENCE_FOLDER}/ in its "
                f"folder, and no {ORIGINAL_IN_IMAGE} in its image."
            )
        solution = _ensure_solution_is_built(challenge, sandbox, lease)
        original_image = ensure_kept_build(sandbox, original, label="The original")
        judgement = _call_both(
            challenge, sandbox, original_image=original_image, solution_image=solution.image
        )
        environment = sandbox.describe_environment()
    with write_transaction():
        lease.finish()
        Challenge.objects.filter(pk=challenge.pk).update(
            judgement_data=msgspec.to_builtins(judgement),
            solution_sha256=solution.archive_sha256,
            environment=environment,
        )


def _call_both(
    challenge: Challenge, sandbox: TaskSandbox, *, original_image: str, solution_image: str
) -> Judgement:
    sandbox.watcher.show_stage("Calling both programs")
    seconds = settings.LEADERBOARD_CHALLENGE_SECONDS
    original = sandbox.caller(original_image, seconds_per_call=seconds)
    solution = sandbox.caller(solution_image, seconds_per_call=SOLUTION_TIME_FACTOR * seconds)
    return judge(challenge.call, call_original=original.answers_to, call_solution=solution.answers_to)


def _ensure_solution_is_built(challenge: Challenge, sandbox: TaskSandbox, lease: Lease) -> _BuiltSolution:
    """Returns the solution's built image. The solution is fetched only if no earlier job's build is left."""
    known_hash = _known_solution_hash(challenge)
    if known_hash:
        clean_hashes = sandbox.task_definition.evaluation_settings.clean_hashes
        kept_image = find_kept_build(sandbox, archive_sha256=known_hash, clean_hashes=clean_hashes)
        if kept_image:
            return _BuiltSolution(image=kept_image, archive_sha256=known_hash)
    archive = _get_solution(challenge, sandbox, lease)
    image = ensure_kept_build(sandbox, sandbox.solution(archive), label="The solution")
    return _BuiltSolution(image=image, archive_sha256=sha256_of(archive))


def _known_solution_hash(challenge: Challenge) -> str:
    """Returns the hash of the solution's archive without fetching the archive, or "" if it is unknown.

    The run's own files may state the hash, or an earlier challenge may have recorded it.
    """
    stated_hash = stated_solution_hash(challenge.revision, challenge.task_id)
    if stated_hash:
        return stated_hash
    judged_challenges = challenge.revision.challenges.filter(task=challenge.task).exclude(solution_sha256="")
    return judged_challenges.values_list("solution_sha256", flat=True).first() or ""


def _get_solution(challenge: Challenge, sandbox: TaskSandbox, lease: Lease) -> Path:
    """Returns the solution's archive, from the run's stored files, the run's repository or a download."""
    sandbox.watcher.show_stage("Getting the solution")
    manifest = challenge.revision.manifest
    bundle = stored_files_of(challenge.revision, sandbox.scratch)
    source = find_solution(bundle, challenge.task_id)
    if source is None and manifest.source_commit:
        add_repository_files(bundle, manifest, lease.progress)
        source = find_solution(bundle, challenge.task_id)
    if source is None:
        raise LeaderboardError(no_solution_message(challenge.run, challenge.task))
    if source.problem:
        raise LeaderboardError(source.problem)

    archive = sandbox.scratch / SOLUTION_FILE
    if source.url:
        max_bytes = settings.LEADERBOARD_LIMITS.upload_bytes
        return source.download_to(
            archive, max_bytes=max_bytes, raise_if_cancelled=sandbox.watcher.raise_if_cancelled
        )
    with archive.open("wb") as file:
        file.writelines(bundle.chunks(source.name))
    return archive
