"""Defines a problem: one thing that is wrong or doubtful, as an error or a warning reports it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    """The kinds of problem that need their own advice or handling. The database stores these values."""

    OTHER = "other"
    # An import does not name the model that was tested.
    NO_MODEL = "no_model"
    # An import gives no run id, and none can be made from the model's name.
    NO_ID = "no_id"
    # The import's id belongs to a run that it may change only if the admin asks to replace that run.
    NEEDS_REPLACE = "needs_replace"
    # The imported results are already stored, as an earlier revision of the same run.
    EARLIER_REVISION = "earlier_revision"
    # An import's files ask to strike tests. The site does not, because that would affect other runs too.
    STRIKES_LEFT_OUT = "strikes_left_out"
    # An import's files ask to strike tests. The site does so, and the strikes apply to every run.
    STRIKES_APPLIED = "strikes_applied"
    DISK_FULL = "disk_full"
    # The disk or S3 failed for any other reason than being full.
    STORAGE_FAILED = "storage_failed"
    # A file can be understood in two ways, for example because it repeats a key, so it is refused. An earlier
    # release may have accepted it, so a stored file with this problem is not taken to be damaged.
    AMBIGUOUS = "ambiguous"


class _Advice(NamedTuple):
    on_page: str
    with_command_flags: str


# What to do about a problem depends on where it is read: a page has a form, and a command has flags.
_ADVICE = {
    Code.NO_MODEL: _Advice(
        on_page="Name the model, or write it as system.model in submission.yaml.",
        with_command_flags="Name the model (--model), or write it as system.model in submission.yaml.",
    ),
    Code.NO_ID: _Advice(on_page="Give a run id.", with_command_flags="Give one with --id."),
    Code.NEEDS_REPLACE: _Advice(
        on_page="Tick “Replace the results that this id has”, or give another run id.",
        with_command_flags="Ask to replace it (--replace), or give another id (--id).",
    ),
    Code.EARLIER_REVISION: _Advice(
        on_page="To go back to it, tick “Replace the results that this id has”.",
        with_command_flags="To go back to it, ask to replace (--replace).",
    ),
    Code.STRIKES_LEFT_OUT: _Advice(
        on_page="To make them, choose “Make them” under “The strikes in its files” before you publish.",
        with_command_flags="To make them, ask for it (--strikes apply).",
    ),
    Code.STRIKES_APPLIED: _Advice(
        on_page=(
            "Unless you trust the sender, choose “Leave them out” under “The strikes in its files” "
            "before you publish, or undo them afterwards on the Strikes page."
        ),
        with_command_flags="Unless you trust the sender, leave them out (--strikes ignore), or undo them.",
    ),
}


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong. `str()` gives its text for commands and the API, and `page_text` for pages."""

    # The message is one or more sentences that name the cause.
    message: str
    code: Code = Code.OTHER
    # `field` names the option or form field that the user should change, or is blank if there is none.
    field: str = ""

    def __str__(self) -> str:
        advice = _ADVICE.get(self.code)
        return f"{self.message} {advice.with_command_flags}" if advice else self.message

    @property
    def page_text(self) -> str:
        advice = _ADVICE.get(self.code)
        return f"{self.message} {advice.on_page}" if advice else self.message
