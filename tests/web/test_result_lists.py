"""The lists of a run's tasks and tests agree with the counts and figures that lead to them."""

import re
from html import unescape

import pytest

from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.site import text_of

pytestmark = pytest.mark.django_db

RESULT = f"/runs/run/tasks/{GRON}/"


def link_called(label, html):
    """Returns the address of the first link whose text matches the pattern, without its fragment."""
    return unescape(re.search(rf'href="([^"#]*)[^"]*"[^>]*>{label}', html)[1])


def listed_tasks(html):
    return re.findall(r'href="/runs/run/tasks/([^/]+)/"', html.partition('<section id="tasks">')[2])


@pytest.fixture
def five_tasks(tmp_path):
    """Returns the tasks of a run that scores 1, 0.96, 0.5 and 0 on four of them, and skips the last."""
    tasks = files.all_tasks()[:5]
    site.board("five", tasks)
    scores = dict(zip(tasks, (1, 0.96, 0.5, 0), strict=False))
    site.imported(files.run_folder(tmp_path / "run", score=scores), board="five")
    return tasks


def test_worst_first_puts_unattempted_tasks_beside_the_zeros(five_tasks, page, api):
    assert listed_tasks(page("/runs/run/", ordering="score")) == five_tasks[::-1]
    assert listed_tasks(page("/runs/run/", ordering="-score")) == five_tasks
    results = api("runs/run/results/", ordering="score")["results"]
    assert [result["score"] for result in results] == [0, 0.5, 0.96, 1, None]


def test_almost_lists_the_tasks_that_the_figure_counts(five_tasks, page, api, client):
    html = page("/runs/run/", outcome="almost")
    assert listed_tasks(html) == five_tasks[:2]
    assert client.get(link_called("JSON", html.partition('<section id="tasks">')[2])).json()["count"] == 2
    assert api("runs/run/results/", outcome="almost")["count"] == 1
    task_html = page(f"/tasks/{five_tasks[0]}/", **{"board": "five", "runs-outcome": "almost"})
    assert f"/runs/run/tasks/{five_tasks[0]}/" in task_html


def test_a_task_s_runs_are_searched_by_model(tmp_path, api):
    for run_id, model in (("gpt-5-mini", "GPT 5 mini"), ("gpt-5-4-mini", "GPT 5.4 mini")):
        site.imported(
            files.run_folder(tmp_path / run_id, about=files.manifest(run_id, model), score={GRON: 1})
        )
    [result] = api(f"tasks/{GRON}/results/", search="GPT 5 mini")["results"]
    assert result["run"] == "gpt-5-mini"


def test_a_count_of_failures_leads_to_that_many_whatever_was_searched(tmp_path, client, page):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=28)}))
    html = page(RESULT, search=files.counted()[0], reason="gold_fail")
    count = re.search(r">(\d+) failed</a>", html)[1]
    assert f"1 to {count} of {count}" in client.get(RESULT + link_called(f"{count} failed</a>", html)).text


def test_a_count_of_ignored_tests_leads_to_that_many_whatever_was_searched(client, page):
    path = f"/tasks/{GRON}/"
    html = page(path, search="nothing like it", branch="none")
    count = re.search(r'rel="nofollow">(\d+) <code>', html)[1]
    assert f"1 to {count} of {count}" in client.get(path + link_called(f"{count} <code>", html)).text


def test_a_total_above_the_task_s_is_explained_wherever_it_shows(tmp_path, page):
    listed_count = len(files.counted())
    unlisted_test = files.counted()[0].partition("/")[0] + "/test_of_its_own"
    evals = {GRON: [*files.records(), (unlisted_test, "failure")], SEQTK: files.records(task=SEQTK)}
    site.imported(files.run_folder(tmp_path / "run", evals))

    text = text_of(page(RESULT))
    assert f"has {listed_count + 1} counted tests, and the task lists {listed_count}." in text
    assert "1 test that the task does not list, which ProgramBench counts too: test_of_its_own" in text
    for path in ("/runs/run/", f"/tasks/{GRON}/"):
        html = page(path)
        assert html.count(f'<abbr title="The task lists {listed_count} counted tests">*') == 1
        assert html.count("* This total is not") == 1
    assert "This total is not" not in page(f"/tasks/{SEQTK}/")
    assert 'id="total"' not in page(f"/runs/run/tasks/{SEQTK}/")
