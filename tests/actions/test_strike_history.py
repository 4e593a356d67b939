"""What strikes leave behind when they are undone, and what the history says about them."""

import pytest

from leaderboard.actions.strikes import set_registry_strikes, strike, unstrike
from leaderboard.core import bitset
from leaderboard.core.patterns import pattern_matcher
from leaderboard.models import Event, Strike
from leaderboard.queries.strike_forecasts import strike_effects
from leaderboard.queries.strikes import counted_tests_matching
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

TEST = files.counted()[0]
SEQTK_TESTS = sorted(files.counted(SEQTK)[:5])
HIDDEN = "secret__tool.1234567"


@pytest.fixture(autouse=True)
def _run_with_one_failure(db, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))


@pytest.fixture
def strike_entries(api):
    """Returns a function that gets the public history's entries about strikes, newest first."""
    return lambda: [entry for entry in api("history/")["results"] if entry["kind"] != "published"]


def outline(entry):
    return entry["kind"], entry["task"], entry["detail"]


def test_the_site_follows_the_registry_after_an_admin_undid_their_own_strike(strike_entries):
    strike({GRON: [TEST]}, "Unfair.")
    unstrike({GRON: [TEST]}, "Fair after all.")
    assert not Strike.objects.exists()
    set_registry_strikes({GRON: {TEST}})
    assert (site.result().total, site.table().local_strike_count) == (223, 0)
    assert [entry["kind"] for entry in strike_entries()] == ["struck", "unstruck", "struck"]


def test_undoing_a_strike_of_both_the_admin_and_the_registry_stands_as_it_was_previewed():
    strike({GRON: [TEST]}, "Unfair.")
    set_registry_strikes({GRON: {TEST}})
    [effect] = strike_effects({GRON: [TEST]}, undo=True)
    unstrike({GRON: [TEST]}, "Fair after all.")
    set_registry_strikes({GRON: {TEST}})
    assert site.row("run").figures == effect.after
    assert site.result().total == 224


@pytest.mark.parametrize("admin_struck_it", [True, False])
def test_a_sync_that_an_admin_overrules_adds_nothing_to_the_history(strike_entries, api, admin_struck_it):
    if admin_struck_it:
        strike({GRON: [TEST]}, "Unfair.")
    else:
        set_registry_strikes({GRON: {TEST}})
        unstrike({GRON: [TEST]}, "We disagree.")
    entries = strike_entries()
    for registry_tests, official_resolved in ((set(), 0), ({TEST}, 0.5), (set(), 0)):
        set_registry_strikes({GRON: registry_tests})
        [row] = api("boards/official/standings/", strikes="official")["partial"]
        assert row["resolved"] == official_resolved
    assert strike_entries() == entries


def test_a_strike_of_a_test_that_never_counted_is_not_in_the_history(strike_entries):
    suite = files.suite()
    ignored_test = suite.names[bitset.to_positions(suite.all_ignored)[0]]
    assert set_registry_strikes({GRON: {ignored_test, "no-such-branch/test"}}) == (2, 0)
    set_registry_strikes({})
    assert strike_entries() == []


def test_a_strike_over_several_tasks_is_one_entry_with_its_tests(strike_entries, client, page):
    tests_by_task = {GRON: [TEST], SEQTK: SEQTK_TESTS}
    strike(tests_by_task, "Unfair.")
    unstrike(tests_by_task, "Fair after all.")
    undoing, striking = strike_entries()
    assert outline(striking) == ("struck", None, "6 tests on 2 tasks")
    assert outline(undoing) == ("unstruck", None, "6 tests on 2 tasks")
    assert client.get(striking["tests_url"]).json()["results"] == [
        {"task": SEQTK, "kind": "struck", "tests": SEQTK_TESTS},
        {"task": GRON, "kind": "struck", "tests": [TEST]},
    ]
    address = f"/history/{Event.objects.first().pk}/tests/"
    assert address in page("/history/")
    assert f"5 tests counted again {' '.join(SEQTK_TESTS)}" in site.text_of(page(address))


def test_a_pattern_on_every_task_is_one_entry(strike_entries):
    tests_by_task = counted_tests_matching(None, pattern_matcher("help"))
    test_count = strike(tests_by_task, "Unfair.")
    [entry] = strike_entries()
    assert len(tests_by_task) == 199
    assert entry["detail"] == f"{test_count:,} tests on 199 tasks"


def test_a_strike_on_one_task_names_it_and_its_first_tests(strike_entries, client):
    strike({SEQTK: SEQTK_TESTS}, "Unfair.")
    [entry] = strike_entries()
    assert outline(entry) == ("struck", SEQTK, f"5 tests: {', '.join(SEQTK_TESTS[:3])} and 2 more")
    assert client.get(entry["tests_url"]).json()["results"][0]["tests"] == SEQTK_TESTS


def test_a_sync_that_adds_and_drops_strikes_on_several_tasks_is_one_entry(strike_entries):
    set_registry_strikes({GRON: {TEST}})
    set_registry_strikes({SEQTK: set(SEQTK_TESTS)})
    newest, _ = strike_entries()
    detail = "Struck: 5 tests on 1 task. Counted again: 1 test on 1 task."
    assert outline(newest) == ("strikes_changed", None, detail)


def test_an_entry_gives_away_no_hidden_task(strike_entries, client, page, api, tmp_path):
    for task_id in (HIDDEN, "secret__other.1234567"):
        files.catalogue_task(tmp_path / "tasks", task_id, {"main": {"tests": ["secret_a", "secret_b"]}})
    site.command("load_tasks", tmp_path / "tasks", "--board=hidden", "--staff-only")

    strike({HIDDEN: ["main/secret_a"], "secret__other.1234567": ["main/secret_a"]}, "Hidden.")
    assert strike_entries() == []
    page(f"/history/{Event.objects.first().pk}/tests/", 404)
    api(f"history/{Event.objects.first().pk}/tests/", 404)

    strike({GRON: [TEST], HIDDEN: ["main/secret_b"]}, "Unfair.")
    [entry] = strike_entries()
    assert outline(entry) == ("struck", GRON, f"1 test: {TEST}")
    assert client.get(entry["tests_url"]).json()["count"] == 1
    assert "secret" not in page("/history/") + page(f"/history/{Event.objects.first().pk}/tests/")


def test_an_entry_without_a_list_of_tests_has_no_such_page(api, page):
    assert api("history/")["results"][0]["tests_url"] is None
    page(f"/history/{Event.objects.first().pk}/tests/", 404)
    api(f"history/{10**30}/tests/", 404)


def test_the_strikes_in_an_export_are_one_entry_and_stay_undone_in_later_imports(strike_entries, tmp_path):
    tests_by_task = {GRON: [TEST], SEQTK: SEQTK_TESTS}
    strikes = {task_id: dict.fromkeys(tests, "Unfair.") for task_id, tests in tests_by_task.items()}

    def import_with_strikes(failing):
        evals = {GRON: files.records(failing), SEQTK: files.records(failing, SEQTK)}
        folder = files.run_folder(tmp_path / "run", evals)
        files.write(folder / "corrections.json", {"strikes": strikes})
        site.imported(folder, replace=True)

    import_with_strikes(failing=2)
    assert outline(strike_entries()[0]) == ("struck", None, "6 tests on 2 tasks")
    unstrike(tests_by_task, "Fair after all.")
    import_with_strikes(failing=3)
    assert not Strike.objects.exists()
