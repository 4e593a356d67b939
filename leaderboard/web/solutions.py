"""Serves the page of a solution: its files, one file's lines, or the lines that a search finds."""

import posixpath
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString

from leaderboard.formats.solution_shape import FileRole, ListedFile
from leaderboard.formats.solutions import MAX_TEXT_BYTES
from leaderboard.models import Run, Task
from leaderboard.queries.links import SOLUTION_LINES_PER_PAGE
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.solutions.access import find_solution
from leaderboard.queries.solutions.authorship import authorship_of
from leaderboard.queries.solutions.search import SolutionParameters, search_solution
from leaderboard.queries.solutions.stored import StoredSolution
from leaderboard.web.highlighting import highlighted
from leaderboard.web.pages import public_page

_FILES_PER_PAGE = 500


@dataclass(frozen=True, kw_only=True)
class Folder:
    """The files that are directly in one folder. The path of the top folder is empty."""

    path: str
    # Each file is paired with its name without the folder, such as "main.c".
    files: list[tuple[str, ListedFile]]

    @property
    def starts_open(self) -> bool:
        """Whether the page shows the folder unfolded: it is the top folder, or it has source code."""
        return not self.path or any(file.role is FileRole.SOURCE for _, file in self.files)


@dataclass(frozen=True, kw_only=True)
class Passage:
    """Consecutive lines of a file, all of which the agent wrote in the same step of its trajectory."""

    # This is the step's number, or None if it is not known which step wrote the lines.
    step: int | None
    # Each line has its number and its HTML.
    lines: list[tuple[int, SafeString]]


@public_page
def solution_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    parameters = SolutionParameters.from_query(request.GET).cleaned_data
    solution = find_solution(request.user, run, task)
    context = {"run": run, "board": board, "task": task, "solution": solution, "query": parameters["q"]}
    if parameters["path"]:
        file = solution.find_file(parameters["path"])
        context |= _file_context(request, run, task, solution, file)
        return render(request, "solution/file.html", context)
    if parameters["q"]:
        context["search"] = search_solution(solution, parameters["q"])
        return render(request, "solution/search.html", context)
    page = Paginator(_source_folders_first(solution.files), _FILES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "solution/tree.html", context | {"page": page, "folders": _folders(list(page))})


def _folder_of(file: ListedFile) -> str:
    return posixpath.dirname(file.path)


def _source_folders_first(files: list[ListedFile]) -> list[ListedFile]:
    """Moves folders without source code to the end, so that build output cannot fill the first page."""
    leading_folders = {"", *(_folder_of(file) for file in files if file.role is FileRole.SOURCE)}
    return sorted(files, key=lambda file: _folder_of(file) not in leading_folders)


def _folders(files: list[ListedFile]) -> list[Folder]:
    folders = []
    for path, files_in_folder in groupby(files, key=_folder_of):
        named_files = [(posixpath.basename(file.path), file) for file in files_in_folder]
        folders.append(Folder(path=path, files=named_files))
    return folders


def _file_context(
    request: HttpRequest, run: Run, task: Task, solution: StoredSolution, file: ListedFile
) -> dict[str, Any]:
    lines = solution.lines_of(file) or []
    page = Paginator(lines, SOLUTION_LINES_PER_PAGE).get_page(request.GET.get("page"))
    shown_lines = list(page)
    authorship = authorship_of(run, task, file.path, solution.wrapper_folder)
    step_numbers = authorship.step_of_each(shown_lines)

    passages: list[Passage] = []
    html_lines = highlighted(shown_lines, file.path, file.language)
    for number, (step, html) in enumerate(zip(step_numbers, html_lines, strict=True), page.start_index()):
        if not passages or passages[-1].step != step:
            passages.append(Passage(step=step, lines=[]))
        passages[-1].lines.append((number, html))
    return {
        "file": file,
        "page": page,
        "passages": passages,
        "writing_steps": list(authorship.lines_by_step),
        "max_text_bytes": MAX_TEXT_BYTES,
    }
