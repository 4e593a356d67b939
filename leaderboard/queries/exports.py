"""Exports a run as a registry entry, and a board in the format of the registry's leaderboard.json."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.db.models import Sum

from leaderboard.core import bitset, names
from leaderboard.core.counting import CountingRules
from leaderboard.core.display import shortened
from leaderboard.core.flags import CODES_FROM_TEST_CHECKS, FlagCode
from leaderboard.core.metrics import METRICS
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.formats.corrections import MAX_REASON_LENGTH, Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.registry_entry import entry_files
from leaderboard.models import Board, Configuration, Event, Run, Strike, TaskSuite
from leaderboard.queries.eligibility import task_ids_of
from leaderboard.queries.standings import Row, standings
from leaderboard.queries.tasks import all_results_on


def run_export(run: Run, include_off_board_tasks: bool = True) -> dict[str, bytes]:
    """Returns the files of the run's registry entry, by name.

    They are built from the database and never from the raw files, which can hold contact details and
    API keys. If `include_off_board_tasks` is false, only results on the run's own board's tasks are exported.
    """
    results = run.revision.results.order_by("task")
    if not include_off_board_tasks:
        results = results.filter(task__boards=run.board)

    # Each key of `stats` becomes a file in the entry's _stats folder, which maps task ids to values.
    stats: dict[str, dict[str, object]] = defaultdict(dict)
    for result in results:
        if result.outcomes is not None:
            stats["score"][result.task_id] = _passed_by_test_name(result.task_id, result.outcomes)
        elif result.reported_score is not None:
            stats["score"][result.task_id] = result.reported_score
        for metric in METRICS:
            value = getattr(result, metric.name)
            if value is not None:
                stats[metric.name][result.task_id] = metric.to_exported(value)
        if result.language:
            stats["languages"][result.task_id] = result.language
    return entry_files(_manifest(run), stats, _corrections(run, stats["score"]), _headline_figures(run))


def _passed_by_test_name(task_id: str, outcomes: Outcomes) -> dict[str, bool]:
    """Returns whether each counted test passed, as `programbench submit package` writes it.

    A test that the result should have but lacks is left out rather than written as failed. A site that
    imports the entry then sees that the test is missing, and flags the result as this site does.
    """
    # Struck tests are exported like any other. The entry's file of corrections lists the strikes, so a site
    # that imports the entry can apply them itself.
    counting = CountingRules(suite=TaskSuite.objects.get(pk=task_id).suite)
    passed_positions = set(bitset.to_positions(outcomes.passed))
    recorded_positions = bitset.to_positions(counting.counted(outcomes) & ~outcomes.absent)
    test_names = counting.suite.names
    passed_by_name = {test_names[position]: position in passed_positions for position in recorded_positions}
    for name, status in counting.counted_unlisted(outcomes).items():
        passed_by_name[name] = status is Status.PASSED
    return passed_by_name


def _manifest(run: Run) -> Manifest:
    """Returns the submitted manifest, updated with what the run's configuration says at present."""
    configuration = run.configuration
    updates = {name: value for name, value in vars(configuration).items() if hasattr(Manifest, name)}
    is_shared = configuration.runs.count() > 1
    for name in set(SET_UP_FIELDS) - set(configuration.edited_set_up_fields):
        # No admin has edited this set-up field. The value that the run stated is kept if the configuration
        # has none. It is also kept if the configuration is shared, because the configuration's value may then
        # have come from another run.
        is_stated_by_run = getattr(run.revision.manifest, name) is not None
        if is_stated_by_run and (updates[name] is None or is_shared):
            del updates[name]
    updates["submission_id"] = run.id_in_files
    updates["model"] = _exported_model_name(configuration)
    # A real run gets None rather than False, so that its manifest has no `simulated` key at all.
    updates["simulated"] = True if run.simulated else None
    return replace(run.revision.manifest, **updates)


def _exported_model_name(configuration: Configuration) -> str:
    """Returns `model (effort)` if an import would read both back from that name, or else the model alone."""
    name_with_effort = str(configuration)
    splits_back = names.split_effort(name_with_effort) == (configuration.model, configuration.effort)
    if splits_back and len(name_with_effort) <= names.MAX_LENGTH:
        return name_with_effort
    return configuration.model


