"""Tests the tasks' descriptions and categories, and the searches and filters that use them."""

import pytest

from leaderboard.formats.task_labels import category_name, shipped_labels
from tests.support import files, site
from tests.support.real import GRON

JQ = "jqlang__jq.b33a763"
ZSTD = "facebook__zstd.1168da0"
BRANCHES = {"main": {"tests": ["test_one"]}}


def test_every_official_task_has_a_line_and_a_known_category():
    labels = shipped_labels()
    assert list(labels) == files.all_tasks()
    for description, category, _ in labels.values():
        assert 20 < len(description) <= 80
        assert category_name(category) != category


@pytest.mark.parametrize(("words", "task"), [("compress", ZSTD), ("Compression", ZSTD), ("json", JQ)])
def test_a_search_finds_a_task_by_what_it_does(api, page, words, task):
    matches = [row["id"] for row in api("tasks/", search=words)["results"]]
    assert task in matches
    assert len(matches) < 20
    assert f"/tasks/{task}/" in page("/tasks/", search=words)


def test_the_shipped_labels_are_called_model_labelled(api, page):
    task = api(f"tasks/{JQ}/")
    assert (task["category"], task["category_name"]) == ("data", "Data and databases")
    assert task["model_labelled"] is True
    for path in ("/tasks/", f"/tasks/{JQ}/"):
        text = site.text_of(page(path))
        assert task["description"] in text
        assert "model-labelled" in text


def test_a_run_s_tasks_are_searched_and_filtered_alike(tmp_path, api, page):
    site.imported(files.scored_folder(tmp_path / "run", 0.5))
    for query in ({"category": "compression"}, {"search": "json"}):
        tasks = [row["id"] for row in api("tasks/", **query)["results"]]
        assert [row["task"] for row in api("runs/run/results/", **query)["results"]] == tasks
    html = page("/runs/run/", category="compression")
    assert ZSTD in html
    assert GRON not in html
    assert "model-labelled" in html


def test_an_own_task_states_its_labels_or_has_none(tmp_path, api, page):
    def labels(task_id):
        task = api(f"tasks/{task_id}/")
        return task["description"], task["category"], task["model_labelled"]

    pack = tmp_path / "own"
    files.catalogue_task(pack, "a__add.1", BRANCHES, description="Adds <b>\nnumbers", category="Toys & such")
    files.catalogue_task(pack, "a__bare.1", BRANCHES)
    site.command("load_tasks", pack)
    assert labels("a__add.1") == ("Adds <b> numbers", "Toys & such", False)
    assert labels("a__bare.1") == (None, None, False)
    assert api("boards/own/selection/", category="toys & such")["tasks"] == ["a__add.1"]
    html = page("/tasks/", board="own")
    assert "Adds &lt;b&gt; numbers" in html
    assert "model-labelled" not in html

    files.catalogue_task(pack, "a__bare.1", BRANCHES, category="Science and Maths")
    site.command("load_tasks", pack)
    assert labels("a__bare.1") == (None, "science", False)
