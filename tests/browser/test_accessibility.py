"""Every kind of public page fits the window and passes axe, in both looks."""

import pytest

from tests.browser.invented import BEST_SAMPLE_RUN, RUN_WITH_TRAJECTORY, SAMPLE_RUN
from tests.support import files
from tests.support.accessibility import LOOKS, assert_accessible
from tests.support.real import RUN, SEQTK

# axe takes seconds for a table of 200 tasks, so a search or a small board shortens those that
# REAL_PAGES has in full.
SAMPLE_PAGES = [
    "/boards/sample/",
    f"/configurations/{SAMPLE_RUN}/",
    f"/runs/{SAMPLE_RUN}/?search=se",
    "/runs/20261005_mini-v2.4.5_opus-5.5-xhigh/",
    f"/runs/{SAMPLE_RUN}/tasks/{SEQTK}/",
    f"/runs/{SAMPLE_RUN}/tasks/{SEQTK}/test/?name={files.counted(SEQTK)[0]}",
    "/tasks/?board=sample&search=se",
    f"/tasks/{SEQTK}/?board=sample",
    "/history/",
    "/boards/sample/uncertainty/",
    "/boards/sample/distribution/",
    "/boards/small/health/",
    "/boards/sample/breakdowns/",
    "/boards/sample/lenses/ever-passed/",
    "/boards/small/heatmap/",
    f"/compare/?a={SAMPLE_RUN}&b={BEST_SAMPLE_RUN}&task={SEQTK}",
    f"/runs/{RUN_WITH_TRAJECTORY}/tasks/{SEQTK}/trajectory/",
    "/about/",
    "/api/docs/",
]
REAL_PAGES = [
    "/",
    f"/configurations/{RUN}/",
    f"/runs/{RUN}/",
    f"/runs/{RUN}/tasks/{SEQTK}/?page=5",
    "/tasks/",
    f"/tasks/{SEQTK}/",
    "/history/",
    "/boards/official/uncertainty/",
    "/boards/official/distribution/",
    "/boards/official/health/",
    "/boards/hard/heatmap/",
    f"/runs/{RUN}/tasks/{SEQTK}/trajectory/",
]


def check_page(tab, path):
    assert tab.goto(path, wait_until="networkidle").status == 200
    if path == "/api/docs/":
        tab.locator(".opblock").first.wait_for()
    assert_accessible(tab)


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("path", SAMPLE_PAGES)
def test_a_page_of_the_sample_fits_and_has_no_serious_finding(open_tab, sample_server, path, look):
    check_page(open_tab(sample_server, **LOOKS[look]), path)


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("path", REAL_PAGES)
def test_a_page_of_real_results_fits_and_has_no_serious_finding(open_tab, real_server, path, look):
    check_page(open_tab(real_server, **LOOKS[look]), path)
