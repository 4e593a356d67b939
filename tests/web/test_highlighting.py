import re
from html import unescape

import pytest
from hypothesis import given, strategies

from leaderboard.core.languages import LANGUAGES
from leaderboard.web import highlighting
from leaderboard.web.highlighting import highlighted


def test_a_string_over_several_lines_is_coloured_on_each():
    html = highlighted(["x = '''", "<b>", "'''"], "tool", "py")
    assert html[1] == '<span class="string">&lt;b&gt;</span>'


@given(
    lines=strategies.lists(strategies.text("<>&\"'/*#\\ \ta1{\ufeff", max_size=12), max_size=6),
    language=strategies.sampled_from([None, *(language.code for language in LANGUAGES)]),
)
def test_colouring_never_changes_the_text(lines, language):
    html = highlighted(lines, "README.md", language)
    without_spans = [re.sub(r'<span class="\w+">|</span>', "", line) for line in html]
    assert "<" not in "".join(without_spans)
    assert list(map(unescape, without_spans)) == lines


@pytest.mark.parametrize("limit", ["MAX_COLOURED_CHARACTERS", "MAX_COLOURED_LINE_LENGTH", "_MAX_SECONDS"])
def test_text_past_a_limit_is_shown_plain(monkeypatch, limit):
    monkeypatch.setattr(highlighting, limit, -1)
    assert highlighted(["if a < 1:", "    pass"], "a.py", "py") == ["if a &lt; 1:", "    pass"]
