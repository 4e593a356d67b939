"""Decides which run, board and configuration a draft goes to.

A "system" here is a model with its reasoning effort and its agent.
"""

from dataclasses import dataclass, replace

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code, Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.importing import configurations
from leaderboard.importing.changes import Change, Decision, decide_change, only_repeats_with_weaker_evidence
from leaderboard.importing.drafts import Draft
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.models import Board, Configuration, Headline, Revision, Run
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries import eligibility
from leaderboard.queries.identity import System, is_another_system


@dataclass(frozen=True)
class Placement:
    """Where a draft would be published, and what that would do to any run that is there already."""

    run_id: str
    # `existing_run` is the run that already has `run_id`. It is None if the draft makes a new run.
    existing_run: Run | None
    board: Board
    board_tasks: set[str]
    # Whatever the import changes in the configuration is already set on this object, but is not saved yet.
    configuration: Configuration
    # This is true if the configuration was built from the manifest alone. It may still have the slug of a
    # stored configuration, which it then overwrites.
    configuration_is_new: bool
    # This is true if the import changes which model, effort or agent the existing run is listed under.
    is_relabelled: bool
    # `manifest` is the draft's own, with the admin's options applied.
    manifest: Manifest
    change: Change
    # `objection` says why the draft needs the `replace` option, such as that the run already has results of
    # another model. It is None if the draft does not need that option.
    objection: Problem | None
    # `identical_revision` is the run's stored revision with the same results as the draft, if it has one.
    identical_revision: Revision | None
    warnings: list[str]


def place(draft: Draft, options: ImportOptions, known_runs: KnownRuns) -> Placement:
    """Returns where the draft would be published, and raises if it cannot go there. It saves nothing."""
    revision = draft.revision
    manifest = options.applied_to(revision.manifest)
    identical_revisions = _identical_revisions(revision, options, known_runs)
    # If these files were imported before, they go to the first run that had them, unless an id is given.
    if identical_revisions and not options.id:
        run_id = next(iter(identical_revisions))
    else:
        run_id = known_runs.current_id(_run_id(manifest, options, known_runs))
    existing_run = known_runs.runs.get(run_id)
    if existing_run and existing_run.revision.feedback_calls and not options.replace:
        # This site tested solutions for the run's team before the run was published. The run therefore
        # stays marked as having had test feedback, whatever the new files say.
        manifest = replace(manifest, test_feedback=True)

    board = _find_board(options.board or (existing_run.board_id if existing_run else OFFICIAL))
    eligibility.check_simulated_results_kept_apart(board, revision)
    board_tasks = eligibility.task_ids_of(board)

    identical_revision = identical_revisions.get(run_id)
    # When these files were first imported, an admin may have named a model, effort or agent that they do not
    # state. The stored revision's manifest has those names, so it is used in place of the files' own.
    manifest_with_stored_names = (
        options.applied_to(identical_revision.manifest) if identical_revision else manifest
    )
    # To relabel a run is to give it a configuration of another model, effort or agent. A sync never does so.
    # It corrects the names in the run's current configuration instead.
    is_sync = revision.origin == Revision.Origin.SYNC
    is_relabelled = (
        existing_run is not None
        and not is_sync
        and is_another_system(manifest_with_stored_names, existing_run)
    )
    if existing_run and is_relabelled:
        choice = configurations.for_relabelled_run(
            existing_run, manifest_with_stored_names, options, board, known_runs
        )
    else:
        choice = configurations.for_run(run_id, revision, manifest, options, board, known_runs)

    warnings = eligibility.check_tasks_on_board(draft.scored_tasks, board, board_tasks)
    warnings += choice.warnings
    if existing_run and existing_run.withdrawn:
        warnings.append(f"{run_id} is withdrawn, and stays so until an admin reinstates it.")

    decision = Decision(Change.NEW)
    if existing_run:
        if (
            not identical_revision
            and not options.replace
            and only_repeats_with_weaker_evidence(draft, manifest, existing_run)
        ):
            identical_revision = existing_run.revision
        decision = decide_change(
            draft,
            existing_run,
            manifest=manifest,
            board=board,
            board_tasks=board_tasks,
            identical_revision=identical_revision,
        )

    # Headline figures are checked against the board only if the run will change. Importing the files of one
    # of its earlier revisions (GO_BACK) changes it only if the admin asks to replace it.
    stays_as_it_is = decision.change is Change.NONE or (
        decision.change is Change.GO_BACK and not options.replace
    )
    if not revision.has_task_scores and not stays_as_it_is:
        warnings += _check_headline_board(revision.headline, manifest, run_id, board)

    return Placement(
        run_id=run_id,
        existing_run=existing_run,
        board=board,
        board_tasks=board_tasks,
        configuration=choice.configuration,
        configuration_is_new=choice.is_new,
        is_relabelled=is_relabelled,
        manifest=manifest,
        change=decision.change,
        objection=decision.objection,
        identical_revision=identical_revision,
        warnings=warnings,
    )


