import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from leaderboard.core.names import one_line
from leaderboard.formats.latex import write_latex
from leaderboard.formats.latex_text import UNICODE_COMMAND_DEFINITION, escape_latex
from leaderboard.formats.markdown import write_markdown
from leaderboard.formats.score_table import Percentage, ScoreRow, ScoreTable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = st.lists(
    st.sampled_from([*"\\`*_~[]()<>&|$#!-+=:.\n é通a", "1. ", "&amp;", "<b>", "---", "http://a.b"]),
    max_size=12,
).map("".join)


def row(name="Model", **fields):
    return ScoreRow(
        rank=1,
        name=name,
        resolved=Percentage(3, low=1.38, high=6.39),
        almost=Percentage(99.99, low=98, high=100),
        pass_rate=Percentage(None),
        cost_per_task=1.5,
        **fields,
    )


def test_markdown_has_the_figures_with_their_intervals_and_a_dash_for_the_unknown():
    table = ScoreTable(
        title="Board", rows=[row(remarks=["human", "totals only"])], url="https://example.org/"
    )
    lines = write_markdown(table).splitlines()
    assert (
        lines[4]
        == "| 1 | Model | 3.0% [1.4, 6.4] | 99.9% [98.0, 100.0] | – | $1.50 | – | human; totals only |"
    )
    assert lines[-1] == "- Source: <https://example.org/>"


@given(MARKUP.filter(str.strip))
def test_any_text_stays_text_in_markdown(text):
    table = ScoreTable(title=text, rows=[row(text, remarks=[text])], notes=[text])
    inlines = [token.children for token in PARSER.parse(write_markdown(table)) if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    title, *cells, _legend, note = ["".join(child.content for child in children) for children in inlines]
    name = cells[9]
    remark = cells[15]
    assert {title, name, remark, note} == {one_line(text)}


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b & 5% #1 $2 {c}", r"a\_b \& 5\% \#1 \$2 \{c\}"),
        (r"\input ^^M~", r"\textbackslash{}input \textasciicircum{}\textasciicircum{}M\textasciitilde{}"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("[a]* --- b\n\nc", "{[}a]{*} -{}-{}- b c"),
        ("Łódź c\N{COMBINING CEDILLA}", r"\L{}\'{o}d\'{z} \c{c}"),
        ("a\0b", "a?b"),
        ("通", r"\unicodeor{通}{901A}"),
    ],
)
def test_latex_escapes(text, latex):
    assert escape_latex(text) == latex


def test_latex_has_the_figures_and_one_footnote_for_each_remark():
    rows = [row("A", remarks=["human"]), row("B", remarks=["totals only", "human"])]
    latex = write_latex(ScoreTable(title="R&D", rows=rows))
    assert r"\caption{R\&D}" in latex
    assert r"B\textsuperscript{b,a} & 3.0\% & \tiny [1.4, 6.4] & 99.9\% & " in latex
    assert latex.count(r"\textsuperscript{a}human.") == 1
    assert UNICODE_COMMAND_DEFINITION not in latex


def test_latex_defines_its_own_command_where_a_name_needs_it():
    assert write_latex(ScoreTable(title="Board", rows=[row("通义")])).startswith(UNICODE_COMMAND_DEFINITION)


def test_a_long_word_may_break_in_latex():
    latex = write_latex(ScoreTable(title="Board", rows=[row("x" * 25)]))
    assert r"xxxxxxxxxx\allowbreak{}xxxxxxxxxx\allowbreak{}xxxxx &" in latex


@pytest.mark.parametrize(("row_count", "float_count"), [(0, 1), (30, 1), (31, 2), (300, 10)])
def test_a_long_ranking_is_split_into_floats_that_fit_a_page(row_count, float_count):
    latex = write_latex(ScoreTable(title="Board", rows=[row(f"M{index}") for index in range(row_count)]))
    assert latex.count(r"\begin{table*}") == float_count
    assert re.findall(r"M(\d+) &", latex) == [str(index) for index in range(row_count)]
