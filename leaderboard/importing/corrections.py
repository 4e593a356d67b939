"""Chooses the strikes and disqualifications that publishing a draft applies on this site.

They come from an exported run's files, and from an admin's verdicts on the draft.
"""

from dataclasses import dataclass, field, replace

from leaderboard.core.display import first_few, plural
from leaderboard.core.problems import Code, Problem
from leaderboard.formats import layout
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.import_options import APPLY_STRIKES, IGNORE_STRIKES, ImportOptions
from leaderboard.importing.changes import Change
from leaderboard.importing.drafts import Draft
from leaderboard.importing.placement import Placement
from leaderboard.models import Disqualification, Event, Result, Revision, Run
from leaderboard.queries.review.verdicts import verdicts_by_revision
from leaderboard.queries.strikes import known_tests, struck_tests


@dataclass(frozen=True)
class PlannedCorrections:
    # Each task on which the run is disqualified maps to the reason.
    disqualifications: dict[str, str] = field(default_factory=dict)
    # The reason for each strike is at `strikes[task_id][test_name]`.
    strikes: dict[str, dict[str, str]] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def changes_scores(self) -> bool:
        return bool(self.disqualifications or self.strikes)


def plan_corrections(draft: Draft, placement: Placement, options: ImportOptions) -> PlannedCorrections:
    """Returns the strikes and disqualifications that publishing the draft will apply."""
    from_files = _corrections_from_files(draft, placement, options)
    from_verdicts = _disqualifications_from_verdicts(draft, placement)
    if not from_verdicts:
        return from_files
    warning = Problem(f"An admin’s verdict disqualifies this run on {first_few(list(from_verdicts))}.")
    return replace(
        from_files,
        disqualifications=from_files.disqualifications | from_verdicts,
        warnings=[*from_files.warnings, warning],
    )


def _disqualifications_from_verdicts(draft: Draft, placement: Placement) -> dict[str, str]:
    """Returns the tasks that an admin disqualified while reviewing the draft, each with the reason.

    Tasks on which the run is already disqualified are left out.
    """
    # A draft that is not saved has no verdicts, because no admin has seen it. Any suspicion about its
    # agent's conduct is reviewed after it is published.
    if not draft.is_saved or placement.change is Change.KEEP_CURRENT_REVISION:
        return {}
    verdicts = verdicts_by_revision([draft.revision])[draft.revision.pk]
    reason_by_task = {verdict.task_id: verdict.reason for verdict in verdicts if verdict.disqualifies}
    task_ids = draft.scored_tasks.intersection(reason_by_task) - disqualified_tasks(placement.run_id)
    return {task_id: reason_by_task[task_id] for task_id in sorted(task_ids)}


def _corrections_from_files(draft: Draft, placement: Placement, options: ImportOptions) -> PlannedCorrections:
    corrections = draft.revision.corrections
    if corrections == Corrections():
        return PlannedCorrections()
    if draft.revision.origin == Revision.Origin.SYNC:
        warning = Problem(f"A sync does not apply its {layout.CORRECTIONS_FILE}. Import it to have that.")
        return PlannedCorrections(warnings=[warning])
    # Importing the same files again applies corrections only if the admin asks for their strikes.
    if placement.change.leaves_run_as_it_is and options.strikes != APPLY_STRIKES:
        return PlannedCorrections()

    warnings = []
    disqualifications = _new_disqualifications(draft, corrections, placement)
    if disqualifications:
        warnings.append(Problem(f"The files disqualify this run on {first_few(list(disqualifications))}."))
    strikes = _new_strikes(draft, corrections)
    if strikes:
        applies_strikes = _should_apply_strikes(list(strikes), placement, options)
        warnings.append(_strike_warning(strikes, options, applies_strikes))
        if not applies_strikes:
            strikes = {}
    return PlannedCorrections(disqualifications=disqualifications, strikes=strikes, warnings=warnings)


def disqualified_tasks(run_id: str) -> set[str]:
    return set(Disqualification.objects.filter(run=run_id).values_list("task", flat=True))


def _new_disqualifications(draft: Draft, corrections: Corrections, placement: Placement) -> dict[str, str]:
    """Returns the tasks that the imported files newly disqualify the run on, each with the reason."""
    if placement.change is Change.KEEP_CURRENT_REVISION:
        return {}
    # Headline figures have no task scores, but they cover every task of their board.
    covered_tasks = draft.scored_tasks if draft.revision.has_task_scores else placement.board_tasks
    task_ids = covered_tasks.intersection(corrections.disqualifications) - disqualified_tasks(
        placement.run_id
    )
    return {task_id: corrections.disqualifications[task_id] for task_id in sorted(task_ids)}


def _new_strikes(draft: Draft, corrections: Corrections) -> dict[str, dict[str, str]]:
    """Returns the strikes in the imported files, except those on unknown tests or on tests already struck."""
    strikes = {}
    for result in sorted(draft.results, key=lambda result: result.task_id):
        reason_by_test = corrections.strikes.get(result.task_id)
        if not reason_by_test or result.score is None:
            continue
        existing_tests = known_tests(result.task_id)
        if result.outcomes:
            # The draft may not be saved yet, and it can have tests that no stored result has.
            existing_tests.update(result.outcomes.unlisted)
        strikable_tests = existing_tests - struck_tests(result.task_id)
        new_strikes = {test: reason for test, reason in reason_by_test.items() if test in strikable_tests}
        if new_strikes:
            strikes[result.task_id] = new_strikes
    return strikes


def _should_apply_strikes(task_ids: list[str], placement: Placement, options: ImportOptions) -> bool:
    """Whether to apply the files' strikes. `options.strikes` has the admin's choice, if one was made."""
    if options.strikes:
        return options.strikes == APPLY_STRIKES
    return not _strikes_need_consent(task_ids, placement)


def _strike_warning(strikes: dict[str, dict[str, str]], options: ImportOptions, are_applied: bool) -> Problem:
    count = sum(len(tests) for tests in strikes.values())
    summary = f"The files carry {plural(count, 'strike')} on {first_few(list(strikes))}"
    if options.strikes == IGNORE_STRIKES:
        return Problem(f"{summary}, left out as asked.")
    if not are_applied:
        return Problem(
            f"{summary}, left out because a strike applies to every run, and other results or decisions "
            "here would change.",
            code=Code.STRIKES_LEFT_OUT,
            field="strikes",
        )
    return Problem(
        f"{summary}. They raise or lower this run's score, and apply to the whole site.",
        code=Code.STRIKES_APPLIED,
        field="strikes",
    )


def _strikes_need_consent(task_ids: list[str], placement: Placement) -> bool:
    """Whether strikes on these tasks may be applied only if an admin asks for them.

    That is so if they could change another run's score, or bring back a strike that an admin undid. It is
    also so if the run's board is hidden, because strikes are public and could reveal that the run exists.
    """
    if not placement.board.public:
        return True
    other_runs = Run.objects.filter(board__simulated=False).exclude(pk=placement.run_id)
    other_results = Result.objects.filter(revision__in=other_runs.values("revision"), task__in=task_ids)
    undone_strikes = Event.objects.undoing_strikes_on(task_ids)
    other_results_with_outcomes = other_results.exclude(packed=None)
    return other_results_with_outcomes.exists() or undone_strikes.exists()
