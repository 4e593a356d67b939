"""Reads headline.json, which holds the figures of a run that has no per-task results."""

from datetime import date
from typing import Annotated

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import MIN_ALMOST_SCORE
from leaderboard.core.names import one_line
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.formats.documents import load_json
from leaderboard.formats.stats import MAX_AMOUNT

_MAX_SOURCE_LENGTH = 200
# Published figures may have been rounded to a whole percent. So the pass rate may be this many percentage
# points below the lowest one that the run's Almost allows.
_ROUNDING_ALLOWANCE_POINTS = 1

_Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=MAX_AMOUNT)]


class ReportedFigures(msgspec.Struct, frozen=True, kw_only=True):
    """A run's overall figures, with where and when they were published."""

    resolved: _Percent
    almost: _Percent
    pass_rate: _Percent | None = None
    cost_per_task: _Amount | None = None
    calls_per_task: _Amount | None = None
    source: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=_MAX_SOURCE_LENGTH)]
    date: date
    note: Annotated[str, msgspec.Meta(max_length=MAX_REASON_LENGTH)] = ""

    @property
    def contradiction(self) -> str | None:
        """Returns a sentence of complaint if Almost is too low for Resolved or too high for the pass rate."""
        if self.resolved > self.almost:
            return "Almost includes Resolved, so it cannot be lower."
        lowest_pass_rate = MIN_ALMOST_SCORE * self.almost
        if self.pass_rate is not None and self.pass_rate + _ROUNDING_ALLOWANCE_POINTS < lowest_pass_rate:
            return "The pass rate is too low for that Almost. All three are percentages, from 0 to 100."
        return None


def read_headline(data: bytes, file_name: str) -> ReportedFigures:
    figures = load_json(data, file_name, ReportedFigures)
    if figures.contradiction:
        raise LeaderboardError(f"{file_name}: {figures.contradiction}")
    return msgspec.structs.replace(figures, source=one_line(figures.source), note=one_line(figures.note))