def _corrections(run: Run, scores_by_task: dict[str, object]) -> Corrections:
    """Returns the strikes, disqualifications and flags that concern the exported tasks."""
    tasks_with_outcomes = [task_id for task_id, score in scores_by_task.items() if isinstance(score, dict)]
    strikes: dict[str, dict[str, str]] = defaultdict(dict)
    for strike in Strike.objects.active().filter(task__in=tasks_with_outcomes):
        strikes[strike.task_id][strike.test] = strike.explanation

    # A site that imports the entry works these flags out for itself.
    derived_codes = [*CODES_FROM_TEST_CHECKS, FlagCode.DISQUALIFIED]
    flags: dict[str, dict[FlagCode, str]] = defaultdict(dict)
    for flag in run.revision.flags.filter(task__in=scores_by_task).exclude(code__in=derived_codes):
        flags[str(flag.task_id)][FlagCode(flag.code)] = shortened(flag.message, MAX_REASON_LENGTH)

    # Headline figures have no task scores, but they cover every task of their board.
    covered_tasks = scores_by_task if run.revision.has_task_scores else task_ids_of(run.board)
    disqualifications = {
        task_id: reason
        for task_id, reason in run.disqualification_reasons().items()
        if task_id in covered_tasks
    }
    return Corrections(strikes=dict(strikes), disqualifications=disqualifications, flags=dict(flags))


def _headline_figures(run: Run) -> ReportedFigures | None:
    """Returns the published totals of a run that has no per-task results, and None for any other run."""
    if run.revision.has_task_scores:
        return None
    headline = run.revision.headline
    return ReportedFigures(**{name: getattr(headline, name) for name in ReportedFigures.__struct_fields__})


def board_export(board: Board) -> dict[str, Any]:
    """Returns the board's ranked rows in the form of the registry's leaderboard.json."""
    board_standings = standings(board)
    # The task ids are passed as a list, not as a join, so that the database can sum the tokens from an index.
    results = all_results_on(board).filter(task__in=list(board.tasks.values_list("id", flat=True)))
    tokens_by_revision = dict(results.values_list("revision").annotate(Sum("tokens")))

    change_times = [scored_run.run.revision.created for scored_run in board_standings.scored_runs]
    newest_event_time = Event.objects.public().values_list("time", flat=True).first()
    if newest_event_time:
        change_times.append(newest_event_time)

    export: dict[str, Any] = {"updated": max(change_times).date().isoformat() if change_times else None}
    if board.simulated:
        export["simulated"] = True
    export["entries"] = [
        _board_entry(row, board_standings.task_count, tokens_by_revision)
        for row in board_standings.ranked_rows
    ]
    return export


def _board_entry(row: Row, task_count: int, tokens_by_revision: dict[int, int | None]) -> dict[str, Any]:
    """Returns one row as the registry has it, where cost, calls and tokens are totals for a whole run."""
    configuration = row.configuration
    figures = row.figures
    runs = [scored_run.run for scored_run in row.scored_runs]
    token_totals = [tokens_by_revision.get(run.revision_id) for run in runs]
    known_token_totals = [total for total in token_totals if total is not None]

    # The registry shows a model's name as it was submitted, so a row of one run uses that name, unless an
    # admin has edited the configuration.
    model_name = str(configuration)
    if len(runs) == 1 and not configuration.edited:
        model_name = runs[0].revision.manifest.model or model_name

    return {
        "model": model_name,
        "provider": configuration.provider,
        "logo": f"{names.slug(configuration.provider)}.svg" if configuration.provider else None,
        "agent": configuration.agent,
        "resolved": round(figures.resolved, 1),
        "near_resolved": round(figures.almost, 1),
        "cost": None if figures.cost_per_task is None else round(figures.cost_per_task * task_count, 2),
        "calls": None if figures.calls_per_task is None else round(figures.calls_per_task * task_count),
        "tokens": round(sum(known_token_totals) / len(known_token_totals)) if known_token_totals else None,
        "details": f"data/details/{runs[0].id}",
        "mean_score": None if figures.pass_rate is None else round(figures.pass_rate, 1),
    }
