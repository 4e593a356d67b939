"""Describes how the shapes of a run's solutions are distributed.

A solution's shape is its numbers of source files and source lines, the share of those lines that are in its
largest file, and its language.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.formats.solution_shape import SolutionShape
from leaderboard.queries.behaviour.analysed_files import AnalysedFiles, Coverage
from leaderboard.queries.behaviour.medians import median_of_known

# ProgramBench's paper (Yang et al., 2026) gives these as the median number of source files in an agent's
# solution, and in an original program.
PAPER_MEDIAN_FILES_OF_SOLUTIONS = 3
PAPER_MEDIAN_FILES_OF_ORIGINALS = 15

# A band is one bar of a histogram. Each of these dicts maps a band's lowest value to its label. A band ends
# where the next one starts.
_FILE_BANDS = {0: "None", 1: "1", 2: "2", 3: "3 to 4", 5: "5 to 9", 10: "10 to 14", 15: "15 or more"}
_LINE_BANDS = {
    0: "Under 250",
    250: "250 to 499",
    500: "500 to 999",
    1000: "1,000 to 1,999",
    2000: "2,000 to 4,999",
    5000: "5,000 or more",
}
_SHARE_BANDS = {
    0: "Under 25%",
    0.25: "25% to under 50%",
    0.5: "50% to under 75%",
    0.75: "75% to under 90%",
    0.9: "90% or more",
}


@dataclass(frozen=True)
class Band:
    """How many solutions have a value from `lowest` up to, but not including, the next band's."""

    label: str
    lowest: float
    solutions: int


@dataclass(frozen=True)
class ShapeSpread:
    """The median and the histogram of one measure of a run's solutions, such as their lines of source."""

    median: float | None
    bands: list[Band]


@dataclass(frozen=True)
class LanguageCount:
    language: str
    solutions: int


@dataclass(frozen=True)
class RunShape:
    """The shapes of a run's solutions.

    For comparison, the `paper_median_files_` fields have the median numbers of source files that
    ProgramBench's paper reports.
    """

    # This counts the tasks whose solution has been analysed, and says why the rest have none.
    solutions: Coverage
    source_files: ShapeSpread
    source_lines: ShapeSpread
    # This is the largest file's share of a solution's source lines, from 0 to 1. A solution without source
    # code is left out of it, and out of `languages`.
    largest_share: ShapeSpread
    languages: list[LanguageCount]
    paper_median_files_of_solutions: int
    paper_median_files_of_originals: int


def run_shape(solutions: AnalysedFiles[SolutionShape]) -> RunShape:
    shapes = solutions.facts_by_task.values()
    shares = [shape.largest_share for shape in shapes if shape.largest_share is not None]
    languages = Counter(shape.language for shape in shapes if shape.language)
    source_file_counts = [shape.source_files for shape in shapes]
    return RunShape(
        solutions=solutions.coverage,
        source_files=_spread(source_file_counts, list(_FILE_BANDS.items())),
        source_lines=_spread([shape.source_lines for shape in shapes], list(_LINE_BANDS.items())),
        largest_share=_spread(shares, list(_SHARE_BANDS.items())),
        languages=[LanguageCount(language=code, solutions=count) for code, count in languages.most_common()],
        paper_median_files_of_solutions=PAPER_MEDIAN_FILES_OF_SOLUTIONS,
        paper_median_files_of_originals=PAPER_MEDIAN_FILES_OF_ORIGINALS,
    )


def _spread(values: Sequence[float], bands: Sequence[tuple[float, str]]) -> ShapeSpread:
    lower_bounds = [lowest for lowest, _label in bands]
    counts = Counter(bisect_right(lower_bounds, value) - 1 for value in values)
    return ShapeSpread(
        median=median_of_known(values),
        bands=[
            Band(label=label, lowest=lowest, solutions=counts[position])
            for position, (lowest, label) in enumerate(bands)
        ],
    )
