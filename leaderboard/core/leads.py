"""Writes the sentence that sums up a comparison: which of two rows is clearly ahead on which figures."""

from collections.abc import Mapping
from enum import Enum, auto

from leaderboard.core.statistics import SIGNIFICANCE


class Lead(Enum):
    """Which of two compared rows a statistical test shows to be ahead on one figure."""

    FIRST = auto()
    SECOND = auto()
    UNCLEAR = auto()


def lead_by_p_value(p_value: float, gap: float) -> Lead:
    """Returns which row leads, if the p-value is significant. `gap` is the first row minus the second."""
    if p_value >= SIGNIFICANCE:
        return Lead.UNCLEAR
    return Lead.FIRST if gap > 0 else Lead.SECOND


def lead_by_interval(low: float | None, high: float | None) -> Lead:
    """Returns which row leads, given the confidence interval of the first row's figure minus the second's.

    `low` and `high` are None if there are too few tasks for an interval.
    """
    if low is not None and low > 0:
        return Lead.FIRST
    if high is not None and high < 0:
        return Lead.SECOND
    return Lead.UNCLEAR


def comparison_sentence(
    leads_by_figure: Mapping[str, Lead], *, first_name: str, second_name: str, paired: bool, few_tasks: bool
) -> str:
    """Returns a sentence such as "A is clearly ahead on Resolved, with no clear difference on Almost."

    `paired` says that the rows were compared task by task, and not by their totals alone. If `few_tasks` is
    set, the sentence gives the lack of tasks as the reason why a gap is not clear.
    """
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
