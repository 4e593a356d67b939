"""Turns a board's standings into the plain table from which Markdown and LaTeX are written."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.utils import timezone

from leaderboard.core.display import plural
from leaderboard.formats.score_table import Percentage, ScoreRow, ScoreTable
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards, left_out_notes
from leaderboard.queries.intervals import Estimate, RowIntervals, estimates_of, intervals_with_drafts
from leaderboard.queries.standings import Row, Standings, standings

SIMULATED_NOTE = "Simulated data. The models and results are invented."


def standings_table(shown_standings: Standings, url: str = "") -> ScoreTable:
    """Returns the table of these standings, whose rows may be only some of the board's."""
    board = shown_standings.board
    intervals = intervals_with_drafts(shown_standings)
    title = f"{board.name}, {plural(shown_standings.task_count, 'task')}"
    notes = []
    if board.simulated:
        title += " (simulated)"
        notes.append(SIMULATED_NOTE)
    if not board.is_official:
        notes.append("These are not the official scores, which are over all of ProgramBench's tasks.")
    notes += strike_notes(
        shown_standings.local_strike_count, without_local_strikes=shown_standings.without_local_strikes
    )
    notes += left_out_notes(headline_rows_of_larger_boards(board))

    board_row_count = len(standings(board, shown_standings.without_local_strikes).rows)
    public_row_count = len(shown_standings.rows) - len(shown_standings.drafts)
    if public_row_count < board_row_count:
        notes.append(
            f"The table has {public_row_count:,} of the board's {plural(board_row_count, 'row')}, "
            "as the reader chose. Ranks are those on the whole board."
        )
    if shown_standings.partial:
        notes.append("A partial run has no rank, and scores 0 on the tasks that it did not attempt.")

    estimates = [estimates_of(row, intervals) for row in shown_standings.rows]
    rows = score_rows(shown_standings.rows, estimates, shown_standings.task_count)
    return ScoreTable(title=title, rows=rows, notes=[*notes, *source_notes(shown_standings.rows)], url=url)


def score_rows(rows: Sequence[Row], estimates: Sequence[RowIntervals], task_count: int) -> list[ScoreRow]:
    """Returns the rows as plain values. `estimates` has an item for each row, in the same order."""
    usual_agent = _usual_agent(rows)
    plain_rows = []
    for row, row_estimates in zip(rows, estimates, strict=True):
        remarks = row_remarks(row, task_count)
        # The agent that most rows share is named once in the notes, so only other agents get a remark.
        if row.configuration.agent != usual_agent:
            remarks.insert(0, f"agent: {row.configuration.agent or 'not stated'}")
        plain_rows.append(
            ScoreRow(
                rank=row.rank,
                name=str(row.configuration),
                resolved=_percentage(row_estimates.resolved),
                almost=_percentage(row_estimates.almost),
                pass_rate=_percentage(row_estimates.pass_rate),
                cost_per_task=row.figures.cost_per_task,
                calls_per_task=row.figures.calls_per_task,
                remarks=remarks,
            )
        )
    return plain_rows


def strike_notes(local_strike_count: int, *, without_local_strikes: bool) -> list[str]:
    """Returns the note on the strikes that were made on this site, if there are any."""
    if not local_strike_count:
        return []
    tests = plural(local_strike_count, "test")
    if without_local_strikes:
        return [f"The figures leave out this site's own strikes on {tests}."]
    return [f"Not the official scores: this site's own strikes change the counting of {tests}."]


def source_notes(rows: Sequence[Row]) -> list[str]:
    """Returns the notes on the agent that most rows share, and on where and when the figures were taken."""
    notes = []
    usual_agent = _usual_agent(rows)
    if usual_agent:
        has_exceptions = any(row.configuration.agent != usual_agent for row in rows)
        notes.append(f"The agent is {usual_agent}{', except where noted' if has_exceptions else ''}.")
    revisions = [scored_run.run.revision for row in rows for scored_run in row.scored_runs]
    sources = sorted({str(revision.headline) for revision in revisions if not revision.has_task_scores})
    if sources:
        notes.append(f"Totals are as published by {'; '.join(sources)}.")
    notes.append(f"From an independent leaderboard for ProgramBench, as it stood on {timezone.localdate()}.")
    return notes


def _usual_agent(rows: Sequence[Row]) -> str:
    """Returns the agent that more than half of the rows have, or "" if there is none."""
    for agent, row_count in Counter(row.configuration.agent for row in rows).items():
        if row_count > len(rows) / 2:
            return agent
    return ""


def row_remarks(row: Row, task_count: int) -> list[str]:
    """Returns the phrases that qualify a row's figures, such as "mean of 3 runs".

    No phrase may name the model or the run. A snapshot hides the name of a run that is withdrawn later, but
    goes on showing these phrases.
    """
    figures = row.figures
    remarks = []
    if row.is_draft:
        remarks.append("not published" if row.rank is None else "not published: it would take this rank")
    if row.configuration.is_human:
        remarks.append("human")
    if len(row.scored_runs) > 1:
        remarks.append(f"mean of {len(row.scored_runs)} runs")
    if row.rank is None:
        remarks.append(f"partial: attempted {figures.tasks_attempted} of {plural(task_count, 'task')}")
    if row.configuration.departures:
        remarks.append(f"non-standard set-up: {', '.join(row.configuration.departures)}")
    if row.doubts:
        labels = dict.fromkeys(flag.label.lower() for flag in row.doubts)
        remarks.append(f"flagged: {', '.join(labels)}")
    if not all(scored_run.run.revision.has_task_scores for scored_run in row.scored_runs):
        remarks.append("totals only")
    if row.not_rescored:
        remarks.append("not rescored for this site's strikes")

    metrics_by_known_count = defaultdict(list)
    for name, known_count in (("cost", figures.tasks_with_cost), ("calls", figures.tasks_with_calls)):
        if known_count and known_count < task_count:
            metrics_by_known_count[known_count].append(name)
    for known_count, names in metrics_by_known_count.items():
        remarks.append(f"{' and '.join(names)} known for {known_count} of {task_count} tasks")
    return remarks


def _percentage(estimate: Estimate) -> Percentage:
    return Percentage(value=estimate.value, low=estimate.low, high=estimate.high)
