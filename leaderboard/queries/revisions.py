"""Describes a run's revisions to staff, and checks whether the run may go back to one of them.

A run "goes back" to a revision when an admin publishes that revision again, in place of the current one.
"""

from dataclasses import dataclass

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import Figures
from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.models import Configuration, Revision, Run
from leaderboard.queries import eligibility
from leaderboard.queries.disqualifications import (
    unapplied_disqualifications,
    unapplied_disqualifications_warning,
)
from leaderboard.queries.identity import System, is_another_system
from leaderboard.queries.scored_runs import score_runs


@dataclass(frozen=True)
class RevisionSummary:
    revision: Revision
    # For a revision with task scores, `figures` is computed over the board that the run is on now. For one
    # with only totals, it is those totals as they were published.
    figures: Figures
    is_partial: bool
    # `refusal` says why the run cannot go back to the revision, and is blank if it can.
    refusal: str
    # An admin must accept `warning` before going back to the revision, unless it is blank.
    warning: str


def revision_summaries(run: Run) -> list[RevisionSummary]:
    """Returns a summary of each of the run's revisions, newest first."""
    run_at_each_revision = [
        Run(id=run.id, board=run.board, configuration=run.configuration, revision=revision)
        for revision in run.revisions.select_related("headline__board")
    ]
    task_count = run.board.tasks.count()
    summaries = []
    for scored_run in score_runs(run_at_each_revision, run.board):
        revision = scored_run.run.revision
        summaries.append(
            RevisionSummary(
                revision=revision,
                figures=scored_run.figures,
                is_partial=scored_run.figures.is_partial(task_count),
                refusal=_why_not_go_back(run, revision),
                warning=going_back_warning(run, revision),
            )
        )
    return summaries


def _why_not_go_back(run: Run, revision: Revision) -> str:
    try:
        check_going_back(run, revision)
    except LeaderboardError as error:
        return error.problems[0].page_text
    return ""


def check_going_back(run: Run, revision: Revision) -> None:
    """Refuses a revision that does not fit the run's present board, or its present configuration."""
    eligibility.check_revision_fits(run.board, revision)
    if is_another_system(revision.manifest, run):
        raise LeaderboardError(
            f"This revision is of {System.from_manifest(revision.manifest)}, and {run.id} is now a run of "
            f"{System.from_configuration(run.configuration)}. To publish those results under their own "
            "names, import their files again and ask to replace the run."
        )
    _check_other_runs_gain_no_departure(run, revision)


def _check_other_runs_gain_no_departure(run: Run, revision: Revision) -> None:
    """Refuses a revision that would add a departure to a configuration that other runs share.

    A departure, such as internet access, would then show on those runs too, although they did not state it.
    """
    configuration = run.configuration
    stated_set_up = {name: getattr(revision.manifest, name) for name in SET_UP_FIELDS}
    new_departures = set(Configuration(**stated_set_up).departures) - set(configuration.departures)
    if new_departures and configuration.runs.exclude(pk=run.pk).exists():
        raise LeaderboardError(
            f"This revision had {', '.join(sorted(new_departures))}, and the other runs of "
            f"{configuration.slug} did not state that. Move the run to a configuration of its own first. "
            "If all of the runs had that set-up, edit the configuration first."
        )


def going_back_warning(run: Run, revision: Revision) -> str:
    """Returns a warning if the run has disqualifications that the revision cannot apply, or else a blank.

    A disqualification sets one task's score to 0, and a revision with only totals has no task scores.
    """
    if revision.has_task_scores:
        return ""
    disqualifications = unapplied_disqualifications([run.id], run.board)[run.id]
    return unapplied_disqualifications_warning(disqualifications) if disqualifications else ""
