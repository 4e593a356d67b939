"""Finds models by what a reader types, so that "GPT 5 mini" gives that model and no other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# A term is a word or a version number. Ids write the version 4.5 as 4-5, so that is one term. The 2-9 of
# gemma-2-9b is not one term, because a number with a letter after it is the model's size.
_TERM = re.compile(r"[^\W\d_]+\+*|\d+(?:\.\d+|-\d{1,2}(?![^\W_]))*")


@dataclass(frozen=True)
class SearchedModel:
    """The texts that a search is compared with, for one run or one row of the standings."""

    # The name has the model, its effort and its provider.
    name: str
    agent: str
    # These are the configuration's slug and the ids of the runs.
    ids: Sequence[str]


def matching_positions(search: str, models: Sequence[SearchedModel]) -> set[int]:
    """Returns the positions of the models that the search finds.

    The search is first compared with the models' names. Only if no name matches is it looked for inside ids
    and agents, because those hold unrelated words and versions: "4.5" should not find the agent mini-v2.4.5.
    """
    text = " ".join(search.casefold().split())
    name_matches = {position for position, model in enumerate(models) if _matches_name(text, model)}
    if name_matches:
        return name_matches
    return {position for position, model in enumerate(models) if _is_in_agent_or_ids(text, model)}


def _matches_name(text: str, model: SearchedModel) -> bool:
    """Returns whether the model's name has every term of the search.

    Words that spell out the agent or one of the ids in full need not be in the name. For example,
    "opus mini-swe-agent" matches an Opus model whose agent is mini-swe-agent.
    """
    remaining_words = f" {text} "
    for agent_or_id in _agent_and_ids(model):
        remaining_words = remaining_words.replace(f" {agent_or_id} ", " ")
    if not remaining_words.strip():
        return True
    search_terms = _terms(remaining_words)
    name_terms = _terms(model.name.casefold())
    return bool(search_terms) and all(_is_among(term, name_terms) for term in search_terms)


def _is_among(term: str, name_terms: set[str]) -> bool:
    # A word may be the start of a longer one. A version must match in full, so that 5 does not find 5.4.
    # A single letter must match in full too, so that o3 does not find Opus 3.
    if term[0].isdigit() or len(term) == 1:
        return term in name_terms
    return any(name_term.startswith(term) for name_term in name_terms)


def _is_in_agent_or_ids(text: str, model: SearchedModel) -> bool:
    """Returns whether the text is in the model's agent or ids, without cutting a version at either end.

    For example, opus-4 is not in opus-4-7, and 2.6 is not in v2.2.6.
    """
    pattern = re.escape(text)
    if text[:1].isdigit():
        pattern = rf"(?<!\d\.)(?<!\d){pattern}"
    if text[-1:].isdigit():
        pattern += r"(?![.-]\d)"
    return any(re.search(pattern, agent_or_id) for agent_or_id in _agent_and_ids(model))


def _agent_and_ids(model: SearchedModel) -> list[str]:
    return [agent_or_id.casefold() for agent_or_id in (model.agent, *model.ids) if agent_or_id]


def _terms(text: str) -> set[str]:
    """Returns the text's words and versions, with one spelling for 4.5 and 4-5, and one for 2 and 2.0."""
    return {term.replace("-", ".").removesuffix(".0") for term in _TERM.findall(text)}
