"""Finds what a reader should know before trusting a result."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from leaderboard.core.counting import CountingRules
from leaderboard.core.display import first_few, plural
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import ROOT_FOLDER_PREFIX, Suite, under_other_root_folder

# In its older format, score.json gives each task only a score, and not its tests' outcomes. That score may
# have as few as three decimals, so rounding alone can put it off by 0.0005. The 1e-9 is for
# floating-point numbers, in which 0.063 - 0.0625 comes out a little above that.
LEGACY_SCORE_TOLERANCE = 0.0005 + 1e-9
# A result is flagged when more than this percentage of its counted tests are missing from the catalogue.
_TOLERATED_UNLISTED_PERCENT = 1


class FlagCode(StrEnum):
    BUILD_FAILED = "build_failed"
    # The evaluation of the whole task stopped at a step other than the build.
    EVALUATION_ERROR = "evaluation_error"
    # The evaluator reported an error in one or more of the task's branches of tests.
    BRANCH_ERROR = "branch_error"
    # The evaluator ran some tests but could not read their outcomes.
    SYSTEM_ERROR = "system_error"
    # The result's file lacks some tests that the catalogue lists and that count.
    OMITTED_TESTS = "omitted_tests"
    # Tests that the catalogue does not list are a notable share of those that count for the result.
    UNLISTED_TESTS = "unlisted_tests"
    # Some tests' names differ from the catalogue's only by the prefix `eval.`.
    NAME_PREFIX = "name_prefix"
    # The run's score.json disagrees with its eval.json.
    SCORE_MISMATCH = "score_mismatch"
    # A duplicate has exactly the results of an earlier run. A near copy has nearly the same task scores.
    DUPLICATE = "duplicate"
    NEAR_COPY = "near_copy"
    DISQUALIFIED = "disqualified"
    # A verification on this site got a result that does not match the run's claim.
    NOT_REPRODUCED = "not_reproduced"
    # This site's checks held the solution for review, and nobody has reviewed it.
    UNREVIEWED = "unreviewed"
    # This site's evaluation gave no result, or its score may be too low through no fault of the solution.
    NOT_EVALUATED = "not_evaluated"
    # The task's eval.json has tests that are in neither the catalogue nor score.json. The site follows
    # score.json, and does not count them.
    UNLISTED_LEFT_OUT = "unlisted_left_out"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def casts_doubt(self) -> bool:
        """Returns whether the flag makes the score less trustworthy. The other flags only explain it."""
        return self not in (FlagCode.BUILD_FAILED, FlagCode.UNLISTED_LEFT_OUT)


_LABELS = {
    FlagCode.BUILD_FAILED: "Build failed",
    FlagCode.EVALUATION_ERROR: "Evaluation stopped",
    FlagCode.BRANCH_ERROR: "Test branch failed to run",
    FlagCode.SYSTEM_ERROR: "Evaluator errors",
    FlagCode.OMITTED_TESTS: "Expected tests omitted",
    FlagCode.UNLISTED_TESTS: "Tests not in the catalogue",
    FlagCode.NAME_PREFIX: "Test names differ by a prefix",
    FlagCode.SCORE_MISMATCH: "Scores disagree with raw results",
    FlagCode.DUPLICATE: "Identical to another run",
    FlagCode.NEAR_COPY: "Nearly identical to another run",
    FlagCode.DISQUALIFIED: "Disqualified",
    FlagCode.NOT_REPRODUCED: "Not reproduced here",
    FlagCode.UNREVIEWED: "Held for review",
    FlagCode.NOT_EVALUATED: "Not fully evaluated",
    FlagCode.UNLISTED_LEFT_OUT: "Unlisted tests left out",
}
# When one of these steps of the evaluator fails, the submitted code is at fault.
_BUILD_STEPS = (
    "unpack_submission",
    "clear_stale_executable",
    "compile",
    "copy_executable",
    "hash_executable",
)


class Finding(NamedTuple):
    """A flag that is not tied to a database row: its code, and the sentence that explains it to readers."""

    code: FlagCode
    message: str

    @property
    def label(self) -> str:
        return self.code.label


# `check_tests` yields these codes. Flags with them can come or go when the strikes or the catalogue change.
CODES_FROM_TEST_CHECKS = (
    FlagCode.OMITTED_TESTS,
    FlagCode.UNLISTED_TESTS,
    FlagCode.NAME_PREFIX,
    FlagCode.SYSTEM_ERROR,
)
# Reading a result's files gives these codes. Flags with them can come or go when a new release changes how
# `formats/` reads those files.
CODES_FROM_FILES = (
    FlagCode.BUILD_FAILED,
    FlagCode.EVALUATION_ERROR,
    FlagCode.BRANCH_ERROR,
    FlagCode.SCORE_MISMATCH,
    FlagCode.UNLISTED_LEFT_OUT,
)


def check_tests(outcomes: Outcomes, counting: CountingRules) -> Iterator[Finding]:
    """Yields findings about a result's counted tests that are omitted, unlisted, misnamed or unreadable."""
    counted = counting.counted(outcomes)

    absent_count = (outcomes.absent & counted).bit_count()
    if absent_count:
        expected_count = counted.bit_count()
        how_many = "Most" if 2 * absent_count > expected_count else "Some"
        yield Finding(
            code=FlagCode.OMITTED_TESTS,
            message=f"{how_many} expected tests are absent: the file omits {absent_count:,} of "
            f"{expected_count:,}. They count as not passed.",
        )

    if outcomes.unlisted:
        yield from _check_unlisted_tests(outcomes, counting)

    unreadable_count = (outcomes.bits.get(Status.SYSTEM_ERROR, 0) & counted).bit_count()
    if unreadable_count:
        yield Finding(
            code=FlagCode.SYSTEM_ERROR,
            message=f"The evaluator could not read the outcome of {plural(unreadable_count, 'test')}, "
            "counted as not passed.",
        )


