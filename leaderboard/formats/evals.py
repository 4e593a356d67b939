"""Reads eval.json, which is the evaluator's result for one task, and the failure text in eval.log.json."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.failures.messages import headline_of, pattern_of
from leaderboard.core.names import one_line
from leaderboard.core.outcomes import Status
from leaderboard.formats.documents import decode_raw, load_json

MAX_ERROR_CODE_LENGTH = 100

_NULL = msgspec.Raw(b"null")
_STATUS_BY_VALUE = {status.value: status for status in Status}
_STRING_DECODER = msgspec.json.Decoder(str)


class _TestStatusJson(msgspec.Struct, gc=False):
    name: str
    status: Literal["passed", "skipped", "failure", "error", "system_error", "not_run"]
    branch: str = ""


class _BranchErrorJson(msgspec.Struct):
    error_code: str = "unknown"


class _EvalStatusesJson(msgspec.Struct):
    """The keys of eval.json that scoring needs."""

    test_results: list[_TestStatusJson]
    error_code: str | None = None
    test_branch_errors: dict[str, list[_BranchErrorJson]] | None = None


@dataclass(frozen=True)
class EvalStatuses:
    """What an eval.json says about each test's status, and the codes of its errors."""

    # Each test's `branch/name` maps to its status.
    status_by_test: dict[str, Status]
    error_code: str
    # Each branch that had errors maps to the code of its first error.
    branch_errors: dict[str, str]


def read_eval_statuses(data: bytes, file_name: str) -> EvalStatuses:
    eval_json = load_json(data, file_name, _EvalStatusesJson)
    errors_by_branch = eval_json.test_branch_errors or {}
    return EvalStatuses(
        status_by_test=_status_by_test(eval_json.test_results),
        error_code=_clean_error_code(eval_json.error_code or ""),
        branch_errors={
            branch: _clean_error_code(errors[0].error_code)
            for branch, errors in errors_by_branch.items()
            if errors
        },
    )


def statuses_in(test_results: list[dict[str, Any]]) -> dict[str, Status]:
    """Maps each test's `branch/name` to its status, from the `test_results` of a parsed eval.json."""
    return _status_by_test(msgspec.convert(test_results, list[_TestStatusJson]))


def _status_by_test(test_results: list[_TestStatusJson]) -> dict[str, Status]:
    # If a test is listed more than once, its last status is kept, as the scoring rules require.
    return {f"{test.branch}/{test.name}": _STATUS_BY_VALUE[test.status] for test in test_results}


def _clean_error_code(error_code: str) -> str:
    return shortened(one_line(error_code), MAX_ERROR_CODE_LENGTH)


@dataclass(frozen=True)
class Failure:
    """Why one test failed: a short message, and the full text with its traceback."""

    message: str
    text: str

    @property
    def headline(self) -> str:
        """The one line that says what went wrong."""
        return headline_of(self.message, self.text)

    @cached_property
    def pattern(self) -> str:
        """The headline with placeholders for its values, such as `assert <number> == <number>`."""
        return pattern_of(self.headline)


@dataclass(frozen=True)
class EvalErrorOutput:
    """The error output in an eval.json. It is bulky, so it is read only when someone looks at it."""

    # `error` is the output of a failed build or evaluation.
    error: str
    # Each branch that had errors maps to the evaluator's error output.
    branch_errors: dict[str, str]
    # Each failed test's `branch/name` maps to its failure.
    failures: dict[str, Failure]


class _FailureJson(msgspec.Struct, gc=False):
    """A test's `extra` object, or one error of a branch.

    A test that ran and failed has `message` and `text`. An error of the evaluator itself has `error_code` and
    `error_details` instead.
    """

    message: msgspec.Raw = _NULL
    text: msgspec.Raw = _NULL
    error_code: msgspec.Raw = _NULL
    error_details: msgspec.Raw = _NULL

    def to_failure(self) -> Failure | None:
        message = _string_or_blank(self.message) or _string_or_blank(self.error_code)
        text = _string_or_blank(self.text) or _string_or_blank(self.error_details)
        if not message and not text:
            return None
        return Failure(message=message, text=text)


class _TestOutputJson(msgspec.Struct, gc=False):
    name: str
    branch: str = ""
    extra: _FailureJson | None = None


class _EvalOutputJson(msgspec.Struct):
    """The keys of eval.json that hold error output."""

    test_results: list[_TestOutputJson]
    error_details: msgspec.Raw = _NULL
    test_branch_errors: dict[str, list[_FailureJson]] | None = None


class _EvalLogJson(msgspec.Struct):
    failures: dict[str, _FailureJson] = {}


def read_error_output(eval_data: bytes, log_data: bytes | None) -> EvalErrorOutput:
    """Returns the error output of an eval.json and of its eval.log.json, if there is one.

    If both files describe a test's failure, the description in eval.log.json is used.
    """
    eval_json = load_json(eval_data, "eval.json", _EvalOutputJson)
    extra_by_test = {f"{test.branch}/{test.name}": test.extra for test in eval_json.test_results}
    if log_data is not None:
        extra_by_test |= load_json(log_data, "eval.log.json", _EvalLogJson).failures

    failures = {}
    for test, extra in extra_by_test.items():
        failure = extra.to_failure() if extra else None
        if failure:
            failures[test] = failure

    branch_errors = {}
    for branch, errors in (eval_json.test_branch_errors or {}).items():
        output = "\n".join(_string_or_blank(error.error_details) for error in errors).strip()
        if output:
            branch_errors[branch] = output

    return EvalErrorOutput(
        error=_string_or_blank(eval_json.error_details), branch_errors=branch_errors, failures=failures
    )


def check_log(data: bytes, file_name: str) -> None:
    """Raises a LeaderboardError unless the data is a readable eval.log.json."""
    load_json(data, file_name, _EvalLogJson)


def _string_or_blank(value: msgspec.Raw) -> str:
    """Returns the value if it is a string, or else "". Other types are not parsed, as they may be huge."""
    try:
        return decode_raw(value, _STRING_DECODER)
    except msgspec.DecodeError:
        return ""
