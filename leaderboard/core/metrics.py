"""The table of per-task metrics, which the readers, the pages, the API and the exports all follow.

To add a metric, add it to METRICS, and give `Result` a nullable column of the same name.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from leaderboard.core import display


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A number that a run may report for each task, besides its score."""

    # This is also the name of its `Result` column, its file in _stats, its API field and its ordering.
    name: str
    # Pages show the label, and the API's schema shows the help text.
    label: str
    help_text: str | None = None
    # A table's column is recognised by these headers. Where several match, the earliest wins.
    headers: tuple[str, ...]
    format_value: Callable[[float | None], str]
    # A count must be a whole number in a table, and is exported without a decimal point.
    is_count: bool = False
    # Whether its column holds integers, so that a fraction in _stats is rounded.
    is_integer: bool = False
    # A metric is optional unless the first release read it, because files that were imported without it
    # must stay importable. Its unusable values are left out with a warning, its headers must match with
    # their unit, and pages show it only where it has values.
    is_optional: bool = True

    def to_stored(self, value: float) -> float:
        """Returns the value as the metric's column holds it."""
        return round(value) if self.is_integer else value

    def to_exported(self, value: float) -> float:
        """Returns the value as the metric's file in _stats holds it."""
        return int(value) if self.is_count and value % 1 == 0 else value


def _format_duration(seconds: float | None) -> str:
    """Returns a duration in its two largest units, such as `8 min 37 s` or `2 h 5 min`."""
    if seconds is None:
        return display.UNKNOWN
    minutes, spare_seconds = divmod(round(seconds), 60)
    hours, spare_minutes = divmod(minutes, 60)
    if hours:
        return f"{hours:,} h {spare_minutes} min"
    if minutes:
        return f"{minutes} min {spare_seconds} s"
    return f"{spare_seconds} s"


def _headers_in_seconds(*quantities: str) -> tuple[str, ...]:
    """Returns headers that state their unit, because a bare `duration` may as well be in minutes."""
    units = ("seconds", "secs", "sec", "s")
    return tuple(f"{quantity}_{unit}" for quantity in quantities for unit in units)


# A table's content hash covers its cells in this order, so a new metric goes last.
METRICS = (
    Metric(
        name="cost",
        label="Cost",
        help_text="US dollars.",
        headers=(
            "cost",
            "total_cost",
            "estimated_cost",
            "instance_cost",
            "api_cost",
            "price",
            "spend",
            "usd",
        ),
        format_value=display.dollars,
        is_optional=False,
    ),
    Metric(
        name="calls",
        label="Calls",
        headers=(
            "calls",
            "api_calls",
            "n_calls",
            "num_calls",
            "llm_calls",
            "model_calls",
            "total_calls",
            "steps",
            "n_steps",
            "turns",
        ),
        format_value=display.number,
        is_count=True,
        is_optional=False,
    ),
    Metric(
        name="tokens",
        label="Tokens",
        headers=(
            "tokens",
            "total_tokens",
            "n_tokens",
            "num_tokens",
            "tokens_used",
            "token_count",
            "output_tokens",
        ),
        format_value=display.number,
        is_count=True,
        is_integer=True,
        is_optional=False,
    ),
    Metric(
        name="seconds",
        label="Time",
        help_text="The wall-clock time that the agent took, in seconds.",
        headers=(
            *_headers_in_seconds(
                "wall_clock", "wallclock", "wall_clock_time", "wall_time", "walltime", "wall"
            ),
            "seconds",
            *_headers_in_seconds(
                "duration", "elapsed", "elapsed_time", "runtime", "run_time", "total_time", "time"
            ),
            "total_seconds",
        ),
        format_value=_format_duration,
    ),
)
METRIC_NAMES = tuple(metric.name for metric in METRICS)
STANDARD_METRIC_NAMES = tuple(metric.name for metric in METRICS if not metric.is_optional)


def metrics_to_show(rows: Collection[Mapping[str, float | None]]) -> list[Metric]:
    """Returns the metrics that get a column in a table of these rows, each of which maps names to values."""
    return [
        metric
        for metric in METRICS
        if not metric.is_optional or any(row[metric.name] is not None for row in rows)
    ]
