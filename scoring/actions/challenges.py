"""Posts a challenge, and carries out an admin's decision to accept one or to retract its acceptance."""

import math
from datetime import timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.utils import timezone

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError, NotAllowedError, QuotaError
from leaderboard.jobs import job_queue
from leaderboard.models import Event, Run, Task, Team
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER
from leaderboard.queries.solutions.access import may_open_solutions
from leaderboard.teams import quotas
from scoring.calls.records import Call
from scoring.fetch.sources import SOLUTION_FILE
from scoring.models import Challenge
from scoring.queries.challenges import find_challenge, is_of_current_solution, solution_location_of
from scoring.queries.verification import scored_task_ids

_RATE_WINDOW = timedelta(hours=1)


class TooManyChallengesError(QuotaError):
    """A user has reached LEADERBOARD_CHALLENGES_PER_HOUR, and may post again in `wait_seconds`."""

    def __init__(self, wait_seconds: int) -> None:
        super().__init__(
            f"You may post {plural(settings.LEADERBOARD_CHALLENGES_PER_HOUR, 'challenge')} in an hour. "
            f"Try again in {plural(wait_seconds, 'second')}.",
            wait_seconds=wait_seconds,
        )


def post_challenge(run: Run, task: Task, call: Call, *, user: Any) -> Challenge:
    """Queues the job that gives the call to the run's solution and to the task's original."""
    team = Team.objects.of(user) if user else None
    # A call can make a solution print its own files. So a team may challenge another team's solution only if
    # it may read that solution anyway.
    if team and run.revision.team_id != team.pk and not may_open_solutions(user, run):
        raise NotAllowedError(
            f"The solutions of {run.id} are not open to the public, and are not your team's."
        )
    refusal = why_not_challengeable(run, task)
    if refusal:
        raise LeaderboardError(refusal)
    # The user's recent challenges are counted under the write lock, so that two requests cannot both slip
    # under the hourly limit.
    with write_transaction():
        _check_rate(user)
        challenge = Challenge.objects.create(
            revision=run.revision, task=task, user=user, call_data=msgspec.to_builtins(call)
        )
        challenge.job = job_queue.enqueue("run_challenge", team=team, challenge_id=challenge.pk)
        challenge.save(update_fields=["job"])
        if team:
            quotas.spend(team, quotas.Kind.CHALLENGE, job=challenge.job)
    return challenge


def why_not_challengeable(run: Run, task: Task) -> str:
    """Returns why the run has no usable solution to the task, or "" if it may have one.

    A run may give only a URL or a repository for its solution. Nothing is downloaded here, so only the
    challenge's job finds out whether the solution is really there.
    """
    if run.simulated:
        return f"{run.id} is simulated, so it has no solution to challenge."
    solution_location = solution_location_of(run.revision, task.id)
    if solution_location:
        return solution_location.problem
    may_be_in_repository = run.revision.manifest.source_commit and task.id in scored_task_ids(run.revision)
    return "" if may_be_in_repository else no_solution_message(run, task)


def no_solution_message(run: Run, task: Task) -> str:
    return f"{run.id} has no solution for {task.id} to challenge: no {SOLUTION_FILE}, and no .url for one."


def _check_rate(user: Any) -> None:
    """Raises if the user has posted as many challenges in the last hour as are allowed."""
    limit = settings.LEADERBOARD_CHALLENGES_PER_HOUR
    window_start = timezone.now() - _RATE_WINDOW
    recent_challenges = Challenge.objects.filter(user=user, created__gt=window_start).order_by("-created")
    recent_times = list(recent_challenges.values_list("created", flat=True)[:limit])
    if len(recent_times) == limit:
        # The user may post again when the oldest of these leaves the window.
        wait = recent_times[-1] - window_start
        raise TooManyChallengesError(wait_seconds=math.ceil(wait.total_seconds()))


def accept_challenge(challenge_id: int, reason: str) -> None:
    """Makes the challenge public, beside the task's score. No score changes, and a repeat does nothing."""
    reason = checked_reason(reason)
    with write_transaction():
        challenge = find_challenge(UNRESTRICTED_VIEWER, challenge_id)
        if challenge.is_accepted:
            return
        if not challenge.shows_difference:
            raise LeaderboardError("Only a challenge with the verdict “different” can be accepted.")
        if not is_of_current_solution(challenge):
            raise LeaderboardError(
                "The run has another revision now, which is not known to have the solution that this "
                "challenge tested. Post the challenge again."
            )
        Challenge.objects.filter(pk=challenge.pk).update(accepted_at=timezone.now(), reason=reason)
        record_event(
            Event.Kind.CHALLENGE_ACCEPTED,
            f"{challenge} shows a call that the solution answers differently from the original program.",
            run=challenge.run,
            task=challenge.task_id,
            reason=reason,
        )


def retract_challenge(challenge_id: int, reason: str) -> None:
    """Takes back the acceptance of a challenge. For one that is not accepted, it changes nothing."""
    reason = checked_reason(reason)
    with write_transaction():
        challenge = find_challenge(UNRESTRICTED_VIEWER, challenge_id)
        if not challenge.is_accepted:
            return
        Challenge.objects.filter(pk=challenge.pk).update(accepted_at=None, reason="")
        record_event(
            Event.Kind.CHALLENGE_RETRACTED,
            f"{challenge} is no longer shown beside the score.",
            run=challenge.run,
            task=challenge.task_id,
            reason=reason,
        )
