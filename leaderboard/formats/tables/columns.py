"""Recognises a table's columns by the headers that people use.

A column's meaning is the name of what it holds, such as `task`, `score` or `cost`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.core.metrics import METRICS, STANDARD_METRIC_NAMES
from leaderboard.core.names import one_line

# Each meaning lists its likeliest header first, because a table may have both `task_id` and `name`.
# A table's content hash covers its cells in the order of these meanings, so the order must stay.
_HEADERS_BY_MEANING = {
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
    **{metric.name: " ".join(metric.headers) for metric in METRICS if not metric.is_optional},
    "error": "error_code",
    "model": "model model_name model_id llm system",
    "effort": "effort reasoning_effort",
    "provider": "provider vendor",
    "agent": "agent scaffold harness",
    "run_id": "submission_id run_id",
    "run": "run run_name submission experiment",
    "rollout": "rollout run_version trial attempt repeat seed",
}
# Headers are compared by their keys, which have no letter case, punctuation or unit.
_KEYS_BY_MEANING = {
    meaning: headers.replace("_", "").split() for meaning, headers in _HEADERS_BY_MEANING.items()
}
# A longer cell is prose, such as a title above the table.
_MAX_HEADER_LENGTH = 60

_SUPPORTED_UNIT_WORDS = {"usd", "dollars", "pct", "percent", "percentage", "in"}
_UNSUPPORTED_UNIT = re.compile(
    r"[€£¥]|(?<![a-z])(eur|euros?|gbp|cny|rmb|jpy|inr|cents?|k|m|thousands?|millions?)(?![a-z])"
)
_PERCENT_UNIT = re.compile(r"%|percent|pct|0\W+(to\W+)?100")
_BRACKETED_TEXT = re.compile(r"\(.*?\)|\[.*?\]")
# A header with one of these keys is a score if it also says percent.
_SCORE_KEY_IF_PERCENT = re.compile(r"|pct|percentage|(tests?)?pass(ed)?")


@dataclass(frozen=True)
class Columns:
    """A table's header row, and the positions of the columns that were recognised in it."""

    headers: list[str]
    # Each meaning has the positions of its likeliest header. More than one means a doubled column.
    matches: dict[str, list[int]]
    # Optional metrics are kept apart, because nothing in their columns may stop an import.
    optional_matches: dict[str, list[int]]
    # Any of these columns may be the one that holds the task ids.
    task_positions: list[int]

    def header(self, meaning: str) -> str:
        """Returns the header of a recognised column, as it was written."""
        positions = self.matches.get(meaning) or self.optional_matches[meaning]
        return self.headers[positions[0]]

    def joined_headers(self, positions: list[int]) -> str:
        return " and ".join(self.headers[position] for position in positions)

    @property
    def score_header_says_percent(self) -> bool:
        return bool(_PERCENT_UNIT.search(self.header("score").casefold()))

    def problems(self, file_name: str) -> list[str]:
        """Returns a message for each doubled column, and for each metric in an unsupported unit."""
        problems = []
        for positions in self.matches.values():
            if len(positions) > 1:
                problems.append(
                    f"{file_name} has one column more than once: {self.joined_headers(positions)}. "
                    "Keep one, or give each run its own rows."
                )
        for metric_name in STANDARD_METRIC_NAMES:
            if metric_name in self.matches:
                header = self.header(metric_name)
                if _UNSUPPORTED_UNIT.search(header.casefold()):
                    problems.append(f"{file_name} has the column {header}. Use US dollars and plain counts.")
        return problems


def find_columns(cells: Sequence[object]) -> Columns | None:
    """Returns the columns if this row is a header, which names a task and a score or passed and total."""
    headers = [one_line(str(cell)) for cell in cells]
    keys = [_key_without_unit(header) for header in headers]
    matches = {}
    for meaning, wanted_keys in _KEYS_BY_MEANING.items():
        positions = _positions_of_likeliest(wanted_keys, keys)
        if positions:
            # `Cost (input)` and `Cost (total)` have the same key, and the total is the one to read.
            totals = [position for position in positions if "total" in headers[position].casefold()]
            matches[meaning] = totals or positions
    if "passed" not in matches or "total" not in matches:
        # Without a total, `passed` is as likely to hold yes or no as a count.
        matches.pop("passed", None)
        matches.pop("total", None)
    has_scores = "score" in matches or "passed" in matches
    if "task" not in matches or not has_scores:
        return None
    return Columns(
        headers=headers,
        matches=matches,
        optional_matches=_match_optional_metrics(headers),
        task_positions=[keys.index(key) for key in _KEYS_BY_MEANING["task"] if key in keys],
    )


def _match_optional_metrics(headers: list[str]) -> dict[str, list[int]]:
    keys = [_key_with_unit(header) for header in headers]
    matches = {}
    for metric in METRICS:
        positions = _positions_of_likeliest(metric.headers, keys)
        if metric.is_optional and positions:
            matches[metric.name] = positions
    return matches


def _positions_of_likeliest(wanted_keys: Sequence[str], keys: list[str]) -> list[int]:
    """Returns every position of the first wanted key that is among the keys."""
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
    # A header such as `USD` is nothing but a unit.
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
    # The signs of a share and of a rate count as words, because they change what a column holds.
    words = re.findall(r"[^\W_]+|[%/]", with_camel_case_split.casefold())
    return "_".join(word for word in words if word != "in")
