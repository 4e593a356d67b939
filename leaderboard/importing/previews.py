"""Publishing a draft, or rehearsing that, with the report that the command, the page and the API all show."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from leaderboard.actions.duplicates import copied_from
from leaderboard.actions.transactions import rehearsing, write_transaction
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import RESOLVED
from leaderboard.core.flags import LEGACY_ROUNDING, FlagCode
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.corrections import apply_corrections
from leaderboard.importing.placement import Change, Placement, place
from leaderboard.importing.publishing import changes_nothing, publish
from leaderboard.models import Revision, Run
from leaderboard.queries.results import run_results
from leaderboard.queries.runs import RunSummary, run_summary

_FLAGS_IN_FULL = 3


@dataclass(frozen=True)
class TaskChange:
    task: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Report:
    placement: Placement
    after: RunSummary
    # The run as it was, if this replaces it.
    before: RunSummary | None
    # The largest first.
    task_changes: list[TaskChange]
    not_attempted: list[str]
    changes_nothing: bool
    warnings: list[str]

    @property
    def needs_replace_to_go_back(self) -> bool:
        return self.changes_nothing and self.placement.change is Change.GO_BACK

    @property
    def already_there(self) -> str:
        run_id = self.placement.run_id
        if self.placement.change is Change.GO_BACK:
            return (
                f"These results are already there, as an earlier revision of {run_id}. "
                "To go back to it, ask to replace (--replace)."
            )
        return f"These results are already there, as {run_id}. Nothing changes."


@dataclass(frozen=True)
class Preview:
    report: Report | None
    warnings: list[str]
    # What must be settled before it can be published.
    blockers: list[str] = field(default_factory=list)
    # None while it has no model, and so no id.
    run_id: str | None = None


def publish_and_report(draft: Revision, options: ImportOptions) -> Report:
    with write_transaction():
        placement = place(draft, options)
        warnings, corrections = warnings_of(draft, placement.run_id), draft.corrections
        unchanged = changes_nothing(placement, options)
        before = run_summary(placement.run, placement.run.board) if placement.run and not unchanged else None
        earlier = _scores(before.run) if before else {}
        publish(draft, options)
        run = Run.objects.with_details().get(pk=placement.run_id)
        if not unchanged or options.strikes == "apply":
            warnings += apply_corrections(run, corrections, options)
        scores = _scores(run)
        changes = [
            TaskChange(t, earlier.get(t), s)
            for t, s in scores.items()
            if earlier and _differ(earlier.get(t), s)
        ]
        changes.sort(key=lambda change: -abs((change.after or 0) - (change.before or 0)))
        not_attempted = [task for task, score in scores.items() if score is None]
        after = run_summary(run, run.board)
        if before and before.rank and after.partial:
            warnings.append(
                f"{run.id} had the rank {before.rank}. These results are partial, so it loses its rank."
            )
    report = Report(placement, after, before, changes, not_attempted, unchanged, placement.warnings)
    return replace(report, warnings=([report.already_there] if unchanged else warnings) + placement.warnings)


def preview(draft_id: int, options: ImportOptions) -> Preview:
    """Shows the figures even while something stands in the way of publishing."""
    forced = replace(options, replace=True)
    attempts = (options, forced, forced.edited({"model": "Unnamed"}))
    blockers: list[str] = []
    for attempt in attempts:
        try:
            with rehearsing():
                report = publish_and_report(Revision.objects.get(pk=draft_id), attempt)
        except LeaderboardError as error:
            blockers = blockers or error.messages
        else:
            if report.needs_replace_to_go_back:
                blockers = [report.already_there]
                continue
            run_id = report.placement.run_id
            return Preview(
                report, report.warnings, blockers, None if run_id == "unnamed" and blockers else run_id
            )
    return Preview(None, warnings_of(Revision.objects.get(pk=draft_id), ""), blockers)


def _differ(before: float | None, after: float | None) -> bool:
    """By more than a legacy score's rounding."""
    if before is None or after is None:
        return before is not after
    return abs(before - after) > LEGACY_ROUNDING or (before >= RESOLVED) != (after >= RESOLVED)


def _scores(run: Run) -> dict[str, float | None]:
    return {row.task.id: row.score for row in run_results(run, run.board)}


def warnings_of(draft: Revision, run_id: str) -> list[str]:
    warnings = list(draft.warnings)
    for code, group in groupby(draft.flags.order_by("code", "task"), key=lambda flag: flag.code):
        flags = list(group)
        warnings += [f"{flag.task_id}: {flag.message}" for flag in flags[:_FLAGS_IN_FULL]]
        if rest := [str(flag.task_id) for flag in flags[_FLAGS_IN_FULL:]]:
            warnings.append(
                f"{FlagCode(code).label}, on {plural(len(rest), 'more task')}: {first_few(rest, 200)}."
            )
    if others := copied_from(draft, run_id):
        warnings.append(f"The results are identical to those of {first_few(others)}.")
    return warnings
