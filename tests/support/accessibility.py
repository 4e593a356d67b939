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


# Rows that differ only in their words, their links' targets and their bars' lengths get the same verdict.
_REMOVE_ROWS_LIKE_EARLIER_ONES = """() => {
    const describe = (element) => {
        const { color, backgroundColor, opacity } = getComputedStyle(element);
        const hasText = element.textContent.trim() !== "";
        const attributes = [...element.attributes].map(({ name, value }) => name + Boolean(value));
        const look = [element.getAttribute("class"), color, backgroundColor, opacity];
        return [element.tagName, look, hasText, attributes];
    };
    const seenCells = new Set();
    const repeats = [...document.querySelectorAll("tbody tr")].filter((row) => {
        const sizeBefore = seenCells.size;
        for (const cell of row.cells) {
            const parts = [row, cell, ...cell.querySelectorAll("*")].map(describe);
            seenCells.add(JSON.stringify([row.closest("table").id, cell.cellIndex, parts]));
        }
        return seenCells.size === sizeBefore;
    });
    repeats.forEach((row) => row.remove());
}"""


def serious_findings(tab):
    """Returns the rule and the first element of each serious violation that axe finds on the page."""
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE_SCRIPT)
    return tab.evaluate(_FIND_SERIOUS_VIOLATIONS)


def assert_accessible(tab, *, may_remove_rows=False):
    """Checks that the page needs no sideways scrolling, and that axe finds nothing serious on it.

    With `may_remove_rows`, axe is spared each table row whose cells all look like cells above them.
    """
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    if may_remove_rows:
        tab.evaluate(_REMOVE_ROWS_LIKE_EARLIER_ONES)
    assert serious_findings(tab) == []