def _check_headline_board(headline: Headline, manifest: Manifest, run_id: str, board: Board) -> list[str]:
    """Refuses headline figures that the run already has for a board with other tasks.

    If it is another run of the same system that has the same figures for other tasks, they may be equal by
    chance. This then returns a warning, and does not refuse.
    """
    same_figures = Headline.objects.exclude(revision__run=None).filter(
        resolved=headline.resolved,
        almost=headline.almost,
        pass_rate=headline.pass_rate,
        source=headline.source,
        date=headline.date,
    )
    new_system = System.from_manifest(manifest)
    warnings = []
    for stored in same_figures.exclude(board=board).select_related("revision", "board"):
        stored_system = System.from_manifest(stored.revision.manifest)
        if stored.revision.run_id == run_id:
            eligibility.check_headline_board(board, stored)
        elif stored_system.matches(new_system) and not eligibility.is_for_tasks_of(board, stored):
            warnings.append(
                f"{stored.revision.run_id} has the same headline figures for other tasks than those of "
                f"{board.slug}. Headline figures hold only on the board that they were published for."
            )
    return warnings


def _identical_revisions(
    revision: Revision, options: ImportOptions, known_runs: KnownRuns
) -> dict[str, Revision]:
    """Returns the stored revisions that have the same files, by run id, with the oldest first.

    It skips a revision if the admin's options name another model, effort, agent or submitter for the files.
    """
    manifest_overrides = options.details
    revision_by_run_id = {}
    for stored_revision in Revision.objects.filter(content_hash=revision.content_hash).order_by("id"):
        if not stored_revision.run_id:
            continue
        run = known_runs.runs[stored_revision.run_id]
        if not _admin_contradicts_revision(manifest_overrides, stored_revision, run):
            revision_by_run_id[stored_revision.run_id] = stored_revision
    return revision_by_run_id


def _admin_contradicts_revision(admin_fields: Manifest, revision: Revision, run: Run) -> bool:
    """Whether an admin named a system or submitter that is neither the revision's nor its run's.

    `admin_fields` has the manifest fields that the admin gave with the import, such as the model.
    """
    if admin_fields.submitter and revision.manifest.submitter:
        accepted_names = {revision.manifest.submitter.casefold(), run.configuration.submitter.casefold()}
        if admin_fields.submitter.casefold() not in accepted_names:
            return True
    contradicts_revision = System.from_manifest(admin_fields).contradicts(
        System.from_manifest(revision.manifest)
    )
    return contradicts_revision and is_another_system(admin_fields, run)


def _run_id(manifest: Manifest, options: ImportOptions, known_runs: KnownRuns) -> str:
    stated_id = options.id or manifest.submission_id
    if stated_id:
        return names.checked_id(stated_id, "The run's id")
    model = manifest.model
    if not model and options.configuration in known_runs.configurations:
        model = str(known_runs.configurations[options.configuration])
    if not model:
        raise LeaderboardError(configurations.NO_MODEL)
    slug = names.slug(model)
    if not slug:
        raise LeaderboardError(
            f"No id can be made from the model's name, {model}.", code=Code.NO_ID, field="id"
        )
    return slug


def _find_board(slug: str) -> Board:
    board = Board.objects.filter(pk=slug).first()
    if board is None:
        slugs = ", ".join(Board.objects.in_menu_order().values_list("slug", flat=True))
        raise LeaderboardError(f"There is no board {slug!r}. The boards are: {slugs}.", field="board")
    return board
