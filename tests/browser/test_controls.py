"""The controls of every list match its table after Back, and keep the focus when the keyboard uses them."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import public_pages

CONTROLS = "main form :is(select, [type=search], [type=range], [type=number])"
VALUES = "(controls) => controls.map((control) => control.value)"
CHANGE_VALUES = """(controls) => controls.forEach((control) => {
    if (control.matches("select")) control.selectedIndex = control.length - 1;
    else control.value = "5";
    control.dispatchEvent(new Event("input", { bubbles: true }));
})"""


def open_without_charts(open_tab, server, **context_options):
    """Opens a tab that is spared Plotly, which takes longer to load than all the rest."""
    tab = open_tab(server, **context_options)
    tab.route("**/js/chart*.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    return tab


def press_enter_on(control):
    with control.page.expect_navigation():
        control.press("Enter")


def test_the_controls_match_the_table_after_back(open_tab, sample_server):
    tab = open_without_charts(open_tab, sample_server)
    controls = tab.locator(CONTROLS)
    paths = public_pages(sample_server, "sample", containing=">Apply<")
    assert len(paths) > 5
    for path in paths:
        tab.goto(path)
        values = controls.evaluate_all(VALUES)
        controls.evaluate_all(CHANGE_VALUES)
        assert controls.evaluate_all(VALUES) != values, path
        tab.goto("/about/")
        tab.go_back()
        assert controls.evaluate_all(VALUES) == values, path

        # Playwright turns off the cache that keeps a whole page for Back, so this sends that cache's event.
        controls.evaluate_all(CHANGE_VALUES)
        tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
        assert controls.evaluate_all(VALUES) == values, path
        for output in tab.locator("output").all():
            expect(output).to_have_text("95%")


def test_a_menu_matches_the_table_after_back_without_scripts(open_tab, sample_server):
    tab = open_tab(sample_server, java_script_enabled=False)
    tab.goto("/tasks/")
    tab.get_by_label("Language").select_option(label="Go")
    press_enter_on(tab.get_by_role("button", name="Apply"))
    tab.go_back()
    expect(tab.get_by_label("Language")).to_have_value("")


@pytest.mark.parametrize(
    ("containing", "selector"),
    [
        pytest.param('class="sort"', "a.sort", id="sort"),
        pytest.param(">Apply<", "button:text-is('Apply')", id="filter"),
    ],
)
def test_the_focus_stays_on_the_control_of_every_list(open_tab, sample_server, containing, selector):
    tab = open_without_charts(open_tab, sample_server)
    paths = public_pages(sample_server, "sample", containing=containing)
    assert len(paths) > 3
    for path in paths:
        # The address must change, or the browser would only scroll to the form's fragment.
        tab.goto(f"{path}&page=1")
        tab.evaluate("document.querySelectorAll('form details').forEach((menu) => (menu.open = true))")
        control = tab.locator(selector).filter(visible=True).last
        press_enter_on(control)
        expect(control, path).to_be_focused()


def test_the_focus_stays_through_a_search_and_its_clearing_but_a_pointer_leaves_none(open_tab, sample_server):
    tab = open_tab(sample_server)
    tab.goto("/tasks/")
    search = tab.get_by_role("searchbox")
    search.fill("gron")
    press_enter_on(search)
    expect(search).to_be_focused()

    press_enter_on(tab.get_by_role("link", name="Clear"))
    expect(tab.get_by_role("button", name="Apply")).to_be_focused()

    with tab.expect_navigation():
        tab.locator("a.sort").last.click()
    assert tab.evaluate("document.activeElement === document.body")
