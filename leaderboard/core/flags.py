"""What a reader should know before trusting a result."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from leaderboard.core import bitset
from leaderboard.core.counting import Counting
from leaderboard.core.display import first_few, plural, shortened, task_percent
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Suite

UNLISTED_PERCENT = 1
_PREFIX = "eval."
# Legacy scores can have as few as three decimals.
LEGACY_ROUNDING = 0.0005


class FlagCode(StrEnum):
    BUILD_FAILED = "build_failed"
    EVALUATION_ERROR = "evaluation_error"
    BRANCH_ERROR = "branch_error"
    SYSTEM_ERROR = "system_error"
    OMITTED_TESTS = "omitted_tests"
    UNLISTED_TESTS = "unlisted_tests"
    NAME_PREFIX = "name_prefix"
    SCORE_MISMATCH = "score_mismatch"
    DUPLICATE = "duplicate"
    DISQUALIFIED = "disqualified"
    NOT_REPRODUCED = "not_reproduced"
    UNREVIEWED = "unreviewed"
    NOT_EVALUATED = "not_evaluated"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def casts_doubt(self) -> bool:
        """A failed build is a bad result, but not a doubtful one."""
        return self is not FlagCode.BUILD_FAILED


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
    FlagCode.DISQUALIFIED: "Disqualified",
    FlagCode.NOT_REPRODUCED: "Not reproduced here",
    FlagCode.UNREVIEWED: "Held for review",
    FlagCode.NOT_EVALUATED: "Not fully evaluated",
}
# The evaluator's steps that fail because of the submitted code.
_BUILD_STEPS = (
    "unpack_submission",
    "clear_stale_executable",
    "compile",
    "copy_executable",
    "hash_executable",
)


class Finding(NamedTuple):
    code: FlagCode
    message: str

    @property
    def label(self) -> str:
        return self.code.label


# What `check_tests` finds. These change with the strikes and the catalogue.
TEST_CODES = (FlagCode.OMITTED_TESTS, FlagCode.UNLISTED_TESTS, FlagCode.NAME_PREFIX, FlagCode.SYSTEM_ERROR)


def check_tests(outcomes: Outcomes, counting: Counting) -> Iterator[Finding]:
    suite, counted = counting.suite, counting.counted(outcomes)
    if absent := (outcomes.absent & counted).bit_count():
        expected = counted.bit_count()
        lead = "Most expected tests are absent" if 2 * absent > expected else "Some expected tests are absent"
        yield Finding(
            FlagCode.OMITTED_TESTS,
            f"{lead}: the file omits {absent:,} of {expected:,}. They count as not passed.",
        )
    unlisted = counting.counted_unlisted(outcomes)
    total = counting.tally(outcomes).total
    if 100 * len(unlisted) > UNLISTED_PERCENT * total:
        yield Finding(
            FlagCode.UNLISTED_TESTS,
            f"The catalogue does not list {len(unlisted):,} of the {total:,} counted tests. "
            "They count, as they do in ProgramBench's own scoring.",
        )
    if renamed := sum(_with_other_prefix(name) in suite.positions for name in unlisted):
        yield Finding(
            FlagCode.NAME_PREFIX,
            f"The names of {plural(renamed, 'test')} differ from the catalogue's only by the prefix "
            f"“{_PREFIX}”, so each counts twice. This happens when pytest picks another root folder.",
        )
    if broken := (outcomes.bits.get(Status.SYSTEM_ERROR, 0) & counted).bit_count():
        yield Finding(
            FlagCode.SYSTEM_ERROR,
            f"The evaluator could not read the outcome of {plural(broken, 'test')}, counted as not passed.",
        )


def _with_other_prefix(test: str) -> str:
    branch, _, name = test.partition("/")
    return f"{branch}/{name.removeprefix(_PREFIX) if name.startswith(_PREFIX) else _PREFIX + name}"


def check_errors(error_code: str, branch_errors: Mapping[str, str], suite: Suite) -> Iterator[Finding]:
    if error_code.removesuffix("_failed") in _BUILD_STEPS:
        yield Finding(FlagCode.BUILD_FAILED, f"The solution did not build ({error_code}), so no test ran.")
    elif error_code:
        yield Finding(FlagCode.EVALUATION_ERROR, f"The evaluation stopped with the error {error_code}.")
    if failed := [f"{b} ({code})" for b, code in branch_errors.items() if not suite.branch_reason(b)]:
        yield Finding(
            FlagCode.BRANCH_ERROR, f"The evaluator reported an error in the branch {first_few(failed)}."
        )


def check_claim(claimed: Outcomes | float, evaluated: Outcomes, suite: Suite) -> Finding | None:
    """Whether score.json and eval.json have the same counted tests, and the same passes among them."""
    counting = Counting(suite)
    if not isinstance(claimed, Outcomes):
        score = counting.tally(evaluated).score
        if abs(claimed - score) <= LEGACY_ROUNDING:
            return None
        return Finding(
            FlagCode.SCORE_MISMATCH,
            f"score.json says {task_percent(claimed)}, "
            f"and eval.json, which is used, says {task_percent(score)}.",
        )
    bits = (claimed.passed ^ evaluated.passed) | (claimed.absent ^ evaluated.absent)
    unlisted = [
        {(name, status is Status.PASSED) for name, status in counting.counted_unlisted(outcomes).items()}
        for outcomes in (claimed, evaluated)
    ]
    differing = [suite.names[position] for position in bitset.to_positions(bits & ~suite.excluded)]
    differing += sorted({name for name, _ in unlisted[0] ^ unlisted[1]})
    if not differing:
        return None
    said, found = counting.tally(claimed), counting.tally(evaluated)
    return Finding(
        FlagCode.SCORE_MISMATCH,
        f"score.json says {said.passed:,} of {said.total:,} passed, and eval.json, which is used, says "
        f"{found.passed:,} of {found.total:,}. "
        f"They differ on {first_few([shortened(n, 150) for n in differing])}.",
    )
