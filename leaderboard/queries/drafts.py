"""Wraps a draft in an unsaved Run, so that every page and route that shows a run can show the draft.

The run and its configuration are never saved, so no public query can find them. They are built only from the
draft and from public data, because a submitter, or anyone with the draft's share link, sees them.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db.models import Q

from leaderboard.core import names
from leaderboard.core.draft_ids import is_link_id
from leaderboard.formats.manifest import Manifest
from leaderboard.models import Board, Configuration, Revision, Run, Upload, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.fields import Viewer
from leaderboard.models.runs import DraftFacts, RunQuerySet
from leaderboard.queries.caching import cached
from leaderboard.queries.draft_options import options_for_staff, options_for_team
from leaderboard.queries.identity import stated_fields
from leaderboard.queries.review.verdicts import verdicts_by_revision

Answer = TypeVar("Answer")

# One view shows at most this many drafts, because each is scored on every request.
MAX_DRAFTS_SHOWN = 10
_UNNAMED_MODEL = "Unnamed"


def draft_as_run(viewer: Viewer, part: UploadPart, run_id: str) -> Run | None:
    """Returns an unpublished part's draft as a run with that id. The caller has checked who may see it.

    It returns None if the draft is meant for a board that the viewer cannot see. It also does so for a
    simulated draft on a real board, and for a real draft on a simulated board.
    """
    revision = part.draft
    assert revision is not None
    options = options_for_staff(part) if viewer.is_staff else options_for_team(part)
    manifest = options.applied_to(revision.manifest)
    wanted_id = _wanted_id(options.id or manifest.submission_id, manifest)
    changeable_runs = _runs_that_upload_may_change(part.upload)
    replaced_run = changeable_runs.known_as(wanted_id).first()

    board_slug = options.board or (replaced_run.board_id if replaced_run else OFFICIAL)
    board = Board.objects.visible_to(viewer).filter(pk=board_slug).first()
    if board is None or board.simulated != (revision.origin == Revision.Origin.SIMULATION):
        return None

    run_of_same_configuration = (
        replaced_run or changeable_runs.filter(configuration=options.configuration).first()
    )
    joined_configuration = run_of_same_configuration.configuration if run_of_same_configuration else None
    configuration = _unsaved_configuration(part.upload, manifest, wanted_id, joined_configuration)
    configuration.slug = run_id
    configuration.draft_number = part.pk
    configuration.simulated = board.simulated

    run = Run(id=run_id, configuration=configuration, board=board, revision=revision)
    run.draft = DraftFacts(
        upload_id=part.upload_id,
        part_id=part.pk,
        is_seen_by_link=is_link_id(run_id),
        wanted_id=wanted_id,
        replaced_run_id=replaced_run.id if replaced_run else None,
        joined_configuration_slug=joined_configuration.slug if joined_configuration else None,
        disqualifications=_disqualifications(revision, replaced_run, with_verdicts=viewer.is_staff),
    )
    return run


def _wanted_id(stated_id: str, manifest: Manifest) -> str:
    """Returns the id under which the draft asks to be published.

    That is `stated_id` if it is a valid id, and otherwise a slug of the model's name.
    """
    if names.is_id(stated_id):
        return stated_id
    return names.slug(manifest.model) or names.slug(_UNNAMED_MODEL)


def _runs_that_upload_may_change(upload: Upload) -> RunQuerySet:
    """Returns the public runs that an upload could replace or be averaged with: for a team, only its own."""
    runs = Run.objects.public().select_related("configuration")
    return runs.of_team(upload.team) if upload.team else runs


def _unsaved_configuration(
    upload: Upload, manifest: Manifest, wanted_id: str, joined_configuration: Configuration | None
) -> Configuration:
    configuration = Configuration(**stated_fields(manifest, wanted_id))
    # A draft that is added to an existing configuration need not name its model. It then takes the model
    # from that configuration, along with any effort, provider or agent that it leaves blank.
    if joined_configuration and not configuration.model:
        for name in ("model", "effort", "provider", "agent"):
            setattr(configuration, name, getattr(configuration, name) or getattr(joined_configuration, name))
    configuration.model = configuration.model or _UNNAMED_MODEL
    if upload.team:
        configuration.submitter = upload.team.name
    return configuration


def _disqualifications(
    revision: Revision, replaced_run: Run | None, *, with_verdicts: bool
) -> dict[str, str]:
    """Returns the reason, by task, for each disqualification that the draft would have once published.

    They come from the draft's files, from the run that it would replace, and, if `with_verdicts` is set, from
    admins' verdicts. Set it only for staff. A verdict on a trajectory or a solution holds for every run that
    has the same file, so a team could learn from one that another team has uploaded that file too.
    """
    reason_by_task = dict(revision.corrections.disqualifications)
    if with_verdicts:
        verdicts = verdicts_by_revision([revision])[revision.pk]
        reason_by_task |= {verdict.task_id: verdict.reason for verdict in verdicts if verdict.disqualifies}
    if replaced_run:
        reason_by_task |= replaced_run.disqualification_reasons()
    if not reason_by_task or not revision.has_task_scores:
        return reason_by_task
    scored_tasks = set(revision.results.exclude(score=None).values_list("task", flat=True))
    return {task_id: reason for task_id, reason in reason_by_task.items() if task_id in scored_tasks}


def is_shown_on(draft: Run, board: Board) -> bool:
    """Returns whether the board would show the draft once it is published, as its own run or as borrowed."""
    if draft.board == board:
        return True
    return (
        draft.revision.has_task_scores
        and Board.objects.supersets_of(board).filter(pk=draft.board_id).exists()
    )


def other_drafts_of_same_owners(viewer: Viewer, shown_drafts: Sequence[Run], board: Board) -> list[Run]:
    """Returns other drafts for the board, from the few newest drafts of the shown drafts' owners.

    A draft that is seen through its share link is ignored, because the link gives access to no other draft.
    """
    shown_draft_facts = [run.draft for run in shown_drafts if run.draft]
    upload_ids = [facts.upload_id for facts in shown_draft_facts if not facts.is_seen_by_link]
    if not upload_ids:
        return []
    # A draft's owner is its upload's team. An admin's upload has no team, so all admins count as one owner.
    has_same_owner = Q()
    for team_id in Upload.objects.filter(pk__in=upload_ids).values_list("team", flat=True):
        has_same_owner |= Q(team=team_id)
    parts = UploadPart.objects.filter(upload__in=Upload.objects.visible_to(viewer).filter(has_same_owner))
    shown_part_ids = [facts.part_id for facts in shown_draft_facts]
    parts = parts.exclude(draft=None).exclude(pk__in=shown_part_ids).order_by("-id")
    newest_parts = parts.select_related("draft", "upload__team")[: MAX_DRAFTS_SHOWN - len(shown_part_ids)]
    runs = [draft_as_run(viewer, part, part.run_id_as_draft) for part in newest_parts]
    return [run for run in runs if run and is_shown_on(run, board)]


def cached_unless_draft(run: Run, key: str, compute: Callable[[], Answer]) -> Answer:
    """Works like `cached`, but never caches for a draft, which can change without a new data version."""
    return compute() if run.draft else cached(key, compute)
