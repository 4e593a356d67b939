import pytest

from leaderboard.actions.strikes import set_registry_strikes, strike, unstrike
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Strike
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

FAILING = {GRON: {files.counted()[0]}}


@pytest.fixture(autouse=True)
def _run_with_one_failure(db, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))


def test_striking_the_only_failure_resolves_the_task_at_once_and_undoing_restores_it(api):
    assert api("runs/run/")["resolved"] == 0
    strike(FAILING, "Unfair.")
    assert api("runs/run/")["resolved"] == 0.5
    [test] = api(f"runs/run/results/{GRON}/tests/", status="failure")["results"]
    assert (test["counted"], test["reasons"]) == (False, ["struck"])
    unstrike(FAILING, "Fair after all.")
    assert api("runs/run/")["resolved"] == 0
    assert (site.result().passed, site.result().total) == (223, 224)


def test_a_strike_applies_to_later_imports(tmp_path):
    strike(FAILING, "Unfair.")
    site.imported(files.run_folder(tmp_path / "later", {GRON: files.records(failing=2)}))
    assert (site.result("later").passed, site.result("later").total) == (222, 223)


def test_with_every_test_struck_the_score_is_zero():
    strike({GRON: files.counted()}, "All unfair.")
    assert (site.result().score, site.result().total) == (0, 0)


def test_a_board_with_its_own_strikes_says_so_and_offers_the_official_view(tmp_path, api, page):
    site.imported(files.run_folder(tmp_path / "legacy", score={GRON: 0.5}))
    strike(FAILING, "Unfair.")
    ours, official = api("boards/official/standings/"), api("boards/official/standings/", strikes="official")
    assert [(row["resolved"], row["not_rescored"]) for row in ours["partial"]] == [(0.5, False), (0, True)]
    assert [(row["resolved"], row["not_rescored"]) for row in official["partial"]] == [(0, False), (0, False)]
    assert site.result("legacy").score == 0.5
    assert all(
        part in page("/") for part in ("depart from the official", "?strikes=official", "not rescored")
    )


def test_the_registrys_strikes_are_official(api, page):
    assert set_registry_strikes(FAILING) == (1, 0)
    assert api("boards/official/standings/", strikes="official")["partial"][0]["resolved"] == 0.5
    assert "depart from the official" not in page("/")
    assert set_registry_strikes({}) == (0, 1)
    assert site.result().total == 224


def test_a_sync_does_not_redo_an_undone_strike():
    set_registry_strikes(FAILING)
    unstrike(FAILING, "We disagree.")
    for listed in (FAILING, {}, FAILING):
        set_registry_strikes(listed)
        assert site.result().total == 224
    assert site.table().local_strike_count == 1


@pytest.mark.parametrize(
    ("tests", "reason", "message"),
    [
        (FAILING, " ", "Give a reason"),
        ({GRON: [*FAILING[GRON], "no/such"]}, "Why.", "has no test no/such"),
        (FAILING | {"no__task": ["a/b"]}, "Why.", "no task no__task"),
    ],
)
def test_a_bad_strike_changes_nothing(tests, reason, message):
    with pytest.raises(LeaderboardError, match=message):
        strike(tests, reason)
    assert not Strike.objects.exists()
    assert site.result().total == 224


def test_a_changed_run_shows_its_official_figures_too(page, api):
    strike(FAILING, "Unfair.")
    assert "The official ones are Resolved 0.0%" in page("/runs/run/")
    assert api("runs/run/")["official"]["resolved"] == 0


def test_omitting_a_struck_test_is_not_flagged(tmp_path):
    site.imported(files.run_folder(tmp_path / "short", {GRON: files.records(failing=2)[1:]}))
    strike(FAILING, "Unfair.")
    assert site.flags("short") == {}
    unstrike(FAILING, "Fair after all.")
    assert list(site.flags("short")) == ["omitted_tests"]
