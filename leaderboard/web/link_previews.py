"""Writes the descriptions that other sites show with a link to a board or a run."""

from leaderboard.core.display import plural
from leaderboard.core.figure_phrases import describe_scores, describe_scores_and_cost
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards, left_out_notes
from leaderboard.queries.runs import RunSummary
from leaderboard.queries.score_tables import SIMULATED_NOTE, strike_notes
from leaderboard.queries.standings import Row, Standings

# A board's description names this many of its best rows.
_LEADERS_NAMED = 3


def board_description(board_standings: Standings) -> str:
    # Other sites cut a long description short, so the caveats come first.
    sentences = [SIMULATED_NOTE] if board_standings.board.simulated else []
    sentences += strike_notes(
        board_standings.local_strike_count, without_local_strikes=board_standings.without_local_strikes
    )
    rows = board_standings.ranked_rows
    tasks = plural(board_standings.task_count, "task")
    if rows:
        sentences.append(f"{plural(len(rows), 'system')} ranked on {tasks}.")
    else:
        sentences.append(f"No run is ranked on its {tasks} yet.")
    sentences += left_out_notes(headline_rows_of_larger_boards(board_standings.board))
    sentences += map(_leader_sentence, rows[:_LEADERS_NAMED])
    return " ".join(sentences)


def run_description(summary: RunSummary) -> str:
    figures = summary.figures
    tasks = plural(summary.task_count, "task")
    sentences = [SIMULATED_NOTE] if summary.run.simulated else []
    # These figures are set only if they differ from the ones shown.
    if summary.figures_without_local_strikes:
        sentences.append("Not the official scores: this site's own strikes changed them.")
    if summary.partial:
        sentences.append(f"A partial run of {figures.tasks_attempted} of the {tasks}, without a rank.")
    elif summary.row and len(summary.row.run_ids) > 1:
        sentences.append(
            f"One of {len(summary.row.run_ids)} runs whose mean has rank {summary.rank} on {tasks}."
        )
    elif summary.row:
        sentences.append(f"Rank {summary.rank} on {tasks}.")
    if not summary.partial:
        sentences += left_out_notes(headline_rows_of_larger_boards(summary.board))

    sentences.append(f"{describe_scores_and_cost(figures, summary.task_count)}.")
    if summary.run.configuration.departures:
        sentences.append(f"Non-standard set-up: {', '.join(summary.run.configuration.departures)}.")
    if any(flag.code.casts_doubt for flag in summary.scored_run.flags):
        sentences.append("The run is flagged.")
    return " ".join(sentences)


def _leader_sentence(row: Row) -> str:
    caveats = list(row.configuration.departures)
    if len(row.run_ids) > 1:
        caveats.append(f"mean of {len(row.run_ids)} runs")
    if row.doubts:
        caveats.append("flagged")
    caveats_text = f" ({', '.join(caveats)})" if caveats else ""
    return f"{row.rank}. {row.configuration}: {describe_scores(row.figures)}{caveats_text}."
