"""A search finds the model that it names, or nothing."""

import pytest

from leaderboard.core.model_search import SearchedModel, matching_positions

AGENT = "mini-SWE-agent"
MODELS = {
    "5": SearchedModel("GPT 5 OpenAI", AGENT, ["20260429_mini-v2.4.5_gpt-5"]),
    "5 mini": SearchedModel("GPT 5 mini OpenAI", AGENT, ["20260429_mini-v2.4.5_gpt-5-mini"]),
    "5.4 mini": SearchedModel("GPT 5.4 mini OpenAI", AGENT, ["20260429_mini-v2.2.6_gpt-5-4-mini"]),
    "5.5": SearchedModel("GPT 5.5 OpenAI", AGENT, ["20260507_mini-v2.2.6_gpt-5-5"]),
    "5.5 high": SearchedModel("GPT-5.5 (high) OpenAI", AGENT, ["20260507_mini-v2.2.6_gpt-5-5-high"]),
    "opus": SearchedModel("Claude Opus 4.8 (xhigh) Anthropic", AGENT, ["20260717_mini-v2.4.5_opus-4.8"]),
    "opus 3": SearchedModel("Claude Opus 3 Anthropic", "Claude Code", ["old"]),
    "haiku": SearchedModel("claude-haiku-4-5-20251001 Anthropic", "", ["small"]),
    "gemma": SearchedModel("gemma-2-9b Google", "", ["open"]),
    "gemini": SearchedModel("Gemini 2.0 Flash Google", "", ["quick"]),
}


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("GPT 5 mini", {"5 mini"}),
        ("gpt5mini", {"5 mini"}),
        ("mini", {"5 mini", "5.4 mini"}),
        ("Opus 4.5", set()),
        ("opus-4", set()),
        ("GPT 5.5 mini", set()),
        ("o3", set()),
        ("2.6", set()),
        ("2.2.6", {"5.4 mini", "5.5", "5.5 high"}),
        ("GPT-5.5", {"5.5", "5.5 high"}),
        ("gpt5.5", {"5.5", "5.5 high"}),
        ("gpt-5-5", {"5.5", "5.5 high"}),
        ("GPT 5.5 (high)", {"5.5 high"}),
        ("high", {"5.5 high"}),
        ("xhigh  OPUS", {"opus"}),
        ("Haiku 4.5", {"haiku"}),
        ("gemma 2", {"gemma"}),
        ("gemini 2", {"gemini"}),
        ("gem", {"gemma", "gemini"}),
        ("google", {"gemma", "gemini"}),
        ("20260507_mini-v2.2.6_gpt-5-5", {"5.5"}),
        ("20260507", {"5.5", "5.5 high"}),
        ("v2.4.5_opus", {"opus"}),
        ("claude code", {"opus 3"}),
        ("opus mini-swe-agent", {"opus"}),
        ("swe", {"5", "5 mini", "5.4 mini", "5.5", "5.5 high", "opus"}),
        ("(", set()),
    ],
)
def test_what_a_search_finds(search, expected):
    labels = list(MODELS)
    positions = matching_positions(search, list(MODELS.values()))
    assert {labels[position] for position in positions} == expected
