"""Gives the rows of two large CSV downloads: every result of a board, and every test of a run.

`result_rows` and `outcome_rows` go on querying the database as they yield. For the rows to show the data at
one moment, the caller must take them all inside one `consistent_read`.
"""

from collections import defaultdict
from collections.abc import Iterator

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.models import Board, Flag, Result, Run
from leaderboard.queries.single_tests import outcomes_of_run
from leaderboard.queries.standings import standings

_CONFIGURATION_COLUMNS = ("model", "effort", "provider", "agent")
# These columns are copied from the fields of `Result` that have the same names.
_STORED_COLUMNS = ("official_score", "passed", "total", *METRIC_NAMES)
RESULTS_HEADER = (
    "run",
    "configuration",
    *_CONFIGURATION_COLUMNS,
    "departures",
    "evidence",
    "partial",
    "simulated",
    "task",
    "attempted",
    "resolved",
    "almost",
    "score",
    *_STORED_COLUMNS,
    "flags",
)
TESTS_HEADER = ("run", "task", "test", "status", "counted", "reasons", "disqualified", "simulated")


def result_rows(board: Board) -> Iterator[list[object]]:
    """Yields a CSV row for each task of each run that has task scores. RESULTS_HEADER names the columns."""
    board_standings = standings(board)
    runs_by_revision = {
        scored_run.run.revision_id: scored_run.run for scored_run in board_standings.scored_runs
    }
    partial_run_ids = {run_id for row in board_standings.partial for run_id in row.run_ids}
    task_ids = list(board.tasks.order_by("id").values_list("id", flat=True))
    flag_codes = _flag_codes(list(runs_by_revision))
    results = Result.objects.filter(revision__in=runs_by_revision, task__in=task_ids)
    no_result = [None] * len(("score", *_STORED_COLUMNS))

    for revision_id, stored_rows in results.by_revision("task", "score", *_STORED_COLUMNS):
        run = runs_by_revision[revision_id]
        run_cells = _run_cells(run, is_partial=run.id in partial_run_ids)
        values_by_task = {task_id: values for _, task_id, *values in stored_rows}
        for task_id in task_ids:
            score, *stored_values = values_by_task.get(task_id, no_result)
            is_attempted = score is not None
            is_resolved = (score or 0) >= MIN_RESOLVED_SCORE
            is_almost = (score or 0) >= MIN_ALMOST_SCORE
            codes = flag_codes.get((revision_id, None), []) + flag_codes.get((revision_id, task_id), [])
            score_cells = [is_attempted, is_resolved, is_almost, score, *stored_values]
            yield [*run_cells, task_id, *score_cells, " ".join(dict.fromkeys(codes))]


def _run_cells(run: Run, is_partial: bool) -> list[object]:
    configuration = run.configuration
    return [
        run.id,
        configuration.slug,
        *(getattr(configuration, column) for column in _CONFIGURATION_COLUMNS),
        ", ".join(configuration.departures),
        run.evidence,
        is_partial,
        run.simulated,
    ]


def _flag_codes(revision_ids: list[int]) -> dict[tuple[int, str | None], list[str]]:
    """Returns the flags' codes by revision and task. A flag on a whole revision has None as its task."""
    codes: dict[tuple[int, str | None], list[str]] = defaultdict(list)
    flags = Flag.objects.filter(revision__in=revision_ids).values_list("revision", "task", "code")
    for revision_id, task_id, code in flags:
        codes[revision_id, task_id].append(code)
    return codes


def has_test_outcomes(run: Run) -> bool:
    """Returns whether the run has the outcomes of single tests on any task of its own board."""
    results = Result.objects.filter(revision=run.revision_id, task__boards=run.board_id)
    return results.exclude(packed=None).exists()


def outcome_rows(run: Run) -> Iterator[list[object]]:
    """Yields a CSV row for each test that has an outcome in the run, on the tasks of the run's own board.

    TESTS_HEADER names the columns.
    """
    disqualified_task_ids = set(run.disqualification_reasons())
    is_simulated = run.simulated
    for task in run.board.tasks.filter(results__revision=run.revision_id).order_by("id"):
        is_disqualified = task.id in disqualified_task_ids
        for test in sorted(outcomes_of_run(run, task).tests):
            test_cells = [test.name, test.status, test.counted, " ".join(test.reasons)]
            yield [run.id_in_files, task.id, *test_cells, is_disqualified, is_simulated]
