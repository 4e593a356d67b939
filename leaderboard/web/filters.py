"""Defines the template filters, which format names and numbers for the pages."""

from django import template

from leaderboard.core import display, names, reasons
from leaderboard.core.languages import language_name
from leaderboard.core.metrics import Metric, metrics_to_show
from leaderboard.core.suite import branch_of
from leaderboard.models.tasks import Task
from leaderboard.queries.results import TaskScore
from leaderboard.web.colours import provider_colour

register = template.Library()

_MAX_MODULE_LABEL_LENGTH = 120
_SMALLEST_P_VALUE_SHOWN = 0.0001

register.filter("percent", display.percent)
register.filter("task_percent", display.task_percent)
register.filter("dollars", display.dollars)
register.filter("number", display.number)
register.filter("plural", display.plural)
register.filter("shortened", display.shortened)
register.filter("duration", display.duration)
register.filter("size", display.size)
register.filter("printable", names.printable)
register.filter("reason_meaning", reasons.meaning)
register.filter("branch_of", branch_of)
register.filter("language_name", language_name)
register.filter("provider_colour", provider_colour)


@register.filter
def without_branch(test_name: str) -> str:
    """Returns `name` for the test `branch/name`. A name with nothing after a slash is returned whole."""
    _, _, name_in_branch = test_name.partition("/")
    return names.printable(name_in_branch or test_name)


@register.filter
def module_label(module: str) -> str:
    """Returns a test module's name without its branch, and without the usual `eval.tests.` before it."""
    label = without_branch(module).removeprefix("eval.").removeprefix("tests.")
    return display.shortened(label, _MAX_MODULE_LABEL_LENGTH) or display.UNKNOWN


@register.filter
def metric_columns(results: list[TaskScore]) -> list[Metric]:
    """Returns the metrics that get a column in a table of these results."""
    return metrics_to_show([result.metrics for result in results])


@register.filter
def metric_value(result: TaskScore, metric: Metric) -> str:
    return metric.format_value(result.metrics[metric.name])


@register.filter
def model_labelled_count(tasks: list[Task]) -> int:
    """Returns how many of the tasks have labels, such as a category, that a language model wrote."""
    return sum(task.labels.model_labelled for task in tasks)


@register.filter
def or_unknown(text: object) -> object:
    """Returns the text, or the dash that stands for an unknown value if it is empty."""
    return text or display.UNKNOWN


@register.filter
def plain_output(output: str) -> str:
    """Returns a program's output without colour codes or control characters."""
    output = display.without_colour_codes(output)
    output = output.replace("\r\n", "\n").replace("\r", "\n")
    return names.printable(output)


@register.filter
def excerpt(output: str, max_length: int) -> str:
    """Works like `plain_output`, and cuts out the middle of an output longer than `max_length`."""
    return plain_output(display.without_middle(output, max_length))


@register.filter
def signed_points(difference: float) -> str:
    """Formats percentage points with a plus or a typographic minus, as in "+1.5". "0.0" gets no sign."""
    if round(difference, 1) == 0:
        return "0.0"
    return f"{difference:+.1f}".replace("-", "−")


@register.filter
def times_100(fraction: float) -> float:
    return 100 * fraction


@register.filter
def p_value(probability: float) -> str:
    """Returns a p-value as text, such as `p = 0.03` or `p < 0.0001`."""
    if probability < _SMALLEST_P_VALUE_SHOWN:
        return f"p < {_SMALLEST_P_VALUE_SHOWN}"
    return f"p = {probability:.3g}"


@register.filter
def shortened_in_middle(text: str, max_length: int) -> str:
    """Replaces the middle of a long text with "…". The end stays, because similar run ids differ there."""
    if len(text) <= max_length:
        return text
    half_length = max_length // 2
    return f"{text[:half_length]}…{text[-half_length:]}"
