"""Saves an admin's edit of a configuration, and records it in the history of each of its runs."""

from leaderboard.actions.history import record_event
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Configuration, Event
from leaderboard.queries.run_state import RunState, changes_between


def save_configuration(configuration: Configuration, changed_fields: list[str]) -> None:
    """Saves an admin's edit, and marks the configuration so that no later import undoes it."""
    changed_field_labels = ", ".join(changed_fields).replace("_", " ")
    with write_transaction():
        states_before = [
            RunState.stored(run_id) for run_id in configuration.runs.values_list("id", flat=True)
        ]
        configuration.mark_as_edited(changed_fields)
        configuration.save()
        for state_before in states_before:
            changes = changes_between(state_before, RunState.stored(state_before.run.id))
            record_event(
                Event.Kind.EDITED, f"Changed: {changed_field_labels}.", run=state_before.run, changes=changes
            )
        bump_data_version()
