"""Recognises a table's columns by the headers that people use.

A header is the text that the table has, such as `Instance ID`. A column name is this site's standard name
for what the column holds, such as `task`, `score` or `cost`. A later column is one that this site's first
release did not read, such as `seconds` or `resolved`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.core.metrics import FIRST_RELEASE_METRIC_NAMES, METRICS
from leaderboard.core.names import one_line

# Each column's headers are in order of preference, so `task_id` is read if a table also has `name`. Do not
# change or reorder the column names: `first_release_hash` hashes each row's cells in this order, and an
# import needs that hash to recognise a run that the first release stored.
_HEADERS_BY_COLUMN_NAME = {
    "task": "instance_id task_id instance task task_name problem_id problem program id name repo repository",
    "score": (
        "score pass_rate task_score test_pass_rate tests_pass_rate pass_fraction fraction_passed pass_ratio "
        "percent accuracy"
    ),
    "passed": (
        "passed tests_passed passed_tests n_passed num_passed n_resolved_tests resolved_tests n_pass "
        "n_tests_passed num_tests_passed passed_count pass_count passing passing_tests passes pass"
    ),
    "total": (
        "total tests_total total_tests n_tests num_tests n_total num_total counted_tests test_count "
        "total_count number_of_tests tests out_of"
    ),
    **{metric.name: " ".join(metric.headers) for metric in METRICS if not metric.added_after_first_release},
    "error": "error_code",
    "model": "model model_name model_id llm system",
    "effort": "effort reasoning_effort",
    "provider": "provider vendor",
    "agent": "agent scaffold harness",
    "run_id": "submission_id run_id",
    "run": "run run_name submission experiment",
    "rollout": "rollout run_version trial attempt repeat seed",
}
# Headers are compared by their keys. A key is a header in lower case, without spaces, punctuation or unit:
# `Total cost (USD)` has the key `totalcost`.
_HEADER_KEYS_BY_COLUMN_NAME = {
    column_name: headers.replace("_", "").split() for column_name, headers in _HEADERS_BY_COLUMN_NAME.items()
}
# A table may have several headers for one of these column names, such as `score` and `pass_rate`. The most
# preferred column is read. The others are its rivals, whose cells are only checked against it.
_COLUMN_NAMES_WITH_RIVALS = ("score", "passed", "total", *FIRST_RELEASE_METRIC_NAMES)


def _time_limit_headers(*units: str) -> tuple[str, ...]:
    """Returns headers such as `time_limit_h` for the unit "h", or `time_limit` for the unit ""."""
    quantities = ("time_limit", "timelimit", "wall_time_limit", "wall_clock_limit", "time_budget")
    return tuple(f"{quantity}_{unit}".rstrip("_") for quantity in quantities for unit in units)


# Unlike the headers above, those of later columns are compared in snake case and keep their units: `Time
# limit (h)` matches `time_limit_h`.
_HEADERS_BY_LATER_COLUMN_NAME = {
    **{metric.name: metric.headers for metric in METRICS if metric.added_after_first_release},
    "resolved": ("resolved", "is_resolved", "fully_resolved", "solved", "is_solved", "all_passed"),
    "almost": ("almost_resolved", "almost", "is_almost_resolved", "almost_solved", "near_resolved"),
    "time_limit": _time_limit_headers(""),
    "time_limit_hours": _time_limit_headers("hours", "hrs", "hr", "h"),
    "time_limit_minutes": _time_limit_headers("minutes", "mins", "min"),
    "time_limit_seconds": _time_limit_headers("seconds", "secs", "sec", "s"),
    "attempts": ("attempts", "n_attempts", "num_attempts", "max_attempts", "best_of"),
    "custom_prompt": ("custom_prompt",),
    "internet": ("internet", "internet_access", "allow_internet", "network_access", "network"),
    "no_internet": ("no_internet", "no_network", "offline"),
    "mode": ("inference_mode", "network_mode", "mode"),
    "test_feedback": ("test_feedback",),
}
# A cell that is longer than this is not a header but prose, such as a title above the table.
_MAX_HEADER_LENGTH = 60

# These words are dropped from a header's key. `in` is among them for headers such as `Cost in USD`.
_SUPPORTED_UNIT_WORDS = {"usd", "dollars", "pct", "percent", "percentage", "in"}
_UNSUPPORTED_UNIT = re.compile(
    r"[€£¥]|(?<![a-z])(eur|euros?|gbp|cny|rmb|jpy|inr|cents?|k|m|thousands?|millions?)(?![a-z])"
)
_PERCENT_UNIT = re.compile(r"%|percent|pct|0\W+(to\W+)?100")
_BRACKETED_TEXT = re.compile(r"\(.*?\)|\[.*?\]")
# A header with one of these keys names a score if it also has a percent unit, as `Passed %` does. The
# empty key is among them, for a header that is only `%`.
_SCORE_KEY_IF_PERCENT = re.compile(r"|pct|percentage|(tests?)?pass(ed)?")


@dataclass(frozen=True)
class Columns:
    """A table's header row, and the positions of the columns that were recognised in it."""

    headers: list[str]
    # Each column name maps to the position of the most preferred header that the table has for it. There are
    # several positions only if a faulty table repeats that header.
    positions_by_column: dict[str, list[int]]
    # This is like `positions_by_column`, but for the later columns, such as `seconds`. They are kept apart
    # because a fault in one of them gives a warning, never an error.
    positions_by_later_column: dict[str, list[int]]
    # Several columns may hold task ids, such as `id` and `name`. The most preferred one comes first.
    task_positions: list[int]
    # A rival is a second column for the same number, with a less preferred header. If a table has both
    # `score` and `pass_rate`, the position of `pass_rate` maps here to `score`.
    column_by_rival_position: dict[int, str]

    def header(self, column_name: str) -> str:
        """Returns the header of a recognised column, as it was written."""
        positions = self.positions_by_column.get(column_name) or self.positions_by_later_column[column_name]
        return self.headers[positions[0]]

    def joined_headers(self, positions: list[int]) -> str:
        """Returns the headers at these positions for a message, such as `Score and score`."""
        return " and ".join(self.headers[position] for position in positions)

    @property
    def score_header_says_percent(self) -> bool:
        return bool(_PERCENT_UNIT.search(self.header("score").casefold()))

    def problems(self, file_name: str) -> list[str]:
        """Returns a message for each repeated column, and for each metric in an unsupported unit."""
        problems = []
        for positions in self.positions_by_column.values():
            if len(positions) > 1:
                problems.append(
                    f"{file_name} has one column more than once: {self.joined_headers(positions)}. "
                    "Keep one, or give each run its own rows."
                )
        for metric_name in FIRST_RELEASE_METRIC_NAMES:
            if metric_name in self.positions_by_column:
                header = self.header(metric_name)
                if _UNSUPPORTED_UNIT.search(header.casefold()):
                    problems.append(f"{file_name} has the column {header}. Use US dollars and plain counts.")
        return problems


