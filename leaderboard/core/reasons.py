"""Names and explains the reasons why a test does not count."""

# This site defines the four reasons below. Every other reason comes from the catalogue.
IGNORED_BRANCH = "ignored_branch"
STRUCK = "struck"
UNKNOWN_BRANCH = "unknown_branch"
# The catalogue ignores the test, but gives no reason.
UNSPECIFIED = "unspecified"

# ProgramBench defines these three reasons. This site also gives them when it calibrates a task, which means
# checking the task's tests by running them here. "Gold" is ProgramBench's word for the original program.
DUMMY_PASS = "dummy_pass"
GOLD_FAIL = "gold_fail"
GOLD_FLAKY = "gold_flaky"

_MEANINGS = {
    DUMMY_PASS: "A program that does nothing passes it.",
    GOLD_FAIL: "The original program fails it.",
    GOLD_FLAKY: "The original program passes it only some of the time.",
    "slow_or_hang": "It is too slow, or it hangs.",
    "outcome_dependent_presence": "Whether it appears in the results depends on how other tests end.",
    "dependency_ignored": "It depends on another ignored test.",
    "ignored_manual": "ProgramBench's authors ruled it out.",
    IGNORED_BRANCH: "The catalogue ignores its whole branch.",
    STRUCK: "It was struck from scoring for every run.",
    UNKNOWN_BRANCH: "The catalogue does not have its branch.",
}


def meaning(reason: str) -> str:
    """Returns the sentence that explains a reason to readers, or a general one if the reason is unknown."""
    return _MEANINGS.get(reason, "The catalogue ignores it.")
