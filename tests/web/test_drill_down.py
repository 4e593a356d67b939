import pytest
from django.core.files.storage import default_storage
from programbench.submission import split_eval_json

from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

RESULT = f"/runs/run/tasks/{GRON}/"


@pytest.mark.parametrize("packaged", [False, True], ids=["with logs", "split by programbench"])
def test_failure_text_shows_as_text(page, tmp_path, packaged):
    extra = {"message": "assert <b>1</b>", "text": "\x1b[31mTraceback\x1b[0m here"}
    folder = files.run_folder(
        tmp_path / "run", {GRON: files.evaluation(files.records(failing=1), extra, log=[])}
    )
    if packaged:
        split_eval_json(folder / GRON, GRON)
        assert "Traceback" not in (folder / GRON / f"{GRON}.eval.json").read_text()
    site.imported(folder)
    for html in (page(RESULT), page(f"{RESULT}test/", name=files.counted()[0])):
        assert "assert &lt;b&gt;1&lt;/b&gt;" in html
        assert "Traceback here" in html


def test_a_lost_file_does_not_take_the_scores_with_it(page, tmp_path):
    site.imported(
        files.run_folder(tmp_path / "run", {GRON: files.evaluation(files.records(3), {"text": "Lost"})})
    )
    digest = site.result().eval_blob
    default_storage.delete(f"blobs/{digest[:2]}/{digest}.zst")
    assert "221 of 224 counted tests" in site.text_of(page(RESULT))


def test_a_failed_build_says_why_in_plain_words(page, tmp_path):
    records = [(test, "not_run") for test in files.counted()]
    broken = files.evaluation(
        records, error_code="compile_failed", error_details="x" * 99_000 + "undefined: foo"
    )
    site.imported(files.run_folder(tmp_path / "run", {GRON: broken}))
    text = site.text_of(page(RESULT))
    assert "The solution did not build" in text
    assert "undefined: foo" in text


def test_tests_are_paged_and_searched(page, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))
    assert "201 to 224 of 224" in page(RESULT, page=3)
    assert "1 to 1 of 1" in page(RESULT, status="failure", search=files.counted()[0].upper())
    assert "No test matches" in page(RESULT, search="nothing like it")


def test_any_test_name_has_a_page(page, tmp_path):
    name = f"{min(files.suite().branches)}/a/../b?c=d&e#f é\n" + "x" * 1100
    site.imported(files.run_folder(tmp_path / "run", {GRON: [*files.records(), (name, "failure")]}))
    assert "0 of 1 pass" in page(f"{RESULT}test/", name=name)
    assert "0 of 1 pass" in page(f"/tasks/{GRON}/test/", name=name)
    page(f"{RESULT}test/", 404, name="no/such")
    page(f"/tasks/{GRON}/test/", 404, name="no/such")


def test_a_result_without_tests_says_what_is_known(page, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.9497}))
    assert "Score 94.9%" in site.text_of(page(RESULT))
    assert "not the outcome of each test" in page(RESULT)
    assert "no result for this task" in page(f"/runs/run/tasks/{SEQTK}/")
    assert "Only this run’s totals are known" in page(f"/runs/{RUN}/")


def test_a_task_links_to_its_sources_and_explains_ignored_tests(page):
    html = page(f"/tasks/{SEQTK}/")
    assert "https://github.com/lh3/seqtk/tree/94e7070" in html
    assert f"ProgramBench-Tests/tree/main/{SEQTK}" in html
    assert "11 dummy_pass A program that does nothing passes it." in site.text_of(html)


def test_a_missing_page_suggests_the_nearest(page):
    assert f'Did you mean <a href="/tasks/{SEQTK}/">' in page("/tasks/seqtk/", 404)
    assert "There is no page at this address" in page("/nothing/", 404)


def test_about_has_the_contact_and_the_credit(page, settings):
    settings.LEADERBOARD_CONTACT = "board@example.org"
    assert all(
        part in page("/about/") for part in ("mailto:board@example.org", "Yang et al., 2026", "2605.03546")
    )
