"""Turns a snapshot into a citation, a CSV file, and the table from which Markdown and LaTeX are written."""

from leaderboard.core.display import plural
from leaderboard.formats.bibtex import write_bibtex
from leaderboard.formats.score_table import ScoreRow, ScoreTable
from leaderboard.formats.snapshots import SCORE_NAMES, FrozenBoard, FrozenRow
from leaderboard.formats.spreadsheet import write_csv
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.score_tables import SIMULATED_NOTE, strike_notes
from leaderboard.queries.snapshots.showing import ShownSnapshot

# These CSV columns are copied unchanged from the FrozenRow attributes of the same names.
_PLAIN_COLUMNS = (
    "rank",
    "configuration",
    "model",
    "effort",
    "provider",
    "agent",
    *SCORE_NAMES,
    "tasks_attempted",
    "cost_per_task",
    "calls_per_task",
    "tasks_with_cost",
    "tasks_with_calls",
    "best_rank",
    "worst_rank",
    "evidence",
    "not_rescored",
    "unnamed_runs",
)


def snapshot_bibtex(shown_snapshot: ShownSnapshot, url: str) -> str:
    frozen = shown_snapshot.frozen
    note = (
        f"Frozen on {frozen.created:%Y-%m-%d}. SHA-256 {shown_snapshot.snapshot.sha256}. "
        "The benchmark: Yang et al., arXiv 2605.03546"
    )
    return write_bibtex(
        f"programbench-{frozen.name}",
        title=_title(frozen),
        author="An independent leaderboard for ProgramBench",
        year=frozen.created.year,
        note=note,
        url=url,
    )


def snapshot_csv(shown_snapshot: ShownSnapshot) -> str:
    records = [_csv_record(row, shown_snapshot) for row in shown_snapshot.frozen.rows]
    # The header comes from the first record, which exists because an empty board cannot be frozen.
    return write_csv(list(records[0]), [list(record.values()) for record in records])


def _csv_record(row: FrozenRow, shown_snapshot: ShownSnapshot) -> dict[str, object]:
    frozen = shown_snapshot.frozen
    # `row.unnamed_runs` is the number of withdrawn runs, and `row.runs` has the ids of the others.
    record = {column: getattr(row, column) for column in _PLAIN_COLUMNS}
    for name, score in row.scores.items():
        record[f"{name}_low"] = score.low
        record[f"{name}_high"] = score.high
    return record | {
        "runs": " ".join(row.runs),
        "departures": "; ".join(row.departures),
        "flags": " ".join(dict.fromkeys(flag.code for flag in row.flags)),
        "partial": row.rank is None,
        "snapshot": frozen.name,
        "board": frozen.board,
        "created": frozen.created.isoformat(),
        "simulated": frozen.simulated,
        "local_strikes": frozen.local_strikes,
        "sha256": shown_snapshot.snapshot.sha256,
        "notice": frozen.notice if row.unnamed_runs else None,
    }


def snapshot_table(shown_snapshot: ShownSnapshot, url: str) -> ScoreTable:
    frozen = shown_snapshot.frozen
    notes = [SIMULATED_NOTE] if frozen.simulated else []
    notes += snapshot_notes(frozen)
    if frozen.partial:
        notes.append("A partial run has no rank, and scores 0 on the tasks that it did not attempt.")
    if frozen.notice:
        notes.append(frozen.notice)
    notes.append(
        f"From an independent leaderboard for ProgramBench, as it was frozen on {frozen.created:%Y-%m-%d}. "
        f"The snapshot's SHA-256 is {shown_snapshot.snapshot.sha256}."
    )
    usual_agent = frozen.usual_agent
    return ScoreTable(
        title=f"{_title(frozen)}, {plural(frozen.task_count, 'task')}",
        rows=[_score_row(row, usual_agent) for row in frozen.rows],
        notes=notes,
        url=url,
    )


def snapshot_notes(frozen: FrozenBoard) -> list[str]:
    """Returns what a reader must know about the snapshot's figures, on its page and in its tables."""
    notes = []
    if frozen.board != OFFICIAL:
        notes.append("These are not the official scores, which are over all of ProgramBench's tasks.")
    notes += strike_notes(frozen.local_strikes, without_local_strikes=False)
    if frozen.rows_left_out:
        notes.append(
            f"The board left out {plural(frozen.rows_left_out, 'row')} of larger boards, because only "
            "totals were known, with no score for each task."
        )
    usual_agent = frozen.usual_agent
    if usual_agent:
        has_exceptions = any(row.agent != usual_agent for row in frozen.rows if row.is_named)
        notes.append(f"The agent is {usual_agent}{', except where noted' if has_exceptions else ''}.")
    sources = sorted({source for row in frozen.rows for source in row.sources})
    if sources:
        notes.append(f"Totals are as published by {'; '.join(sources)}.")
    return notes


def _title(frozen: FrozenBoard) -> str:
    title = f"{frozen.board_name}, snapshot {frozen.name}"
    return f"{title} (simulated)" if frozen.simulated else title


def _score_row(row: FrozenRow, usual_agent: str | None) -> ScoreRow:
    remarks = list(row.remarks)
    if row.is_named and row.agent != usual_agent:
        remarks.insert(0, f"agent: {row.agent or 'not stated'}")
    withdrawn_run_count = row.unnamed_runs
    if withdrawn_run_count:
        remarks.append(f"{plural(withdrawn_run_count, 'run')} withdrawn since")
    scores = row.scores
    return ScoreRow(
        rank=row.rank,
        name=row.name,
        resolved=scores["resolved"],
        almost=scores["almost"],
        pass_rate=scores["pass_rate"],
        cost_per_task=row.cost_per_task,
        calls_per_task=row.calls_per_task,
        remarks=remarks,
    )
