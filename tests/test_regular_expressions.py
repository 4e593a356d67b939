"""Debian 12 has Python 3.11.2, which matches `(?:ab)*+` wrongly: it keeps the `a` of a last, failed `ab`.

`(?>ab)*+` means the same, and works there too.
"""

import importlib
import pkgutil
import re
from re import _parser

import pytest

import leaderboard
import scoring

ONE_CHARACTER = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY}


def has_fragile_repeat(node):
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        _, _, body = node[1]
        operation, _ = body[0]
        if len(body) > 1 or operation not in {*ONE_CHARACTER, _parser.ATOMIC_GROUP}:
            return True
    return any(map(has_fragile_repeat, node))


def compiled_patterns():
    """Yields the patterns that the modules keep as constants, alone or in lists."""
    for package in (leaderboard, scoring):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if "re.compile(" not in found.module_finder.find_spec(found.name).loader.get_source(found.name):
                continue
            for value in vars(importlib.import_module(found.name)).values():
                items = value if isinstance(value, list) else [value]
                yield from (item for item in items if isinstance(item, re.Pattern))


@pytest.mark.parametrize(("pattern", "is_fragile"), [("x|((?:ab)*+)", True), ("(?>ab)*+[ab]++", False)])
def test_the_check_tells_the_two_forms_apart(pattern, is_fragile):
    assert has_fragile_repeat(_parser.parse(pattern)) == is_fragile


def test_no_pattern_repeats_a_plain_group_possessively():
    patterns = list(compiled_patterns())
    assert patterns
    fragile = [each for each in patterns if has_fragile_repeat(_parser.parse(each.pattern, each.flags))]
    assert fragile == []
