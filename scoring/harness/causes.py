"""Guesses why a task's original program fails tests here, from the way in which they failed."""

import re
from collections.abc import Set

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from scoring.harness.branch_results import describe_junit_fault
from scoring.harness.records import HarnessResult

_MAX_OUTPUT_LENGTH_IN_MESSAGE = 200
_NETWORK_FAILURE = re.compile(
    r"network is unreachable|name resolution|name or service not known|could not resolve|failed to lookup"
    r"|no such host|dns error|getaddrinfo|no route to host|max retries exceeded",
    re.IGNORECASE,
)
_PRIVILEGE_FAILURE = re.compile(r"operation not permitted", re.IGNORECASE)
_MISSING_PROGRAM_FAILURE = re.compile(r"command not found|FileNotFoundError: .* directory: '[\w.+-]+'")


def likely_cause(result: HarnessResult, failed_tests: Set[str], *, had_network: bool) -> str:
    """Returns a message that gives the likely reason why the original failed these tests."""
    if result.built_image is None:
        end_of_output = one_line(result.eval_json["error_details"] or "")[-_MAX_OUTPUT_LENGTH_IN_MESSAGE:]
        return f"It did not build: {end_of_output}"
    if result.missing_packages:
        output_line = shortened(min(result.missing_packages.values()), _MAX_OUTPUT_LENGTH_IN_MESSAGE)
        return f"The likely cause is a missing package: {output_line}"
    if result.limit_notes:
        return f"The likely cause is a limit of the sandbox. {result.limit_notes[0]}"
    if result.branches_with_unexplained_junit_fault:
        return describe_junit_fault(result.branches_with_unexplained_junit_fault[0])

    failure_text = "\n".join(
        f"{test['extra'].get('message')}\n{test['extra'].get('text')}"
        for test in result.eval_json["test_results"]
        if f"{test['branch']}/{test['name']}" in failed_tests
    )
    if _NETWORK_FAILURE.search(failure_text):
        if had_network:
            return "The likely cause is that the tests cannot reach a host that they need."
        return "The likely cause is that the tests need the network, which was off."
    if _PRIVILEGE_FAILURE.search(failure_text):
        return "The likely cause is that the tests need a privilege which containers here do not have."
    if _MISSING_PROGRAM_FAILURE.search(failure_text):
        return "The likely cause is that the tests need a program which the image lacks."
    if had_network:
        return "The failures show no cause. The image may differ from the one that the tests were made for."
    return "The failures show no cause. The tests may need the network, which was off, or another image."
