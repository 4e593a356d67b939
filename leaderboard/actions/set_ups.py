"""Updating a configuration's set-up when one of its runs goes back to another revision."""

from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.models import Run


def restore_departures(run: Run) -> None:
    """Marks the run's configuration with each departure that the run's published revision states.

    A later revision may have made the set-up standard, and this revision's results must not pass as standard.
    Call `check_going_back` first, which refuses a departure that would also mark other runs.
    """
    configuration = run.configuration
    for name, standard_value in STANDARD_SET_UP.items():
        stated_value = getattr(run.revision.manifest, name)
        if stated_value not in (None, standard_value) and name not in configuration.edited_set_up_fields:
            setattr(configuration, name, stated_value)
    configuration.save()
