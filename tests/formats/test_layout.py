import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code
from leaderboard.formats.layout import find_stat_file


def test_two_different_files_for_one_stat_are_refused_as_ambiguous():
    with pytest.raises(LeaderboardError, match="differ") as raised:
        find_stat_file({"score.json": "one blob", "_stats/score.json": "another"}, "score")
    assert [problem.code for problem in raised.value.problems] == [Code.AMBIGUOUS]
