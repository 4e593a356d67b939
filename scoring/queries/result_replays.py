"""Picks the control and the replay to show with a result.

There can be several to choose from, because each evaluation or verification of the solution makes its own.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from leaderboard.models import Result, Run, Task
from leaderboard.models.fields import Viewer
from scoring.models import EvaluatedResult, TaskEvaluation
from scoring.queries.comparing import ClaimComparison
from scoring.queries.control_and_replay import ControlAndReplay, NoControlOrReplay


@dataclass(frozen=True, kw_only=True)
class ReRun:
    """The occasion on which a verification ran one solution."""

    finished_at: datetime | None
    environment: dict[str, Any] | None
    comparison: ClaimComparison
    # This is False if the re-run still needs a review or a retry. Only staff are shown such a re-run.
    has_verdict: bool


@dataclass(frozen=True, kw_only=True)
class ResultReplay:
    """The control and the replay that are shown with one published result."""

    control_and_replay: ControlAndReplay
    # The re-run is None unless the control and the replay come from a verification.
    rerun: ReRun | None = None

    @property
    def was_run_here(self) -> bool:
        return self.control_and_replay.why_not_replayed is not NoControlOrReplay.NOT_EVALUATED


def result_replay(viewer: Viewer, run: Run, task: Task) -> ResultReplay:
    """Returns the newest replay that the viewer may see, or else the newest reason why there is none.

    An older replay is preferred to a newer verification that made no replay. Otherwise the page would stop
    showing the calls on which the older replay found the solution to differ from the original.
    """
    reruns = list(
        TaskEvaluation.objects.filter(evaluation__revision=run.revision_id, task=task)
        .exclude(eval_blob="")
        .select_related("job")
        .defer("log")
        .order_by("-evaluation_id")
    )
    newest_first = [_from_rerun(rerun) for rerun in reruns if rerun.has_verdict or viewer.is_staff]
    first_evaluation = _from_first_evaluation(run, task)
    if first_evaluation:
        newest_first.append(first_evaluation)
    if not newest_first:
        reason = NoControlOrReplay.NO_VERDICT if reruns else NoControlOrReplay.NOT_EVALUATED
        return ResultReplay(control_and_replay=ControlAndReplay(why_not_replayed=reason))
    replayed = [candidate for candidate in newest_first if candidate.control_and_replay.was_replayed]
    return (replayed or newest_first)[0]


def _from_rerun(task_evaluation: TaskEvaluation) -> ResultReplay:
    assert task_evaluation.job is not None
    rerun = ReRun(
        finished_at=task_evaluation.job.finished,
        environment=task_evaluation.environment,
        comparison=msgspec.convert(task_evaluation.comparison, ClaimComparison),
        has_verdict=task_evaluation.has_verdict,
    )
    return ResultReplay(control_and_replay=ControlAndReplay.stored_in(task_evaluation), rerun=rerun)


def _from_first_evaluation(run: Run, task: Task) -> ResultReplay | None:
    """Returns the control and the replay from this site's evaluation that produced the result.

    It returns None for an imported result.
    """
    result = Result.objects.filter(revision=run.revision_id, task=task).only("environment").first()
    if result is None or result.environment is None:
        return None
    # This site's first release stored no EvaluatedResult. Given an empty one, `stored_in` reports
    # NoControlOrReplay.EARLIER_RELEASE as the reason why there is no replay.
    row = EvaluatedResult.objects.filter(result=result).first() or EvaluatedResult()
    return ResultReplay(control_and_replay=ControlAndReplay.stored_in(row))
