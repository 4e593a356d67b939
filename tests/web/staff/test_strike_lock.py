"""Only making a strike takes the write lock. Finding its tests and previewing it hold up no other writer."""

import pytest
from django.db import connection
from django.db.models import QuerySet
from django.test.utils import CaptureQueriesContext

from leaderboard.actions.strikes import strike
from leaderboard.models import Strike
from leaderboard.web.staff import strikes
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

EVERY_TEST = {"task": GRON, "pattern": "*", "reason": "Unfair."}


@pytest.fixture
def tab(admin_client, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))
    strike({GRON: files.counted()[1:2]}, "Unfair.")
    return Tab.open(admin_client, "/manage/strikes/")


@pytest.fixture
def steps(tab, monkeypatch):
    """Returns a list that gains "lock" whenever a lock is taken, and "match" whenever tests are matched."""
    recorded_steps = []

    def record_calls(owner, name, step):
        function = getattr(owner, name)

        def recording_function(*arguments):
            recorded_steps.append(step)
            return function(*arguments)

        monkeypatch.setattr(owner, name, recording_function)

    record_calls(QuerySet, "select_for_update", "lock")
    record_calls(strikes, "_matching_tests", "match")
    return recorded_steps


@pytest.mark.parametrize("choice", [{}, {"undo": "on"}], ids=["strike", "undo"])
def test_a_preview_takes_no_lock_and_writes_nothing(tab, steps, choice):
    with CaptureQueriesContext(connection) as queries:
        preview = tab.click("Preview", **EVERY_TEST, **choice)
    assert 'name="confirm"' in preview.html
    assert steps == ["match"]
    # On PostgreSQL, a query that is read in pieces is declared as a cursor.
    assert {query["sql"].split()[0] for query in queries} - {"DECLARE"} == {"SELECT"}


def test_an_outdated_confirmation_is_previewed_again_without_the_lock(tab, steps):
    preview = tab.click("Preview", **EVERY_TEST)
    strike({GRON: files.counted()[2:3]}, "Struck in another tab.")
    steps.clear()
    new_preview = preview.click(f"Strike {len(files.counted()) - 1} tests")
    assert f"Strike {len(files.counted()) - 2} tests" in new_preview.text
    assert steps == ["match"]
    assert Strike.objects.count() == 2


def test_a_confirmation_matches_its_tests_before_it_takes_the_lock(tab, steps):
    preview = tab.click("Preview", **EVERY_TEST)
    steps.clear()
    preview.click(f"Strike {len(files.counted()) - 1} tests")
    assert steps[0] == "match"
    assert set(steps[1:]) == {"lock"}
    assert Strike.objects.count() == len(files.counted())
