"""Defines tags that show the scoring app's data on pages of the leaderboard app, which may not import it."""

from django import template

from leaderboard.models import Revision
from scoring.calls.display import program_and_arguments, show_trial
from scoring.queries.control_and_replay import control_and_replay_of
from scoring.queries.result_replays import result_replay
from scoring.queries.verification import VerificationSummary, verification_of

register = template.Library()

register.simple_tag(show_trial, name="shown_trial")
register.simple_tag(control_and_replay_of)
register.simple_tag(result_replay)
register.filter(program_and_arguments)


@register.simple_tag
def verification(revision: Revision) -> VerificationSummary:
    return verification_of(revision)


@register.filter
def sorted_items(mapping: dict[str, str]) -> list[tuple[str, str]]:
    """Returns the items, sorted by key. In a template, `mapping.items` fails if a key is named "items"."""
    return sorted(mapping.items())


@register.filter
def minutes_and_seconds(total_seconds: float | None) -> str:
    """Returns a time such as "2 min 5 s", or a dash if it is unknown."""
    if total_seconds is None:
        return "–"
    minutes, seconds = divmod(round(total_seconds), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
