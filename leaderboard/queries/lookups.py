"""Finds the board, run, task or other object that a URL names, among those that the viewer may see."""

from types import SimpleNamespace
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404

from leaderboard.core.display import shortened
from leaderboard.core.draft_ids import DRAFT_PREFIX, is_draft_id, is_link_id
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import is_id, most_similar_name, one_line
from leaderboard.models import Board, Configuration, Run, Snapshot, Task, Upload, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.fields import Viewer
from leaderboard.queries.drafts import draft_as_run, is_shown_on

ModelT = TypeVar("ModelT", bound=Model)

# Commands and jobs have no user, so they look things up as this viewer, who may see everything.
UNRESTRICTED_VIEWER = SimpleNamespace(is_staff=True, pk=None)

_MAX_KEY_LENGTH_IN_ERROR = 100
# This message is the same for another team's draft as for a missing one, so that it reveals no draft.
_NO_SUCH_DRAFT = "There is no such draft, or it is not yours. To see one of your team's, log in."


class NotFoundError(LeaderboardError, Http404):
    """An object is missing or hidden. `suggestion` is a visible one with a similar id, if there is one."""

    def __init__(self, problem: str, suggestion: Model | None = None) -> None:
        message = f"{problem} Did you mean {suggestion.pk}?" if suggestion else problem
        super().__init__(message)
        self.problem = problem
        self.suggestion = suggestion


class RunRenamedError(NotFoundError):
    """A request names a run by an id that it once had. Pages and the API answer with a redirect."""

    def __init__(self, former_id: str, current_id: str) -> None:
        super().__init__(f"The run {former_id} has the id {current_id} now.")
        self.former_id = former_id
        self.current_id = current_id


def _get_or_suggest(candidates: QuerySet[ModelT], key: str) -> ModelT:
    """Returns the candidate with that primary key, or raises a NotFoundError that suggests the nearest."""
    # A key that is not a valid id is not looked up, as it could hold characters that the database refuses.
    match = candidates.filter(pk=key).first() if is_id(key) else None
    if match:
        return match
    nearest_key = most_similar_name(key, candidates.values_list("pk", flat=True))
    quoted_key = shortened(one_line(key), _MAX_KEY_LENGTH_IN_ERROR)
    raise NotFoundError(
        f"There is no {candidates.model._meta.verbose_name} “{quoted_key}”.",
        suggestion=candidates.filter(pk=nearest_key).first(),
    )


def find_board(viewer: Viewer, slug: str | None = None) -> Board:
    """Returns the board with that slug, or the official board if there is no slug."""
    return _get_or_suggest(Board.objects.visible_to(viewer), slug or OFFICIAL)


def find_run(viewer: Viewer, run_id: str, board_slug: str | None = None) -> tuple[Run, Board]:
    """Returns a run or a draft, and the board to show it on, which by default is the run's own.

    A draft is returned as a Run object that has no row in the database, so a view that changes the run must
    use `find_published_run`. A former id raises RunRenamedError, and so does the id of a draft that has been
    published.
    """
    if not is_draft_id(run_id):
        return find_published_run(viewer, run_id, board_slug)
    draft = _find_draft(viewer, run_id)
    board = find_board(viewer, board_slug) if board_slug else draft.board
    if not is_shown_on(draft, board):
        raise NotFoundError(f"This draft is not on the board {board.slug}.")
    return draft, board


def _find_draft(viewer: Viewer, draft_id: str) -> Run:
    part = UploadPart.objects.for_draft_id(viewer, draft_id).select_related("draft", "upload__team").first()
    if part is None or part.published:
        current_id = current_run_id(viewer, draft_id)
        if current_id != draft_id:
            raise RunRenamedError(former_id=draft_id, current_id=current_id)
        if is_link_id(draft_id):
            raise NotFoundError("This link shows nothing. It may be incomplete, or it has been revoked.")
        raise NotFoundError(_NO_SUCH_DRAFT)
    draft = draft_as_run(viewer, part, draft_id)
    if draft is None:
        raise NotFoundError("This draft cannot be shown until its upload names a board that can take it.")
    return draft


