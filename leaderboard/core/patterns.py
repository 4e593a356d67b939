"""Matches tests' names against the patterns that admins write for strikes and lenses."""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable, Sequence

from leaderboard.core import bitset

TestMatcher = Callable[[str], bool]

_MAX_CACHED_MATCHERS = 1024


@functools.lru_cache(maxsize=_MAX_CACHED_MATCHERS)
def pattern_matcher(pattern: str) -> TestMatcher:
    """Returns a function that says whether a test's name matches the pattern, in any letter case.

    Plain text matches anywhere in the name. With * or ?, the whole name must match, with or without its
    branch.
    """
    if "*" not in pattern and "?" not in pattern:
        text = pattern.casefold()
        return lambda test: text in test.casefold()
    # Brackets are common in tests' names, so they are escaped to match literally.
    glob = re.compile(fnmatch.translate(pattern.replace("[", "[[]")), re.IGNORECASE)

    def matches(test: str) -> bool:
        without_branch = test.partition("/")[2]
        return bool(glob.match(test) or glob.match(without_branch))

    return matches


def match_patterns(patterns: Iterable[str], names: Sequence[str]) -> dict[str, int]:
    """Returns for each pattern a bitset, in which bit i is set if the pattern matches `names[i]`.

    Looking for plain text is many times faster than matching wildcards. So a pattern such as `*json*error*`
    is tried only on the names that contain both `json` and `error`.
    """
    # That shortcut compares lower-case text, which can miss a match outside ASCII: `ß` matches `ss`, for
    # example. So a name with such characters is tried against every pattern.
    always_tried = [position for position, name in enumerate(names) if not name.isascii()]
    lowered_names = [(position, name.lower()) for position, name in enumerate(names) if name.isascii()]
    all_text = "\n".join(name for _, name in lowered_names)

    bits_by_pattern = {}
    for pattern in patterns:
        pieces = _plain_pieces(pattern)
        candidates = lowered_names if all(piece in all_text for piece in pieces) else []
        for piece in pieces:
            candidates = [(position, name) for position, name in candidates if piece in name]
        positions = [position for position, _ in candidates] + always_tried
        matches = pattern_matcher(pattern)
        bits_by_pattern[pattern] = bitset.from_positions(
            position for position in positions if matches(names[position])
        )
    return bits_by_pattern


def _plain_pieces(pattern: str) -> list[str]:
    """Returns the pieces of ASCII text between the pattern's wildcards, in lower case, the longest first."""
    pieces = [piece.lower() for piece in re.split(r"[*?]", pattern) if piece and piece.isascii()]
    return sorted(pieces, key=len, reverse=True)
