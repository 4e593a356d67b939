"""Defines the JSON file of a snapshot, which is a board's ranking frozen under a name.

Stored files never change, so a field that is added here needs a default.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import msgspec

from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import FlagCode
from leaderboard.formats.score_table import Percentage

SCORE_NAMES = ("resolved", "almost", "pass_rate")


@dataclass(frozen=True)
class FrozenInterval:
    low: float
    high: float


@dataclass(frozen=True)
class FrozenIntervals:
    """The 95% interval of each figure, or null where none is known."""

    resolved: FrozenInterval | None = None
    almost: FrozenInterval | None = None
    pass_rate: FrozenInterval | None = None


@dataclass(frozen=True)
class FrozenFlag:
    code: str
    message: str

    @property
    def casts_doubt(self) -> bool:
        return FlagCode(self.code).casts_doubt


@dataclass(frozen=True, kw_only=True)
class FrozenRow:
    """A row as it stood. `unnamed_runs` counts its runs that are no longer shown, which `runs` leaves out.

    If that is all of them, then `model` and the other fields that say who it was are null.
    """

    rank: int | None
    configuration: str | None
    model: str | None
    effort: str | None
    provider: str | None
    agent: str | None
    open_weights: bool | None
    # `human` is true if a person did the work, and not an agent.
    human: bool | None
    # `runs` holds ids, whereas `unnamed_runs` is a count.
    runs: list[str]
    unnamed_runs: int = 0
    resolved: float
    almost: float
    pass_rate: float | None
    tasks_attempted: int | None
    cost_per_task: float | None
    calls_per_task: float | None
    # These two count the tasks for which the cost, or the number of calls, was known.
    tasks_with_cost: int | None
    tasks_with_calls: int | None
    intervals: FrozenIntervals
    # For a row of several runs, `ranges` maps each score's name to `[lowest, highest]` among those runs.
    ranges: dict[str, list[float]] | None
    # These two are the ends of the rank's 95% interval, which comes from resampling the tasks.
    best_rank: int | None
    worst_rank: int | None
    # Each departure is a stated way in which the set-up differs from the standard one. `standard_setup` is
    # None if there is no departure, but part of the set-up is not stated.
    departures: list[str]
    standard_setup: bool | None
    evidence: str
    # `home_board` is the board that the row's runs belong to. For borrowed runs, it is the larger board.
    home_board: str | None
    # `not_rescored` is true if the figures could not reflect this site's own strikes, because a run lacked
    # the outcomes of single tests.
    not_rescored: bool
    flags: list[FrozenFlag]
    # Each remark is a phrase that qualifies the figures, such as "mean of 3 runs".
    remarks: list[str]
    # Each source says where and when the totals of the row's headline runs were published.
    sources: list[str]

    @property
    def is_named(self) -> bool:
        return self.model is not None

    @property
    def name(self) -> str:
        if self.model is None:
            return "Withdrawn run" if self.unnamed_runs == 1 else "Withdrawn runs"
        return f"{self.model} ({self.effort})" if self.effort else self.model

    @property
    def run_count(self) -> int:
        return len(self.runs) + self.unnamed_runs

    @property
    def scores(self) -> dict[str, Percentage]:
        """Each of the three scores by its name, with its interval if it has one."""
        scores = {}
        for name in SCORE_NAMES:
            interval = getattr(self.intervals, name)
            scores[name] = Percentage(
                value=getattr(self, name),
                low=interval.low if interval else None,
                high=interval.high if interval else None,
            )
        return scores

    @property
    def evidence_level(self) -> Evidence:
        return Evidence(self.evidence)

    @property
    def doubts(self) -> list[FrozenFlag]:
        """The flags that put the row's figures in doubt."""
        return [flag for flag in self.flags if flag.casts_doubt]


@dataclass(frozen=True, kw_only=True)
class FrozenBoard:
    # `name` is the snapshot's own name, and `board` is the slug of the board that was frozen.
    name: str
    board: str
    board_name: str
    simulated: bool
    created: datetime
    task_count: int
    # `local_strikes` counts the board's tests on which an admin overruled the registry, by striking a test
    # that the registry counts, or by counting one that it struck.
    local_strikes: int
    # `rows_left_out` counts the rows that the board could not borrow from larger boards, because only their
    # totals were known.
    rows_left_out: int
    # `notice` is None in the stored file. In a copy that hides withdrawn runs' names, it tells the reader so.
    notice: str | None = None
    # `results` holds the ranked rows. `partial` holds the runs that attempted too few tasks to be ranked.
    results: list[FrozenRow]
    partial: list[FrozenRow]

    @property
    def rows(self) -> list[FrozenRow]:
        return self.results + self.partial

    @property
    def usual_agent(self) -> str | None:
        """The agent that more than half of the named rows have, if there is one."""
        agents = Counter(row.agent for row in self.rows if row.is_named)
        for agent, row_count in agents.items():
            if 2 * row_count > agents.total():
                return agent
        return None


def write_snapshot(frozen: FrozenBoard) -> str:
    return msgspec.json.format(msgspec.json.encode(frozen), indent=2).decode() + "\n"


def read_snapshot(text: str) -> FrozenBoard:
    return msgspec.json.decode(text, type=FrozenBoard)
