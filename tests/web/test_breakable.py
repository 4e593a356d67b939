"""A long id may wrap after its separators, but never inside a number, and it stays text."""

import pytest

from leaderboard.web.tags import breakable


@pytest.mark.parametrize(
    ("identifier", "html"),
    [
        ("lh3__seqtk.c94e707", "lh3__<wbr>seqtk.<wbr>c94e707"),
        ("owner/repo", "owner/<wbr>repo"),
        ("mini-v2.4.5_opus-5.5", "mini-v2.4.5_<wbr>opus-5.5"),
        ("<b>a_b</b>", "&lt;b&gt;a_<wbr>b&lt;/<wbr>b&gt;"),
    ],
)
def test_an_id_wraps_after_its_separators(identifier, html):
    assert breakable(identifier) == html
