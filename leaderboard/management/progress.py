"""Shows a command's progress on standard error."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, TextIO

from tqdm import tqdm


class TerminalProgress:
    """Draws a bar for each stage of the work. If the stream is not a terminal, it prints a line instead."""

    def __init__(self, stream: TextIO, enabled: bool = True) -> None:
        self._stream = stream
        self._enabled = enabled
        self._stage = ""
        self._bar: tqdm[Any] | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if self._enabled and stage != self._stage:
            self._start_stage(stage, total)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def paused(self) -> AbstractContextManager[None]:
        """Hides the bar during a block, so that what the block prints does not mix with it."""
        if self._bar is None:
            return nullcontext()
        return tqdm.external_write_mode(self._stream)

    def close(self) -> None:
        """Ends the current stage, and removes its bar."""
        if self._bar is not None:
            self._bar.close()
        self._stage = ""
        self._bar = None

    def _start_stage(self, stage: str, total: int | None) -> None:
        self.close()
        self._stage = stage
        if self._stream.isatty():
            self._bar = tqdm(desc=stage, total=total, file=self._stream, leave=False, unit="")
        else:
            heading = f"{stage} ({total:,})" if total else stage
            print(f"{heading} ...", file=self._stream, flush=True)
