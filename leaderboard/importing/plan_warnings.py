"""Writes the warnings of an import plan, which say what an admin should know before publishing it.

A `Placement` says where the plan would put the draft: under which run id, board and configuration.
"""

from datetime import timedelta
from itertools import groupby

from django.utils import timezone

from leaderboard.core.display import first_few, plural, task_percent
from leaderboard.core.figures import Figures
from leaderboard.core.flags import FlagCode
from leaderboard.importing.drafts import Draft
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.placement import Placement
from leaderboard.models import Result
from leaderboard.queries.disqualifications import (
    unapplied_disqualifications,
    unapplied_disqualifications_warning,
)
from leaderboard.queries.identity import System
from leaderboard.queries.near_copies import describe_near_copy
from leaderboard.queries.runs import run_summary

# Of the flags with one code, only this many get a warning each. The others share one, which lists their
# tasks.
_MAX_FLAGS_IN_FULL = 3
_MAX_NAMED_TASKS = 200


def draft_warnings(draft: Draft, run_id: str, known_runs: KnownRuns) -> list[str]:
    """Returns the warnings that do not depend on the board: faults in the files, and signs of a copy."""
    return file_warnings(draft) + _copy_warnings(draft, run_id, known_runs)


def file_warnings(draft: Draft) -> list[str]:
    """Returns the warnings about the draft's files. They reveal no other run, so a team may see them."""
    return [*draft.revision.warnings, *_flag_warnings(draft)]


def _flag_warnings(draft: Draft) -> list[str]:
    warnings = []
    flags = sorted(draft.flags, key=lambda flag: (flag.code, flag.task_id or ""))
    for code, group in groupby(flags, key=lambda flag: flag.code):
        flags_of_code = list(group)
        warnings += [f"{flag.task_id}: {flag.message}" for flag in flags_of_code[:_MAX_FLAGS_IN_FULL]]
        more_tasks = [str(flag.task_id) for flag in flags_of_code[_MAX_FLAGS_IN_FULL:]]
        if more_tasks:
            count = plural(len(more_tasks), "more task")
            warnings.append(f"{FlagCode(code).label}, on {count}: {first_few(more_tasks, _MAX_NAMED_TASKS)}.")
    return warnings


def _copy_warnings(draft: Draft, run_id: str, known_runs: KnownRuns) -> list[str]:
    """Returns a warning if the draft's results are the same as another run's, or nearly so."""
    identical_runs = known_runs.other_runs_with(draft.revision.results_hash, run_id)
    if identical_runs:
        return [f"The results are identical to those of {first_few(identical_runs)}."]
    near_copies = known_runs.near_copies_of(draft, run_id)
    if not near_copies:
        return []
    nearest_run_id = max(near_copies, key=lambda other_id: near_copies[other_id].close_task_count)
    return [f"This may be a near copy. {describe_near_copy(near_copies[nearest_run_id], nearest_run_id)}"]


def loss_warnings(draft: Draft, placement: Placement, figures: Figures) -> list[str]:
    """Returns warnings if the draft replaces a run that would then lose some task scores, or its rank.

    `figures` are the draft's, over the board's tasks.
    """
    run = placement.existing_run
    if run is None:
        return []
    warnings = []
    stored_results = Result.objects.filter(revision=run.revision_id).exclude(score=None).order_by("task")
    dropped_tasks = [
        f"{task_id} ({task_percent(score)})"
        for task_id, score in stored_results.values_list("task", "score")
        if task_id not in draft.scored_tasks
    ]
    if dropped_tasks:
        warnings.append(
            f"These results lack {plural(len(dropped_tasks), 'task')} on which {run.id} has a score now, "
            f"which it loses: {first_few(dropped_tasks, _MAX_NAMED_TASKS)}."
        )
    if figures.is_partial(len(placement.board_tasks)):
        rank = run_summary(run, run.board).rank
        if rank is not None:
            warnings.append(f"{run.id} had the rank {rank}. These results are partial, so it loses its rank.")
    return warnings


def disqualification_warnings(draft: Draft, placement: Placement) -> list[str]:
    """Returns a warning if headline figures would replace a run that is disqualified on some task.

    Headline figures have no task score to set to 0, so the disqualification would no longer lower them.
    """
    if draft.revision.has_task_scores:
        return []
    disqualifications = unapplied_disqualifications([placement.run_id], placement.board)[placement.run_id]
    return [unapplied_disqualifications_warning(disqualifications)] if disqualifications else []


def same_system_warnings(placement: Placement, known_runs: KnownRuns) -> list[str]:
    """Returns a warning if a new run would give its board a second row of one model, effort and agent."""
    if placement.existing_run or not placement.configuration_is_new:
        return []
    system = System.from_configuration(placement.configuration)
    same_system_slugs = {
        run.configuration_id
        for run in known_runs.runs.values()
        if run.board_id == placement.board.slug
        and not run.withdrawn
        and system.matches(System.from_configuration(run.configuration))
    }
    if not same_system_slugs:
        return []
    listed_slugs = first_few(sorted(same_system_slugs))
    if len(same_system_slugs) == 1:
        rows_phrase = f"a row for {system}, with the configuration {listed_slugs}"
        choice = "that configuration"
    else:
        rows_phrase = f"{len(same_system_slugs):,} rows for {system}, with the configurations {listed_slugs}"
        choice = "one of those configurations"
    return [
        f"The board already has {rows_phrase}. "
        f"This makes another row. If it is one more run of the same thing, choose {choice}."
    ]


def future_date_warnings(draft: Draft, placement: Placement) -> list[str]:
    dates = {"The model's release date": placement.manifest.release_date}
    if not draft.revision.has_task_scores:
        dates["The date of publication"] = draft.revision.headline.date
    # Tomorrow's date is accepted, because it is already today in time zones ahead of the site's.
    latest_accepted_day = timezone.localdate() + timedelta(days=1)
    return [
        f"{label}, {day}, is in the future."
        for label, day in dates.items()
        if day and day > latest_accepted_day
    ]
