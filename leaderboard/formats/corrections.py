"""Defines corrections.json, which lets another site score an exported run as this one does."""

from typing import Annotated

import msgspec

from leaderboard.core.flags import FlagCode

MAX_REASON_LENGTH = 2000

_Reason = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_REASON_LENGTH)]


class Corrections(msgspec.Struct, frozen=True):
    """The strikes, disqualifications and flags of an exported run, each by task id."""

    # Each struck test is mapped to the reason for striking it.
    strikes: dict[str, dict[str, _Reason]] = {}
    disqualifications: dict[str, _Reason] = {}
    # Only the flags that importing the scores would not raise again are listed, each with its message.
    flags: dict[str, dict[FlagCode, _Reason]] = {}
