import pytest

from leaderboard.core.shortfall import shortfall_from_score


@pytest.mark.parametrize(
    ("score", "total", "other_scores", "fewest", "most"),
    [
        pytest.param(0.997, 335, [], 1, 1, id="one count fits"),
        pytest.param(99.7 / 100, 335, [], 1, 1, id="read as a percentage"),
        pytest.param(0.999, 3000, [], 2, 4, id="several counts round to it"),
        pytest.param(2997 / 3001, 3001, [], 4, 4, id="not rounded"),
        pytest.param(0.99, 400, [0.5, 0.25], 2, 6, id="whole percents"),
        pytest.param(0.99, 400, [0.5, 0.251], 4, 4, id="a dropped zero"),
        pytest.param(0.985, 100, [], 1, 2, id="no count fits"),
        pytest.param(0.9999, 100, [], 1, 1, id="never none"),
    ],
)
def test_a_score_gives_the_counts_that_round_to_it(score, total, other_scores, fewest, most):
    assert shortfall_from_score(score, total, other_scores) == (fewest, most, total)
