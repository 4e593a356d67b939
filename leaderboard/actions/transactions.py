"""How every write begins and ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import uuid4

from django.db import transaction

from leaderboard.actions.ranks import store_ranks
from leaderboard.models import SiteState

_depth = ContextVar("depth", default=0)


@contextmanager
def write_transaction() -> Iterator[SiteState]:
    """A transaction that no other writer runs beside."""
    with transaction.atomic():
        state = SiteState.objects.select_for_update().get_or_create(pk=1)[0]
        token = _depth.set(_depth.get() + 1)
        try:
            yield state
        finally:
            _depth.reset(token)
        if not _depth.get() and not transaction.get_rollback() and SiteState.version() != state.data_version:
            store_ranks()


@contextmanager
def rehearsing() -> Iterator[None]:
    """Really does the work and then takes it back, so that a preview cannot differ from the act."""
    with write_transaction():
        yield
        transaction.set_rollback(True)


def bump_data_version() -> None:
    """Something that the public can see has changed: every cache and ETag is now out of date."""
    SiteState.objects.update(data_version=uuid4())
