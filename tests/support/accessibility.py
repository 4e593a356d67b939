"""Checks a page in the browser with axe."""

from axe_playwright_python.base import AXE_SCRIPT

LOOKS = {
    "wide and light": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
    "narrow and dark": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"},
}

# axe is slow on long tables, so the rules whose findings are never serious are left out.
_FIND_SERIOUS_VIOLATIONS = """async () => {
    const isSerious = ({ impact }) => impact === "serious" || impact === "critical";
    const milderRules = axe._audit.rules.filter((rule) => !isSerious(rule));
    const rules = Object.fromEntries(milderRules.map(({ id }) => [id, { enabled: false }]));
    const { violations } = await axe.run({ rules, resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""


def serious_findings(tab):
    """Returns the rule and the first element of each serious violation that axe finds on the page."""
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE_SCRIPT)
    return tab.evaluate(_FIND_SERIOUS_VIOLATIONS)


def assert_accessible(tab):
    """Checks that the page needs no sideways scrolling, and that axe finds nothing serious on it."""
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    assert serious_findings(tab) == []
