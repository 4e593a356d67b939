"""Builds previews, which show an admin what an import would do, without writing or locking anything."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.flags import LEGACY_SCORE_TOLERANCE
from leaderboard.core.problems import Code, Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.drafts import Draft
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.plan_warnings import draft_warnings
from leaderboard.importing.planning import ImportPlan, plan_import
from leaderboard.importing.ranking import RankForecaster
from leaderboard.queries.results import run_results
from leaderboard.queries.runs import RunSummary, published_differences, published_headlines, run_summary

# Results that name no model are previewed under this name, so that their figures can still be shown.
_PLACEHOLDER_MODEL = "Unnamed"


@dataclass(frozen=True)
class Preview:
    # There is no plan if planning refuses the draft, for instance because its board does not exist.
    plan: ImportPlan | None = None
    # This is the rank that the run would take if the draft were published.
    rank: int | None = None
    # The run's id is made from its model's name unless an id is stated. With neither, this is None.
    run_id: str | None = None
    # Blockers must be settled before the draft can be published.
    blockers: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class TaskChange:
    """A run's score on one task before and after a replacement. None means that it has no score."""

    task: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Replacement:
    """How a planned run differs from the published run that it would replace."""

    before: RunSummary
    # The largest change comes first.
    task_changes: list[TaskChange]


def preview_drafts(drafts: Iterable[tuple[Draft, ImportOptions]]) -> list[Preview]:
    """Previews each draft as if it alone were published."""
    known_runs = KnownRuns()
    forecaster = RankForecaster()
    return [_preview(draft, options, known_runs, forecaster) for draft, options in drafts]


def _preview(
    draft: Draft, options: ImportOptions, known_runs: KnownRuns, forecaster: RankForecaster
) -> Preview:
    try:
        plan = plan_import(draft, options, known_runs)
    except LeaderboardError as error:
        return _preview_of_refused(draft, options, error, known_runs, forecaster)
    return Preview(
        plan=plan,
        rank=forecaster.ranks_after([plan])[plan.run.id],
        run_id=plan.run.id,
        blockers=[plan.blocker] if plan.blocker else [],
        warnings=plan.warnings,
    )


def _preview_of_refused(
    draft: Draft,
    options: ImportOptions,
    refusal: LeaderboardError,
    known_runs: KnownRuns,
    forecaster: RankForecaster,
) -> Preview:
    """Previews a draft that cannot be planned. If it lacks only a model or an id, its figures are shown."""
    lacks_name = refusal.code in (Code.NO_MODEL, Code.NO_ID)
    plan = _plan_with_placeholder_model(draft, options, known_runs) if lacks_name else None
    if plan is None:
        warnings = [Problem(warning) for warning in draft_warnings(draft, "", known_runs)]
        return Preview(blockers=refusal.problems, warnings=warnings)
    has_stated_id = options.id or plan.placement.manifest.submission_id
    return Preview(
        plan=plan,
        rank=forecaster.ranks_after([plan])[plan.run.id],
        run_id=plan.run.id if has_stated_id else None,
        blockers=refusal.problems,
        warnings=plan.warnings,
    )


def _plan_with_placeholder_model(
    draft: Draft, options: ImportOptions, known_runs: KnownRuns
) -> ImportPlan | None:
    """Plans the draft under a placeholder for its model's name, or returns None if that fails too."""
    try:
        return plan_import(draft, options.edited({"model": _PLACEHOLDER_MODEL}), known_runs)
    except LeaderboardError:
        return None


def differing_figures_published_elsewhere(plan: ImportPlan) -> dict[str, str]:
    """Returns the figures that were published elsewhere for the run, as in the official table, by name.

    Only those that differ from the plan's figures are included.
    """
    headline = published_headlines([plan.run], plan.placement.board).get(plan.run.id)
    return published_differences(plan.run, plan.figures, headline)


def replacement_by(plan: ImportPlan) -> Replacement | None:
    """Returns what the plan would change in a published run, or None if it replaces nothing."""
    run = plan.placement.existing_run
    if run is None or plan.keeps_published_revision:
        return None
    scores_before = {result.task.id: result.score for result in run_results(run, run.board)}
    task_changes = []
    # A run of headline figures has no task scores to compare with.
    if scores_before:
        for task_id, score in plan.scores.items():
            if _scores_differ(scores_before.get(task_id), score):
                task_changes.append(TaskChange(task=task_id, before=scores_before.get(task_id), after=score))
    task_changes.sort(key=lambda change: abs((change.after or 0) - (change.before or 0)), reverse=True)
    return Replacement(before=run_summary(run, run.board), task_changes=task_changes)


def _scores_differ(before: float | None, after: float | None) -> bool:
    """Whether two scores differ by more than rounding, or only one of them resolves the task."""
    if before is None or after is None:
        return before != after
    only_one_resolves = (before >= MIN_RESOLVED_SCORE) != (after >= MIN_RESOLVED_SCORE)
    return abs(before - after) > LEGACY_SCORE_TOLERANCE or only_one_resolves
