"""Takes the site's write lock in a transaction, and makes caches stale after a public change."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import uuid4

from django.db import transaction

from leaderboard.actions.ranks import store_ranks, store_standings_in_events
from leaderboard.models import Event, SiteState

_is_writing = ContextVar("is_writing", default=False)


@contextmanager
def write_transaction() -> Iterator[None]:
    """Runs the block in a transaction that holds the site's write lock, so that writers take turns.

    These blocks may be nested. If the public data changed, the outermost one ends by storing the new ranks.
    """
    is_outermost = not _is_writing.get()
    with transaction.atomic():
        state, _ = SiteState.objects.select_for_update().get_or_create(pk=1)
        last_event_id = _last_event_id() if is_outermost else 0
        reset_token = _is_writing.set(True)
        try:
            yield
        finally:
            _is_writing.reset(reset_token)
        if is_outermost and SiteState.current_data_version() != state.data_version:
            store_ranks()
            store_standings_in_events(after_event_id=last_event_id)


def _last_event_id() -> int:
    return Event.objects.order_by("id").values_list("id", flat=True).last() or 0


def bump_data_version() -> None:
    """Makes every cache and ETag outdated. Call it after changing anything that the public can see."""
    SiteState.objects.update(data_version=uuid4())
