import pytest

from leaderboard.actions import runs
from leaderboard.actions.strikes import strike
from leaderboard.core.failures.names import module_of
from leaderboard.models import Run
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

MODULE = module_of(files.counted()[0])
TESTS = [test for test in files.counted() if module_of(test) == MODULE]
OWN_TEST = f"{min(files.suite().branches)}/own.test_a"


@pytest.fixture(autouse=True)
def _two_runs(tmp_path):
    def records(failing):
        return [(test, "failure" if test in failing else "passed") for test in files.counted()]

    first = {GRON: [*records(TESTS[:1]), (OWN_TEST, "failure")], SEQTK: files.records(task=SEQTK)}
    second = {GRON: [*records(TESTS[1:5]), (OWN_TEST, "passed")]}
    site.imported(files.run_folder(tmp_path / "first", first, files.manifest("first", model="First")))
    site.imported(files.run_folder(tmp_path / "second", second, files.manifest("second", model="Second")))


def test_the_modules_add_up_to_the_gap_on_their_task(api, page):
    strike({GRON: [TESTS[4]]}, "Unfair.")
    on_task = api(f"compare/{GRON}/", a="first", b="second")
    counts = [(module["name"], module["only_a"], module["only_b"]) for module in on_task["modules"]]
    assert counts == [(MODULE, 3, 1), (module_of(OWN_TEST), 0, 1)]
    assert on_task["modules"][0]["total"] == len(TESTS) - 1
    gap = site.result("first").score - site.result("second").score
    assert sum(module["difference"] for module in on_task["modules"]) == pytest.approx(gap)

    on_board = api("compare/", a="first", b="second")["modules"]
    assert on_board == {"largest": on_task["modules"], "count": 2, "tasks_compared": 1}
    html = page("/compare/", a="first", b="second", task=GRON)
    assert "the 1 task of 200 on which both" in html
    assert html.count(f"/runs/second/tasks/{GRON}/?module=") == 4


def test_what_cannot_be_compared_has_no_modules(api, page):
    assert api("compare/", a="first", b=RUN)["modules"] is None
    assert api(f"compare/{SEQTK}/", a="first", b="second")["modules"] is None
    assert api(f"compare/{GRON}/", a="first", b="first")["modules"] == []
    runs.disqualify(Run.objects.get(pk="first"), GRON, "It wraps the original.")
    assert api("compare/", a="first", b="second")["modules"] is None
    assert "modules of tests cannot be compared" in page("/compare/", a="first", b="second")
    assert "is disqualified on this task" in page("/compare/", a="first", b="second", task=GRON)


def test_a_disqualified_result_does_not_say_that_no_test_passed(page):
    runs.disqualify(Run.objects.get(pk="first"), GRON, "It wraps the original.")
    text = site.text_of(page(f"/runs/first/tasks/{GRON}/"))
    assert "Score 0.0% whatever its tests gave" in text
    assert "Passed 0 of" not in text
