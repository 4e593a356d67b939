"""Removes the decision to count a test that the first release left when an admin undid an admin's strike.

Such a decision overruled the registry if it struck the test later. A decision that undid one of the
registry's own strikes stays, and so does any that the history leaves in doubt.
"""

import re
from functools import cache
from typing import Any

from django.db import migrations

_REGISTRY_REASON = "The registry's ignored_tests.json changed."
# An event's detail names its first three tests in alphabetical order, as in `5 tests: a, b, c and 2 more`.
_DETAIL = re.compile(r"[\d,]+ tests?: (?P<names>.*?)(?P<more> and [\d,]+ more)?", re.DOTALL)
_MAX_SHOWN_NAME_LENGTH = 200


def _shown_name(test: str) -> str:
    return test if len(test) <= _MAX_SHOWN_NAME_LENGTH else test[: _MAX_SHOWN_NAME_LENGTH - 1] + "…"


def _surely_concerns(event: Any, test: str) -> bool:
    detail = _DETAIL.fullmatch(event.detail)
    return detail is not None and f", {test}, " in f", {detail['names']}, "


def _may_concern(event: Any, test: str) -> bool:
    """Whether the event names the test, or leaves tests unnamed among which it could be."""
    detail = _DETAIL.fullmatch(event.detail)
    if detail is None or _surely_concerns(event, _shown_name(test)):
        return True
    if not detail["more"]:
        return False
    names = detail["names"].split(", ")
    # A name that has a comma of its own makes it unclear where the last name starts.
    return len(names) != 3 or test > names[-1].removesuffix("…")


def _is_leftover(strike: Any, events_of_task: list[Any]) -> bool:
    """Whether the history shows that the registry did not list the test when an admin undid its strike."""
    events = [
        event for event in events_of_task if event.time >= strike.created and _may_concern(event, strike.test)
    ]
    undoings = [event for event in events if event.kind == "unstruck" and event.reason == strike.reason]
    if not undoings:
        return False
    registry_events = [event for event in events if event.reason == _REGISTRY_REASON]
    earlier_events = [event for event in registry_events if event.pk < undoings[-1].pk]
    later_events = [event for event in registry_events if event.pk > undoings[-1].pk]

    # If the registry has not dropped the test since, it cannot have listed it then and add or lack it now.
    if all(event.kind == "struck" for event in later_events):
        was_added_later = any(_surely_concerns(event, strike.test) for event in later_events)
        if was_added_later or not strike.in_registry:
            return True
    may_have_been_listed = False
    for event in earlier_events:
        if event.kind == "struck":
            may_have_been_listed = True
        elif _surely_concerns(event, strike.test):
            may_have_been_listed = False
    return not may_have_been_listed


def remove_leftovers(apps: Any, schema_editor: Any) -> None:
    strikes = apps.get_model("leaderboard", "Strike").objects
    strike_events = apps.get_model("leaderboard", "Event").objects.filter(kind__in=["struck", "unstruck"])

    @cache
    def events_of(task_id: str) -> list[Any]:
        return list(strike_events.filter(task=task_id).order_by("id"))

    for strike in strikes.filter(local=False):
        if _is_leftover(strike, events_of(strike.task_id)):
            strikes.filter(pk=strike.pk).update(local=None)
    # The leftovers that the registry lists keep their reason. By it, `apply_repaired_strikes` finds them
    # after the migrations, and derives the scores again.
    strikes.filter(local=None, in_registry=False).delete()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0009_revision_file_names")]

    operations = [migrations.RunPython(remove_leftovers)]