def find_columns(cells: Sequence[object]) -> Columns | None:
    """Returns the columns that a header row names, or None if the row is not a header.

    A header row has a task column, and either a score column or both passed and total.
    """
    headers = [one_line(str(cell)) for cell in cells]
    keys = [_key_without_unit(header) for header in headers]
    positions_by_column = {}
    for column_name, wanted_keys in _HEADER_KEYS_BY_COLUMN_NAME.items():
        positions = _positions_of_preferred_key(wanted_keys, keys)
        if positions:
            # `Cost (input)` and `Cost (total)` have the same key, and the total is the one to read.
            totals = [position for position in positions if "total" in headers[position].casefold()]
            positions_by_column[column_name] = totals or positions
    if "passed" not in positions_by_column or "total" not in positions_by_column:
        # Without a total, `passed` is as likely to hold yes or no as a count.
        positions_by_column.pop("passed", None)
        positions_by_column.pop("total", None)
    has_scores = "score" in positions_by_column or "passed" in positions_by_column
    if "task" not in positions_by_column or not has_scores:
        return None
    return Columns(
        headers=headers,
        positions_by_column=positions_by_column,
        positions_by_later_column=_find_later_columns(headers),
        column_by_rival_position=_find_rivals(positions_by_column, keys),
        task_positions=[keys.index(key) for key in _HEADER_KEYS_BY_COLUMN_NAME["task"] if key in keys],
    )


def _find_later_columns(headers: list[str]) -> dict[str, list[int]]:
    keys = [_key_with_unit(header) for header in headers]
    positions_by_column = {}
    for column_name, wanted_keys in _HEADERS_BY_LATER_COLUMN_NAME.items():
        positions = _positions_of_preferred_key(wanted_keys, keys)
        if positions:
            positions_by_column[column_name] = positions
    return positions_by_column


def _find_rivals(positions_by_column: dict[str, list[int]], keys: list[str]) -> dict[int, str]:
    column_by_position = {}
    for column_name in _COLUMN_NAMES_WITH_RIVALS:
        if column_name not in positions_by_column:
            continue
        preferred_key = keys[positions_by_column[column_name][0]]
        for position, key in enumerate(keys):
            if key != preferred_key and key in _HEADER_KEYS_BY_COLUMN_NAME[column_name]:
                column_by_position[position] = column_name
    return column_by_position


def _positions_of_preferred_key(wanted_keys: Sequence[str], keys: list[str]) -> list[int]:
    """Returns every position in `keys` of the first of `wanted_keys` that occurs there."""
    for wanted_key in wanted_keys:
        if wanted_key in keys:
            return [position for position, key in enumerate(keys) if key == wanted_key]
    return []


def _key_without_unit(header: str) -> str:
    """Returns a header's bare words: `Cost (USD)`, `cost_usd` and `Cost $` all give `cost`."""
    if len(header) > _MAX_HEADER_LENGTH:
        return ""
    text = header.casefold()
    words = re.findall(r"[a-z0-9]+", _BRACKETED_TEXT.sub("", text) or text)
    words_without_units = [word for word in words if not _is_unit(word)]
    # A header that is only a unit, such as `USD`, keeps the unit as its key.
    key = "".join(words_without_units or words)
    # `Passed %` is a score, and not a count.
    if _PERCENT_UNIT.search(text) and _SCORE_KEY_IF_PERCENT.fullmatch(key):
        return "percent"
    return key


def _is_unit(word: str) -> bool:
    return word in _SUPPORTED_UNIT_WORDS or _UNSUPPORTED_UNIT.fullmatch(word) is not None


def _key_with_unit(header: str) -> str:
    """Returns a header in snake case: `Time (s)`, `time in s` and `timeS` all give `time_s`."""
    if len(header) > _MAX_HEADER_LENGTH:
        return ""
    with_camel_case_split = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    # `%` and `/` count as words, so that a share or a rate, such as `Time (s/call)`, is not read as a total.
    words = re.findall(r"[^\W_]+|[%/]", with_camel_case_split.casefold())
    return "_".join(word for word in words if word != "in")
