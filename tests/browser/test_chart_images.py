import struct
from xml.etree import ElementTree

import pytest


def saved(tab, file_format):
    """Clicks the button of the page's first chart, and returns the file's name and bytes."""
    with tab.expect_download() as download:
        tab.get_by_role("button", name=f"Save as {file_format}").first.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def texts_in(svg):
    return list(ElementTree.fromstring(svg).itertext())


def test_a_chart_is_saved_the_same_on_any_screen(open_tab, server):
    tab = open_tab(server, viewport={"width": 360, "height": 700}, color_scheme="dark")
    tab.goto("/boards/sample/?metric=almost")
    name, svg = saved(tab, "SVG")
    assert name == "sample-simulated-almost-against-cost.svg"
    assert {"Simulated: Almost against cost", "Almost (simulated)"} <= set(texts_in(svg))
    assert b"annotation-text" in svg
    assert "fill: rgb(255, 255, 255)" in ElementTree.fromstring(svg)[0].get("style")

    _, png = saved(tab, "PNG")
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">I", png[16:20]) == (2000,)

    tab.set_viewport_size({"width": 1360, "height": 900})
    tab.emulate_media(color_scheme="light")
    assert saved(tab, "PNG")[1] == png


@pytest.mark.parametrize("kind", ["histogram", "heatmap"])
def test_a_chart_that_is_html_loads_plotly_only_to_be_saved(open_tab, server, kind):
    tab = open_tab(server)
    run = tab.request.get("/api/v1/boards/sample/standings/").json()["results"][0]["runs"][0]
    tab.goto(f"/runs/{run}/" if kind == "histogram" else "/boards/sample/heatmap/")
    assert tab.evaluate("typeof Plotly") == "undefined"
    texts = texts_in(saved(tab, "SVG")[1])
    assert any(text.startswith("Simulated: ") for text in texts)
    assert ("95% to under 100%" if kind == "histogram" else "tomnomnom/gron") in texts


def test_a_saved_chart_s_source_lacks_the_secret_of_a_share_link(open_tab, server):
    secret = "0123456789abcdef" * 2
    tab = open_tab(server)
    # The ranking ignores these two parameters, so the test needs no draft.
    tab.goto(f"/boards/sample/?metric=almost&a=link:{secret}&b=link%3A{secret}")
    text = "".join(texts_in(saved(tab, "SVG")[1]))
    assert "a=link:hidden&b=link%3Ahidden" in text
    assert secret not in text
