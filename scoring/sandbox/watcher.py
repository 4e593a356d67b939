"""The interface through which work in the sandbox shows its progress and learns that it is cancelled."""

from typing import Protocol


class Watcher(Protocol):
    def show_stage(self, stage: str) -> None:
        """Shows which step has begun, such as "Building"."""

    def show_output(self, text: str) -> None:
        """Adds the text to the log that an admin can follow."""

    def raise_if_cancelled(self) -> None:
        """Raises if the work is cancelled. Long work calls this often."""


class LabellingWatcher:
    """Puts a label before each stage, as in "The original: building", and drops the output.

    It is for work other than testing the solution, whose output would clutter the solution's log.
    """

    def __init__(self, watcher: Watcher, label: str) -> None:
        self._watcher = watcher
        self._label = label

    def show_stage(self, stage: str) -> None:
        self._watcher.show_stage(f"{self._label}: {stage.lower()}")

    def show_output(self, text: str) -> None:
        pass

    def raise_if_cancelled(self) -> None:
        self._watcher.raise_if_cancelled()
