"""Editing what a configuration says was tested."""

from leaderboard.actions.history import record_event
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Configuration, Event
from leaderboard.queries.run_facts import RunFacts, changes_between


def save_configuration(configuration: Configuration, changed_fields: list[str]) -> None:
    """Saves an admin's edit, and marks the configuration so that no later import undoes it."""
    labels = ", ".join(changed_fields).replace("_", " ")
    with write_transaction():
        runs_before = [RunFacts.stored(run_id) for run_id in configuration.runs.values_list("id", flat=True)]
        configuration.mark_as_edited(changed_fields)
        configuration.save()
        for before in runs_before:
            changes = changes_between(before, RunFacts.stored(before.run.id))
            record_event(Event.Kind.EDITED, f"Changed: {labels}.", run=before.run, changes=changes)
        bump_data_version()
