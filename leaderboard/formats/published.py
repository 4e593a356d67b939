"""The official table as it was published, which the project ships."""

import csv
from datetime import date
from importlib.resources import files

from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Submission

SOURCE = "programbench.com"
SOURCE_URL = "https://programbench.com/"
DATE = date(2026, 10, 22)


def published_rows() -> list[Submission]:
    table = files("leaderboard") / "data" / "published.csv"
    return [_row(row) for row in csv.DictReader(table.read_text("utf-8").splitlines())]


def _row(row: dict[str, str]) -> Submission:
    manifest = Manifest(
        submission_id=row["id"],
        model=row["model"],
        provider=row["provider"],
        agent=row["agent"],
        submitter="ProgramBench",
        open_weights={"yes": True, "no": False}.get(row["open_weights"]),
        source_url=SOURCE_URL,
    )
    notes = ["Recorded by github.com/ZiChenWang114514/benchmark-atlas."]
    if row["pass_rate_source"]:
        notes.append(f"Source of the pass rate: {row['pass_rate_source']}.")
    if row["calls_per_task"]:
        notes.append("Calls are from the site's extended table of 2026-05-17.")
    names = ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task")
    figures = {name: float(row[name]) for name in names if row[name]}
    return Submission.of_headline(
        manifest, ReportedFigures(**figures, source=SOURCE, date=DATE, note=" ".join(notes))
    )
