"""Words the verdict of a comparison: which of two rows is clearly ahead on which figures."""

from collections.abc import Mapping
from enum import Enum, auto

from leaderboard.core.statistics import SIGNIFICANCE


class Lead(Enum):
    """What a test of one figure shows."""

    FIRST = auto()
    SECOND = auto()
    UNCLEAR = auto()


def lead_by_p_value(p_value: float, gap: float) -> Lead:
    """`gap` is the first row's figure minus the second's."""
    if p_value >= SIGNIFICANCE:
        return Lead.UNCLEAR
    return Lead.FIRST if gap > 0 else Lead.SECOND


def lead_by_interval(low: float | None, high: float | None) -> Lead:
    """`low` and `high` bound the first row's figure minus the second's, and are None on too few tasks."""
    if low is not None and low > 0:
        return Lead.FIRST
    if high is not None and high < 0:
        return Lead.SECOND
    return Lead.UNCLEAR


def verdict(
    leads_by_figure: Mapping[str, Lead], *, first_name: str, second_name: str, paired: bool, few_tasks: bool
) -> str:
    """Returns one sentence. With `few_tasks`, a gap that is not clear is put down to the lack of tasks."""
    figures_by_lead: dict[Lead, list[str]] = {lead: [] for lead in Lead}
    for figure, lead in leads_by_figure.items():
        figures_by_lead[lead].append(figure)
    undecided_figures = figures_by_lead[Lead.UNCLEAR]
    method = "" if paired else " in an unpaired test"

    clauses = []
    for lead, name in ((Lead.FIRST, first_name), (Lead.SECOND, second_name)):
        if figures_by_lead[lead]:
            clauses.append(f"{name} is clearly ahead on {_joined_with_and(figures_by_lead[lead])}")
    if not clauses:
        scope = "" if paired else f" on {_joined_with_and(undecided_figures)}{method}"
        reason = "there are too few tasks to tell" if few_tasks else "the gaps could be chance"
        return f"No clear difference between {first_name} and {second_name}{scope}: {reason}."

    sentence = ", but ".join(clauses) + method
    if undecided_figures:
        doubt = "too few tasks to tell" if few_tasks else "no clear difference"
        sentence += f", with {doubt} on {_joined_with_and(undecided_figures)}"
    return f"{sentence}."


def _joined_with_and(words: list[str]) -> str:
    """Returns `a`, `a and b` or `a, b and c`."""
    *leading_words, last_word = words
    return f"{', '.join(leading_words)} and {last_word}" if leading_words else last_word