def _check_unlisted_tests(outcomes: Outcomes, counting: CountingRules) -> Iterator[Finding]:
    unlisted = counting.counted_unlisted(outcomes)
    total = counting.tally(outcomes).total
    if 100 * len(unlisted) > _TOLERATED_UNLISTED_PERCENT * total:
        yield Finding(
            code=FlagCode.UNLISTED_TESTS,
            message=f"The catalogue does not list {len(unlisted):,} of the {total:,} counted tests. "
            "They count, as they do in ProgramBench's own scoring.",
        )

    renamed_count = sum(_with_prefix_toggled(name) in counting.suite.positions for name in unlisted)
    if renamed_count:
        yield Finding(
            code=FlagCode.NAME_PREFIX,
            message=f"The names of {plural(renamed_count, 'test')} differ from the catalogue's only by the "
            f"prefix “{ROOT_FOLDER_PREFIX}”, so each counts twice. "
            "This happens when pytest picks another root folder.",
        )


def _with_prefix_toggled(test: str) -> str:
    """Turns `branch/eval.name` into `branch/name`, and `branch/name` into `branch/eval.name`."""
    branch, _, name = test.partition("/")
    return f"{branch}/{under_other_root_folder(name)}"


def check_errors(error_code: str, branch_errors: Mapping[str, str], suite: Suite) -> Iterator[Finding]:
    """Yields the errors that the evaluator reported for one result, except those of ignored branches."""
    if error_code.removesuffix("_failed") in _BUILD_STEPS:
        yield Finding(
            code=FlagCode.BUILD_FAILED,
            message=f"The solution did not build ({error_code}), so no test ran.",
        )
    elif error_code:
        yield Finding(
            code=FlagCode.EVALUATION_ERROR,
            message=f"The evaluation stopped with the error {error_code}.",
        )

    failed_branches = [
        f"{branch} ({branch_error})"
        for branch, branch_error in branch_errors.items()
        if not suite.reason_to_ignore_branch(branch)
    ]
    if failed_branches:
        yield Finding(
            code=FlagCode.BRANCH_ERROR,
            message=f"The evaluator reported an error in the branch {first_few(failed_branches)}.",
        )


def disqualification_flag(reason: str) -> Finding:
    return Finding(code=FlagCode.DISQUALIFIED, message=f"The run scores 0 on this task. {reason}")
