"""Reads the drafts that a query string asks to see among a board's public rows."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.core.draft_ids import is_draft_id
from leaderboard.models import Board, Run
from leaderboard.models.fields import Viewer
from leaderboard.queries.drafts import MAX_DRAFTS_SHOWN, is_shown_on
from leaderboard.queries.filtering import InvalidQueryError
from leaderboard.queries.listings import StandingsListing
from leaderboard.queries.lookups import RunRenamedError, find_run


class DraftIds(forms.CharField):
    """A query parameter that may be repeated, as in `?draft=draft:12&draft=draft:13`. It cleans to a list."""

    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        help_text = (
            "A draft to show among the public rows: `draft:` and its number, or `link:` and the secret "
            f"of its share link. Repeat it for up to {MAX_DRAFTS_SHOWN} drafts."
        )
        super().__init__(required=False, help_text=help_text)

    def clean(self, value: Any) -> Any:
        draft_ids = [text.strip() for text in value or () if text.strip()]
        if not all(map(is_draft_id, draft_ids)):
            raise ValidationError("Use a draft's id, such as draft:12.")
        return draft_ids


def find_drafts(
    viewer: Viewer, values: Iterable[str], board: Board, *, skip_absent: bool = False
) -> list[Run]:
    """Returns the drafts that these values name, each once. Values that are not drafts' ids are skipped.

    A draft that the board would not show raises NotFoundError. With `skip_absent`, it is left out instead.
    """
    draft_ids = dict.fromkeys(value.strip() for value in values if is_draft_id(value.strip()))
    if len(draft_ids) > MAX_DRAFTS_SHOWN:
        raise InvalidQueryError({"draft": [f"Name at most {MAX_DRAFTS_SHOWN} drafts."]})
    drafts_by_revision: dict[int, Run] = {}
    for draft_id in draft_ids:
        # `find_run` raises RunRenamedError for a draft that has been published. Such a draft is skipped,
        # because its run is among the public rows already.
        with suppress(RunRenamedError):
            draft, _ = find_run(viewer, draft_id, None if skip_absent else board.slug)
            if is_shown_on(draft, board):
                drafts_by_revision.setdefault(draft.revision_id, draft)
    return list(drafts_by_revision.values())


class StandingsWithDraftsListing(StandingsListing):
    """Lists a board's ranking, with any drafts that the viewer asks for and may see."""

    draft = DraftIds()

    def drafts(self, viewer: Viewer, board: Board) -> list[Run]:
        return find_drafts(viewer, self.cleaned_data["draft"], board)