def find_published_run(viewer: Viewer, run_id: str, board_slug: str | None = None) -> tuple[Run, Board]:
    """Returns a run that is not a draft, and the board to show it on.

    A former id raises RunRenamedError, which a view turns into a redirect. Where a redirect makes no sense,
    as in a command, use `find_run_by_any_id`.
    """
    try:
        run = _get_or_suggest(Run.objects.visible_to(viewer).with_related_rows(), run_id)
    except NotFoundError:
        current_id = current_run_id(viewer, run_id)
        if current_id != run_id:
            raise RunRenamedError(former_id=run_id, current_id=current_id) from None
        raise
    if not board_slug or board_slug == run.board_id:
        return run, run.board
    board = find_board(viewer, board_slug)
    if not Run.objects.shown_on(board).filter(pk=run.pk).exists():
        raise NotFoundError(f"The run {run.id} is not on the board {board.slug}.")
    return run, board


def find_run_by_any_id(viewer: Viewer, run_id: str) -> Run:
    """Returns the run that has this id or once had it."""
    run, _board = find_published_run(viewer, current_run_id(viewer, run_id))
    return run


def current_run_id(viewer: Viewer, run_id: str) -> str:
    """Returns the present id of a visible run, given a former id or the id that it had as a draft.

    Any other id is returned as it is.
    """
    if is_draft_id(run_id):
        parts = UploadPart.objects.for_draft_id(viewer, run_id).filter(run__in=Run.objects.visible_to(viewer))
        return parts.values_list("run", flat=True).first() or run_id
    if not is_id(run_id):
        return run_id
    renamed_runs = Run.objects.visible_to(viewer).filter(former_ids=run_id)
    return renamed_runs.values_list("id", flat=True).first() or run_id


def find_task(viewer: Viewer, task_id: str, board_slug: str | None = None) -> tuple[Task, Board]:
    """Returns a task and the board to show it on.

    Of the boards that have the task, the default is the one that comes first in the site's menu of boards.
    """
    task = _get_or_suggest(Task.objects.visible_to(viewer), task_id)
    boards_with_task = Board.objects.visible_to(viewer).filter(tasks=task)
    if board_slug:
        board = boards_with_task.filter(pk=find_board(viewer, board_slug).pk).first()
    else:
        board = boards_with_task.in_menu_order().first()
    if board is None:
        where = f"the board {board_slug}" if board_slug else "any board"
        raise NotFoundError(f"The task {task.id} is not on {where}.")
    return task, board


def find_task_on(board: Board, task_id: str) -> Task:
    return _get_or_suggest(board.tasks.all(), task_id)


def find_configuration(
    viewer: Viewer, configuration_slug: str, board_slug: str | None = None
) -> tuple[Configuration, Board]:
    """Returns a configuration and the board to show it on, which by default is one that has its runs."""
    configuration = _get_or_suggest(Configuration.objects.visible_to(viewer), configuration_slug)
    if not board_slug:
        boards_with_runs = Board.objects.visible_to(viewer).filter(
            runs__configuration=configuration, runs__withdrawn=False
        )
        default_board = boards_with_runs.in_menu_order().first()
        if default_board:
            return configuration, default_board
    board = find_board(viewer, board_slug)
    if board.simulated != configuration.simulated:
        raise NotFoundError(f"The configuration {configuration.slug} is not on the board {board.slug}.")
    return configuration, board


def find_snapshot(viewer: Viewer, name: str) -> Snapshot:
    return _get_or_suggest(Snapshot.objects.visible_to(viewer).select_related("board"), name)


def find_upload(viewer: Viewer, upload_id: int) -> Upload:
    upload = Upload.objects.visible_to(viewer).with_state().filter(pk=upload_id).first()
    if upload is None:
        raise NotFoundError(f"There is no upload {upload_id}.")
    return upload


def find_upload_part(viewer: Viewer, part_id: int) -> UploadPart:
    """Returns a part of an upload that the viewer may see as staff or as its team, never by a share link."""
    parts = UploadPart.objects.for_draft_id(viewer, f"{DRAFT_PREFIX}{part_id}")
    part = parts.select_related("upload__team").first()
    if part is None:
        raise NotFoundError(_NO_SUCH_DRAFT)
    return part
