import random

from leaderboard.core import bitset
from leaderboard.core.patterns import match_patterns, pattern_matcher

# Some of these letters match another in the other case only outside ASCII, such as the Kelvin sign and k.
LETTERS = "aAkKsS/[]._\n\N{KELVIN SIGN}\N{LATIN SMALL LETTER LONG S}ß"


def test_matching_many_at_once_agrees_with_matching_each_name():
    rng = random.Random(0)
    names = ["".join(rng.choices(LETTERS, k=rng.randint(1, 5))) for _ in range(400)]
    patterns = {"".join(rng.choices(LETTERS + "****??", k=rng.randint(1, 4))) for _ in range(400)}
    bits_by_pattern = match_patterns(patterns, names)
    for pattern in patterns:
        matches = pattern_matcher(pattern)
        expected = [position for position, name in enumerate(names) if matches(name)]
        assert bitset.to_positions(bits_by_pattern[pattern]) == expected, pattern
    assert sum(map(bool, bits_by_pattern.values())) > 100
