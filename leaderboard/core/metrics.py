"""Lists the per-task metrics. Imports, pages, the API and exports are all driven by this list.

To add a metric, add it to METRICS, and give `Result` a nullable column of the same name.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from leaderboard.core import display


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A number that a run may report for each task, besides its score."""

    # The same name is used for the metric's column in `Result`, for its file in a run's `_stats` folder, for
    # its field in the API, and for sorting results by it.
    name: str
    # Pages show the label, and the API's schema shows the help text.
    label: str
    help_text: str | None = None
    # An imported table's column is recognised by these headers. If a table has several of them, the one that
    # is listed first here is read.
    headers: tuple[str, ...]
    format_value: Callable[[float | None], str]
    # If this is set, an imported table may not give a fraction, and exports write 5.0 as 5.
    must_be_whole_in_tables: bool = False
    # If this is set, the metric's `Result` column holds integers, so a fraction in a _stats file is rounded.
    stored_as_integer: bool = False
    # This is set for a metric that this site's first release did not read, such as `seconds`. A table with
    # "soon" in a `seconds` column was accepted then, and must still be. So an unusable cell of such a metric
    # is left out with a warning instead of an error. Its headers must state their unit, as `duration_s` does,
    # and a page shows its column only if some row has a value.
    added_after_first_release: bool = True

    def to_stored(self, value: float) -> float:
        """Returns the value as the metric's column holds it."""
        return round(value) if self.stored_as_integer else value

    def to_exported(self, value: float) -> float:
        """Returns the value as the metric's file in _stats holds it."""
        return int(value) if self.must_be_whole_in_tables and value % 1 == 0 else value


def _headers_in_seconds(*quantities: str) -> tuple[str, ...]:
    """Returns headers such as `duration_s`. They need a unit, as a bare `duration` could be in minutes."""
    units = ("seconds", "secs", "sec", "s")
    return tuple(f"{quantity}_{unit}" for quantity in quantities for unit in units)


# An imported table is identified by a hash of its cells, which takes the metrics in this order. Add a new
# metric at the end, so that the hashes of tables that are already stored do not change.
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
        added_after_first_release=False,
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
        must_be_whole_in_tables=True,
        added_after_first_release=False,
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
        must_be_whole_in_tables=True,
        stored_as_integer=True,
        added_after_first_release=False,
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
        format_value=display.duration,
    ),
)
METRIC_NAMES = tuple(metric.name for metric in METRICS)
FIRST_RELEASE_METRIC_NAMES = tuple(metric.name for metric in METRICS if not metric.added_after_first_release)


def metrics_to_show(rows: Collection[Mapping[str, float | None]]) -> list[Metric]:
    """Returns the metrics that a page shows columns for. Each row maps metric names to values."""
    return [
        metric
        for metric in METRICS
        if not metric.added_after_first_release or any(row[metric.name] is not None for row in rows)
    ]
