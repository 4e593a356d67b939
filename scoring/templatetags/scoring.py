"""The template tags of the scoring app. They let the leaderboard's pages use it without importing it."""

from django import template

from leaderboard.models import Revision
from scoring.calls.display import show_trial
from scoring.queries.verification import Verification, verification_of

register = template.Library()

register.simple_tag(show_trial, name="shown_trial")


@register.simple_tag
def verification(revision: Revision) -> Verification:
    return verification_of(revision)


@register.filter
def minutes_and_seconds(total_seconds: float | None) -> str:
    """Returns a time such as "2 min 5 s", or a dash if it is unknown."""
    if total_seconds is None:
        return "–"
    minutes, seconds = divmod(round(total_seconds), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
