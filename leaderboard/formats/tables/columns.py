"""Which column holds what, from the headers that people use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.core.metrics import METRICS, STANDARD_METRIC_NAMES
from leaderboard.core.names import one_line

# The likeliest header first: a table may have both `task_id` and `name`.
_HEADERS = {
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
_UNITS = {"usd", "dollars", "pct", "percent", "percentage", "in"}
_MAX_HEADER_LENGTH = 60


_OTHER_UNITS = re.compile(
    r"[€£¥]|(?<![a-z])(eur|euros?|gbp|cny|rmb|jpy|inr|cents?|k|m|thousands?|millions?)(?![a-z])"
)
_PERCENT = re.compile(r"%|percent|pct|0\W+(to\W+)?100")


@dataclass(frozen=True)
class Columns:
    headers: list[str]
    # For each meaning, every column with its likeliest header.
    matches: dict[str, list[int]]
    # Any of these may be the one with the tasks' ids.
    task_positions: list[int]
    # For each optional metric, every column with its likeliest header.
    optional_matches: dict[str, list[int]]

    @property
    def positions(self) -> dict[str, int]:
        return {meaning: found[0] for meaning, found in self.matches.items()}

    def header(self, meaning: str) -> str:
        return self.headers[self.matches[meaning][0]]

    @property
    def says_percent(self) -> bool:
        return bool(_PERCENT.search(self.header("score").casefold()))

    @property
    def problems(self) -> list[str]:
        doubled = (
            " and ".join(self.headers[at] for at in found) for found in self.matches.values() if found[1:]
        )
        amounts = (self.header(meaning) for meaning in STANDARD_METRIC_NAMES if meaning in self.matches)
        return [
            *(
                f"has one column more than once: {headers}. Keep one, or give each run its own rows"
                for headers in doubled
            ),
            *(
                f"has the column {header}. Use US dollars and plain counts"
                for header in amounts
                if _OTHER_UNITS.search(header.casefold())
            ),
        ]


def find_columns(cells: Sequence[object]) -> Columns | None:
    """None unless this row is a header, with a task and either a score or passed and total."""
    headers = [one_line(str(cell)) for cell in cells]
    keys = [_key(header) if len(header) <= _MAX_HEADER_LENGTH else "" for header in headers]
    spelt = {meaning: spellings.replace("_", "").split() for meaning, spellings in _HEADERS.items()}
    matches = {}
    for meaning, spellings in spelt.items():
        if key := next((key for key in spellings if key in keys), None):
            found = [at for at, other in enumerate(keys) if other == key]
            matches[meaning] = [at for at in found if "total" in headers[at].casefold()] or found
    if not {"passed", "total"} <= matches.keys():
        # Alone, `passed` is as likely a yes or a no.
        matches = {meaning: found for meaning, found in matches.items() if meaning not in ("passed", "total")}
    if "task" not in matches or not matches.keys() & {"score", "passed"}:
        return None
    return Columns(
        headers,
        matches,
        [keys.index(key) for key in spelt["task"] if key in keys],
        _match_optional_metrics(headers),
    )


def _match_optional_metrics(headers: list[str]) -> dict[str, list[int]]:
    keys = [_key_with_unit(header) if len(header) <= _MAX_HEADER_LENGTH else "" for header in headers]
    matches = {}
    for metric in METRICS:
        best_key = next((key for key in metric.headers if key in keys), None)
        if metric.is_optional and best_key:
            matches[metric.name] = [position for position, key in enumerate(keys) if key == best_key]
    return matches


def _key_with_unit(header: str) -> str:
    """Returns the header in snake case: `Time (s)`, `time in s` and `timeS` all give `time_s`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    words = re.findall(r"[^\W_]+|[%/]", spaced.casefold())
    return "_".join(word for word in words if word != "in")


def _key(header: str) -> str:
    """`Cost (USD)`, `cost_usd` and `Cost $` are all `cost`. `Passed %` is a score, not a count."""
    text = header.casefold()
    words = re.findall(r"[a-z0-9]+", re.sub(r"\(.*?\)|\[.*?\]", "", text) or text)
    key = "".join(
        word for word in words if word not in _UNITS and not _OTHER_UNITS.fullmatch(word)
    ) or "".join(words)
    if _PERCENT.search(text) and re.fullmatch(r"|pct|percentage|(tests?)?pass(ed)?", key):
        return "percent"
    return key
