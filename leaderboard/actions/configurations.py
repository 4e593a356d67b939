from leaderboard.actions.history import record_event
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Configuration, Event


def save_configuration(configuration: Configuration, changed: list[str]) -> None:
    """An admin's edit, which no later import undoes."""
    with write_transaction():
        configuration.edited = True
        configuration.save()
        for run in configuration.runs.all():
            record_event(Event.Kind.EDITED, f"Changed: {', '.join(changed).replace('_', ' ')}.", run=run)
        bump_data_version()
