"""Reads what a result's page says of its solution, without opening the archive."""

from dataclasses import dataclass

import msgspec

from leaderboard.formats.solution_shape import SolutionShape
from leaderboard.models import FileAnalysis, Result, Run, Task
from leaderboard.models.fields import Viewer
from leaderboard.queries.solutions.access import may_open_solutions


@dataclass(frozen=True)
class SolutionOutline:
    """A stored solution's size and language, and whether the viewer may open its files."""

    may_open: bool
    # The shape is None if the solution has not been analysed yet, or if its archive could not be read.
    shape: SolutionShape | None
    is_unreadable: bool


def solution_outline(viewer: Viewer, run: Run, task: Task) -> SolutionOutline | None:
    """Returns the outline of the run's solution to the task, or None if the run has none stored."""
    results = Result.objects.filter(revision=run.revision_id, task=task)
    digest = results.values_list("solution_blob", flat=True).first()
    if not digest:
        return None
    analyses = FileAnalysis.objects.current()
    analysis = analyses.filter(digest=digest, task=task, kind=FileAnalysis.Kind.SOLUTION).first()
    facts = analysis.facts if analysis else None
    return SolutionOutline(
        may_open=may_open_solutions(viewer, run),
        shape=msgspec.convert(facts, SolutionShape) if facts else None,
        is_unreadable=bool(analysis and analysis.error),
    )
