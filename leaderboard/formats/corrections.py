"""Defines corrections.json, which lets another site score an exported run as this one does."""

from typing import Annotated

import msgspec

from leaderboard.core.flags import FlagCode

MAX_REASON_LENGTH = 2000

_Reason = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_REASON_LENGTH)]


class Corrections(msgspec.Struct, frozen=True):
    """The strikes, disqualifications and flags of an exported run, each by task id."""

    # Within a task, each struck test's name maps to the reason for striking it.
    strikes: dict[str, dict[str, _Reason]] = {}
    disqualifications: dict[str, _Reason] = {}
    # Within a task, each flag's code maps to its message. Flags that an import would find again are left out.
    flags: dict[str, dict[FlagCode, _Reason]] = {}
