"""A lens's patterns are matched once for each catalogue, and a lens of many rules saves from its form."""

from unittest.mock import Mock

import pytest

from leaderboard.actions.lenses import delete_lens, save_lens
from leaderboard.actions.strikes import strike
from leaderboard.core.patterns import match_patterns
from leaderboard.importing.catalogue import load_tasks
from leaderboard.maintenance.setup import set_up
from leaderboard.models import Lens, LensRule, PatternMatches
from leaderboard.models.lenses import MAX_RULES
from leaderboard.queries.analysis import lens_rules
from tests.queries.analysis.test_lenses_and_health import lens_form
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

ADD = "/admin/leaderboard/lens/add/"
TESTS = files.counted()


@pytest.fixture
def matching(monkeypatch):
    spy = Mock(wraps=match_patterns)
    monkeypatch.setattr(lens_rules, "match_patterns", spy)
    return spy


@pytest.fixture
def lens(tmp_path):
    site.board("one", [GRON])
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.evaluation(files.records())}))
    lens = Lens(slug="mine", name="Mine")
    save_lens(lens, [LensRule(task_id=GRON, pattern=f"{TESTS[0]}*", weight=0)])
    return lens


def weighted_total(api):
    [row] = api("boards/one/lenses/mine/")["results"]
    return row["changed_tasks"][0]["total"]


def test_neither_a_write_nor_an_empty_cache_nor_a_new_weight_matches_again(lens, matching, api):
    assert weighted_total(api) == 223
    strike({GRON: [TESTS[-1]]}, "Flaky.")
    site.clear_caches()
    assert weighted_total(api) == 222
    rule = LensRule(task_id=GRON, pattern=f"{TESTS[0]}*", weight=5)
    save_lens(lens, [rule])
    assert weighted_total(api) == 227
    assert lens_rules.rules_matching_nothing([rule]) == []
    assert not matching.called
    delete_lens(lens)
    assert PatternMatches.objects.get().bits_by_pattern == {}


def test_a_lens_of_the_first_release_works_and_is_matched_by_setup(lens, matching, api):
    PatternMatches.objects.all().delete()
    assert weighted_total(api) == 223
    set_up(sample=False)
    matching.reset_mock()
    site.clear_caches()
    assert weighted_total(api) == 223
    assert not matching.called


def test_a_new_catalogue_is_matched_again(tmp_path):
    def load(*tests):
        files.catalogue_task(tmp_path, "own__task.1", {"b": {"tests": list(tests)}})
        load_tasks(tmp_path)

    load("slow_one", "quick")
    save_lens(Lens(slug="mine", name="Mine"), [LensRule(task_id="own__task.1", pattern="slow*")])
    assert PatternMatches.objects.get().bits_by_pattern == {"slow*": 0b001}
    load("slow_one", "quick", "slow_two")
    assert PatternMatches.objects.get().bits_by_pattern == {"slow*": 0b101}


def test_the_largest_lens_saves_and_one_more_rule_is_refused(admin_client):
    rules = [(GRON, f"*{number}*", 2) for number in range(MAX_RULES)]
    # A browser also sends each rule's hidden fields.
    hidden_fields = {f"rules-{number}-{name}": "" for number in range(MAX_RULES) for name in ("id", "lens")}
    refusal = admin_client.post(ADD, lens_form(*rules, (GRON, "more", 2)) | hidden_fields).text
    assert f"A lens can have at most {MAX_RULES} rules." in refusal
    assert refusal.count(f'<option value="{GRON}"') == 1
    assert not Lens.objects.exists()
    assert admin_client.post(ADD, lens_form(*rules) | hidden_fields).status_code == 302
    assert LensRule.objects.count() == MAX_RULES


def test_a_mistyped_task_is_named(admin_client):
    assert "There is no task gron." in admin_client.post(ADD, lens_form(("gron", "x", 2))).text


def test_the_listed_lens_leaves_out_a_test_that_a_new_catalogue_dropped(tmp_path, api):
    def load(*tests):
        files.catalogue_task(tmp_path / "tasks", "own__task.1", {"b": {"tests": list(tests)}})
        load_tasks(tmp_path / "tasks")

    load("kept", "dropped")
    site.board("own", ["own__task.1"])
    evaluation = files.evaluation([("b/kept", "passed"), ("b/dropped", "failure")])
    site.imported(files.run_folder(tmp_path / "run", {"own__task.1": evaluation}), board="own")
    load("kept")
    [row] = api("boards/own/lenses/listed/")["results"]
    assert (row["before"]["pass_rate"], row["figures"]["pass_rate"]) == (50, 100)
