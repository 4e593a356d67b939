"""Decides which of a board's analysis pages, such as its heatmap, have something to show.

It does so without computing what any of those pages would show.
"""

from django.db.models import F

from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import has_task_scores
from leaderboard.queries.analysis.tasks_across_runs import runs_without_bare_scores
from leaderboard.queries.behaviour.analysed_files import ids_of_runs_with_files
from leaderboard.queries.caching import cached
from leaderboard.queries.standings import Row, Standings, one_row_per_run, standings
from leaderboard.queries.tasks import scored_results_on

# Lenses show whether a ranking depends on how tests are weighted, so they need at least this many rows.
MIN_ROWS_FOR_LENSES = 2


def offered_analyses(board: Board) -> set[str]:
    """Returns the route names of the analyses that the board's pages link to."""
    return cached(f"offered {board.slug}", lambda: _find_offered_analyses(board))


def _find_offered_analyses(board: Board) -> set[str]:
    board_standings = standings(board)
    scored_ranked_rows = [row for row in board_standings.ranked_rows if has_task_scores(row)]
    scored_single_run_rows = [row for row in one_row_per_run(board_standings.rows) if has_task_scores(row)]
    run_ids_with_tests = runs_without_bare_scores(scored_single_run_rows, board)
    ranked_rows_with_tests = [row for row in scored_ranked_rows if run_ids_with_tests.issuperset(row.run_ids)]
    has_ignored_tests = board.tasks.filter(counted_count__lt=F("test_count")).exists()
    # The selection page is useful even without task scores, because it can still filter the rows by cost.
    has_costs = any(row.figures.cost_per_task is not None for row in board_standings.ranked_rows)

    has_something_to_show = {
        "uncertainty": bool(board_standings.ranked_rows),
        "compare": len(board_standings.scored_runs) > 1,
        "selection": bool(scored_ranked_rows) or has_costs,
        "distribution": bool(scored_ranked_rows),
        "heatmap": bool(scored_single_run_rows),
        "breakdowns": _has_breakdown(board_standings, scored_ranked_rows),
        "behaviour": len(ids_of_runs_with_files(board)) > 1,
        "lenses": len(ranked_rows_with_tests) >= MIN_ROWS_FOR_LENSES,
        "health": has_ignored_tests or bool(run_ids_with_tests) or len(scored_single_run_rows) > 1,
    }
    return {name for name, is_offered in has_something_to_show.items() if is_offered}


def _has_breakdown(board_standings: Standings, scored_ranked_rows: list[Row]) -> bool:
    """Whether the ranked rows can be listed by release date, or their task scores split into groups.

    The groups are by a task's language or difficulty, or by the language that a solution is written in.
    """
    if any(row.configuration.release_date for row in board_standings.ranked_rows):
        return True
    if not scored_ranked_rows:
        return False
    board = board_standings.board
    kinds_of_task = set(board.tasks.values_list("language", "difficulty"))
    if len(kinds_of_task) > 1:
        return True
    revisions = [scored_run.run.revision_id for row in scored_ranked_rows for scored_run in row.scored_runs]
    results = scored_results_on(board).filter(revision__in=revisions, task__boards=board)
    return results.exclude(language="").exists()
