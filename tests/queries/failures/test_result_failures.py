import json
import re
from html import unescape

import pytest

from leaderboard.actions.solutions import open_solutions
from leaderboard.actions.strikes import strike
from leaderboard.models import Run
from leaderboard.queries.failures.passes_by_test_kind import passes_by_test_kind
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK
from tests.support.solution_archives import add_solution

pytestmark = pytest.mark.django_db

ROUTE = f"runs/run/results/{GRON}/"
PAGE = f"/runs/run/tasks/{GRON}/"
BRANCH = min(files.suite().branches)


def import_failures(folder, extra_by_test):
    """Imports a run that passes the catalogue's tests, and fails these further ones with this text."""
    evaluation = files.evaluation(files.records())
    for name, extra in extra_by_test.items():
        evaluation["test_results"].append(
            {"branch": BRANCH, "name": name, "status": "failure", "extra": extra}
        )
    site.imported(files.add_trajectory(files.run_folder(folder / "run", {GRON: evaluation})))


def links_in(html, section):
    section_html = html.partition(f'<section id="{section}">')[2].partition("</section>")[0]
    return [unescape(link) for link in re.findall(r'href="(/runs/[^"#]*)', section_html)]


def test_a_module_a_kind_and_a_group_each_open_exactly_their_tests(api, page, tmp_path):
    import_failures(
        tmp_path,
        {
            "tests.test_io.test_invalid_path": {"message": "assert 1 == 2"},
            "tests.test_io.TestPipe.test_b[x.y]": {"message": "assert 3 == 4"},
            "tests.test_io.test_c": {},
            "tests.test_io.test_struck": {"message": "assert 5 == 6"},
            "tests.test_io_more.test_d": {"message": "KeyError: <b>"},
        },
    )
    strike({GRON: [f"{BRANCH}/tests.test_io.test_struck"]}, "Unfair.")
    failures = api(f"{ROUTE}failures/")
    assert failures["modules"][:2] == [
        {"name": f"{BRANCH}/tests.test_io", "passed": 0, "total": 3},
        {"name": f"{BRANCH}/tests.test_io_more", "passed": 0, "total": 1},
    ]
    for counts in (failures["modules"], failures["kinds"]):
        assert sum(count["total"] for count in counts) == site.result().total
        assert sum(count["passed"] for count in counts) == site.result().passed
    groups = [(group["pattern"], group["count"], group["example"]) for group in failures["messages"]]
    assert groups == [
        ("assert <number> == <number>", 2, "assert 3 == 4"),
        ("KeyError: <b>", 1, "KeyError: <b>"),
    ]
    assert failures["without_message"] == 1
    assert api(f"{ROUTE}tests/", message_group=failures["messages"][0]["id"])["count"] == 2

    html = page(PAGE)
    assert "KeyError: <b>" not in html
    assert "guessed from names" in html
    assert "1 to 3 of 3" in page(links_in(html, "modules")[0])
    assert f"of {failures['kinds'][1]['total']}<" in page(links_in(html, "kinds")[1])
    group_html = page(links_in(html, "messages")[0])
    assert "1 to 2 of 2" in group_html
    assert "Only tests that fail with assert <number> == <number>" in site.text_of(group_html)
    assert "no such group" in page(PAGE, message_group="stale")


def test_many_modules_and_groups_are_bounded(api, page, tmp_path):
    import_failures(tmp_path, {f"module_{n}.test_a": {"message": f"Error{n}"} for n in range(120)})
    failures = api(f"{ROUTE}failures/")
    assert (len(failures["messages"]), failures["message_group_count"]) == (100, 120)
    assert len(links_in(page(PAGE), "modules")) == 100
    assert len(links_in(page(PAGE, modules="all"), "modules")) == len(failures["modules"])


def test_a_result_without_tests_has_no_counts(api, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.5}))
    failures = api(f"{ROUTE}failures/")
    assert failures["has_tests"] is False
    assert failures["modules"] == failures["kinds"] == failures["messages"] == []


