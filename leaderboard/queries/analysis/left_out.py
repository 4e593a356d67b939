"""Records which of a board's rows a view leaves out, and why.

A "view" here is a table or chart of the board's results, such as the heatmap, and not a Django view.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from leaderboard.core.display import plural
from leaderboard.core.evidence import Evidence
from leaderboard.models import Board, Run
from leaderboard.queries.analysis.matrix import RowLabel
from leaderboard.queries.caching import cached
from leaderboard.queries.runs import run_rows
from leaderboard.queries.scored_runs import score_runs
from leaderboard.queries.standings import Row, ranked_rows, standings


class LeftOutReason(StrEnum):
    NO_TASK_SCORES = "no_task_scores"
    NO_TEST_RESULTS = "no_test_results"
    PARTIAL = "partial"
    OVER_MAX_COST = "over_max_cost"
    COST_PARTLY_KNOWN = "cost_partly_known"
    COST_UNKNOWN = "cost_unknown"
    NOT_ATTEMPTED = "not_attempted"
    TEST_NOT_RECORDED = "test_not_recorded"
    NO_SOLUTION_LANGUAGE = "no_solution_language"
    NO_RELEASE_DATE = "no_release_date"
    NO_PASS_RATE = "no_pass_rate"

    @property
    def explanation(self) -> str:
        """Completes the sentence "These rows are left out, because …"."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    LeftOutReason.NO_TASK_SCORES: "only totals are known, with no score for each task",
    LeftOutReason.NO_TEST_RESULTS: "the results of single tests are not known",
    LeftOutReason.PARTIAL: "under 90% of the tasks were attempted",
    LeftOutReason.OVER_MAX_COST: "the cost is over the ceiling",
    LeftOutReason.COST_PARTLY_KNOWN: "part of the cost is not known, so it may be over the ceiling",
    LeftOutReason.COST_UNKNOWN: "the cost is not known",
    LeftOutReason.NOT_ATTEMPTED: "this task was not attempted",
    LeftOutReason.TEST_NOT_RECORDED: "no outcome was recorded for this test",
    LeftOutReason.NO_SOLUTION_LANGUAGE: "the languages of the solutions are not stated",
    LeftOutReason.NO_RELEASE_DATE: "the model’s release date is not stated",
    LeftOutReason.NO_PASS_RATE: "the pass rate is not known",
}


@dataclass(frozen=True)
class LeftOutRow:
    """A row that a view does not show. `reason` is a code, and `explanation` says the same in words."""

    who: RowLabel
    reason: LeftOutReason
    explanation: str

    @classmethod
    def from_label(cls, who: RowLabel, reason: LeftOutReason) -> "LeftOutRow":
        return cls(who=who, reason=reason, explanation=reason.explanation)


def leave_out(rows: Iterable[Row], board: Board, reason: LeftOutReason) -> list[LeftOutRow]:
    """Returns a LeftOutRow with this reason for each of the rows, which are on `board`."""
    return [LeftOutRow.from_label(RowLabel.from_row(row, board), reason) for row in rows]


def left_out_notes(left_out: Iterable[LeftOutRow]) -> list[str]:
    """Returns a sentence for each reason, to go with a download or the preview of a link."""
    notes = []
    for explanation, row_count in Counter(row.explanation for row in left_out).items():
        verb = "is" if row_count == 1 else "are"
        notes.append(f"{plural(row_count, 'row')} {verb} left out, because {explanation}.")
    return notes


def has_task_scores(row: Row) -> bool:
    """Whether all of the row's runs have a score for each task that they attempted."""
    return all(scored_run.run.revision.has_task_scores for scored_run in row.scored_runs)


def headline_rows_of_larger_boards(board: Board) -> list[LeftOutRow]:
    """Returns the headline rows of larger boards, which cannot be scored on this board's fewer tasks.

    They have no rank here, and their pages are on their own boards. Every view of the board lacks them.
    """
    return cached(f"not borrowed {board.slug}", lambda: _find_headline_rows_of_larger_boards(board))


def _find_headline_rows_of_larger_boards(board: Board) -> list[LeftOutRow]:
    larger_boards = list(Board.objects.supersets_of(board).in_menu_order())
    if not larger_boards:
        return []
    # A configuration is not listed as missing if it is ranked on this board through another of its runs.
    accounted_for = {row.configuration.slug for row in standings(board).ranked_rows}
    left_out = []
    for larger_board in larger_boards:
        for row in _headline_rows(larger_board):
            if row.configuration.slug not in accounted_for:
                accounted_for.add(row.configuration.slug)
                left_out += leave_out([replace(row, rank=None)], larger_board, LeftOutReason.NO_TASK_SCORES)
    return left_out


def _headline_rows(board: Board) -> list[Row]:
    """Returns the rows of the board's own headline runs, best first. Its other runs are not loaded."""
    runs = Run.objects.filter(board=board, withdrawn=False, revision__evidence=Evidence.HEADLINE)
    return ranked_rows(score_runs(list(runs.with_related_rows()), board), board.tasks.count())


def rows_without_task_scores(board: Board) -> list[LeftOutRow]:
    """Returns the ranked rows that lack task scores, including headline rows of larger boards."""
    rows = [row for row in standings(board).ranked_rows if not has_task_scores(row)]
    return leave_out(rows, board, LeftOutReason.NO_TASK_SCORES) + headline_rows_of_larger_boards(board)


def runs_without_task_scores(board: Board) -> list[LeftOutRow]:
    """Returns each single run that lacks task scores, and the headline rows of larger boards."""

    def find_runs() -> list[LeftOutRow]:
        rows = [row for row in run_rows(board) if not has_task_scores(row)]
        return leave_out(rows, board, LeftOutReason.NO_TASK_SCORES) + headline_rows_of_larger_boards(board)

    return cached(f"runs without task scores {board.slug}", find_runs)


def partial_runs(board: Board) -> list[LeftOutRow]:
    """Returns the partial runs, which a view of the ranked rows leaves out."""
    return leave_out(standings(board).partial, board, LeftOutReason.PARTIAL)
