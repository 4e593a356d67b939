import re

from django import template

from leaderboard.core import display, names, reasons
from leaderboard.core.metrics import Metric, metrics_to_show
from leaderboard.core.suite import branch_of
from leaderboard.models.tasks import language_name
from leaderboard.queries.results import TaskScore
from leaderboard.web.colours import provider_colour

register = template.Library()

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")

for function in (
    display.percent,
    display.task_percent,
    display.dollars,
    display.number,
    display.plural,
    display.shortened,
    display.size,
    names.printable,
    branch_of,
    language_name,
    provider_colour,
):
    register.filter(function.__name__, function)
register.filter("reason_meaning", reasons.meaning)


@register.filter
def without_branch(test: str) -> str:
    return names.printable(test.partition("/")[2] or test)


@register.filter
def metric_columns(results: list[TaskScore]) -> list[Metric]:
    return metrics_to_show([result.metrics for result in results])


@register.filter
def metric_value(result: TaskScore, metric: Metric) -> str:
    return metric.format_value(result.metrics[metric.name])


@register.filter
def or_unknown(text: object) -> object:
    return text or display.UNKNOWN


@register.filter
def excerpt(output: str, limit: int) -> str:
    """A program's output. Long output keeps its start and its end, where the error usually is."""
    if (left_out := len(output) - limit) > 0:
        output = f"{output[: limit // 2]}\n\n[{left_out:,} characters left out]\n\n{output[-limit // 2 :]}"
    return names.printable(_TERMINAL_COLOUR.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))


@register.filter
def points(difference: float) -> str:
    """A signed difference of percentages."""
    return f"{difference:+.1f}".replace("-", "−") if round(difference, 1) else "0.0"


@register.filter
def hundredfold(score: float) -> float:
    return 100 * score


@register.filter
def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.3g}"


@register.filter
def both_ends(text: str, limit: int) -> str:
    """For names that differ only at the end, as the ids of one model's runs do."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit // 2) :]}"
