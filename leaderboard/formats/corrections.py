"""Reads corrections.json, which lets another site score an exported run as this site does."""

from typing import Annotated, Any

import msgspec

from leaderboard.core.flags import FlagCode
from leaderboard.core.names import printable
from leaderboard.formats.documents import load_json

MAX_REASON_LENGTH = 2000

_Reason = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_REASON_LENGTH)]


class Corrections(msgspec.Struct, frozen=True):
    """The strikes, disqualifications and flags of an exported run, each by task id."""

    # Within a task, each struck test's name maps to the reason for striking it.
    strikes: dict[str, dict[str, _Reason]] = {}
    disqualifications: dict[str, _Reason] = {}
    # Within a task, each flag's code maps to its message. An export leaves out the flags that the importing
    # site will work out for itself from the run's files.
    flags: dict[str, dict[FlagCode, _Reason]] = {}


def read_corrections(data: bytes, file_name: str) -> Corrections:
    corrections = load_json(data, file_name, Corrections)
    return msgspec.convert(_without_zero_bytes(msgspec.to_builtins(corrections)), Corrections)


def _without_zero_bytes(value: Any) -> Any:
    """Returns a text, or a dict of texts at any depth, without zero bytes, which PostgreSQL cannot store."""
    if isinstance(value, dict):
        return {_without_zero_bytes(key): _without_zero_bytes(child) for key, child in value.items()}
    return printable(value) if "\0" in value else value
