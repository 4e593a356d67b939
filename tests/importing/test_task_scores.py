import pytest

from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


@pytest.fixture
def tally(tmp_path):
    def of(records):
        site.imported(files.run_folder(tmp_path / "run", {GRON: records}))
        return site.result().passed, site.result().total

    return of


def test_deleting_failures_earns_no_solve(tally):
    assert tally(files.records(failing=24)[24:]) == (200, 224)
    assert site.row("run").figures.resolved == 0
    assert "omits 24 of 224" in site.flags()["omitted_tests"]


def test_the_last_record_of_a_test_stands(tally):
    test = files.counted()[0]
    assert tally([*files.records(), (test, "passed"), (test, "failure")]) == (223, 224)


def test_names_that_differ_by_the_eval_prefix_count_twice_and_say_so(tally):
    def renamed(test):
        branch, _, name = test.partition("/")
        return f"{branch}/{name.removeprefix('eval.') if name.startswith('eval.') else 'eval.' + name}"

    tests = files.counted()
    assert tally([(test, "not_run") for test in tests] + [(renamed(test), "passed") for test in tests]) == (
        224,
        448,
    )
    assert "differ from the catalogue's only by the prefix “eval.”" in site.flags()["name_prefix"]
    assert "unlisted_tests" in site.flags()


def test_one_name_in_two_branches_is_two_tests(tmp_path):
    first, second = sorted(files.suite(SEQTK).branches)
    records = [*files.records(task=SEQTK), (f"{first}/same", "passed"), (f"{second}/same", "failure")]
    site.imported(files.run_folder(tmp_path / "run", {SEQTK: records}))
    assert (site.result(task=SEQTK).passed, site.result(task=SEQTK).total) == (430, 431)
    assert site.flags() == {}


@pytest.mark.parametrize("status", ["skipped", "error", "system_error", "not_run", "failure"])
def test_only_passed_passes(tally, status):
    assert tally([*files.records(), (files.counted()[0], status)]) == (223, 224)


def test_ignored_tests_and_unknown_branches_do_not_count(tally):
    ignored = set(files.suite().names) - set(files.counted())
    assert ignored
    assert tally(
        [*files.records(), *((test, "failure") for test in ignored), ("nowhere/test", "failure")]
    ) == (224, 224)


def test_unlisted_tests_never_enter_the_catalogue(tally, api):
    unlisted = f"{min(files.suite().branches)}/unlisted"
    tally([*files.records(), (unlisted, "failure")])
    assert api(f"runs/run/results/{GRON}/tests/", status="failure")["results"][0]["name"] == unlisted
    assert api(f"tasks/{GRON}/tests/", search="unlisted")["count"] == 0