def test_long_text_is_cut_in_lists_and_whole_on_its_own(api, page, tmp_path):
    long_text = "start" + "x" * 150_000 + "MIDDLE" + "x" * 150_000 + "end"
    import_failures(
        tmp_path, {"a.long": {"message": long_text, "text": long_text}, "a.short": {"text": "Hm"}}
    )
    long, short, passed = api(f"{ROUTE}tests/", page_size=1000)["results"][:3]
    assert (long["is_cut"], short["is_cut"], passed["is_cut"]) == (True, False, False)
    assert (short["text"], short["message"], passed["text"]) == ("Hm", None, None)
    assert len(long["message"]) + len(long["text"]) < 2600
    assert re.fullmatch(r"startx+\n\n\[298,014 characters left out\]\n\nx+end", long["text"])
    assert "MIDDLE" not in page(PAGE)

    whole = api(f"{ROUTE}test/", name=long["name"])
    assert (whole["message"], whole["text"], whole["is_cut"]) == (long_text, long_text, False)
    assert whole["message_group"] == long["message_group"]
    assert page(f"{PAGE}test/", name=long["name"]).count(long_text) == 2
    assert "name" in api(f"{ROUTE}test/", 400)["errors"]
    api(f"{ROUTE}test/", 404, name="no/such")


def test_a_failure_leads_to_a_search_of_the_steps(page, tmp_path):
    import_failures(tmp_path, {"test_ungron": {"message": "assert 'bad input' in ''"}})
    html = page(f"{PAGE}test/", name=f"{BRANCH}/test_ungron")
    assert links_in(html, "follow") == [f"{PAGE}trajectory/?q=bad+input", f"{PAGE}trajectory/?q=ungron"]
    assert links_in(page(f"{PAGE}test/", name=files.counted()[0]), "follow") == []


def test_only_a_reader_who_may_open_the_solution_is_led_to_it(page, admin_client, tmp_path):
    folder = files.run_folder(
        tmp_path / "run", {GRON: [*files.records(), (f"{BRANCH}/test_sort", "failure")]}
    )
    site.imported(add_solution(folder, {"main.py": "a = 1\n" * 3, "sort.py": "b = 2\n", "README.md": "Hi\n"}))
    site.work()
    test_page = f"{PAGE}test/?name={BRANCH}/test_sort"
    search = f"{PAGE}solution/?q=sort"
    shape = "4 lines in 2 source files, mainly Python. The largest file has 75.0% of the lines."
    assert f"{shape} Its files are private." in site.text_of(page(PAGE))
    assert "/solution/" not in page(PAGE) + page(test_page)
    assert links_in(admin_client.get(test_page).text, "follow") == [search]

    open_solutions(Run.objects.get(pk="run"), "The submitter agreed.")
    assert f'href="{PAGE}solution/"' in page(PAGE)
    assert links_in(page(test_page), "follow") == [search]


def test_a_solution_without_a_shape_says_why(page, tmp_path):
    folder = files.run_folder(tmp_path / "run", {GRON: files.records()})
    files.write(folder / GRON / "submission.tar.gz", b"This is not an archive.")
    site.imported(folder)
    assert "It has not been measured yet." in page(PAGE)
    site.work()
    assert "Its archive cannot be read." in page(PAGE)


def test_the_418_real_messages_make_a_handful_of_groups(api, data, tmp_path):
    records = json.loads((data / "third-party/failure-messages.json").read_text())
    import_failures(tmp_path, {record["name"]: {"message": record["message"]} for record in records})
    groups = api(f"{ROUTE}failures/")["messages"]
    assert [(group["pattern"], group["count"]) for group in groups] == [
        ("assert <text> == <text>", 404),
        ("assert <number> == <number>", 14),
    ]


def test_the_official_run_by_kind_and_by_module(api, unpacked):
    site.imported(unpacked)
    run = Run.objects.get(pk=RUN)
    assert {kind.name: (kind.passed, kind.total) for kind in passes_by_test_kind(run, run.board).kinds} == {
        "errors": (11_283, 19_827),
        "help": (11_856, 13_999),
        "other": (107_608, 193_882),
    }
    weakest = api(f"runs/{RUN}/results/{SEQTK}/failures/")["modules"][0]
    assert weakest["name"].endswith(".test_undocumented")
    assert (weakest["passed"], weakest["total"]) == (0, 33)
