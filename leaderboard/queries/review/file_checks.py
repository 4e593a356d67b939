"""Tells a reviewer how far a revision's files have been checked for conduct, and what its README says."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Blob
from leaderboard.formats.text import as_utf8
from leaderboard.models import FileAnalysis, Revision, blobs
from leaderboard.models.analyses import RULES_VERSION

_MAX_SHOWN_README_BYTES = 100_000


class Readme(NamedTuple):
    name: str
    # This is None if the file is too large to show, or cannot be read.
    text: str | None


class PartlyCheckedTrajectory(NamedTuple):
    """A trajectory that could be read only in part, so the conduct rules may have missed something."""

    task_id: str
    summary: TrajectorySummary


@dataclass(frozen=True, kw_only=True)
class FileCheckReport:
    """How far a revision's trajectories and solutions have been checked for conduct, with its README."""

    # This is true until a worker has applied the current conduct rules to all of the files.
    is_being_checked: bool
    trajectory_count: int
    solution_count: int
    # These files could not be read, so no conduct rule checked them. Each one's `error` says why.
    unreadable: list[FileAnalysis]
    partly_checked: list[PartlyCheckedTrajectory]
    readme: Readme | None


def file_check_report(revision: Revision) -> FileCheckReport:
    try:
        blob_by_name = blobs.files_in(revision.files_blob)
    except FileNotFoundError:
        # The findings are in the database, so they can be reviewed even if the storage has lost the files.
        blob_by_name = {}
    trajectory_count = revision.results.exclude(trajectory_blob="").count()
    solution_count = revision.results.exclude(solution_blob="").count()
    # The list of files is searched for solutions too, because `solution_count` can miss some: a result that
    # an earlier release of this site stored has no `solution_blob` until its files have been analysed.
    has_files_to_check = bool(trajectory_count or solution_count or layout.solution_files(blob_by_name))
    unreadable = FileAnalysis.objects.of_revision(revision.pk).exclude(error="")
    return FileCheckReport(
        is_being_checked=has_files_to_check and revision.analysed_version != RULES_VERSION,
        trajectory_count=trajectory_count,
        solution_count=solution_count,
        unreadable=list(unreadable.order_by("task", "kind")),
        partly_checked=_partly_checked(revision),
        readme=_readme(blob_by_name),
    )


def _partly_checked(revision: Revision) -> list[PartlyCheckedTrajectory]:
    analyses = FileAnalysis.objects.of_revision(revision.pk)
    readable = analyses.filter(kind=FileAnalysis.Kind.TRAJECTORY, error="").order_by("task")
    trajectories = []
    for task_id, facts in readable.values_list("task", "facts"):
        summary = msgspec.convert(facts, TrajectorySummary)
        if summary.partly_parsed_steps or summary.omissions:
            trajectories.append(PartlyCheckedTrajectory(task_id=task_id, summary=summary))
    return trajectories


def _readme(blob_by_name: dict[str, Blob]) -> Readme | None:
    name = layout.readme_file(blob_by_name)
    if name is None:
        return None
    blob = blob_by_name[name]
    if blob.size > _MAX_SHOWN_README_BYTES:
        return Readme(name=name, text=None)
    try:
        text = as_utf8(blobs.read(blob.digest), name).decode()
    except (FileNotFoundError, LeaderboardError):
        return Readme(name=name, text=None)
    return Readme(name=name, text=text.replace("\r\n", "\n"))
