"""Adds each task's metrics and programming language to a submission, from the run's `_stats` folder.

A stat is one optional file there, such as `_stats/cost.json`, which maps each task to a value.
"""

from collections.abc import Callable

import msgspec

from leaderboard.core.errors import LeaderboardError, ProblemCollector, RetryableError
from leaderboard.core.metrics import FIRST_RELEASE_METRIC_NAMES, METRICS, Metric
from leaderboard.formats import layout, stats
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.submission import Submission, TaskResult, left_out_warning

_LANGUAGES_STAT_NAME = "languages"


def add_stats(
    submission: Submission, bundle: Bundle, accept_task: Callable[[str], bool], problems: ProblemCollector
) -> None:
    """Adds the metrics and the language of each task that `accept_task` accepts, even if it has no score.

    A file that cannot be read, or a value that is impossible, is left out with a warning. If a run has both
    `_stats/cost.json` and a different `cost.json`, that is added to `problems`, which stops the import. The
    same holds for `calls.json` and `tokens.json`. For any other stat, such a conflict gives only a warning.
    """
    metric_by_name = {metric.name: metric for metric in METRICS}
    for stat_name in (*metric_by_name, _LANGUAGES_STAT_NAME):
        if stat_name in FIRST_RELEASE_METRIC_NAMES:
            with problems.collecting():
                layout.find_stat_file(bundle.files, stat_name)
        left_out_messages: list[str] = []
        file_name, values = _read_stat(bundle, stat_name, left_out_messages)
        for task, value in values.items():
            if not accept_task(task):
                continue
            result = submission.results.get(task, TaskResult())
            try:
                _set_value(result, metric_by_name.get(stat_name), value, f"{file_name}, {task}")
            except LeaderboardError as error:
                left_out_messages += error.messages
            else:
                submission.results[task] = result
        if left_out_messages:
            submission.warnings.append(left_out_warning(stat_name, left_out_messages))
    submission.drop_costs_if_all_zero()


def _read_stat(
    bundle: Bundle, stat_name: str, left_out_messages: list[str]
) -> tuple[str, dict[str, msgspec.Raw]]:
    """Returns the name of a stat's file and its values by task. A missing or unusable file has no values.

    The reason why a file is unusable is appended to `left_out_messages`.
    """
    try:
        file_name = layout.find_stat_file(bundle.files, stat_name)
        if file_name in bundle.files:
            return file_name, stats.read_stat(bundle.read(file_name), file_name)
    except RetryableError:
        raise
    except LeaderboardError as error:
        left_out_messages += error.messages
    return "", {}


def _set_value(result: TaskResult, metric: Metric | None, value: msgspec.Raw, location: str) -> None:
    """Stores the value in the result: as the given metric, or as the language if `metric` is None."""
    if metric is None:
        result.language = stats.parse_language(value, location)
    else:
        result.metrics[metric.name] = metric.to_stored(stats.parse_amount(value, location))
