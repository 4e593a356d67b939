"""A run as a registry entry, and a board as the registry's compiler writes it."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.db.models import Sum

from leaderboard.core import bitset, names
from leaderboard.core.counting import Counting
from leaderboard.core.display import shortened
from leaderboard.core.flags import TEST_CODES, FlagCode
from leaderboard.core.metrics import METRICS
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.formats.corrections import MAX_REASON_LENGTH, Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.registry_entry import entry_files
from leaderboard.models import Board, Configuration, Event, Run, Strike, TaskSuite
from leaderboard.queries.standings import Row, standings
from leaderboard.queries.tasks import results_on


def run_export(run: Run, whole: bool = True) -> dict[str, bytes]:
    """Built from the database, never from the raw files. Unless `whole`, only its own board's tasks."""
    stats: dict[str, dict[str, object]] = defaultdict(dict)
    results = run.revision.results.order_by("task")
    for result in results if whole else results.filter(task__boards=run.board):
        if result.outcomes is not None:
            stats["score"][result.task_id] = _passes(result.task_id, result.outcomes)
        elif result.reported_score is not None:
            stats["score"][result.task_id] = result.reported_score
        for metric in METRICS:
            value = getattr(result, metric.name)
            if value is not None:
                stats[metric.name][result.task_id] = metric.to_exported(value)
        if result.language:
            stats["languages"][result.task_id] = result.language
    return entry_files(_manifest(run), stats, _corrections(run, stats["score"]), _headline(run))


def _passes(task: str, outcomes: Outcomes) -> dict[str, bool]:
    """As `programbench submit package` writes them. Absent tests stay out, and so stay flagged."""
    counting = Counting(TaskSuite.objects.get(pk=task).suite)
    tests, passed = counting.suite.names, set(bitset.to_positions(outcomes.passed))
    listed = {
        tests[at]: at in passed for at in bitset.to_positions(counting.counted(outcomes) & ~outcomes.absent)
    }
    return listed | {
        name: status is Status.PASSED for name, status in counting.counted_unlisted(outcomes).items()
    }


def _manifest(run: Run) -> Manifest:
    about = run.configuration
    shared = {name: value for name, value in vars(about).items() if hasattr(Manifest, name)}
    shared |= {"submission_id": run.id, "model": _model(about), "simulated": run.simulated or None}
    return replace(run.revision.manifest, **shared)


def _model(about: Configuration) -> str:
    """With its effort, where reading the name again would part the two."""
    fits = len(str(about)) <= names.MAX_LENGTH and names.split_effort(str(about)) == (
        about.model,
        about.effort,
    )
    return str(about) if fits else about.model


def _corrections(run: Run, scores: dict[str, object]) -> Corrections:
    strikes: dict[str, dict[str, str]] = defaultdict(dict)
    for strike in Strike.objects.active().filter(
        task__in=[t for t, s in scores.items() if isinstance(s, dict)]
    ):
        strikes[strike.task_id][strike.test] = strike.explanation
    flags: dict[str, dict[FlagCode, str]] = defaultdict(dict)
    for flag in run.revision.flags.filter(task__in=scores).exclude(
        code__in=[*TEST_CODES, FlagCode.DISQUALIFIED]
    ):
        flags[str(flag.task_id)][FlagCode(flag.code)] = shortened(flag.message, MAX_REASON_LENGTH)
    disqualified = run.disqualifications.filter(task__in=scores).values_list("task", "reason")
    return Corrections(dict(strikes), dict(disqualified), dict(flags))


def _headline(run: Run) -> ReportedFigures | None:
    if run.revision.has_tasks:
        return None
    return ReportedFigures(
        **{name: getattr(run.revision.headline, name) for name in ReportedFigures.__struct_fields__}
    )


def board_export(board: Board) -> dict[str, Any]:
    """Ranked rows only. Cost, calls and tokens are a run's totals."""
    table = standings(board)
    results = results_on(board, attempted=False).filter(task__boards=board)
    tokens = dict(results.values_list("revision").annotate(Sum("tokens")))
    changed = [
        *(scored_run.run.revision.created for scored_run in table.scored_runs),
        *Event.objects.public().values_list("time", flat=True)[:1],
    ]
    return {
        "updated": max(changed).date().isoformat() if changed else None,
        **({"simulated": True} if board.simulated else {}),
        "entries": [_entry(row, table.task_count, tokens) for row in table.results],
    }


def _entry(row: Row, task_count: int, tokens: dict[int, int | None]) -> dict[str, Any]:
    about, figures, first = row.configuration, row.figures, row.scored_runs[0].run
    known = [
        count
        for scored_run in row.scored_runs
        if (count := tokens.get(scored_run.run.revision_id)) is not None
    ]
    as_submitted = first.revision.manifest.model if len(row.scored_runs) == 1 and not about.edited else ""
    return {
        "model": as_submitted or str(about),
        "provider": about.provider,
        "logo": f"{names.slug(about.provider)}.svg" if about.provider else None,
        "agent": about.agent,
        "resolved": round(figures.resolved, 1),
        "near_resolved": round(figures.almost, 1),
        "cost": None if figures.cost_per_task is None else round(figures.cost_per_task * task_count, 2),
        "calls": None if figures.calls_per_task is None else round(figures.calls_per_task * task_count),
        "tokens": round(sum(known) / len(known)) if known else None,
        "details": f"data/details/{first.id}",
        "mean_score": None if figures.pass_rate is None else round(figures.pass_rate, 1),
    }
