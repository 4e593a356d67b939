"""Lets a series of reads see the database at a single moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction


@contextmanager
def consistent_read() -> Iterator[None]:
    """Gives the block one unchanging view of the database, without holding up any writer."""
    # Django's type stubs do not know the attributes of each backend.
    database: Any = connection
    if database.in_atomic_block:
        yield
        return

    # Connecting resets the transaction mode, so it must happen before the mode is changed below.
    database.close_if_health_check_failed()
    database.ensure_connection()
    # The settings make each SQLite transaction begin by taking the write lock, which a reader must not do.
    configured_mode = getattr(database, "transaction_mode", None)
    database.transaction_mode = None
    try:
        with transaction.atomic():
            if database.vendor == "postgresql":
                with database.cursor() as cursor:
                    cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
    finally:
        database.transaction_mode = configured_mode
