"""What a visitor sees of the ranking before scrolling, and what its menus do."""

import pytest
from playwright.sync_api import expect

on_both_sites = pytest.mark.parametrize("server", ["sample", "real"], indirect=True)


@on_both_sites
def test_the_three_scores_and_a_tick_box_show_at_every_width(open_tab, server):
    tab = open_tab(server)
    tab.goto("/")
    first_row = tab.locator(".ranking tbody tr").first
    for width in (360, 600, 768, 1024, 1280, 1360):
        tab.set_viewport_size({"width": width, "height": 720})
        for text in ("18.5%", "70.5%", "87.7%", "$36.36"):
            expect(first_row.get_by_text(text)).to_be_in_viewport(ratio=1)
        expect(first_row.get_by_role("checkbox")).to_be_in_viewport(ratio=1)
        assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_the_first_row_is_in_the_top_half_of_a_phones_screen(open_tab, server):
    tab = open_tab(server, viewport={"width": 360, "height": 720})
    tab.goto("/")
    box = tab.locator(".ranking tbody tr").first.bounding_box()
    assert box["y"] + box["height"] <= 360


def test_the_tabs_share_one_line_on_a_phone(open_tab, server):
    tab = open_tab(server, viewport={"width": 360, "height": 720})
    for view in ("distribution", "breakdowns"):
        tab.goto(f"/boards/sample/{view}/")
        tops = [element.bounding_box()["y"] for element in tab.locator(".tabs > a, .tabs summary").all()]
        assert tops == pytest.approx([tops[0]] * 5, abs=2)


def test_a_phones_chart_names_the_best_row_and_its_image_says_who_is_left_out(open_tab, server):
    tab = open_tab(server, viewport={"width": 360, "height": 720})
    tab.goto("/?metric=almost")
    expect(tab.locator(".annotation-text").first).to_have_text("Claude Opus 5.5 (xhigh)")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save as SVG").click()
    assert "1 row is left out, because the cost is not known." in download.value.path().read_text()


def test_a_phone_shows_a_hidden_column_once_it_is_sorted_by_it(open_tab, server):
    tab = open_tab(server, viewport={"width": 360, "height": 720})
    tab.goto("/")
    provider = tab.locator(".ranking td.provider").first
    expect(provider).to_be_hidden()
    tab.locator(".sort-links").get_by_role("link", name="provider").click()
    expect(provider).to_be_in_viewport(ratio=1)


def test_the_share_menu_copies_the_link_and_closes(open_tab, server):
    tab = open_tab(server, permissions=["clipboard-read", "clipboard-write"])
    tab.goto("/?provider=Meta")
    tab.get_by_text("Share", exact=True).click()
    tab.get_by_role("button", name="Copy the link").click()
    expect(tab.get_by_role("button", name="Link copied")).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()") == tab.url
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("link", name="Markdown")).to_be_hidden()


def test_ticked_rows_download_as_markdown(open_tab, server):
    tab = open_tab(server)
    tab.goto("/")
    expect(tab.get_by_role("button", name="Markdown")).to_be_hidden()
    tab.get_by_label("Tick Claude Fable 5.1").check()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Markdown").click()
    markdown = download.value.path().read_text()
    assert "Fable" in markdown
    assert "Opus" not in markdown
