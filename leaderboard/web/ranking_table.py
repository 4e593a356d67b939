"""Lays out a ranking as a table. A column that is the same in every row is replaced by one phrase."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.core.display import number, plural
from leaderboard.models import Board
from leaderboard.queries.intervals import IntervalsByConfiguration, RowIntervals, estimates_of
from leaderboard.queries.standings import Row


class _OptionalColumn(NamedTuple):
    """A column that is replaced by a phrase when it is the same in every row."""

    # This gives the text of a row's cell, or None if the value is unknown.
    text_of: Callable[[Row], str | None]
    # This is a format string, such as "the agent is {}", whose braces take the text that all rows share.
    phrase: str
    phrase_if_unknown: str


def _calls_text(row: Row) -> str | None:
    calls = row.figures.calls_per_task
    return None if calls is None else number(calls)


def _tasks_text(row: Row) -> str | None:
    attempted = row.figures.tasks_attempted
    return None if attempted is None else plural(attempted, "task")


_OPTIONAL_COLUMNS = {
    "provider": _OptionalColumn(
        text_of=lambda row: row.configuration.provider or None,
        phrase="the provider is {}",
        phrase_if_unknown="the provider is not stated",
    ),
    "agent": _OptionalColumn(
        text_of=lambda row: row.configuration.agent or None,
        phrase="the agent is {}",
        phrase_if_unknown="the agent is not stated",
    ),
    "calls_per_task": _OptionalColumn(
        text_of=_calls_text, phrase="calls are {} a task", phrase_if_unknown="calls are unknown"
    ),
    "tasks_attempted": _OptionalColumn(
        text_of=_tasks_text,
        phrase="the run attempted {}",
        phrase_if_unknown="the number of tasks attempted is unknown",
    ),
    "evidence": _OptionalColumn(
        text_of=lambda row: row.evidence.label,
        phrase="the level of evidence is “{}”",
        phrase_if_unknown="",
    ),
}


@dataclass(frozen=True)
class Line:
    """One line of the table: a row of the ranking, and the confidence intervals of its figures."""

    row: Row
    estimates: RowIntervals


@dataclass(frozen=True)
class RankingTable:
    """What templates/board/table.html shows."""

    lines: list[Line]
    task_count: int
    # The table is sorted by the column of this name.
    sorted_column: str
    is_descending: bool
    # Each is a key of `_OPTIONAL_COLUMNS`, such as "agent".
    shown_optional_columns: set[str]
    # Each optional column that is not shown has a phrase here, such as "the agent is not stated".
    shared_facts: list[str]
    # This is true if every row was run on a larger board. The page then says so once, not on each row.
    all_borrowed: bool


def ranking_table(
    rows: Sequence[Row],
    *,
    board: Board,
    task_count: int,
    intervals: IntervalsByConfiguration,
    ordering: str | None = None,
    unfiltered_rows: Sequence[Row] | None = None,
) -> RankingTable:
    """Returns the table of `rows`, which are already filtered and sorted.

    `unfiltered_rows` is the whole ranking. It decides which columns are shown, so that the columns stay the
    same when a reader filters the rows.
    """
    all_rows = unfiltered_rows or rows
    ordering = ordering or "rank"
    sorted_column = ordering.lstrip("-")
    shown_optional_columns = set()
    shared_facts = []
    for name, column in _OPTIONAL_COLUMNS.items():
        texts = {column.text_of(row) for row in all_rows}
        if len(texts) != 1 or name == sorted_column:
            shown_optional_columns.add(name)
        else:
            [text] = texts
            shared_facts.append(column.phrase_if_unknown if text is None else column.phrase.format(text))

    return RankingTable(
        lines=[Line(row=row, estimates=estimates_of(row, intervals)) for row in rows],
        task_count=task_count,
        sorted_column=sorted_column,
        is_descending=ordering.startswith("-"),
        shown_optional_columns=shown_optional_columns,
        shared_facts=shared_facts,
        all_borrowed=all(row.home_board != board for row in all_rows),
    )
