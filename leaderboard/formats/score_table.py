"""Defines a ranking as plain values, from which its Markdown and LaTeX are written."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.core.display import dollars, number, percent

FIGURE_HEADINGS = ("Resolved", "Almost", "Pass rate", "Cost a task", "Calls a task")


@dataclass(frozen=True)
class Percentage:
    """A figure from 0 to 100, or None if it is unknown, with the ends of its 95% interval if it has one."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def interval_text(self) -> str:
        if self.low is None or self.high is None:
            return ""
        return f"[{percent(self.low)}, {percent(self.high)}]".replace("%", "")


@dataclass(frozen=True, kw_only=True)
class ScoreRow:
    # A partial run has no rank.
    rank: int | None
    name: str
    resolved: Percentage
    almost: Percentage
    pass_rate: Percentage
    cost_per_task: float | None = None
    calls_per_task: float | None = None
    # Each remark is a phrase that a reader must know about this row, such as "mean of 3 runs".
    remarks: Sequence[str] = ()

    def figure_cells(self) -> list[tuple[str, str]]:
        """Returns the figure under each of FIGURE_HEADINGS, and its interval, which may be blank."""
        percentages = (self.resolved, self.almost, self.pass_rate)
        return [
            *((percent(percentage.value), percentage.interval_text) for percentage in percentages),
            (dollars(self.cost_per_task), ""),
            (number(self.calls_per_task), ""),
        ]


@dataclass(frozen=True, kw_only=True)
class ScoreTable:
    """A ranking to export. Its text is plain, and the Markdown and LaTeX writers each escape it."""

    title: str
    rows: Sequence[ScoreRow]
    # Each note is one or more whole sentences about the table, such as its source and date.
    notes: Sequence[str] = ()
    # The table can be seen at this absolute address. It is blank if the site's address is not known.
    url: str = ""

    def notes_with_legend(self) -> list[str]:
        """Returns a legend that explains the columns, followed by the table's notes."""
        legend = (
            "Resolved is the share of tasks on which every test passes, and Almost the share on which "
            "at least 95% pass. Pass rate is the mean score of the tasks. Brackets hold 95% intervals. "
            "A dash is unknown."
        )
        return [legend, *self.notes]
