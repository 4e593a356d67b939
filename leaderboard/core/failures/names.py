"""Reads a test's module and its kind from its name, which is all that the site knows about a test."""

import re
from enum import StrEnum

from leaderboard.core.suite import branch_of

_ERROR_WORDS = re.compile("error|invalid|missing|nonexistent|fail")
_HELP_WORDS = re.compile("help|usage|version")


class Kind(StrEnum):
    """What a test seems to check, judging by the name of its function."""

    HELP = "help"
    ERRORS = "errors"
    OTHER = "other"

    @property
    def label(self) -> str:
        return "Error handling" if self is Kind.ERRORS else self.capitalize()


def module_of(test: str) -> str:
    """Returns a test's name up to its class or function, or its branch if the name has no module.

    For example, `branch/eval.tests.test_io.TestPipe.test_a[x.y]` is in `branch/eval.tests.test_io`.
    """
    name_without_parameters = test.partition("[")[0]
    *parts, _function = name_without_parameters.split(".")
    # A part that starts with a capital is a class. The first part always stays, as it holds the branch.
    while len(parts) > 1 and parts[-1][:1].isupper():
        parts.pop()
    # A name with neither a module nor a branch gets "/". The module is used to filter tests, and an empty
    # filter would match every test.
    return ".".join(parts) or branch_of(test) or "/"


def function_of(test: str) -> str:
    """Returns the name of a test's function, such as `test_a` for `branch/tests.test_io.test_a[x.y]`."""
    name_in_branch = test.partition("/")[2]
    return name_in_branch.partition("[")[0].rpartition(".")[2]


def kind_of(test: str) -> Kind:
    """Returns a test's kind. A name that speaks of both errors and help is about error handling."""
    function = function_of(test).lower()
    if _ERROR_WORDS.search(function):
        return Kind.ERRORS
    if _HELP_WORDS.search(function):
        return Kind.HELP
    return Kind.OTHER
