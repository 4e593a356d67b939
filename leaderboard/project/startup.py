"""Starts Django without the garbage collections that would take a quarter of a short command's time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# The garbage collector runs each time that this many more objects have been allocated than freed. With
# Python's default of 700, garbage collection takes much of the time that is spent on parsing results.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Pauses the garbage collector while the block imports modules, and exempts them from later collections.

    Modules live until the process ends, so there is never anything to collect among their objects.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        gc.enable()
