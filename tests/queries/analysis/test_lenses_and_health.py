from xml.etree import ElementTree

import pytest

from leaderboard.actions.runs import disqualify
from leaderboard.core.failures.names import module_of
from leaderboard.models import Lens, Run
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

TESTS = files.counted()


@pytest.fixture
def add(db, tmp_path):
    site.board("one", [GRON])

    def run(name, failing, more=(), **content):
        records = [(test, "failure" if n in failing else "passed") for n, test in enumerate(TESTS)]
        site.imported(
            files.run_folder(tmp_path / name, {GRON: files.evaluation([*records, *more], **content)})
        )

    return run


def lens_form(*rules):
    data = {"slug": "mine", "name": "Mine", "rules-TOTAL_FORMS": len(rules), "rules-INITIAL_FORMS": 0}
    for n, (task, pattern, weight) in enumerate(rules):
        data |= {f"rules-{n}-task": task, f"rules-{n}-pattern": pattern, f"rules-{n}-weight": weight}
    return data


def test_an_admins_weights_move_rows_and_the_last_rule_stands(add, admin_client, api, page):
    add("a", {0})
    add("b", {1, 2})
    rules = (("", "*", 2), (GRON, TESTS[0], 54), (SEQTK, "elsewhere", 0))
    assert "Use 0" in admin_client.post("/admin/leaderboard/lens/add/", lens_form(("", "x", 1e-9))).text
    assert admin_client.post("/admin/leaderboard/lens/add/", lens_form(*rules)).status_code == 302
    found = api("boards/one/lenses/mine/")
    assert [(row["who"]["runs"], row["move"], row["figures"]["pass_rate"]) for row in found["results"]] == [
        (["b"], 1, pytest.approx(99.2)),
        (["a"], -1, pytest.approx(89.2)),
    ]
    assert (len(found["lens"]["rules"]), Lens.objects.get().rules.count()) == (2, 3)
    assert "Not the official score" in page("/boards/one/lenses/mine/")
    admin_client.post("/admin/leaderboard/lens/mine/delete/", {"post": "yes"})
    api("boards/one/lenses/mine/", 404)


def test_the_built_in_lenses(add, api):
    def resolved(lens):
        return {
            row["who"]["runs"][0]: row["figures"]["resolved"]
            for row in api(f"boards/one/lenses/{lens}/")["results"]
        }

    add("a", {0})
    add("b", {0, 1})
    assert "once 3 ranked runs" in api("boards/one/lenses/ever-passed/", 404)["detail"]
    add("c", set(), [(f"{TESTS[0]}_unlisted", "failure")])
    assert resolved("listed") == {"a": 0, "b": 0, "c": 100}
    disqualify(Run.objects.get(pk="c"), GRON, "It cheated.")
    assert resolved("ever-passed") == {"a": 0, "b": 0, "c": 0}
    add("d", {0, 1, 2})
    assert resolved("ever-passed") == {"a": 100, "b": 0, "c": 0, "d": 0}
    api("boards/official/lenses/ever-passed/", 404)


def test_a_few_tasks_give_no_bootstrap_and_no_clear_lead(add, api, page):
    add("a", {0})
    add("b", set(range(5)))
    found = api("compare/", a="a", b="b", board="one")
    assert (found["pass_rate"]["low"], found["verdict"][:19]) == (None, "No clear difference")
    assert "too few tasks" in page("/compare/", a="a", b="b", board="one")
    assert {row["best_rank"] for row in api("boards/one/uncertainty/")["results"]} == {None}
    assert "Could rank" not in page("/boards/one/uncertainty/")


def test_health(add, api):
    add("a", {0, 1})
    add("b", {0, 2, 3})
    add("c", set(range(224)), error_code="compile_failed")
    add("d", {0, 4, 5, 6})
    for name in "efg":
        add(name, {0, 7, 8, 9, ord(name)})
    found = api("boards/one/health/")
    assert (found["best"]["pass_rate"], found["ceiling"]["pass_rate"]) == pytest.approx(
        (100 * 222 / 224, 100 * 223 / 224)
    )
    assert [(each["module"], each["unpassed"]) for each in found["modules"]] == [(module_of(TESTS[0]), 1)]
    assert [(each["who"]["runs"], each["tests"]) for each in found["near_misses"]] == [(["a"], TESTS[:2])]
    assert sum(each["tests"] for each in found["ignored"]) >= found["tests"] - found["counted_tests"] > 0
    assert api(f"tasks/{GRON}/health/", board="one")["ceiling"] == 223 / 224


