"""Finds the lines of a solution that contain a text."""

import re
from dataclasses import dataclass

from django import forms

from leaderboard.formats.solution_shape import FileRole, ListedFile
from leaderboard.formats.solutions import MAX_PATH_LENGTH
from leaderboard.queries.filtering import Parameters
from leaderboard.queries.solutions.stored import StoredSolution

MAX_MATCHES_LISTED = 200
MAX_SEARCHED_BYTES = 8 * 2**20
_MAX_QUERY_LENGTH = 500
# A long line is cut to this many characters on each side of its first match.
_CONTEXT_LENGTH = 120
# The `path` parameter is a path as the site shows it, with each unprintable character written as an escape.
# One escape takes at most this many characters, so the parameter can be this many times the path's length.
_MAX_ESCAPE_LENGTH = 16


class SolutionParameters(Parameters):
    path = forms.CharField(
        required=False,
        strip=False,
        max_length=MAX_PATH_LENGTH * _MAX_ESCAPE_LENGTH,
        help_text="The path of one of the solution's files. The answer then includes that file's text.",
    )
    q = forms.CharField(
        required=False, max_length=_MAX_QUERY_LENGTH, help_text="Text to look for, in any letter case."
    )


@dataclass(frozen=True, kw_only=True)
class MatchingLine:
    """A line that matches, split into its first match and the text before and after, which may be cut."""

    path: str
    # `line` is the number of the line in its file, starting at 1.
    line: int
    before: str
    match: str
    after: str


@dataclass(frozen=True, kw_only=True)
class SolutionSearch:
    """The result of a search. `count` counts every matching line, but `matches` may list only the first ones.

    Matches in source code come before those in other files.
    """

    count: int
    # This many text files were too large to search, or did not fit in MAX_SEARCHED_BYTES.
    files_not_searched: int
    matches: list[MatchingLine]


def search_solution(solution: StoredSolution, query: str) -> SolutionSearch:
    pattern = re.compile(re.escape(query), re.IGNORECASE)
    text_files = [file for file in solution.files if file.line_count is not None]
    text_files.sort(key=lambda file: file.role is not FileRole.SOURCE)
    searched_files = _files_within_byte_limit(text_files)
    sort_position_by_path = {file.path: place for place, file in enumerate(searched_files)}

    count = 0
    matches: list[MatchingLine] = []
    for file, lines in solution.read_lines(searched_files):
        numbers = [number for number, line in enumerate(lines, 1) if pattern.search(line)]
        if not numbers:
            continue
        count += len(numbers)
        for number in numbers[:MAX_MATCHES_LISTED]:
            matches.append(_matching_line(file.path, number, lines[number - 1], pattern))
        # Files are read in the archive's order, but are listed with source code first. So this file's matches
        # may belong ahead of those found so far, and the list is sorted before it is cut to its limit.
        matches.sort(key=lambda match: sort_position_by_path[match.path])
        del matches[MAX_MATCHES_LISTED:]
    return SolutionSearch(
        count=count, files_not_searched=len(text_files) - len(searched_files), matches=matches
    )


def _files_within_byte_limit(files: list[ListedFile]) -> list[ListedFile]:
    chosen_files = []
    bytes_left = MAX_SEARCHED_BYTES
    for file in files:
        if file.is_readable_text and file.size <= bytes_left:
            chosen_files.append(file)
            bytes_left -= file.size
    return chosen_files


def _matching_line(path: str, number: int, line: str, pattern: re.Pattern[str]) -> MatchingLine:
    start, end = next(pattern.finditer(line)).span()
    before = line[:start].lstrip()
    after = line[end:]
    if len(before) > _CONTEXT_LENGTH:
        before = f"…{before[-_CONTEXT_LENGTH:]}"
    if len(after) > _CONTEXT_LENGTH:
        after = f"{after[:_CONTEXT_LENGTH]}…"
    return MatchingLine(path=path, line=number, before=before, match=line[start:end], after=after)
