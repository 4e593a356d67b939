"""Picks a public run, task, test and so on, whose ids the API's documentation uses as examples."""

from dataclasses import dataclass

from leaderboard.core.evidence import Evidence
from leaderboard.models import Result, Run, Snapshot, StrikeDetail, Task
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.history import history
from leaderboard.queries.single_tests import outcomes_of_run


@dataclass(frozen=True)
class Examples:
    """Ids that fit together: both runs and the task are on one board. None means that the site has none."""

    run: str | None
    other_run: str | None
    configuration: str | None
    task: str | None
    test: str | None
    # This is the id of an event in the history that lists tests which were struck or counted again.
    event_with_tests: int | None
    snapshot: str | None


def site_examples() -> Examples:
    run = _most_detailed_run()
    other_run = None
    task_id = Task.objects.filter(boards=OFFICIAL).values_list("id", flat=True).first()
    if run:
        other_runs = Run.objects.shown_on(run.board).exclude(pk=run.pk)
        other_run = other_runs.exclude(revision__evidence=Evidence.HEADLINE).first() or other_runs.first()
        task_id = _most_detailed_task(run) or task_id
    events_with_tests = history().filter(pk__in=StrikeDetail.objects.public().values("event"))
    return Examples(
        run=run.id if run else None,
        other_run=other_run.id if other_run else None,
        configuration=run.configuration_id if run else None,
        task=task_id,
        test=_first_test(run, task_id) if run and task_id else None,
        event_with_tests=events_with_tests.values_list("pk", flat=True).first(),
        snapshot=Snapshot.objects.public().values_list("name", flat=True).first(),
    )


def _most_detailed_run() -> Run | None:
    """Returns the public run with the most detail, so that as many API examples as possible return data.

    Trajectories are best, then per-test results, then task scores. Among equals, a real run is preferred to a
    simulated one.
    """
    runs = Run.objects.public().select_related("board").order_by("board__simulated", "id")
    revisions_with_trajectories = Result.objects.exclude(trajectory_blob="").values("revision")
    runs_with_task_scores = runs.exclude(revision__evidence=Evidence.HEADLINE)
    return (
        runs.filter(revision__in=revisions_with_trajectories).first()
        or runs_with_task_scores.exclude(revision__evidence=Evidence.TASK_SCORES).first()
        or runs_with_task_scores.first()
        or runs.first()
    )


def _most_detailed_task(run: Run) -> str | None:
    """Returns a task of the run's board on which it has a result, with a trajectory if any has one."""
    results = Result.objects.filter(revision=run.revision_id, task__in=run.board.tasks.all())
    return results.order_by("-trajectory_blob", "task").values_list("task", flat=True).first()


def _first_test(run: Run, task_id: str) -> str | None:
    tests = outcomes_of_run(run, Task.objects.get(pk=task_id)).tests
    return tests[0].name if tests else None
