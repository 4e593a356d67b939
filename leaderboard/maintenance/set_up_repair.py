"""Works out a revision's set-up after its files have been parsed again, and updates its configuration's."""

from collections.abc import Iterable

from leaderboard.core.standard_set_up import SET_UP_FIELDS, STANDARD_SET_UP
from leaderboard.formats.submission import Submission
from leaderboard.models import Configuration, Revision


def newly_stated_set_up(revision: Revision, submission: Submission) -> dict[str, float]:
    """Returns the set-up values, such as the time limit, that should be written to the revision's manifest.

    They are those that this release finds in the run's trajectories, or in the columns of its results table.

    A value that only repeats submission.yaml is left out, because the import read that file already, and an
    admin may have overruled it then. Any other value is returned if the stored one is unknown, or if the
    stored one is standard and the new one is not.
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
    """Brings these fields of the configuration's set-up in line with what its runs state, and saves them.

    A field that an admin has edited is left alone. If the set-up now differs from the standard one in a new
    way, this returns sentences that say so, for the public history.
    """
    old_departures = configuration.departures
    for name in set(field_names) - set(configuration.edited_set_up_fields):
        setattr(configuration, name, _value_for_configuration(configuration, name))
        configuration.save(update_fields=[name])
    new_departures = [phrase for phrase in configuration.departures if phrase not in old_departures]
    if not new_departures:
        return []
    sentences = [f"Its files state a set-up that is not standard: {', '.join(new_departures)}."]
    if configuration.runs.count() > 1:
        sentences.append("The mark is on its configuration, whose other runs may have had another set-up.")
    return sentences


def _may_replace(name: str, *, stored_value: float | None, new_value: float) -> bool:
    """Returns whether `new_value` may overwrite `stored_value` in the set-up field `name`.

    It may fill in an unknown value, or replace the standard value with one that is not standard.
    """
    return stored_value is None or (stored_value == STANDARD_SET_UP[name] and new_value != stored_value)


def _value_for_configuration(configuration: Configuration, name: str) -> float | None:
    """Returns the value that the configuration should have in the set-up field `name`.

    If the configuration or any of its runs has a value that is not standard, the highest such value is
    returned. Otherwise the standard value is returned if every run states it, and else the stored value.
    """
    revisions = Revision.objects.filter(published_as__configuration=configuration)
    run_values = {getattr(revision.manifest, name) for revision in revisions}
    stored_value: float | None = getattr(configuration, name)
    standard_value = STANDARD_SET_UP[name]
    # The ranking shows the mean of a configuration's runs, so one non-standard run makes it non-standard.
    departures = [value for value in (*run_values, stored_value) if value not in (None, standard_value)]
    if departures:
        highest_departure: float = max(departures)
        return highest_departure
    return standard_value if run_values == {standard_value} else stored_value
