"""Defines the categories of program, and reads the labels that the project ships for the official tasks.

A model wrote those labels, from what it knew of each program and from its tests' names.
"""

from functools import cache
from typing import NamedTuple

from leaderboard.formats.shipped_tables import read_shipped_table

# These are the official tasks' categories. A task that a site adds itself may name any other category.
_CATEGORY_NAMES = {
    "code-analysis": "Linters and code analysis",
    "compilers": "Compilers and interpreters",
    "compression": "Compression",
    "data": "Data and databases",
    "developer-tools": "Git and developer tools",
    "documents": "Documents and notes",
    "files": "Files and disks",
    "games": "Games and toys",
    "media": "Images, audio and video",
    "network": "Network and security",
    "science": "Science and maths",
    "system": "Shell and system",
    "text": "Text and search",
}


class TaskLabels(NamedTuple):
    """What a task's program does, in one line, and its category's code. Either is empty if it is unknown."""

    description: str
    category: str
    # This is true if a language model wrote the labels.
    model_labelled: bool


def category_name(code: str) -> str:
    """Returns `Data and databases` for `data`, and so on. An unknown code is returned as it is."""
    return _CATEGORY_NAMES.get(code, code)


def category_code(text: str) -> str:
    """Returns `data` for `Data and databases` or `DATA`, and so on. Unknown text is returned as it is."""
    for code, name in _CATEGORY_NAMES.items():
        if text.casefold() in (code, name.casefold()):
            return code
    return text


@cache
def shipped_labels() -> dict[str, TaskLabels]:
    """Returns the labels of each official task, by its id."""
    return {
        row["id"]: TaskLabels(description=row["description"], category=row["category"], model_labelled=True)
        for row in read_shipped_table("task-labels.csv")
    }
