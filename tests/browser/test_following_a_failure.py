"""The journey of a researcher who wants to know why a run failed a task."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.invented import SAMPLE_RUN
from tests.support.accessibility import assert_accessible


@pytest.fixture(scope="module")
def result_path(sample_server):
    """Returns the page of the first result that has a simulated solution, which is always in Python."""
    results = json.loads(sample_server.get(f"/api/v1/runs/{SAMPLE_RUN}/results/?ordering=task"))["results"]
    task = next(result["task"] for result in results if result["language"] == "py" and result["score"])
    return f"/runs/{SAMPLE_RUN}/tasks/{task}/"


def test_from_a_weak_module_to_the_step_that_wrote_the_failing_line(open_tab, sample_server, result_path):
    tab = open_tab(sample_server)
    tab.goto(result_path)
    tab.locator("#modules tbody").get_by_role("link").first.click()
    expect(tab.locator("#tests")).to_contain_text("Only tests of the module")
    tab.locator("#tests tbody tr", has_text="Failed").get_by_role("link").first.click()

    printed_text = re.search(r"'(\w+ is unfinished)'", tab.locator("pre.message").inner_text())[1]
    tab.get_by_role("link", name=f"Search the solution for {printed_text}").click()
    failing_line = f'print("{printed_text}")'
    tab.get_by_role("listitem").filter(has_text=failing_line).get_by_role("link").click()

    line = tab.locator(".source :target")
    expect(line).to_contain_text(failing_line)
    expect(line).to_be_in_viewport()
    step_link = tab.locator(".passage:has(:target)").get_by_role("link", name="Step")
    expect(step_link).to_be_in_viewport()
    step_link.click()

    step = tab.locator(".step:target")
    expect(step).to_be_in_viewport()
    expect(step).to_contain_text("cat > main.py")
    expect(tab.locator(".banner")).to_contain_text("Simulated data.")
    tab.go_back()
    expect(line).to_be_in_viewport()


@pytest.mark.parametrize(("query", "colour_scheme"), [("", "light"), ("?path=compile.sh#L3", "dark")])
def test_a_solution_fits_a_phone_and_is_accessible(
    open_tab, sample_server, result_path, query, colour_scheme
):
    tab = open_tab(sample_server, viewport={"width": 360, "height": 700}, color_scheme=colour_scheme)
    tab.goto(f"{result_path}solution/{query}")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert_accessible(tab)
