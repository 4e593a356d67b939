"""Defines the API's route for a solution's files."""

from dataclasses import dataclass

from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import OWN_BOARD_HELP
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.formats.solution_shape import ListedFile
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.solutions.access import find_solution
from leaderboard.queries.solutions.authorship import authorship_of
from leaderboard.queries.solutions.search import SolutionParameters, SolutionSearch, search_solution


@dataclass(frozen=True, kw_only=True)
class Solution:
    """A solution's files and its shape. With `path`, `files` has only that file."""

    source_files: int
    source_lines: int
    language: str | None
    largest_share: float | None
    files: list[ListedFile]
    # The next three are set only for the file that `path` names, and the last two only if it has text.
    path: str | None
    text: str | None
    steps: list[int | None] | None
    search: SolutionSearch | None


class GetSolution(DataclassView):
    """A solution's files and shape. Only staff get it, unless an admin has opened the run's solutions."""

    answer_type = Solution
    listing = SolutionParameters
    board_help = OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        parameters = SolutionParameters.from_query(request.query_params).cleaned_data
        solution = find_solution(request.user, run, task)
        file = solution.find_file(parameters["path"]) if parameters["path"] else None
        text = None
        steps = None
        lines = solution.lines_of(file) if file else None
        if file and lines is not None:
            text = "".join(f"{line}\n" for line in lines)
            steps = authorship_of(run, task, file.path, solution.wrapper_folder).step_of_each(lines)
        answer = Solution(
            source_files=solution.shape.source_files,
            source_lines=solution.shape.source_lines,
            language=solution.shape.language,
            largest_share=solution.shape.largest_share,
            files=[file] if file else solution.files,
            path=file.path if file else None,
            text=text,
            steps=steps,
            search=search_solution(solution, parameters["q"]) if parameters["q"] else None,
        )
        return self.answer(answer, board)
