"""What an exported run carries beyond a registry entry, so that another site scores it the same."""

from typing import Annotated

import msgspec

from leaderboard.core.flags import FlagCode

MAX_REASON_LENGTH = 2000

_Reason = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_REASON_LENGTH)]


class Corrections(msgspec.Struct, frozen=True):
    # Each task's struck tests, with the reason.
    strikes: dict[str, dict[str, _Reason]] = {}
    disqualifications: dict[str, _Reason] = {}
    # By task, those that its scores alone would not raise again.
    flags: dict[str, dict[FlagCode, _Reason]] = {}
