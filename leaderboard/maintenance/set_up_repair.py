"""Gives a stored revision and its configuration the set-up that a new reading of its files finds."""

from collections.abc import Iterable

from leaderboard.core.standard_set_up import SET_UP_FIELDS, STANDARD_SET_UP
from leaderboard.formats.submission import Submission
from leaderboard.models import Configuration, Revision


def newly_stated_set_up(revision: Revision, submission: Submission) -> dict[str, float]:
    """Returns the values from trajectories or a table's columns that the revision's manifest should take.

    Values from submission.yaml are left out. The first import read those, so if the revision differs from
    one of them, an admin changed it in a preview.
    """
    manifest_as_written = submission.manifest_as_written or submission.manifest
    new_values = {}
    for name in SET_UP_FIELDS:
        value = getattr(submission.manifest, name)
        if value is None or value == getattr(manifest_as_written, name):
            continue
        if _may_replace(name, stored_value=getattr(revision.manifest, name), new_value=value):
            new_values[name] = value
    return new_values


def repair_set_up(configuration: Configuration, field_names: Iterable[str]) -> list[str]:
    """Sets these fields of the configuration's set-up to what all of its runs state, and saves them.

    Returns a sentence for the history if that adds a departure.
    """
    old_departures = configuration.departures
    for name in set(field_names) - set(configuration.edited_set_up_fields):
        value = _value_of_all_runs(configuration, name)
        stored_value = getattr(configuration, name)
        if value is not None and _may_replace(name, stored_value=stored_value, new_value=value):
            setattr(configuration, name, value)
            configuration.save(update_fields=[name])
    new_departures = [phrase for phrase in configuration.departures if phrase not in old_departures]
    if not new_departures:
        return []
    return [f"Its files state a set-up that is not standard: {', '.join(new_departures)}."]


def _may_replace(name: str, *, stored_value: float | None, new_value: float) -> bool:
    """Returns whether the stored value is not stated, or is standard while the new one is a departure."""
    return stored_value is None or (stored_value == STANDARD_SET_UP[name] and new_value != stored_value)


def _value_of_all_runs(configuration: Configuration, name: str) -> float | None:
    """Returns the standard value if every run states it, or the highest if every run states a departure.

    Otherwise it returns None.
    """
    revisions = Revision.objects.filter(published_as__configuration=configuration)
    values = {getattr(revision.manifest, name) for revision in revisions}
    # One run's files say nothing about the configuration's other runs.
    if None in values or (STANDARD_SET_UP[name] in values and len(values) > 1):
        return None
    highest_value: float = max(values)
    return highest_value
