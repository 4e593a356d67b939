"""Journeys of a visitor who reads a board."""

import re
from dataclasses import dataclass
from urllib.parse import quote_plus

import pytest
from playwright.sync_api import expect

from tests.browser.invented import BEST_SAMPLE_RUN
from tests.support.real import RUN


@dataclass(frozen=True)
class ExpectedBoard:
    """What a visitor sees on a board. The three fields about rows and tiles are regular expressions."""

    path: str
    cheapest_row: str
    dearest_row: str
    column_that_leads_to_tests: str
    model_with_best_evidence: str
    run_with_best_evidence: str
    repository_with_failures: str
    tiles_of_that_result: str
    provider: str
    providers_best_model_by_almost: str
    points_in_chart: int
    pass_rate_axis: str


SAMPLE_BOARD = ExpectedBoard(
    path="/boards/sample/",
    cheapest_row=r"8\s+Yarrow 1.0",
    dearest_row=r"1\s+Quillwort 1.0",
    # Every sample row has the same evidence, so the table has no such column.
    column_that_leads_to_tests="Resolved",
    model_with_best_evidence="Quillwort 1.0",
    run_with_best_evidence=BEST_SAMPLE_RUN,
    repository_with_failures="tomnomnom/gron",
    tiles_of_that_result=r"222\s*of 224",
    provider="Notional Systems",
    providers_best_model_by_almost="Teasel 1.0",
    points_in_chart=8,
    pass_rate_axis="Pass rate (simulated)",
)
REAL_BOARD = ExpectedBoard(
    path="/",
    cheapest_row=r"30\s+GPT 5 mini",
    dearest_row=r"2\s+Claude Fable 5.1",
    column_that_leads_to_tests="Evidence",
    model_with_best_evidence="GPT 5.5",
    run_with_best_evidence=RUN,
    repository_with_failures="lh3/seqtk",
    tiles_of_that_result=r"294\s*of 429",
    provider="Google",
    providers_best_model_by_almost="Gemini 3.7 Flash",
    # Two of the 29 rows with a cost had more time than is standard, and a square marks each of them.
    points_in_chart=29 + 2,
    pass_rate_axis="Pass rate",
)
on_both_boards = pytest.mark.parametrize(
    ("server", "board"),
    [pytest.param("sample", SAMPLE_BOARD, id="sample"), pytest.param("real", REAL_BOARD, id="real")],
    indirect=["server"],
)


def header(tab, name):
    return tab.locator("thead").first.get_by_role("link", name=name, exact=True)


@pytest.mark.parametrize(
    ("server", "board", "scripts"),
    [
        pytest.param("sample", SAMPLE_BOARD, True, id="sample with scripts"),
        pytest.param("sample", SAMPLE_BOARD, False, id="sample without scripts"),
        pytest.param("real", REAL_BOARD, True, id="real"),
    ],
    indirect=["server"],
)
def test_from_the_table_down_to_a_failing_test(open_tab, server, board, scripts):
    tab = open_tab(server, java_script_enabled=scripts)
    tab.goto(board.path)
    first_row = tab.locator("tbody tr").first
    header(tab, "Cost").click()
    expect(first_row).to_contain_text(re.compile(board.cheapest_row))
    header(tab, "Cost").click()
    expect(first_row).to_contain_text(re.compile(board.dearest_row))
    header(tab, board.column_that_leads_to_tests).click()
    first_row.get_by_role("link", name=board.model_with_best_evidence).click()
    expect(tab).to_have_url(f"/runs/{board.run_with_best_evidence}/")

    tab.get_by_label("Search").fill(board.repository_with_failures.partition("/")[2])
    tab.get_by_role("button", name="Apply").click()
    tab.get_by_role("link", name=board.repository_with_failures).click()
    expect(tab.locator(".tiles")).to_contain_text(re.compile(board.tiles_of_that_result))

    failing = tab.locator("#tests tbody tr").first
    expect(failing).to_contain_text("Failed")
    name = failing.get_by_role("link").inner_text()
    failing.get_by_role("link").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text(name)
    expect(tab.locator("main")).to_contain_text("The program did not do what the test expects.")


@on_both_boards
def test_the_keyboard_filters_and_sorts(open_tab, server, board):
    tab = open_tab(server)

    def tab_to(target):
        for _ in range(60):
            tab.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reached {target}")

    tab.goto(board.path)
    tab_to(tab.locator("summary", has_text="Filter"))
    tab.keyboard.press("Enter")
    tab_to(tab.get_by_label("Provider", exact=True))
    tab.keyboard.type(board.provider)
    tab_to(tab.get_by_role("button", name="Apply"))
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{board.path}?provider={quote_plus(board.provider)}")
    tab_to(header(tab, "Almost"))
    tab.keyboard.press("Enter")
    expect(tab.locator("tbody tr").first).to_contain_text(board.providers_best_model_by_almost)


@on_both_boards
def test_the_chart_draws_the_chosen_metric(open_tab, server, board):
    tab = open_tab(server)
    tab.goto(board.path)
    tab.get_by_role("link", name="Chart", exact=True).click()
    expect(tab.locator(".chart .point")).to_have_count(board.points_in_chart)
    tab.locator("#chart").get_by_role("link", name="Pass rate").click()
    expect(tab.locator(".chart .ytitle")).to_have_text(board.pass_rate_axis)


def test_the_theme_is_remembered(open_tab, server):
    tab = open_tab(server, color_scheme="light")
    tab.goto("/about/")
    tab.get_by_role("button", name="Dark theme").click()
    tab.goto("/tasks/")
    expect(tab.locator("body")).to_have_css("background-color", "rgb(18, 20, 24)")


def test_a_visit_to_the_admin_leaves_the_systems_theme(open_tab, server):
    tab = open_tab(server, color_scheme="dark")
    tab.goto("/admin/login/")
    tab.goto("/about/")
    expect(tab.get_by_role("button", name="Dark theme")).to_have_attribute("aria-pressed", "true")


def test_the_api_docs_can_call_a_route(open_tab, server):
    tab = open_tab(server)
    tab.goto("/api/docs/")
    tab.locator("#operations-boards-ListBoards .opblock-summary-control").click()
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text('"official"')
