"""Checks a page in the browser with axe."""

from axe_playwright_python.sync_playwright import Axe

LOOKS = {
    "wide and light": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
    "narrow and dark": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"},
}


def assert_accessible(tab):
    """Checks that the page needs no sideways scrolling, and that axe finds nothing serious on it."""
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    serious_findings = [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in Axe().run(tab).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert serious_findings == []
