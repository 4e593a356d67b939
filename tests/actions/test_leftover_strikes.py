"""An upgrade removes the decisions that the first release left when an admin undid an admin's strike."""

from importlib import import_module

import pytest
from django.apps import apps

from leaderboard.actions.rescoring import rescore
from leaderboard.maintenance.setup import bring_site_up_to_date
from leaderboard.models import Event, Strike
from leaderboard.models.events import REGISTRY_REASON
from leaderboard.queries.history import describe_tests
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

migration = import_module("leaderboard.migrations.0010_leftover_strike_decisions")

TESTS = sorted(files.counted())[:10]
# The history names only the first three tests of an event.
NAMED = TESTS[0]
UNNAMED = TESTS[-1]
# Each step is the kind and the reason of its event, and what it stored about each test.
STEPS = {
    "strike": ("struck", "Unfair.", {"local": True, "reason": "Unfair."}),
    "undo": ("unstruck", "Fair.", {"local": False, "reason": "Fair."}),
    "add": ("struck", REGISTRY_REASON, {"in_registry": True}),
    "drop": ("unstruck", REGISTRY_REASON, {"in_registry": False}),
}


def as_first_release(steps, tests=TESTS):
    """Stores what the first release stored when an admin, or the registry, took these steps."""
    for step in steps.split():
        kind, reason, fields = STEPS[step]
        for test in tests:
            Strike.objects.update_or_create(task_id=GRON, test=test, defaults=fields)
        Event.objects.create(kind=kind, task_id=GRON, detail=describe_tests(tests), reason=reason)


def decision_about(test):
    strike = Strike.objects.filter(test=test).first()
    if strike is None:
        return "none"
    return "struck" if strike.is_active else "overrules"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("strike undo", "none"),
        ("strike undo add", "struck"),
        ("strike undo add drop", "none"),
        ("strike undo add drop add", "struck"),
        ("add undo", "overrules"),
        ("add undo drop", "overrules"),
        ("add undo drop add", "overrules"),
        ("strike add undo", "overrules"),
        ("strike undo add strike undo", "overrules"),
        ("strike add drop undo", "none"),
        ("strike", "struck"),
    ],
)
def test_only_a_decision_against_the_registry_stays(steps, expected):
    as_first_release(steps)
    migration.remove_leftovers(apps, None)
    assert (decision_about(NAMED), decision_about(UNNAMED)) == (expected, expected)


def test_the_registrys_strikes_of_other_tests_do_not_keep_a_leftover():
    as_first_release("strike", [UNNAMED])
    as_first_release("add", TESTS[:5])
    as_first_release("undo add", [UNNAMED])
    migration.remove_leftovers(apps, None)
    assert decision_about(UNNAMED) == "struck"


def test_the_scores_are_derived_again_and_the_history_is_corrected_once(tmp_path, api):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records()}))
    as_first_release("strike undo add")
    rescore(GRON)
    old_entries = api("history/")["results"]
    assert site.result().total == 224

    migration.remove_leftovers(apps, None)
    bring_site_up_to_date()
    bring_site_up_to_date()
    assert (site.result().total, site.table().local_strike_count) == (214, 0)
    correction, *other_entries = api("history/")["results"]
    assert other_entries == old_entries
    assert (correction["kind"], correction["detail"]) == ("struck", describe_tests(TESTS))
    assert "went on counting them by mistake" in correction["reason"]
