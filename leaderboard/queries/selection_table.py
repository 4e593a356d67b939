"""Turns a ranking on chosen tasks into the plain table from which Markdown and LaTeX are written."""

from leaderboard.core.display import dollars, first_few, plural
from leaderboard.formats.score_table import ScoreTable
from leaderboard.models import Strike
from leaderboard.queries.analysis.left_out import left_out_notes
from leaderboard.queries.intervals import estimates_of
from leaderboard.queries.score_tables import SIMULATED_NOTE, score_rows, source_notes, strike_notes
from leaderboard.queries.selection import Selection, selection_intervals

_MAX_TASKS_NAMED = 20


def selection_table(selection: Selection, url: str) -> ScoreTable:
    board = selection.board
    rows = selection.ranked_rows
    task_count = len(selection.tasks)
    title = f"{board.name}, {plural(task_count, 'chosen task')}: not the official score"
    notes = []
    if board.simulated:
        title += " (simulated)"
        notes.append(SIMULATED_NOTE)
    if selection.tasks:
        task_names = [task.name for task in selection.tasks]
        notes.append(f"Figures and ranks are over these tasks: {first_few(task_names, _MAX_TASKS_NAMED)}.")
    if selection.max_cost is not None:
        notes.append(f"A row may cost at most {dollars(selection.max_cost)} a task.")
    notes += left_out_notes(selection.left_out)
    local_strikes = Strike.objects.overruling_registry().filter(task__in=selection.tasks)
    notes += strike_notes(local_strikes.count(), without_local_strikes=False)
    notes += source_notes(rows)

    intervals = selection_intervals(selection)
    estimates = [estimates_of(row, intervals) for row in rows]
    return ScoreTable(title=title, rows=score_rows(rows, estimates, task_count), notes=notes, url=url)
