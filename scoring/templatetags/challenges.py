"""Defines the template tag that lists a result's accepted challenges, and a filter that shows a call."""

from typing import Any

from django import template

from leaderboard.models import Run, Task
from scoring.calls.display import command_line
from scoring.queries.challenges import challenges_of

register = template.Library()

_MAX_SHOWN_CHALLENGES = 10

register.filter("command_line", command_line)


@register.inclusion_tag("scoring/accepted_challenges.html", takes_context=True)
def accepted_challenges(context: template.Context, run: Run, task: Task) -> dict[str, Any]:
    challenges = challenges_of(run, task.id, only_accepted=True)
    count = challenges.count()
    return {
        "run": run,
        "task": task,
        "is_staff": context["user"].is_staff,
        "count": count,
        "newest_challenges": list(challenges[:_MAX_SHOWN_CHALLENGES]) if count else [],
    }
