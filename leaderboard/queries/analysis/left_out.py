"""Records which of a board's rows a view leaves out, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from leaderboard.models import Board
from leaderboard.queries.analysis.matrix import RowLabel
from leaderboard.queries.standings import Row


class LeftOutReason(StrEnum):
    NO_TASK_SCORES = "no_task_scores"
    NO_TEST_RESULTS = "no_test_results"
    PARTIAL = "partial"

    @property
    def explanation(self) -> str:
        """Completes the sentence "These rows are left out, because …"."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    LeftOutReason.NO_TASK_SCORES: "only totals are known, with no score for each task",
    LeftOutReason.NO_TEST_RESULTS: "the results of single tests are not known",
    LeftOutReason.PARTIAL: "under 90% of the tasks were attempted",
}


@dataclass(frozen=True)
class LeftOutRow:
    """A row that a view does not show. `reason` is a code, and `explanation` says the same in words."""

    who: RowLabel
    reason: LeftOutReason
    explanation: str


def leave_out(rows: Iterable[Row], board: Board, reason: LeftOutReason) -> list[LeftOutRow]:
    """Returns the record of each row. `board` is the board that the rows are on."""
    return [
        LeftOutRow(who=RowLabel.from_row(row, board), reason=reason, explanation=reason.explanation)
        for row in rows
    ]
