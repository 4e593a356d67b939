"""Finds models by what a reader types, so that "GPT 5 mini" gives that model and no other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# A term is a word, or a version. Ids write the version 4.5 as 4-5, but the 9 of gemma-2-9b is a size.
_TERM = re.compile(r"[^\W\d_]+\+*|\d+(?:\.\d+|-\d{1,2}(?![^\W_]))*")


@dataclass(frozen=True)
class SearchedModel:
    """What a search can find one row or run by."""

    # The name has the model, its effort and its provider.
    name: str
    agent: str
    ids: Sequence[str]


def matching_positions(search: str, models: Sequence[SearchedModel]) -> set[int]:
    """Returns the positions of the models that the search finds.

    Names come first, because ids and agents hold words and versions of their own, as mini-v2.4.5 does. A
    part of an id or of an agent is looked for only if the search names no model.
    """
    text = " ".join(search.casefold().split())
    named = {position for position, model in enumerate(models) if _names(text, model)}
    if named:
        return named
    return {position for position, model in enumerate(models) if _is_part_of_a_label(text, model)}


def _names(text: str, model: SearchedModel) -> bool:
    """Whether the text has only terms of the model's name, beside its whole agent or a whole id."""
    other_words = f" {text} "
    for label in _labels(model):
        other_words = other_words.replace(f" {label} ", " ")
    if not other_words.strip():
        return True
    search_terms = _terms(other_words)
    name_terms = _terms(model.name.casefold())
    return bool(search_terms) and all(_is_among(term, name_terms) for term in search_terms)


def _is_among(term: str, name_terms: set[str]) -> bool:
    # A version must be whole, since 5 is not 5.4. So must one letter, or o3 would find Opus 3.
    if term[0].isdigit() or len(term) == 1:
        return term in name_terms
    return any(name_term.startswith(term) for name_term in name_terms)


def _is_part_of_a_label(text: str, model: SearchedModel) -> bool:
    """Whether the text is in the agent or an id, without cutting a version at either end.

    So opus-4 is not in opus-4-7, and 2.6 is not in v2.2.6.
    """
    pattern = re.escape(text)
    if text[:1].isdigit():
        pattern = rf"(?<!\d\.)(?<!\d){pattern}"
    if text[-1:].isdigit():
        pattern += r"(?![.-]\d)"
    return any(re.search(pattern, label) for label in _labels(model))


def _labels(model: SearchedModel) -> list[str]:
    return [label.casefold() for label in (model.agent, *model.ids) if label]


def _terms(text: str) -> set[str]:
    """Returns the text's words and versions, with one spelling for 4.5 and 4-5, and one for 2 and 2.0."""
    return {term.replace("-", ".").removesuffix(".0") for term in _TERM.findall(text)}
