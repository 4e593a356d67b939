"""Reads the official leaderboard as it was published, from the copy that the project ships."""

from dataclasses import replace
from datetime import date
from functools import cache
from typing import NamedTuple

from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.shipped_tables import read_shipped_table
from leaderboard.formats.submission import Submission

# Every row's headline figures are recorded with this source and this date.
SOURCE = "programbench.com"
SOURCE_URL = "https://programbench.com/"
DATE = date(2026, 10, 22)

_FIGURE_COLUMNS = ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task")
_BOOLEAN_BY_WORD = {"yes": True, "no": False}
# Each official run has a repository here, which is named by the run's id.
_REPOSITORIES_URL = "https://github.com/ProgramBench"


class PublishedSetUp(NamedTuple):
    """What an official run's own repository states about its set-up. The official table states nothing."""

    time_limit_hours: float
    internet: bool
    # If the time limit differed between tasks, `note` says how, as in "48 hours on 124 tasks and 6 on 71".
    note: str
    # `file_and_commit` says where the set-up is stated, in the repository at `source_url`.
    file_and_commit: str
    source_url: str


@cache
def published_set_ups() -> dict[str, PublishedSetUp]:
    """Returns the set-up of each official run for which it is known, by the run's id."""
    return {
        row["id"]: PublishedSetUp(
            time_limit_hours=float(row["time_limit_hours"]),
            internet=_BOOLEAN_BY_WORD[row["internet"]],
            note=row["note"],
            file_and_commit=row["source"],
            source_url=f"{_REPOSITORIES_URL}/{row['id']}",
        )
        for row in read_shipped_table("time-limits.csv")
    }


def official_table_rows() -> list[Submission]:
    """Returns each row of the official leaderboard as a submission with only headline figures."""
    return [_with_set_up(_to_submission(row)) for row in read_shipped_table("published.csv")]


def _with_set_up(submission: Submission) -> Submission:
    """Adds an official row's time limit and internet access, where they are known.

    They are added last, so that the submission's content hash does not cover them. Earlier releases lacked
    these values, and the hash must still equal the one that sites stored for the row under those releases.
    """
    set_up = published_set_ups().get(submission.manifest.submission_id)
    if set_up is None:
        return submission
    manifest = replace(
        submission.manifest, time_limit_hours=set_up.time_limit_hours, internet=set_up.internet
    )
    return replace(submission, manifest=manifest)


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
