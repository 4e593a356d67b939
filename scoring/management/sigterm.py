"""Lets a command that has containers clean up when it is told to end."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupting_on_sigterm() -> Iterator[None]:
    """Makes SIGTERM raise KeyboardInterrupt during the block, as Ctrl-C does."""
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
