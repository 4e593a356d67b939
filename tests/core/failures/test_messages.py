import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.core.failures.messages import headline_of, pattern_of


def pattern(message, traceback=""):
    return pattern_of(headline_of(message, traceback))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("AssertionError: assert 0 == -3.5\n + where 0 = run()", "assert <number> == <number>"),
        ("assert b'a' not in \"it's\"", "assert <text> not in <text>"),
        ("assert [1, [2]] == {'a': {}}", "assert <list> == <mapping>"),
        ("AssertionError: Expected exit 0, got 1", "AssertionError: Expected exit <number>, got <number>"),
        ("Expected 'x', got: no such file", "Expected <text>, got: <text>"),
        ("It doesn't read utf8 from /tmp/pytest-3/a.txt", "It doesn't read utf8 from <path>"),
        ("\n\x1b[31mKeyError\x1b[0m: <Node at 0x7f3a>", "KeyError: <Node at <number>>"),
        ("assert '" + "x" * 100_000, "assert <text>"),
        ("env: ‘python3’: No such file", "env: <text>: No such file"),
        (" \n", ""),
    ],
    ids=lambda value: value[:30],
)
def test_values_become_placeholders(message, expected):
    assert pattern(message) == expected


def test_without_a_message_the_traceback_gives_the_error():
    assert pattern("", ">  check()\nE   assert 1 == 2\nE    + where\n\na.py:3: Error") == pattern(
        "assert 5 == 6"
    )
    assert pattern("", "Traceback:\n  File a.py\nValueError: 12\n") == "ValueError: <number>"


@given(st.text(max_size=40), st.binary(max_size=40), st.integers())
def test_no_value_changes_the_pattern(text, data, number):
    assert pattern(f"assert f({text!r}, {data!r}) == {number}") == "assert f(<text>, <text>) == <number>"
