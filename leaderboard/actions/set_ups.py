"""Updates a configuration's set-up when a run moves to it, or goes back to another revision."""

from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.models import Configuration, Run


def restore_departures(run: Run) -> None:
    """Copies each departure that the run's published revision states to the run's configuration.

    Call it after a run goes back to an earlier revision. For example, revision 1 had internet access, and
    revision 2 changed the configuration to say that there was none. Back on revision 1, the configuration
    must show internet access again. A field that an admin edited is left alone.

    This function does not ask whether other runs share the configuration, and so would show the departure
    too. `check_going_back` refuses a revision in that case, so call it before the run goes back.
    """
    configuration = run.configuration
    for name, standard_value in STANDARD_SET_UP.items():
        stated_value = getattr(run.revision.manifest, name)
        if stated_value not in (None, standard_value) and name not in configuration.edited_set_up_fields:
            setattr(configuration, name, stated_value)
    configuration.save()


def clear_set_up_that_moved_run_does_not_state(run_id: str, *, old_configuration: Configuration) -> None:
    """Keeps a moved run's new configuration from claiming a standard set-up that the run never stated.

    For example, a run that says nothing about internet access joins other runs whose configuration says "no
    internet". That field then becomes "not stated", because it is no longer known of all the runs.

    Only fields with the standard value are cleared. A field is kept if the run's files or its old
    configuration state it, or if an admin edited it.
    """
    # A hidden run must not change what the public sees of a configuration.
    run = Run.objects.public().filter(pk=run_id).first()
    if run and run.configuration.runs.count() > 1:
        manifest = run.revision.manifest
        stated_in_files = [name for name in STANDARD_SET_UP if getattr(manifest, name) is not None]
        stated_fields = {*stated_in_files, *old_configuration.stated_set_up_fields}
        run.configuration.clear_standard_set_up_fields(except_for=stated_fields)
        run.configuration.save()
