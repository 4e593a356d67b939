"""Finds challenges, and decides which of them belong beside a run's result and who may see them."""

from pathlib import Path

from django.db.models import Q

from leaderboard.formats.bundle import Bundle
from leaderboard.models import Revision, Run, Team, blobs
from leaderboard.models.fields import Viewer
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.lookups import NotFoundError
from scoring.fetch.sources import FileSource, find_solution, without_wrapper_folders
from scoring.models.challenges import Challenge, ChallengeQuerySet


def stored_files_of(revision: Revision, scratch: Path) -> Bundle:
    """Returns the files that were imported with the revision, by their paths in the run's folder."""
    return without_wrapper_folders(blobs.stored_bundle(str(revision.run_id), revision.files_blob, scratch))


def solution_location_of(revision: Revision, task_id: str) -> FileSource | None:
    """Returns where the task's solution is: in a blob of the revision, or at a URL that the revision gives.

    Nothing is downloaded, so a solution that is only in the run's repository gives None.
    """
    with scratch_folder() as scratch:
        return find_solution(stored_files_of(revision, scratch), task_id)


def stated_solution_hash(revision: Revision, task_id: str) -> str:
    """Returns the SHA-256 of the solution's archive, or "" if the revision has neither archive nor hash."""
    location = solution_location_of(revision, task_id)
    if location is None:
        return ""
    return location.blob or location.sha256


def challenges_of(run: Run, task_id: str, *, only_accepted: bool) -> ChallengeQuerySet:
    """Returns the challenges to the solution that the run has today, newest first.

    A challenge that was posted against another revision is included only if the solution that it tested is
    known to have the same hash as today's.
    """
    challenges = _challenges_with_related_rows().filter(revision__run=run, task=task_id)
    if only_accepted:
        challenges = challenges.accepted()
    of_this_revision = challenges.filter(revision=run.revision_id)
    # Finding the solution's hash reads stored files, and every visit to a result's page comes here. So the
    # hash is looked up only if another revision has a challenge.
    if not challenges.exclude(revision=run.revision_id).exists():
        return of_this_revision
    solution_hash = stated_solution_hash(run.revision, task_id)
    if not solution_hash:
        return of_this_revision
    return of_this_revision | challenges.filter(solution_sha256=solution_hash)


def challenges_visible_to(viewer: Viewer, run: Run, task_id: str) -> ChallengeQuerySet:
    """Staff see all challenges to the solution. Others see the accepted ones, and those of their team."""
    team = Team.objects.of(viewer)
    if team is None:
        return challenges_of(run, task_id, only_accepted=not viewer.is_staff)
    challenges = challenges_of(run, task_id, only_accepted=False)
    return challenges.filter(Q(accepted_at__isnull=False) | Q(job__team=team))


def _is_of_viewers_team(viewer: Viewer, challenge: Challenge) -> bool:
    """Returns whether the viewer's team posted the challenge, to a run that they can still see."""
    team = Team.objects.of(viewer)
    if team is None or challenge.job is None or challenge.job.team_id != team.pk:
        return False
    return Run.objects.public().filter(pk=challenge.run.pk).exists()


def is_of_current_solution(challenge: Challenge) -> bool:
    return challenges_of(challenge.run, challenge.task_id, only_accepted=False).contains(challenge)


def is_public(challenge: Challenge) -> bool:
    """Returns whether the challenge is shown on a result's page that anyone may see."""
    if not challenge.is_accepted:
        return False
    result_is_public = Run.objects.public().filter(pk=challenge.run.pk, board__tasks=challenge.task).exists()
    return result_is_public and is_of_current_solution(challenge)


def find_challenge(viewer: Viewer, challenge_id: int) -> Challenge:
    challenge = _challenges_with_related_rows().filter(pk=challenge_id).first()
    if challenge is None or not (
        viewer.is_staff or is_public(challenge) or _is_of_viewers_team(viewer, challenge)
    ):
        raise NotFoundError(f"There is no challenge {challenge_id}.")
    return challenge


def _challenges_with_related_rows() -> ChallengeQuerySet:
    challenges = Challenge.objects.select_related("job", "task", "user", "revision__run__board")
    return challenges.defer("revision__manifest_data", "revision__corrections_data", "revision__warnings")
