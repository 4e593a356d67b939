"""Deciding which run, board and configuration a draft goes to, and what it does to a run that exists."""

from dataclasses import dataclass
from enum import Enum, auto

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code, Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.importing import configurations
from leaderboard.importing.drafts import Draft
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.models import Board, Configuration, Revision, Run
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries import eligibility


class Change(Enum):
    """What publishing a draft does to the run that has its id."""

    # No run has the id yet.
    NEW = auto()
    # The run already has these very results.
    NONE = auto()
    # The draft brings stronger evidence from the same submitter.
    UPGRADE = auto()
    # The draft has other results, or is for another board.
    REPLACE = auto()
    # The draft has the results of one of the run's earlier revisions.
    GO_BACK = auto()

    @property
    def needs_replace(self) -> bool:
        """Whether this change is made only when an admin asks to replace the run."""
        return self in (Change.REPLACE, Change.GO_BACK)


@dataclass(frozen=True)
class Placement:
    run_id: str
    # This is the run that has the id now, if any has.
    existing_run: Run | None
    board: Board
    board_tasks: set[str]
    # The configuration already has the import's changes, which are not saved yet.
    configuration: Configuration
    configuration_is_new: bool
    # This is the draft's manifest, with the admin's options applied.
    manifest: Manifest
    change: Change
    # This is the run's stored revision that was made from the same files, if it has one.
    identical_revision: Revision | None
    warnings: list[str]


def place(draft: Draft, options: ImportOptions, known_runs: KnownRuns) -> Placement:
    revision = draft.revision
    manifest = options.applied_to(revision.manifest)
    identical_revisions = _identical_revisions(revision)
    # Files that the site already has belong to the run that first had them, unless an admin gives an id.
    if identical_revisions and not options.id:
        run_id = next(iter(identical_revisions))
    else:
        run_id = _run_id(manifest, options, known_runs)
    existing_run = known_runs.runs.get(run_id)

    board = _find_board(options.board or (existing_run.board_id if existing_run else OFFICIAL))
    eligibility.check_board_kind(board, revision)

    stated = configurations.stated_fields(manifest, run_id)
    configuration_slug = existing_run.configuration_id if existing_run else options.configuration
    stored_configuration = known_runs.configurations.get(configuration_slug)
    if stored_configuration:
        configuration = configurations.updated_configuration(
            stored_configuration,
            stated=stated,
            board=board,
            other_runs=known_runs.other_runs_of(stored_configuration, run_id),
            correctable_fields=configurations.fields_from_last_sync(existing_run, revision),
        )
    else:
        configuration = configurations.new_configuration(
            manifest, run_id, options.configuration, board, known_runs
        )

    board_tasks = eligibility.task_ids_of(board)
    warnings = eligibility.check_tasks_on_board(draft.scored_tasks, board, board_tasks)
    warnings += configurations.disagreement_warnings(configuration, stated)
    if options.configuration and options.configuration != configuration.slug:
        warnings.append(f"A known id keeps its configuration, so {run_id} stays under {configuration.slug}.")
    if existing_run and existing_run.withdrawn:
        warnings.append(f"{run_id} is withdrawn, and stays so until an admin reinstates it.")

    identical_revision = identical_revisions.get(run_id)
    if existing_run is None:
        change = Change.NEW
    elif board != existing_run.board:
        change = Change.REPLACE
    elif identical_revision:
        change = Change.NONE if identical_revision == existing_run.revision else Change.GO_BACK
    elif _is_upgrade(revision, manifest, options, existing_run):
        change = Change.UPGRADE
    else:
        change = Change.REPLACE

    return Placement(
        run_id=run_id,
        existing_run=existing_run,
        board=board,
        board_tasks=board_tasks,
        configuration=configuration,
        configuration_is_new=stored_configuration is None,
        manifest=manifest,
        change=change,
        identical_revision=identical_revision,
        warnings=warnings,
    )


def _identical_revisions(revision: Revision) -> dict[str, Revision]:
    """Returns the runs' revisions that were made from the same files, by run id, with the oldest first."""
    identical = Revision.objects.filter(content_hash=revision.content_hash).order_by("id")
    return {other.run_id: other for other in identical if other.run_id}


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


def _is_upgrade(revision: Revision, manifest: Manifest, options: ImportOptions, run: Run) -> bool:
    if not has_stronger_evidence(revision, run) or not has_same_submitter(manifest, run):
        return False
    if options.id or manifest.submission_id:
        return True
    # The id is only a slug of the model's name, which runs at another effort share.
    effort = configurations.stated_fields(manifest, run.id).get("effort")
    return effort in (None, run.configuration.effort)


def has_stronger_evidence(revision: Revision, run: Run) -> bool:
    return revision.evidence_level.strength > run.evidence.strength


def has_same_submitter(manifest: Manifest, run: Run) -> bool:
    # A bare run directory names nobody, and may still fill in a headline row.
    if not manifest.submitter and not run.revision.has_tasks:
        return True
    submitter_in_files = run.revision.manifest.submitter
    accepted_names = {submitter_in_files.casefold(), _submitter_of(run).casefold()}
    return manifest.submitter.casefold() in accepted_names


def _submitter_of(run: Run) -> str:
    return run.revision.manifest.submitter or run.configuration.submitter


def replacement_problem(draft: Draft, placement: Placement) -> Problem | None:
    """Returns why publishing the draft takes an admin's request to replace, or None if it does not."""
    run = placement.existing_run
    if run is None or not placement.change.needs_replace:
        return None
    if placement.change is Change.GO_BACK:
        message = f"These results are already there, as an earlier revision of {run.id}."
        return Problem(message, code=Code.EARLIER_REVISION, field="replace")
    if placement.board != run.board:
        message = f"{run.id} is already on the board {run.board_id}."
    elif not has_stronger_evidence(draft.revision, run):
        message = (
            f"{run.id} already has other results, whose evidence ({run.evidence}) is at least as strong."
        )
    elif has_same_submitter(placement.manifest, run):
        message = f"{run.id} already has results, at another effort."
    else:
        submitter = _submitter_of(run) or "an unnamed submitter"
        message = f"{run.id} already has results from {submitter}, and these name another submitter or none."
    return Problem(message, code=Code.NEEDS_REPLACE, field="replace")
