"""Splits a table in which tasks repeat into runs, by columns such as `model` or `run`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.tables.rows import TableRow

MAX_RUNS = 100
# A run should have only one value in each of these columns.
CONFIGURATION_COLUMNS = ("model", "effort")

# These columns can tell runs apart. Of two splits into equally many runs, the one that uses fewer columns is
# chosen, and then the one whose columns come first here.
_KEY_COLUMNS = ("run_id", "model", "run", "effort", "agent", "rollout")
# One split combines at most this many of those columns.
_MAX_KEY_COLUMNS = 4
# If one task is on three rows, the table must hold at least three runs. A split into more runs than that
# minimum is accepted only if its runs have at least this many rows on average.
_MIN_MEAN_ROWS_PER_RUN = 2
# An error lists at most this many line numbers.
_MAX_LISTED_LINES = 5


class Split(NamedTuple):
    """One way to divide a table's rows into runs."""

    # The key columns, such as `model`, tell the runs apart. A table of one run has none.
    key_columns: tuple[str, ...]
    # Each run's rows are keyed by the run's values in the key columns.
    rows_by_key: dict[tuple[str, ...], list[TableRow]]


def split_into_runs(rows: list[TableRow], file_name: str) -> Split:
    """Returns the split into the fewest runs in which no run has a task twice."""
    [(commonest_task, fewest_possible_runs)] = Counter(row.task for row in rows).most_common(1)
    if fewest_possible_runs == 1:
        return Split(key_columns=(), rows_by_key={(): rows})
    plausible_splits = (
        split for split in _all_splits(rows) if _is_plausible(split, len(rows), fewest_possible_runs)
    )
    best_split = min(plausible_splits, key=lambda split: len(split.rows_by_key), default=None)
    if best_split is None:
        lines = first_few(
            [str(row.line_number) for row in rows if row.task == commonest_task], _MAX_LISTED_LINES
        )
        raise LeaderboardError(
            f"{file_name} has {commonest_task} on {rows[0].noun}s {lines}, "
            "and no model or run column tells them apart."
        )
    run_count = len(best_split.rows_by_key)
    if run_count > MAX_RUNS:
        raise LeaderboardError(f"{file_name} has {run_count:,} runs, over {MAX_RUNS}, the limit for a table.")
    return best_split


def _all_splits(rows: list[TableRow]) -> Iterator[Split]:
    """Yields the split by each combination of the table's key columns, starting with single columns."""
    present_columns = [column for column in _KEY_COLUMNS if column in rows[0].cells]
    values_by_column = {column: [row.text(column) for row in rows] for column in present_columns}
    for column_count in range(1, _MAX_KEY_COLUMNS + 1):
        for key_columns in combinations(present_columns, column_count):
            keys = zip(*(values_by_column[column] for column in key_columns), strict=True)
            rows_by_key = defaultdict(list)
            for key, row in zip(keys, rows, strict=True):
                rows_by_key[key].append(row)
            yield Split(key_columns=key_columns, rows_by_key=rows_by_key)


def _is_plausible(split: Split, row_count: int, fewest_possible_runs: int) -> bool:
    run_count = len(split.rows_by_key)
    # A column with a different value on nearly every row, such as a row counter, does not identify runs.
    if run_count != fewest_possible_runs and row_count < _MIN_MEAN_ROWS_PER_RUN * run_count:
        return False
    return all(map(_could_be_one_run, split.rows_by_key.values()))


def _could_be_one_run(rows: list[TableRow]) -> bool:
    has_repeated_task = len({row.task for row in rows}) < len(rows)
    if has_repeated_task:
        return False
    return all(len({row.text(column) for row in rows}) == 1 for column in CONFIGURATION_COLUMNS)
