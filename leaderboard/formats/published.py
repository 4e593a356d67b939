"""Reads the official leaderboard as it was published, from the copy that the project ships."""

import csv
from datetime import date
from importlib.resources import files

from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Submission

SOURCE = "programbench.com"
SOURCE_URL = "https://programbench.com/"
DATE = date(2026, 10, 22)

_FIGURE_COLUMNS = ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task")
_BOOLEAN_BY_WORD = {"yes": True, "no": False}


def published_rows() -> list[Submission]:
    """Returns each row of the official leaderboard as a submission with only headline figures."""
    csv_file = files("leaderboard") / "data" / "published.csv"
    return [_to_submission(row) for row in csv.DictReader(csv_file.read_text("utf-8").splitlines())]


def _to_submission(row: dict[str, str]) -> Submission:
    manifest = Manifest(
        submission_id=row["id"],
        model=row["model"],
        provider=row["provider"],
        agent=row["agent"],
        submitter="ProgramBench",
        open_weights=_BOOLEAN_BY_WORD.get(row["open_weights"]),
        source_url=SOURCE_URL,
    )
    notes = ["Recorded by github.com/ZiChenWang114514/benchmark-atlas."]
    if row["pass_rate_source"]:
        notes.append(f"Source of the pass rate: {row['pass_rate_source']}.")
    if row["calls_per_task"]:
        notes.append("Calls are from the site's extended table of 2026-05-17.")
    figures = {column: float(row[column]) for column in _FIGURE_COLUMNS if row[column]}
    return Submission.of_headline(
        manifest, ReportedFigures(**figures, source=SOURCE, date=DATE, note=" ".join(notes))
    )
