"""Builds the addresses of pages so that readers stay on the board that they are viewing."""

import math
from collections.abc import Iterable

from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models import Configuration, Run
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.standings import Row

# A solution's file that has more lines than this is shown in several pages.
SOLUTION_LINES_PER_PAGE = 10_000


def _url_on_board(path: str, board_slug: str, /, *, default_slug: str, **query: str) -> str:
    """Adds `query` and `board=` to the path. `board=` is left out for `default_slug`, the page's default."""
    if board_slug != default_slug:
        query["board"] = board_slug
    return f"{path}?{urlencode(query)}" if query else path


def with_drafts(url: str, runs: Iterable[Run]) -> str:
    """Adds `draft=` to the address of a board's view, for each of the runs that is a draft."""
    query = urlencode([("draft", run.id) for run in runs if run.draft])
    if not query:
        return url
    return f"{url}&{query}" if "?" in url else f"{url}?{query}"


def run_url(run: Run, board_slug: str) -> str:
    """Returns the page of one run."""
    return _url_on_board(run.get_absolute_url(), board_slug, default_slug=run.board_id)


def row_url(row: Row, board_slug: str) -> str:
    """Returns the page of the row's only run, or of its configuration if it has several."""
    if len(row.scored_runs) == 1:
        return run_url(row.scored_runs[0].run, board_slug)
    return configuration_url(row.configuration, board_slug)


def configuration_url(configuration: Configuration, board_slug: str) -> str:
    return _url_on_board(configuration.get_absolute_url(), board_slug, default_slug=OFFICIAL)


def run_route_url(route_name: str, run: Run, board_slug: str, *other_arguments: str) -> str:
    """Returns the address of a page or API route whose first argument is a run's id, such as `trajectory`."""
    path = reverse(route_name, args=[run.id, *other_arguments])
    return _url_on_board(path, board_slug, default_slug=run.board_id)


def comparison_url(first_value: str, second_value: str, board_slug: str | None) -> str:
    """Returns the page that compares two rows. Each value names one of them.

    A value is a run's id, or `mean:` followed by a configuration's slug for the mean of its runs.
    """
    query = {"a": first_value, "b": second_value}
    if board_slug:
        query["board"] = board_slug
    return reverse("compare", query=query)


def task_url(task_id: str, board_slug: str) -> str:
    return _url_on_board(reverse("task", args=[task_id]), board_slug, default_slug=OFFICIAL)


def tasks_url(board_slug: str) -> str:
    """Returns the page that lists the board's tasks."""
    return _url_on_board(reverse("tasks"), board_slug or OFFICIAL, default_slug=OFFICIAL)


def result_url(run: Run, task_id: str, board_slug: str) -> str:
    """Returns the page of one run's result on one task."""
    return run_route_url("result", run, board_slug, task_id)


def counted_tests_url(run: Run, task_id: str, board_slug: str, **filters: str) -> str:
    """Returns a result's page, scrolled to its list of tests.

    The list has only the tests that count towards the score and match the filters, such as one module's.
    """
    path = reverse("result", args=[run.id, task_id])
    return _url_on_board(path, board_slug, default_slug=run.board_id, **filters, counted="true") + "#tests"


def search_url(route_name: str, run: Run, task_id: str, board_slug: str, text: str) -> str:
    """Returns the page of a `solution` or a `trajectory`, as `route_name` says, with a search for text."""
    path = reverse(route_name, args=[run.id, task_id])
    return _url_on_board(path, board_slug, default_slug=run.board_id, q=text)


def outcome_url(run: Run, task_id: str, board_slug: str, test_name: str) -> str:
    """Returns the page of one test in one run."""
    # The name goes in the query string, because it can hold slashes and any other character.
    path = reverse("outcome", args=[run.id, task_id])
    return _url_on_board(path, board_slug, default_slug=run.board_id, name=test_name)


def solution_url(run: Run, task_id: str, board_slug: str, path: str = "", line: int | None = None) -> str:
    """Returns the page of a solution, of one of its files, or of one line in that file."""
    query = solution_query(path, line)
    url = _url_on_board(
        reverse("solution", args=[run.id, task_id]), board_slug, default_slug=run.board_id, **query
    )
    return f"{url}#L{line}" if line else url


def solution_query(path: str, line: int | None) -> dict[str, str]:
    """Returns the parameters that open a solution's file, on the page that has the line."""
    query = {"path": path} if path else {}
    if line and line > SOLUTION_LINES_PER_PAGE:
        query["page"] = str(math.ceil(line / SOLUTION_LINES_PER_PAGE))
    return query


def step_url(run: Run, task_id: str, board_slug: str, step: int) -> str:
    """Returns the page of a trajectory that has the step, scrolled to that step."""
    path = reverse("trajectory", args=[run.id, task_id])
    url = _url_on_board(path, board_slug, default_slug=run.board_id, step=str(step))
    return f"{url}#step-{step}"


def signal_steps_url(run: Run, task_id: str, board_slug: str, signal: str) -> str:
    """Returns a trajectory's page, filtered to the steps that one measure of behaviour (`signal`) counts."""
    path = reverse("trajectory", args=[run.id, task_id])
    url = _url_on_board(path, board_slug, default_slug=run.board_id, signal=signal)
    return f"{url}#steps"


def task_test_url(task_id: str, board_slug: str, test_name: str) -> str:
    """Returns the page of one test across all of the board's runs."""
    path = reverse("task-test", args=[task_id])
    return _url_on_board(path, board_slug, default_slug=OFFICIAL, name=test_name)
