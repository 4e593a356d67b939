"""A problem is one thing that is wrong or doubtful. Errors and warnings are both made of them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    """The kinds of problem that some caller treats in a way of its own. These values are stored."""

    OTHER = "other"
    NO_MODEL = "no_model"
    NO_ID = "no_id"
    NEEDS_REPLACE = "needs_replace"
    EARLIER_REVISION = "earlier_revision"
    STRIKES_LEFT_OUT = "strikes_left_out"
    STRIKES_APPLIED = "strikes_applied"
    DISK_FULL = "disk_full"
    STORAGE_FAILED = "storage_failed"


class _Advice(NamedTuple):
    on_page: str
    with_flags: str


# What to do about a problem depends on where it is read: a page has a form, and a command has flags.
_ADVICE = {
    Code.NO_MODEL: _Advice(
        on_page="Name the model, or write it as system.model in submission.yaml.",
        with_flags="Name the model (--model), or write it as system.model in submission.yaml.",
    ),
    Code.NO_ID: _Advice(on_page="Give a run id.", with_flags="Give one with --id."),
    Code.NEEDS_REPLACE: _Advice(
        on_page="Ask to replace it, or give another id.",
        with_flags="Ask to replace it (--replace), or give another id (--id).",
    ),
    Code.EARLIER_REVISION: _Advice(
        on_page="To go back to it, ask to replace.",
        with_flags="To go back to it, ask to replace (--replace).",
    ),
    Code.STRIKES_LEFT_OUT: _Advice(
        on_page="To make them, ask for it.",
        with_flags="To make them, ask for it (--strikes apply).",
    ),
    Code.STRIKES_APPLIED: _Advice(
        on_page="Unless you trust the sender, leave them out, or undo them.",
        with_flags="Unless you trust the sender, leave them out (--strikes ignore), or undo them.",
    ),
}


@dataclass(frozen=True)
class Problem:
    """`str()` words a problem for commands and the API, and `on_page` words it for pages."""

    # One or more sentences that name the cause.
    message: str
    code: Code = Code.OTHER
    # The name of the option or form field that would mend it. It is blank where none would.
    field: str = ""

    def __str__(self) -> str:
        advice = _ADVICE.get(self.code)
        return f"{self.message} {advice.with_flags}" if advice else self.message

    @property
    def on_page(self) -> str:
        advice = _ADVICE.get(self.code)
        return f"{self.message} {advice.on_page}" if advice else self.message
