"""Names the levels of evidence that can stand behind a score."""

from collections.abc import Iterable
from enum import StrEnum


class Evidence(StrEnum):
    """A level says how much is known about a score. The members go from the weakest to the strongest."""

    HEADLINE = "headline"
    TASK_SCORES = "task_scores"
    TESTS = "tests"
    CONSISTENT = "consistent"
    REPRODUCED = "reproduced"

    @property
    def strength(self) -> int:
        return list(Evidence).index(self)

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Evidence.HEADLINE: "Only the published totals are known.",
    Evidence.TASK_SCORES: "A score for each task, as the submitter reported it.",
    Evidence.TESTS: "The outcome of each test, as the submitter reported it.",
    Evidence.CONSISTENT: "The outcome of each test, and the submitter's summary agrees with its raw results.",
    Evidence.REPRODUCED: (
        "This site ran the tests itself, and got these results or matching ones. "
        "That does not prove a solution right or honest."
    ),
}


def weakest(levels: Iterable[Evidence]) -> Evidence:
    return min(levels, key=lambda level: level.strength)
