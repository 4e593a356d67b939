"""Where a draft would go, and what it would do there. Nothing is written."""

from dataclasses import dataclass
from enum import Enum, auto

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.importing.configurations import NO_MODEL, absorb, configuration_for, described_by
from leaderboard.models import Board, Configuration, Revision, Run
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.eligibility import checked_board, coverage


class Change(Enum):
    NEW = auto()
    NONE = auto()
    UPGRADE = auto()
    # These two happen only when an admin asks to replace.
    REPLACE = auto()
    GO_BACK = auto()


@dataclass(frozen=True)
class Placement:
    run_id: str
    run: Run | None
    board: Board
    configuration: Configuration
    manifest: Manifest
    change: Change
    # The run's stored revision with the same content.
    twin: Revision | None
    warnings: list[str]
    # The configuration is a stored one.
    keeps_configuration: bool


def place(draft: Revision, options: ImportOptions) -> Placement:
    manifest = options.applied_to(draft.manifest)
    twins = Revision.objects.filter(content_hash=draft.content_hash).exclude(run=None)
    known = None if options.id else twins.values_list("run", flat=True).last()
    run_id = known or _run_id(manifest, options)
    run = Run.objects.with_details().filter(pk=run_id).first()
    board = checked_board(draft, options.board or (run.board_id if run else OFFICIAL))
    configuration = configuration_for(run_id, run, manifest, options, board)
    twin = twins.filter(run=run_id).first()
    warnings = coverage(draft, board)
    if stored := not configuration._state.adding:
        warnings += absorb(configuration, described_by(manifest, run_id), draft, run, board)
    if options.configuration not in ("", configuration.slug):
        warnings.append(f"A known id keeps its configuration, so {run_id} stays under {configuration.slug}.")
    if run and run.withdrawn:
        warnings.append(f"{run_id} is withdrawn, and stays so until an admin reinstates it.")
    change = _change(draft, manifest, run, board, twin) if run else Change.NEW
    if run and change is Change.UPGRADE and not (options.id or manifest.submission_id):
        # The id is then only the model's name, which runs at another effort share.
        same_effort = described_by(manifest, run_id).get("effort", "") in ("", run.configuration.effort)
        change = change if same_effort else Change.REPLACE
    return Placement(run_id, run, board, configuration, manifest, change, twin, warnings, stored)


def _run_id(manifest: Manifest, options: ImportOptions) -> str:
    if stated := options.id or manifest.submission_id:
        return names.checked_id(stated, "The run's id")
    chosen = Configuration.objects.filter(pk=options.configuration).first()
    if not (model := manifest.model or (str(chosen) if chosen else "")):
        raise LeaderboardError(NO_MODEL)
    if not (slug := names.slug(model)):
        raise LeaderboardError(f"No id can be made from the model's name, {model}. Give one with --id.")
    return slug


def _change(draft: Revision, manifest: Manifest, run: Run, board: Board, twin: Revision | None) -> Change:
    if board != run.board:
        return Change.REPLACE
    if twin:
        return Change.NONE if twin == run.revision else Change.GO_BACK
    stronger = draft.level.strength > run.evidence.strength
    return Change.UPGRADE if stronger and same_submitter(manifest, run) else Change.REPLACE


def same_submitter(manifest: Manifest, run: Run) -> bool:
    # A bare run directory names nobody, and may still fill in a headline row.
    if not manifest.submitter and not run.revision.has_tasks:
        return True
    stored = run.revision.manifest.submitter
    return manifest.submitter.casefold() in (
        stored.casefold(),
        (stored or run.configuration.submitter).casefold(),
    )


def why_replacing(draft: Revision, placement: Placement) -> str:
    run = placement.run
    assert run is not None
    if placement.board != run.board:
        return f"{run.id} is already on the board {run.board_id}."
    if draft.level.strength > run.evidence.strength:
        if same_submitter(placement.manifest, run):
            return f"{run.id} already has results, at another effort."
        submitter = run.revision.manifest.submitter or run.configuration.submitter or "an unnamed submitter"
        return f"{run.id} already has results from {submitter}, and these name another submitter or none."
    return f"{run.id} already has other results, whose evidence ({run.evidence}) is at least as strong."
