"""Keeping a configuration's set-up true when one of its runs goes back to another revision."""

from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.models import Run


def restore_departures(run: Run) -> None:
    """Marks the run's configuration with each departure that the run's published revision states.

    A later revision may have stated the standard set-up, which must not cover for this revision's results.
    Call `check_going_back` first, which refuses a departure that would also mark other runs.
    """
    configuration = run.configuration
    for name, standard_value in STANDARD_SET_UP.items():
        stated_value = getattr(run.revision.manifest, name)
        if stated_value not in (None, standard_value) and name not in configuration.edited_set_up_fields:
            setattr(configuration, name, stated_value)
    configuration.save()
