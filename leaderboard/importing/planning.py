"""Plans an import, by working out everything that publishing a draft would do. It writes nothing.

The same plan is what a preview shows and what `publish` carries out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from leaderboard.core.errors import ProblemCollector
from leaderboard.core.figures import Figures
from leaderboard.core.problems import Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.changes import Change
from leaderboard.importing.corrections import PlannedCorrections, disqualified_tasks, plan_corrections
from leaderboard.importing.drafts import Draft, load_drafts
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.placement import Placement, place
from leaderboard.importing.plan_warnings import (
    disqualification_warnings,
    draft_warnings,
    future_date_warnings,
    loss_warnings,
    same_system_warnings,
)
from leaderboard.models import Revision, Run
from leaderboard.queries.strike_forecasts import counting_after_strikes


@dataclass(frozen=True)
class ImportPlan:
    draft: Draft
    # `placement` says which run, configuration and board the draft goes to, and what it does to that run.
    placement: Placement
    # `corrections` are the strikes and disqualifications that publishing will make.
    corrections: PlannedCorrections
    # `run` has the values with which publishing will save it.
    run: Run
    # `figures` are those that the run will have on its board, after its strikes and disqualifications.
    figures: Figures
    # `scores` has the run's score on each of the board's tasks, and is empty for a headline run.
    scores: dict[str, float | None]
    warnings: list[Problem]
    # If the run stays as it is, this notice says why. It is also among the warnings.
    no_change_notice: Problem | None
    # The blocker says why the plan cannot be published. For example, the draft would overwrite a run's
    # results, and the admin has not set the `replace` option.
    blocker: Problem | None

    @property
    def keeps_published_revision(self) -> bool:
        """Whether the run stays as it is, apart from any corrections that the plan makes."""
        return self.placement.change.leaves_run_as_it_is

    @property
    def is_partial(self) -> bool:
        return self.figures.is_partial(len(self.placement.board_tasks))


def plan_import(
    draft: Draft, options: ImportOptions, known_runs: KnownRuns, *, keep_current_revision: bool = False
) -> ImportPlan:
    """Plans one draft. A plan may be published only within the write transaction that made it.

    If the draft repeats an earlier revision of its run, and the options do not ask to replace, the plan is
    blocked. With `keep_current_revision` it is not blocked, and the run keeps its current revision.
    """
    placement = place(draft, options, known_runs)
    if keep_current_revision and placement.change is Change.GO_BACK and not options.replace:
        placement = replace(placement, change=Change.KEEP_CURRENT_REVISION)
    corrections = plan_corrections(draft, placement, options)
    to_publish = _draft_to_publish(draft, placement)
    scores = _scores_after(to_publish, placement, corrections)
    figures = _figures(to_publish, scores)

    no_change_notice = _no_change_notice(placement, corrections)
    if no_change_notice:
        warnings = [no_change_notice]
    else:
        # The warnings about what the run would lose come first, because they matter most.
        sentences = loss_warnings(to_publish, placement, figures)
        sentences += disqualification_warnings(to_publish, placement)
        sentences += draft_warnings(draft, placement.run_id, known_runs)
        sentences += same_system_warnings(placement, known_runs)
        sentences += future_date_warnings(draft, placement)
        warnings = [Problem(sentence) for sentence in sentences]
    if not no_change_notice or corrections.changes_scores:
        warnings += corrections.warnings
    warnings += [Problem(warning) for warning in placement.warnings]

    return ImportPlan(
        draft=draft,
        placement=placement,
        corrections=corrections,
        run=_run_after(to_publish.revision, placement, draft),
        figures=figures,
        scores=scores,
        warnings=warnings,
        no_change_notice=no_change_notice,
        blocker=None if options.replace or no_change_notice else placement.objection,
    )


def plan_imports(
    drafts: Iterable[tuple[Draft, ImportOptions]], *, keep_current_revision: bool = False
) -> list[ImportPlan]:
    """Plans drafts that are published together, each as if those before it were published already."""
    known_runs = KnownRuns()
    problems = ProblemCollector()
    plans = []
    for draft, options in drafts:
        with problems.collecting():
            plan = plan_import(draft, options, known_runs, keep_current_revision=keep_current_revision)
            plans.append(plan)
            if plan.blocker is None and not plan.keeps_published_revision:
                known_runs.add(plan.run, plan.scores)
    problems.raise_any()
    return plans


def _draft_to_publish(draft: Draft, placement: Placement) -> Draft:
    """Returns the revision that the run will have, with its results. It may be one that the run has had."""
    # If the run already has a revision with the draft's results, that revision is published instead. This
    # site may have verified it, and publishing the draft would lose the verification.
    stored_revision = placement.identical_revision
    if placement.existing_run and placement.change is Change.KEEP_CURRENT_REVISION:
        stored_revision = placement.existing_run.revision
    return load_drafts([stored_revision.pk])[stored_revision.pk] if stored_revision else draft


def _no_change_notice(placement: Placement, corrections: PlannedCorrections) -> Problem | None:
    if placement.change is Change.NONE:
        outcome = "Only the corrections are new." if corrections.changes_scores else "Nothing changes."
        return Problem(f"These results are already there, as {placement.run_id}. {outcome}")
    if placement.change is Change.KEEP_CURRENT_REVISION:
        return placement.objection
    return None


def _run_after(revision: Revision, placement: Placement, draft: Draft) -> Run:
    """Returns the run as it will be once `revision` is its published one, without saving it."""
    existing_run = placement.existing_run
    if existing_run and placement.change.leaves_run_as_it_is:
        return existing_run
    is_admins_choice = placement.change.needs_replace and draft.revision.origin != Revision.Origin.SYNC
    run = Run(
        id=placement.run_id,
        configuration=placement.configuration,
        board=placement.board,
        revision=revision,
        pinned=is_admins_choice,
    )
    if existing_run:
        run.withdrawn = existing_run.withdrawn
        run.withdrawal_reason = existing_run.withdrawal_reason
    return run


def _scores_after(
    draft: Draft, placement: Placement, corrections: PlannedCorrections
) -> dict[str, float | None]:
    """Returns the score on each of the board's tasks, once the planned corrections are made."""
    if not draft.revision.has_task_scores:
        return {}
    zeroed_tasks = disqualified_tasks(placement.run_id).union(corrections.disqualifications)
    scores: dict[str, float | None] = dict.fromkeys(sorted(placement.board_tasks))
    for result in draft.results:
        task_id = result.task_id
        if task_id not in scores or result.score is None:
            continue
        if task_id in zeroed_tasks:
            scores[task_id] = 0.0
        elif task_id in corrections.strikes and result.outcomes:
            counting = counting_after_strikes(task_id, corrections.strikes[task_id])
            scores[task_id] = counting.tally(result.outcomes).score
        else:
            scores[task_id] = result.score
    return scores


def _figures(draft: Draft, scores: dict[str, float | None]) -> Figures:
    if not draft.revision.has_task_scores:
        return draft.revision.headline.figures
    results_on_board = [result for result in draft.results if result.task_id in scores]
    return Figures.from_task_values(
        len(scores),
        scores=scores.values(),
        costs=[result.cost for result in results_on_board],
        calls=[result.calls for result in results_on_board],
    )
