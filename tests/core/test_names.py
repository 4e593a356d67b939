import pytest
from django.core.exceptions import ValidationError

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.models.fields import validate_id


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("GPT-5.5 (high reasoning)", ("GPT-5.5", "high")),
        ("Claude Opus 4.7 (XHigh)", ("Claude Opus 4.7", "xhigh")),
        ("Llama (70B)", ("Llama (70B)", "")),
        ("(high)", ("(high)", "")),
    ],
)
def test_effort_comes_from_a_models_tail(name, parts):
    assert names.split_effort(name) == parts


def test_a_slug_keeps_versions_apart():
    assert [names.slug(name) for name in ("GPT-5.5 (high)", "GPT-55", "Modèle X")] == [
        "gpt-5.5-high",
        "gpt-55",
        "modele-x",
    ]


@pytest.mark.parametrize("text", ["", "..", "a/b", "a b", "-a", "a\n", "é", "a" * 201])
def test_an_id_is_safe_in_an_address_and_as_a_file_name(text):
    assert not names.is_id(text)


@pytest.mark.parametrize("text", ["javascript:alert(1)", "//example.org", "https://user:key@example.org/"])
def test_only_plain_web_addresses_become_links(text):
    assert not names.is_web_address(text)


def test_a_refused_id_is_told_every_way_in_which_an_id_may_start():
    assert names.checked_id("_run", "The id") == "_run"
    advice = "starting with a letter, a digit or _"
    with pytest.raises(LeaderboardError, match=advice):
        names.checked_id("-run", "The id")
    with pytest.raises(ValidationError, match=advice):
        validate_id("-run")
