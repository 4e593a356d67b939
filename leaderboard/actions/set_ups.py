"""Updating a configuration's set-up when a run moves to it, or goes back to another revision."""

from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.models import Configuration, Run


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


def empty_what_moved_run_lacks(run_id: str, *, old_configuration: Configuration) -> None:
    """Empties the standard values of a moved run's configuration that were never stated for that run."""
    # A hidden run must not change what the public sees of a configuration.
    run = Run.objects.public().filter(pk=run_id).first()
    if run and run.configuration.runs.count() > 1:
        manifest = run.revision.manifest
        stated_in_files = [name for name in STANDARD_SET_UP if getattr(manifest, name) is not None]
        stated_fields = {*stated_in_files, *old_configuration.stated_set_up_fields}
        run.configuration.empty_standard_values(except_for=stated_fields)
        run.configuration.save()
