"""What an admin is shown of an import plan. Reading a preview writes nothing and takes no lock."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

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
_PLACEHOLDER_RUN_ID = "unnamed"


@dataclass(frozen=True)
class Preview:
    # There is no plan if the draft cannot be placed, for instance because its board does not exist.
    plan: ImportPlan | None = None
    rank: int | None = None
    # There is no id while the draft names no model to make one from.
    run_id: str | None = None
    # Blockers must be settled before the draft can be published.
    blockers: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class TaskChange:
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
        if error.code in (Code.NO_MODEL, Code.NO_ID) and options.details.model != _PLACEHOLDER_MODEL:
            unnamed_preview = _preview(
                draft, options.edited({"model": _PLACEHOLDER_MODEL}), known_runs, forecaster
            )
            run_id = None if unnamed_preview.run_id == _PLACEHOLDER_RUN_ID else unnamed_preview.run_id
            return replace(unnamed_preview, run_id=run_id, blockers=error.problems)
        warnings = [Problem(warning) for warning in draft_warnings(draft, "", known_runs)]
        return Preview(blockers=error.problems, warnings=warnings)
    return Preview(
        plan=plan,
        rank=forecaster.rank_of(plan),
        run_id=plan.run.id,
        blockers=[plan.blocker] if plan.blocker else [],
        warnings=plan.warnings,
    )


def differences_from_published(plan: ImportPlan) -> dict[str, str]:
    """Returns those of the run's published headline figures from which the plan's figures differ."""
    headline = published_headlines([plan.run], plan.placement.board).get(plan.run.id)
    return published_differences(plan.run, plan.figures, headline)


def replacement_by(plan: ImportPlan) -> Replacement | None:
    """Returns what the plan would change in a published run, or None if it replaces nothing."""
    run = plan.placement.existing_run
    if run is None or plan.changes_nothing:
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
    """Whether two scores differ by more than a legacy score's rounding, or only one resolves its task."""
    if before is None or after is None:
        return before != after
    only_one_resolves = (before >= MIN_RESOLVED_SCORE) != (after >= MIN_RESOLVED_SCORE)
    return abs(before - after) > LEGACY_SCORE_TOLERANCE or only_one_resolves
