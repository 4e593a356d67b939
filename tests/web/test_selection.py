"""Tests the ranking on chosen tasks, on its page and in the API."""

import re
from html import unescape

import pytest

from leaderboard.actions import runs
from leaderboard.models import Run, Task
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, SEQTK

pytestmark = pytest.mark.django_db

TASKS = [CMATRIX, SEQTK, GRON]
ROUTE = "boards/small/selection/"
PAGE = f"/{ROUTE}"


@pytest.fixture
def add_run(tmp_path):
    """Makes a board of three tasks, and returns a function that adds a run with these scores and costs."""
    site.board("small", TASKS)

    def add(run_id, scores, costs=(), model=None, **options):
        folder = files.run_folder(
            tmp_path / run_id,
            about=files.manifest(run_id, model=model or run_id),
            score=dict(zip(TASKS, scores, strict=False)),
            cost={task: cost for task, cost in zip(TASKS, costs, strict=False) if cost is not None},
        )
        site.imported(folder, board="small", **options)

    return add


@pytest.fixture
def two_runs(add_run):
    add_run("broad", scores=[1, 0.5, 0.1], costs=[1, 2, 9])
    add_run("narrow", scores=[0.2, 0.4, 0.96], costs=[8, 4, 1])


def ranked(answer):
    return [(row["rank"], *row["runs"]) for row in answer["results"]]


def reasons(answer):
    """Returns why each row is left out, apart from the official headline rows, which every site has."""
    rows = [row for row in answer["left_out"] if row["reason"] != "no_task_scores"]
    return {row["who"]["runs"][0]: row["reason"] for row in rows}


def link(html, text):
    """Returns the address of the link whose text starts like this."""
    return unescape(re.search(rf'<a href="([^"]*)"[^>]*>{text}', html)[1])


def test_ranks_and_figures_are_over_the_chosen_tasks(two_runs, api):
    answer = api(ROUTE, tasks=f"{GRON}, {SEQTK},{GRON}")
    assert answer["tasks"] == [SEQTK, GRON]
    assert answer["official"] is False
    assert ranked(answer) == [(1, "narrow"), (2, "broad")]
    best = answer["results"][0]
    assert (best["almost"], best["pass_rate"], best["cost_per_task"]) == pytest.approx((50, 68, 2.5))
    assert api(ROUTE, tasks=[SEQTK, GRON]) == answer
    assert ranked(api(ROUTE, tasks=GRON, ordering="pass_rate")) == [(2, "broad"), (1, "narrow")]


def test_a_selection_of_everything_has_the_rows_of_the_standings(two_runs, api):
    assert api(ROUTE)["results"] == api("boards/small/standings/")["results"]


@pytest.mark.parametrize(
    ("query", "tasks"),
    [
        ({"category": "science"}, [SEQTK]),
        ({"category": ["Games and toys", "DATA"]}, [CMATRIX, GRON]),
        ({"language": "c"}, [CMATRIX, SEQTK]),
        ({"search": "json"}, [GRON]),
        ({"language": "C", "tasks": f"{SEQTK},{GRON}"}, [SEQTK]),
        ({"tasks": "", "category": "", "max_cost": ""}, TASKS),
        ({"category": "science", "language": "go"}, []),
    ],
)
def test_a_task_must_fit_every_parameter(two_runs, api, query, tasks):
    assert api(ROUTE, **query)["tasks"] == tasks


def test_difficulty_gives_the_tasks_of_that_board(api):
    assert api("boards/official/selection/", difficulty="hard")["tasks"] == api("boards/hard/")["tasks"]


def test_the_ceiling_is_on_the_chosen_tasks_and_ranks_close_up(two_runs, api):
    answer = api(ROUTE, tasks=f"{CMATRIX},{SEQTK}", max_cost=1.5)
    assert (ranked(answer), reasons(answer)) == ([(1, "broad")], {"narrow": "over_max_cost"})
    assert answer["left_out"][0]["who"]["rank"] == 2
    answer = api(ROUTE, tasks=f"{SEQTK},{GRON}", max_cost=0)
    assert (answer["results"], len(reasons(answer))) == ([], 2)
    assert ranked(api(ROUTE, tasks=SEQTK, max_cost=4)) == [(1, "broad"), (2, "narrow")]


def test_a_cost_that_is_not_all_known_never_passes_for_cheap(add_run, api):
    add_run("unpriced", scores=[0.1, 0.2, 0.3])
    add_run("half-priced", scores=[0.4, 0.5, 0.6], costs=[3, None, 3])
    assert reasons(api(ROUTE, max_cost=5)) == {"unpriced": "cost_unknown", "half-priced": "cost_partly_known"}
    # What is known is already too much.
    assert reasons(api(ROUTE, max_cost=1))["half-priced"] == "over_max_cost"
    assert ranked(api(ROUTE, tasks=GRON, max_cost=5)) == [(1, "half-priced")]
    assert len(api(ROUTE)["results"]) == 2


