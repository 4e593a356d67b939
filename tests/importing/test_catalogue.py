from collections import Counter

import pytest
from django.core.management import CommandError

from leaderboard.models import SiteState, Task
from tests.support import files, site

pytestmark = pytest.mark.django_db

TASK = "example__tool.abc1234"


def test_a_new_site_has_the_packages_tasks(api):
    tasks = api("tasks/")["results"]
    assert len(tasks) == 200
    assert [sum(task[key] for task in tasks) for key in ("branches", "tests", "counted_tests")] == [
        1832,
        313289,
        247444,
    ]
    assert Counter(task["difficulty"] for task in tasks)[None] == 35
    assert not Task.objects.filter(id__startswith="testorg__").exists()


def test_loading_the_same_catalogue_changes_nothing():
    version = SiteState.current_data_version()
    assert "0 added, 0 updated, 200 unchanged" in site.command("load_tasks")
    assert SiteState.current_data_version() == version


@pytest.fixture
def reload(tmp_path):
    """The run passes a and b, fails c, and passes x, which is not listed."""

    def load(branches):
        site.command("load_tasks", files.catalogue_task(tmp_path / "tasks", TASK, branches))

    def then(**branches):
        load(branches)
        return site.result(task=TASK).passed, site.result(task=TASK).total

    load({"one": {"tests": ["a", "b", "c"]}})
    site.board("own", [TASK])
    records = [("one/a", "passed"), ("one/b", "passed"), ("one/c", "failure"), ("one/x", "passed")]
    site.imported(files.run_folder(tmp_path / "run", {TASK: records}), board="own")
    return then


def test_reordered_and_added_tests_leave_an_older_result_alone(reload):
    assert reload(zero={"tests": ["a"]}, one={"tests": ["new", "x", "c", "b", "a"]}) == (3, 4)


def test_a_newly_ignored_test_stops_counting(reload):
    ignored = [{"name": name, "reasons": [{"id": "gold_fail"}]} for name in "cx"]
    assert reload(one={"tests": ["a", "b", "c", "x"], "ignored_tests": ignored}) == (2, 2)


def test_a_branch_can_go_and_come_back(reload):
    assert reload(one={"tests": ["a", "b", "c"], "ignored": True}) == (0, 0)
    assert reload(other={"tests": ["z"]}) == (0, 0)
    assert reload(one={"tests": ["c", "a", "b"]}) == (3, 4)


def test_a_broken_catalogue_loads_nothing(tmp_path):
    files.catalogue_task(tmp_path, "a__good.1", {"one": {"tests": ["a"]}})
    files.catalogue_task(tmp_path, "b__bad.1", {"one": {"tests": "a"}})
    with pytest.raises(CommandError, match=r"b__bad.1/tests.json"):
        site.command("load_tasks", tmp_path)
    assert Task.objects.count() == 200
