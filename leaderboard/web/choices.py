"""Gives the options of the pages' menus.

Each dict of labels maps an option's value in the query string to the text that the menu shows for it.
"""

from collections.abc import Iterable

from leaderboard.core.languages import language_name
from leaderboard.formats.task_labels import category_name
from leaderboard.models import Task
from leaderboard.models.tasks import DIFFICULTIES, UNRATED

# The query parameter `metric` chooses one of these figures for a chart or a table.
SCORE_LABELS = {"resolved": "Resolved", "almost": "Almost", "pass_rate": "Pass rate"}
# These label the filters for whether a model's weights are open, and for whether a test counts.
OPEN_WEIGHTS_LABELS = {"true": "Open", "false": "Closed"}
COUNTED_OR_IGNORED_LABELS = {"true": "Counted", "false": "Ignored"}


def distinct_names(names: Iterable[str]) -> list[str]:
    """Returns the names sorted, without empty ones. Names that differ only in case appear once."""
    spellings = {name.casefold(): name for name in names if name}
    return sorted(spellings.values(), key=str.casefold)


def category_labels(tasks: Iterable[Task]) -> dict[str, str]:
    """Returns the categories that the tasks have, in the order of their names."""
    codes = distinct_names(task.labels.category for task in tasks)
    names = {code: category_name(code) for code in codes}
    return dict(sorted(names.items(), key=lambda code_and_name: code_and_name[1].casefold()))


def language_labels(tasks: Iterable[Task]) -> dict[str, str]:
    return {code: language_name(code) for code in distinct_names(task.language for task in tasks)}


def difficulty_labels(tasks: Iterable[Task]) -> dict[str, str]:
    """Returns the difficulties that the tasks have: the standard ones in their order, and then any others."""
    difficulties = {task.difficulty or UNRATED for task in tasks}
    standard = [difficulty for difficulty in DIFFICULTIES if difficulty in difficulties]
    others = sorted(difficulties.difference(DIFFICULTIES))
    return {difficulty: difficulty.capitalize() for difficulty in standard + others}