def test_a_surprise_has_its_likely_cause(tmp_path, api):
    for name in "ab":
        site.imported(files.scored_folder(tmp_path / name, 0.8 + ord(name) / 1000))
    broken = files.evaluation([], error_code="compile_failed")
    others = dict.fromkeys(set(files.all_tasks()) - {GRON}, 0.94)
    site.imported(files.run_folder(tmp_path / "best", {GRON: broken}, score=others))
    [found] = api("boards/official/health/")["surprises"]
    assert (found["task"], found["who"]["runs"], found["cause"]) == (GRON, ["best"], "Build failed")


def test_a_module_is_a_name_up_to_its_class_or_function():
    assert {module_of(f"b/tests.test_io.{rest}") for rest in ("test_a", "TestPipe.test_a[x.Y]")} == {
        "b/tests.test_io"
    }


def test_comparing_tests_and_what_cannot_be_compared(add, api, page):
    add("a", {0, 1})
    add("b", {1, 2})
    found = api(f"compare/{GRON}/", a="a", b="b")
    assert (found["only_a"], found["only_b"]) == ([TESTS[2]], [TESTS[0]])
    assert "only headline figures" in api(f"compare/{GRON}/", 400, a="a", b=RUN)["detail"]
    assert "b" in api("compare/", 400, a="a")["errors"]
    assert "Pick two runs" in page("/compare/", run="a")


@pytest.mark.parametrize("threshold", ["nan", "101", "-1", "x"])
def test_a_threshold_is_a_percentage(api, threshold):
    assert "threshold" in api("boards/official/distribution/", 400, threshold=threshold)["errors"]


def test_the_agents_language_and_release_dates(tmp_path, api):
    about = files.manifest(release_date="2026-03-04")
    site.imported(files.scored_folder(tmp_path / "run", 0.5, about, languages={GRON: "py", SEQTK: "py"}))
    found = api("boards/official/breakdowns/")
    assert found["written_in"]["results"][0]["groups"]["Python"]["tasks"] == 2
    assert [(each["date"], each["pass_rate"]) for each in found["releases"]] == [("2026-03-04", 50)]


def test_a_borrowed_runs_languages_count_only_the_boards_tasks(tmp_path, api):
    site.imported(
        files.run_folder(tmp_path / "run", score={GRON: 1, SEQTK: 0}, languages={GRON: "py", SEQTK: "py"})
    )
    site.board("one", [GRON])
    [row] = api("boards/one/breakdowns/")["written_in"]["results"]
    assert row["groups"]["Python"]["tasks"] == 1


def test_subsets_ship_and_an_admin_makes_more(admin_client, api):
    def make(slug, **fields):
        return admin_client.post(
            "/admin/leaderboard/board/add/", {"slug": slug, "name": slug, "public": "on", **fields}
        )

    assert sum(api(f"boards/{level}/")["task_count"] for level in ("easy", "medium", "hard")) == 165
    make("c", language="c")
    make("pasted", listed=f'["{GRON}",\r\n "{SEQTK}"]')
    assert (api("boards/c/")["task_count"], api("boards/pasted/")["tasks"]) == (33, [SEQTK, GRON])
    assert f"The nearest is {SEQTK}" in make("bad", listed="lh3__seqtk").text
    assert "at least one task" in make("none").text


def test_a_badge_and_a_citation_say_what_they_are_of(tmp_path, client, page):
    site.imported(files.run_folder(tmp_path / "run", about=files.manifest(model="A_b & }c"), score={GRON: 1}))
    badge = client.get("/runs/run/badge.svg")
    assert badge["Content-Type"] == "image/svg+xml"
    assert (
        ElementTree.fromstring(badge.content)[0].text == "ProgramBench: 0.5% resolved, 0.5% almost, partial"
    )
    assert r"title = {{A\_b \& )c on ProgramBench: 0.5\% resolved" in site.text_of(page("/runs/run/"))
