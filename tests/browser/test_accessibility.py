"""Every kind of public page fits the window and passes axe, in both looks."""

import pytest

from tests.browser.invented import BEST_SAMPLE_RUN, RUN_WITH_TRAJECTORY, SAMPLE_RUN
from tests.support import files
from tests.support.accessibility import LOOKS, assert_accessible, serious_findings
from tests.support.real import DATA, RUN, SEQTK

SAMPLE_PAGES = [
    "/boards/sample/",
    "/runs/20261005_mini-v2.4.5_opus-5.5-xhigh/",
    f"/runs/{SAMPLE_RUN}/tasks/{SEQTK}/",
    f"/runs/{SAMPLE_RUN}/tasks/{SEQTK}/test/?name={files.counted(SEQTK)[0]}",
    "/boards/sample/breakdowns/",
    "/boards/sample/lenses/ever-passed/",
    f"/compare/?a={SAMPLE_RUN}&b={BEST_SAMPLE_RUN}&task={SEQTK}",
    "/snapshots/second/?since=first",
    "/about/",
    "/api/docs/",
]
# Each of these pages is checked with the real results, or where those are absent with invented ones.
STAND_IN_BY_REAL_PAGE = {
    "/": "/",
    f"/configurations/{RUN}/": f"/configurations/{SAMPLE_RUN}/",
    f"/runs/{RUN}/": f"/runs/{SAMPLE_RUN}/",
    f"/runs/{RUN}/tasks/{SEQTK}/?page=5": f"/runs/{SAMPLE_RUN}/tasks/{SEQTK}/?page=5",
    "/tasks/": "/tasks/?board=sample",
    f"/tasks/{SEQTK}/": f"/tasks/{SEQTK}/?board=sample",
    "/history/": "/history/",
    "/boards/official/uncertainty/": "/boards/sample/uncertainty/",
    "/boards/official/distribution/": "/boards/sample/distribution/",
    "/boards/official/health/": "/boards/small/health/",
    "/boards/hard/heatmap/": "/boards/small/heatmap/",
    f"/runs/{RUN}/tasks/{SEQTK}/trajectory/": f"/runs/{RUN_WITH_TRAJECTORY}/tasks/{SEQTK}/trajectory/",
}


def check_page(open_tab, server, path):
    # One tab serves for both looks, so that the browser compiles the page's scripts only once.
    tab = open_tab(server)
    for look in LOOKS.values():
        tab.set_viewport_size(look["viewport"])
        tab.emulate_media(color_scheme=look["color_scheme"])
        assert tab.goto(path, wait_until="networkidle").status == 200
        if path == "/api/docs/":
            tab.locator(".opblock").first.wait_for()
        assert_accessible(tab, may_remove_rows=True)


@pytest.mark.parametrize("path", SAMPLE_PAGES)
def test_a_page_of_the_sample_fits_and_has_no_serious_finding(open_tab, sample_server, path):
    check_page(open_tab, sample_server, path)


@pytest.mark.parametrize("path", STAND_IN_BY_REAL_PAGE)
def test_a_page_of_real_results_fits_and_has_no_serious_finding(open_tab, request, path):
    if DATA.is_dir():
        check_page(open_tab, request.getfixturevalue("real_server"), path)
    else:
        check_page(open_tab, request.getfixturevalue("sample_server"), STAND_IN_BY_REAL_PAGE[path])


def test_the_check_finds_faint_text_and_a_button_without_a_name(open_tab, sample_server):
    tab = open_tab(sample_server)
    tab.set_content('<html lang="en"><title>Bad</title><p style="color: #eee">Faint</p><button></button>')
    assert sorted(rule for rule, _ in serious_findings(tab)) == ["button-name", "color-contrast"]


def test_one_faint_cell_among_many_alike_rows_is_still_found(open_tab, sample_server):
    tab = open_tab(sample_server)
    rows = [f'<tr><td style="color: {colour}">Text</td></tr>' for colour in ["#111"] * 50 + ["#eee"]]
    tab.set_content(f'<html lang="en"><title>Long</title><table><tbody>{"".join(rows)}</tbody></table>')
    with pytest.raises(AssertionError, match="color-contrast"):
        assert_accessible(tab, may_remove_rows=True)
    assert tab.locator("tr").count() == 2
