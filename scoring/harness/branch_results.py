"""Inspects a test branch's results.xml and output. Neither is trusted, as the solution can write both."""

import re

from defusedxml.ElementTree import fromstring
from programbench.eval.eval import parse_test_results
from programbench.exceptions import EvalStepError

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line

# A branch gets this error code if its results.xml is refused for its number of results.
TOO_MANY_RESULTS = "too_many_results"
# These two limit the number of results in a results.xml. A branch of 50 tests, for example, may report up to
# 10 * 50 + 10,000.
_MAX_RESULTS_PER_EXPECTED_TEST = 10
_SPARE_RESULTS = 10_000

_MAX_OUTPUT_LENGTH_IN_MESSAGE = 200

# Tools report a missing package with these messages. A solution's own traceback matches none of them.
_PIP_MESSAGE = r"ERROR: No matching distribution found for .+"
_APT_MESSAGE = r"E: (Unable to locate package|Failed to fetch|Package) .+"
_SHELL_MESSAGE = r"\./eval/run\.sh: .*not found"
_PYTEST_OR_PYTHON_MESSAGE = r"(E +ModuleNotFoundError|\S*python[\d.]*): No module named .+"
_MISSING_PACKAGE_LINE = re.compile(
    f"^({_PIP_MESSAGE}|{_APT_MESSAGE}|{_SHELL_MESSAGE}|{_PYTEST_OR_PYTHON_MESSAGE})", re.MULTILINE
)
_IMPORT_ERROR_RAISED_BY_TEST = re.compile(
    r'<(?:failure|error) message="(?:failed on setup with &quot;)?'
    r'(ModuleNotFoundError: No module named [^"&]+)'
)
_COLLECTION_FAILURE_TEXT = re.compile(r'<error message="collection failure">([^<]*)')


def check_results_xml(xml: str, branch: str, *, expected_test_count: int | None) -> None:
    """Raises an EvalStepError, which fails only this branch, if the file is not fit to be parsed.

    ProgramBench parses the file later, at a point where an error would lose the results of every branch.
    If `expected_test_count` is None, the file may hold any number of results.
    """
    if expected_test_count is not None:
        max_results = _MAX_RESULTS_PER_EXPECTED_TEST * expected_test_count + _SPARE_RESULTS
        if xml.count("<testcase") > max_results:
            raise EvalStepError(TOO_MANY_RESULTS, "results.xml has many times more tests than the branch.")
    try:
        # An XML <!DOCTYPE> can define entities that expand to fill the memory, so `forbid_dtd` refuses it.
        if "<!DOCTYPE" in xml:
            fromstring(xml, forbid_dtd=True)
        parse_test_results(xml, branch)
    except EvalStepError:
        raise
    except Exception as error:
        cause = shortened(str(error), _MAX_OUTPUT_LENGTH_IN_MESSAGE)
        raise EvalStepError("xml_parse_error", f"results.xml is not JUnit XML: {cause}") from None


def describe_junit_fault(branch: str) -> str:
    """Returns the message, with advice, for a branch whose results.xml is missing or is not JUnit XML."""
    return (
        f"The branch {branch} left no JUnit XML in eval/results.xml. Its eval/run.sh must write that file: "
        "if it runs pytest, add --junitxml=eval/results.xml to that command."
    )


def missing_package_in_output(output: str) -> str | None:
    """Returns the line of output which shows that the tests lacked a package, or None if there is none."""
    match = _MISSING_PACKAGE_LINE.search(output)
    return _as_short_line(match[0]) if match else None


def missing_package_in_xml(xml: str) -> str | None:
    """Returns the line of a results.xml which shows that the tests lacked a package, or None.

    Only two things are searched: a ModuleNotFoundError that a test itself raised, and pytest's failures to
    collect tests. The text of other failures is not, because it may quote the solution's import errors.
    """
    import_error = _IMPORT_ERROR_RAISED_BY_TEST.search(xml)
    if import_error:
        return _as_short_line(import_error[1])
    collection_failures = _COLLECTION_FAILURE_TEXT.findall(xml)
    return missing_package_in_output("\n".join(collection_failures))


def _as_short_line(line: str) -> str:
    return shortened(one_line(line), _MAX_OUTPUT_LENGTH_IN_MESSAGE)
