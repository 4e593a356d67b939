"""Journeys through the pages that analyse a board."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.invented import RUN_WITH_TRAJECTORY
from tests.support.real import RUN, SEQTK


def open_view(tab, name):
    tabs = tab.get_by_role("navigation", name="Views of this board")
    tabs.get_by_text("More").click()
    tabs.get_by_role("link", name=name).click()


@pytest.mark.parametrize(
    ("server", "path", "board", "position", "model_at_95", "share"),
    [
        pytest.param("sample", "/boards/sample/", "sample", 1, "Burdock 1.0 (xhigh)", "55.5%", id="sample"),
        pytest.param("real", "/", "official", 0, "GPT 5.5 (xhigh)", "13.5%", id="real"),
    ],
    indirect=["server"],
)
def test_the_threshold_ranks_the_table_again(open_tab, server, path, board, position, model_at_95, share):
    """The row at `position` is `model_at_95` under the default threshold of 95%, and another one under 5%."""
    tab = open_tab(server)
    tab.goto(path)
    open_view(tab, "Distribution")
    expect(tab.locator(".chart .trace")).to_have_count(6)
    row = tab.locator("tbody tr").nth(position)
    expect(row).to_contain_text(re.compile(rf"{re.escape(model_at_95)}\s*{share}"))
    tab.get_by_role("slider").fill("5")
    expect(tab.locator("output")).to_have_text("5%")
    tab.get_by_role("button", name="Apply").click()
    expect(tab).to_have_url(re.compile("threshold=5"))
    model_at_5 = server.api(f"boards/{board}/distribution/?threshold=5")["results"][position]["who"]["name"]
    assert model_at_5 != model_at_95
    expect(row).to_contain_text(model_at_5)


def test_ticking_two_rows_compares_them_down_to_the_tests(open_tab, server):
    tab = open_tab(server)
    tab.goto("/boards/sample/")
    for row in (0, 7):
        tab.get_by_role("checkbox").nth(row).check()
    tab.get_by_role("button", name="Compare").click()
    expect(tab.locator(".verdict")).to_contain_text("is clearly ahead on Resolved, Almost and pass rate")
    expect(tab.locator(".chart .point")).to_have_count(200)
    tab.get_by_role("link", name=SEQTK).click()
    tab.locator("#tests li a").first.click()
    expect(tab.locator("main")).to_contain_text("Every run")


def test_a_lens_has_its_label_and_its_own_address_and_needs_no_plotly(open_tab, server):
    tab = open_tab(server)
    tab.goto("/boards/sample/")
    open_view(tab, "Lenses")
    tab.get_by_role("link", name="Only tests that some run has passed").click()
    expect(tab).to_have_url("/boards/sample/lenses/ever-passed/")
    expect(tab.locator(".notice")).to_contain_text("Not the official score")
    expect(tab.locator("tbody tr").first).to_contain_text("→")
    assert tab.locator("script[src*=plotly], script[data-plotly]").count() == 0


@pytest.mark.parametrize(
    ("server", "run_id", "cost"),
    [
        pytest.param("sample", RUN_WITH_TRAJECTORY, "1.25", id="sample"),
        pytest.param("real", RUN, "3.38", id="real"),
    ],
    indirect=["server"],
)
def test_a_step_of_a_trajectory_can_be_linked_to(open_tab, server, run_id, cost):
    tab = open_tab(server)
    tab.goto(f"/runs/{run_id}/tasks/{SEQTK}/")
    tab.get_by_role("link", name="How the agent worked").click()
    expect(tab.locator(".tiles").first).to_contain_text(re.compile(rf"Submitted.*\${cost}", re.S))
    tab.get_by_role("link", name="Next").click()
    tab.get_by_role("link", name="Step 46", exact=True).click()
    second_tab = open_tab(server)
    second_tab.goto(tab.url)
    expect(second_tab.locator(".step:target")).to_contain_text("COMPLETE_TASK_AND_SUBMIT")


def test_a_plot_box_draws_its_curve_at_once(open_tab, server):
    tab = open_tab(server)
    tab.goto("/boards/sample/distribution/")
    expect(tab.locator(".chart .trace")).to_have_count(6)
    tab.get_by_role("checkbox", checked=False).first.click()
    expect(tab.locator(".chart .trace")).to_have_count(7)


def test_a_match_far_down_in_an_output_is_in_sight(open_tab, server):
    tab = open_tab(server)
    tab.goto(f"/runs/{RUN_WITH_TRAJECTORY}/tasks/{SEQTK}/trajectory/?q=rare-option#steps")
    expect(tab.locator(".step mark")).to_be_in_viewport()


def test_an_address_with_a_step_and_no_fragment_scrolls_to_it(open_tab, server):
    tab = open_tab(server)
    tab.goto(f"/runs/{RUN_WITH_TRAJECTORY}/tasks/{SEQTK}/trajectory/?step=40")
    expect(tab.get_by_role("heading", name="Step 40")).to_be_in_viewport()
    tab.get_by_role("link", name="Step 12: Probing the original").click()
    expect(tab.get_by_role("heading", name="Step 12")).to_be_in_viewport()
