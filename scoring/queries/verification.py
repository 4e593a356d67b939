"""Sums up what re-running a published run on this site has shown."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import msgspec

from leaderboard.core.display import plural
from leaderboard.models import Revision, Task, UploadPart
from leaderboard.models.boards import OFFICIAL
from scoring.models import TaskEvaluation, TaskState
from scoring.queries.comparing import ClaimComparison
from scoring.queries.control_and_replay import ControlAndReplay
from scoring.queries.harness_differences import harness_differences


@dataclass(frozen=True, kw_only=True)
class VerifiedTask:
    """The verdict of one re-run on one task."""

    task: Task
    # This compares the re-run's result with the one that the run claims.
    comparison: ClaimComparison
    # The reason is blank unless an admin rejected the solution on review.
    rejection_reason: str
    finished_at: datetime | None
    # This records the Docker image, the harness's version, the limits and the network policy of the re-run.
    environment: dict[str, Any] | None
    task_evaluation: TaskEvaluation

    @cached_property
    def control_and_replay(self) -> ControlAndReplay:
        """The task's control and replay.

        Reading it costs a query, unless `verification_of` was called with `with_replays=True`.
        """
        return ControlAndReplay.stored_in(self.task_evaluation)

    @property
    def matches(self) -> bool:
        return self.comparison.matches and not self.rejection_reason


@dataclass(frozen=True, kw_only=True)
class VerificationSummary:
    """What all the re-runs of one revision have shown together."""

    revision: Revision
    # The run has a score on this many tasks.
    task_count: int
    # Each re-run task appears once, with its current verdict. The mismatches come first.
    verified_tasks: list[VerifiedTask]
    # These tasks were re-run, but are held for review or inconclusive, and no other re-run has a verdict on
    # them. They count neither for nor against the run.
    undecided_tasks: list[Task]
    # A run is reproduced if a single verification matched on all of its tasks, and no task has failed to
    # match since.
    reproduced: bool

    @property
    def mismatches(self) -> list[VerifiedTask]:
        return [verified for verified in self.verified_tasks if not verified.matches]

    @property
    def left_out_count(self) -> int:
        """How many tests were not compared, because their task's original fails them here."""
        return sum(verified.comparison.left_out for verified in self.verified_tasks)

    @property
    def replayed_count(self) -> int:
        return sum(verified.control_and_replay.was_replayed for verified in self.verified_tasks)

    @property
    def replay_count_sentence(self) -> str:
        """A sentence that says how many of the verified tasks had a replay."""
        checked_tasks = plural(len(self.verified_tasks), "checked task")
        return f"{self.replayed_count:,} of {checked_tasks} had a replay."

    @property
    def harness_differences(self) -> list[str]:
        """Sentences on how the re-runs differed from the run's own evaluation, such as in harness version."""
        environments = [verified.environment for verified in self.verified_tasks if verified.environment]
        return harness_differences(self.revision, environments)

    @property
    def summary(self) -> str:
        coverage = f"{len(self.verified_tasks):,} of {self.task_count:,} checked"
        if not self.verified_tasks:
            return coverage
        outcome = "all matched"
        if self.mismatches:
            outcome = f"{plural(len(self.mismatches), 'task')} did not match"
        if self.left_out_count:
            outcome += f", leaving out {plural(self.left_out_count, 'test')} that the original fails here"
        return f"{coverage}, and {outcome}"


def scored_task_ids(revision: Revision) -> set[str]:
    """Returns the tasks on the run's own board for which the revision has a score.

    Its results on other tasks are left out, because those tasks may be visible only to staff.
    """
    if revision.run_id:
        results = revision.results.filter(task__boards__runs=revision.run_id)
    else:
        part = UploadPart.objects.filter(draft=revision).first()
        board_slug = part.import_options.board if part else ""
        results = revision.results.filter(task__boards=board_slug or OFFICIAL)
    results = results.exclude(score=None)
    return set(results.values_list("task", flat=True))


def verification_of(revision: Revision, *, with_replays: bool = False) -> VerificationSummary:
    """Sums up the revision's re-runs. Replays can be large, so they are loaded only if asked for."""
    task_ids = scored_task_ids(revision)
    task_evaluations = (
        TaskEvaluation.objects.filter(evaluation__revision=revision, task__in=task_ids)
        .select_related("job", "task", "evaluation")
        .defer("log")
        .order_by("evaluation_id")
    )
    if not with_replays:
        task_evaluations = task_evaluations.defer("replay")
    verdicts_by_evaluation: dict[int, list[VerifiedTask]] = defaultdict(list)
    tried_without_verdict: dict[str, Task] = {}
    for task_evaluation in task_evaluations:
        if task_evaluation.has_verdict:
            verdicts_by_evaluation[task_evaluation.evaluation_id].append(_as_verified_task(task_evaluation))
        elif task_evaluation.state in (TaskState.HELD, TaskState.INCONCLUSIVE):
            tried_without_verdict[task_evaluation.task_id] = task_evaluation.task

    # The verifications are gone through from oldest to newest. This holds the verdict that counts so far for
    # each task, by the task's id.
    current_verdicts: dict[str, VerifiedTask] = {}
    reproduced = False
    for verdicts in verdicts_by_evaluation.values():
        all_match = all(verdict.matches for verdict in verdicts)
        is_full_match = all_match and len(verdicts) == len(task_ids)
        has_rejection = any(verdict.rejection_reason for verdict in current_verdicts.values())
        if has_rejection and not verdicts[0].task_evaluation.evaluation.replay:
            # The replay may be what exposed the rejected solution, so a re-run without one cannot clear it.
            is_full_match = False
        if is_full_match:
            reproduced = True
            current_verdicts.clear()
        elif not all_match:
            reproduced = False
        for verdict in verdicts:
            earlier_verdict = current_verdicts.get(verdict.task.id)
            # A mismatch is cleared only by a verification that matches on all tasks. Otherwise someone could
            # re-run a flaky task alone until it happened to match.
            mismatch_stands = earlier_verdict is not None and not earlier_verdict.matches and verdict.matches
            if not mismatch_stands:
                current_verdicts[verdict.task.id] = verdict

    return VerificationSummary(
        revision=revision,
        task_count=len(task_ids),
        verified_tasks=sorted(
            current_verdicts.values(), key=lambda verdict: (verdict.matches, verdict.task.id)
        ),
        undecided_tasks=[task for task in tried_without_verdict.values() if task.id not in current_verdicts],
        reproduced=reproduced,
    )


def _as_verified_task(task_evaluation: TaskEvaluation) -> VerifiedTask:
    assert task_evaluation.job is not None
    was_rejected = task_evaluation.state is TaskState.REJECTED
    return VerifiedTask(
        task=task_evaluation.task,
        comparison=msgspec.convert(task_evaluation.comparison, ClaimComparison),
        rejection_reason=task_evaluation.review_reason if was_rejected else "",
        finished_at=task_evaluation.job.finished,
        environment=task_evaluation.environment,
        task_evaluation=task_evaluation,
    )
