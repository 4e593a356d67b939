"""Defines the API's route for a solution's files."""

from dataclasses import dataclass

from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import RUNS_OWN_BOARD_HELP
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.formats.solution_shape import ListedFile
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.solutions.access import find_solution
from leaderboard.queries.solutions.authorship import authorship_of
from leaderboard.queries.solutions.search import SolutionParameters, SolutionSearch, search_solution


@dataclass(frozen=True, kw_only=True)
class Solution:
    """A solution's files, with its size and main language.

    If the request has `?path=`, `files` lists only that file. `largest_share` is the largest source file's
    share of the source lines.
    """

    source_files: int
    source_lines: int
    language: str | None
    largest_share: float | None
    files: list[ListedFile]
    # `path` is set only if the request names a file. If that is a text file, `text` is its content, and
    # `steps` has for each line the number of the agent's step that wrote it, or None if that is not known.
    path: str | None
    text: str | None
    steps: list[int | None] | None
    # `search` has the matches for the text in `?q=`, and is None if the request has no such text.
    search: SolutionSearch | None


class GetSolution(DataclassView):
    """A solution's files, size and main language.

    Only staff get it, unless an admin has made the run's solutions public.
    """

    answer_type = Solution
    parameters_class = SolutionParameters
    board_help = RUNS_OWN_BOARD_HELP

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
