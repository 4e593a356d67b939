"""Editing what a configuration says was tested."""

from leaderboard.actions.history import record_event
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Configuration, Event


def save_configuration(configuration: Configuration, changed_fields: list[str]) -> None:
    """Saves an admin's edit, and marks the configuration so that no later import undoes it."""
    labels = ", ".join(changed_fields).replace("_", " ")
    with write_transaction():
        configuration.mark_as_edited(changed_fields)
        configuration.save()
        for run in configuration.runs.all():
            record_event(Event.Kind.EDITED, f"Changed: {labels}.", run=run)
        bump_data_version()
