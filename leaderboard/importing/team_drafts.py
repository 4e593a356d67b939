"""Holds the rules for a team's draft: what its files and options may claim, and when it may be published."""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import AnonymousUser

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code, Problem
from leaderboard.formats.import_options import IGNORE_STRIKES, ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Submission
from leaderboard.importing.planning import ImportPlan
from leaderboard.models import (
    Board,
    Configuration,
    PublicationRequest,
    Revision,
    Run,
    Team,
    UploadedRun,
    UploadPart,
)
from leaderboard.models.boards import BoardQuerySet
from leaderboard.queries.draft_options import options_for_staff, waiting_request
from leaderboard.queries.drafts import draft_as_run
from leaderboard.queries.identity import stated_fields


def boards_open_to_teams() -> BoardQuerySet:
    return Board.objects.filter(public=True, simulated=False).in_menu_order()


def configurations_of(team: Team) -> list[str]:
    """Returns the slugs of the configurations whose public runs are all the team's."""
    own_runs = Run.objects.public().of_team(team)
    runs_of_others = Run.objects.public().exclude(revision__team=team)
    unshared_runs = own_runs.exclude(configuration__in=runs_of_others.values("configuration"))
    return sorted(set(unshared_runs.values_list("configuration", flat=True)))


def check_submissions(submissions: Sequence[Submission]) -> None:
    for submission in submissions:
        if submission.manifest.simulated:
            raise LeaderboardError("These results are simulated, and a team can upload only real ones.")
        if submission.headline:
            raise LeaderboardError(
                "These are only headline figures. A team's run needs a result for each task."
            )


def check_options(team: Team, options: ImportOptions) -> None:
    """Refuses a board or a configuration that is not open to the team.

    A hidden board or configuration gets the same error as one that does not exist, so that it stays secret.
    """
    if options.id:
        names.checked_id(options.id, "The run's id")
    slugs = list(boards_open_to_teams().values_list("slug", flat=True))
    if options.board and options.board not in slugs:
        raise LeaderboardError(f"A team can choose among these boards: {', '.join(slugs)}.", field="board")
    if options.configuration and options.configuration not in configurations_of(team):
        raise LeaderboardError(
            "A run can join only a configuration whose published runs are all your team's.",
            field="configuration",
        )


def with_team_rules(team: Team, options: ImportOptions) -> ImportOptions:
    """Returns the options with the team as the submitter, and set to ignore any strikes in the files."""
    return options.edited({"submitter": team.name, "strikes": IGNORE_STRIKES})


def record_uploaded_run(team: Team, part: UploadPart) -> None:
    """Adds the draft to the team's count of runs uploaded for its board, if it has a score on that board."""
    run = draft_as_run(AnonymousUser(), part, part.run_id_as_draft)
    if run and run.revision.results.filter(task__boards=run.board).exclude(score=None).exists():
        UploadedRun.objects.record(team, part, run.board)


def options_to_publish_with(part: UploadPart) -> ImportOptions:
    """Returns the part's options. For a team's run, three are forced, whatever an admin has entered.

    The submitter is the team, and any strikes in the files are ignored. If this site gave the team feedback
    on the run's tasks, the set-up says that the agent had test feedback.
    """
    team = part.upload.team
    return with_team_rules(team, options_for_staff(part)) if team else part.import_options


def check_admin_may_edit(part: UploadPart) -> None:
    team = part.upload.team
    if team and not part.published and waiting_request(part) is None:
        raise LeaderboardError(
            f"{team} has no waiting request to publish this draft, so only they may edit it."
        )


def set_up_warnings(from_files: Manifest, stated: Manifest) -> list[str]:
    """Returns a warning if the files show a non-standard set-up that the run would be published without.

    `from_files` is the manifest as it was read from the upload, and `stated` is the same manifest with the
    draft's options applied. For example, the files show internet access, but the options say there was none.
    """
    stated_departures = Configuration(**stated_fields(stated, "")).departures
    dropped = [
        phrase
        for phrase in Configuration(**stated_fields(from_files, "")).departures
        if phrase not in stated_departures
    ]
    return [f"The stated set-up leaves out what the files show: {', '.join(dropped)}."] if dropped else []


def with_team_checks(part: UploadPart, plan: ImportPlan) -> ImportPlan:
    """Returns the plan with the warnings and the blocker that only a team's draft can have.

    It is blocked if the team has not asked for publication. It is also blocked if the draft would replace
    someone else's run, or join someone else's configuration, and no admin has chosen that.
    """
    team = part.upload.team
    if team is None:
        return plan
    warnings = set_up_warnings(plan.draft.revision.manifest, plan.placement.manifest)
    return replace(
        plan,
        blocker=_blocker(team, part, plan) or plan.blocker,
        warnings=[Problem(warning) for warning in warnings] + plan.warnings,
    )


def _blocker(team: Team, part: UploadPart, plan: ImportPlan) -> Problem | None:
    """Returns the reason why the team's draft may not be published, or None if there is none."""
    request = waiting_request(part)
    if request is None:
        return Problem(f"{team} has no waiting request to publish this draft.")
    options = part.import_options
    placement = plan.placement
    run = placement.existing_run
    if run and run.revision.team_id != team.pk:
        # This run is not the team's, so only an admin may choose to replace it. The request keeps the options
        # as the team sent them, while `options` includes an admin's edits. Comparing the two shows who chose.
        team_asked_to_replace = request.import_options.replace and request.import_options.id == options.id
        is_admins_choice = options.replace and not team_asked_to_replace
        if not is_admins_choice:
            return Problem(f"{run.id} is not a run of {team}.", code=Code.NEEDS_REPLACE, field="replace")
    slug = placement.configuration.slug
    # A new run can be placed in an existing configuration although the options do not name that one.
    joins_unasked = run is None and not placement.configuration_is_new and options.configuration != slug
    if joins_unasked and Run.objects.filter(configuration=slug).exclude(revision__team=team).exists():
        return Problem(
            f"This run would join the configuration {slug}, which is not of {team}. "
            "Choose that configuration to allow it, or return the request.",
            field="configuration",
        )
    return None


def record_publication(part: UploadPart, plan: ImportPlan) -> None:
    """Marks the team's request as published, and stores two counts on the published revision.

    They are how many runs the team has uploaded for the board, and how many feedback calls it made on the
    run's tasks.
    """
    team = part.upload.team
    request = waiting_request(part)
    if team is None or request is None:
        return
    request.state = PublicationRequest.State.PUBLISHED
    request.save()
    if plan.keeps_published_revision:
        return
    board = plan.placement.board
    UploadedRun.objects.record(team, part, board)
    Revision.objects.filter(pk=plan.run.revision.pk).update(
        team=team,
        team_uploads=UploadedRun.objects.count_for(team, board),
        feedback_calls=request.feedback_calls,
    )