def test_a_row_of_several_runs_needs_the_cost_of_each(add_run, api):
    add_run("first", scores=[0.1, 0.2, 0.3], costs=[1, 1, 1], model="Twice")
    add_run("second", scores=[0.3, 0.4, 0.5], model="Twice", configuration="first")
    [row] = api(ROUTE, tasks=GRON)["results"]
    assert (row["runs"], row["pass_rate"]) == (["first", "second"], pytest.approx(40))
    assert reasons(api(ROUTE, tasks=GRON, max_cost=5)) == {"first": "cost_partly_known"}


def test_a_run_is_partial_by_its_share_of_the_chosen_tasks(two_runs, add_run, api):
    add_run("short", scores=[1, 0.99])
    assert ranked(api(ROUTE, language="c"))[0] == (1, "short")
    assert reasons(api(ROUTE, tasks=f"{SEQTK},{GRON}")) == {"short": "partial"}
    assert reasons(api(ROUTE, tasks=GRON)) == {"short": "partial"}


def test_headline_rows_are_ranked_only_on_the_whole_board(api, page):
    rows = api("boards/official/standings/")["results"]
    narrowed = api("boards/official/selection/", category="compression")
    assert narrowed["results"] == []
    assert [row["reason"] for row in narrowed["left_out"]] == ["no_task_scores"] * len(rows)
    assert len(api("boards/hard/selection/")["left_out"]) == len(rows)

    affordable = [row["runs"] for row in rows if row["cost_per_task"] and row["cost_per_task"] <= 5]
    assert [row["runs"] for row in api("boards/official/selection/", max_cost=5)["results"]] == affordable
    text = site.text_of(page("/boards/official/selection/", category="compression"))
    assert "No run on this board has a score for each task yet" in text


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"tasks": f"{GRON},seqtk"}, f"The board small has no task “seqtk”. Did you mean {SEQTK}?"),
        ({"tasks": "jqlang__jq.b33a763"}, "The board small has no task “jqlang__jq.b33a763”."),
        ({"tasks": "a\0b"}, "Null characters"),
        ({"attempted_by": "nobody"}, "The board small has no run “nobody” with task scores."),
        ({"max_cost": "-1"}, "greater than or equal to 0"),
        ({"max_cost": "nan"}, "Enter a number"),
    ],
)
def test_a_bad_parameter_is_named(add_run, api, page, query, message):
    [name] = query
    assert message in api(ROUTE, 400, **query)["errors"][name][0]
    assert message in site.text_of(page(PAGE, 400, **query))


def test_a_withdrawn_run_is_neither_shown_nor_usable(two_runs, api):
    runs.withdraw(Run.objects.get(pk="narrow"), "A mistake.")
    assert "narrow" not in str(api(ROUTE, tasks=GRON))
    api(ROUTE, 400, attempted_by="narrow")


def test_the_page_says_what_is_in_and_what_is_out(two_runs, page):
    text = site.text_of(page(PAGE, language="c", max_cost=5))
    assert "This is not the official score." in text
    assert "On 2 of 3 tasks , at up to $5.00 a task." in text
    assert "1 row is left out, because the cost is over the ceiling. narrow" in text
    assert "75.0%" in text
    assert f"lh3/seqtk {Task.objects.get(pk=SEQTK).labels.description}" in text
    assert "model-labelled" in text
    assert "No task matches" in page(PAGE, category="compression")


def test_tasks_are_chosen_on_their_list_without_typing_ids(two_runs, page):
    task_list = page("/tasks/", board="small", search="json")
    assert link(task_list, "Rank the runs on this task") == f"{PAGE}?search=json"

    ticked_list_url = link(page(PAGE, tasks=f"{SEQTK},{GRON}"), "Tick tasks")
    assert ticked_list_url == f"/tasks/?tasks={SEQTK},{GRON}&board=small"
    searched_list = page(f"{ticked_list_url}&search=json")
    assert re.findall(r'value="([^"]*)"[^>]* checked', searched_list) == [GRON]
    assert f'<input type="hidden" name="tasks" value="{SEQTK}">' in searched_list


@pytest.mark.parametrize(("task_count", "parameter"), [(4, "tasks"), (170, "attempted_by")])
def test_a_partial_run_links_to_everyone_on_exactly_its_tasks(tmp_path, page, client, task_count, parameter):
    site.imported(files.scored_folder(tmp_path / "short", 0.5, tasks=task_count))
    site.imported(files.scored_folder(tmp_path / "whole", 0.6, files.manifest("whole", model="Other")))
    url = link(page("/runs/short/"), "See everyone’s scores")
    assert url.startswith(f"/boards/official/selection/?{parameter}=")
    answer = client.get(f"/api/v1{url}").json()
    assert answer["tasks"] == sorted(files.all_tasks()[:task_count])
    assert ranked(answer) == [(1, "whole"), (2, "short")]
    assert "See everyone’s scores" not in page("/runs/whole/")
