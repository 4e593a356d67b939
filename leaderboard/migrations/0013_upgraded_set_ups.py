"""Completes 0007: empties standard values that only some runs state, and lists its marks in the history."""

from importlib import import_module
from typing import Any

from django.db import migrations

_migration_0007 = import_module("leaderboard.migrations.0007_unstated_set_up")

_STANDARD_SET_UP = _migration_0007._ASSUMED_VALUES | {"time_limit_hours": 6}
_REASON = "The official table does not state this run's time limit, which was not the standard one."


def empty_partly_stated_values(apps: Any, schema_editor: Any) -> None:
    for configuration in apps.get_model("leaderboard", "Configuration").objects.all():
        run_set_ups = [_migration_0007._stated_set_up(run) for run in configuration.runs.all()]
        for name, standard_value in _STANDARD_SET_UP.items():
            is_standard = getattr(configuration, name) == standard_value
            is_stated_by_all = all(name in set_up for set_up in run_set_ups)
            if is_standard and not is_stated_by_all and name not in configuration.edited_set_up_fields:
                setattr(configuration, name, None)
                configuration.save(update_fields=[name])


def record_marked_rows(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("leaderboard", "Event").objects
    hours_by_run = _migration_0007._PUBLISHED_HOURS_BY_RUN
    for run in apps.get_model("leaderboard", "Run").objects.filter(pk__in=hours_by_run).order_by("id"):
        hours = run.configuration.time_limit_hours
        is_marked = hours == hours_by_run[run.id] and hours != _STANDARD_SET_UP["time_limit_hours"]
        # A limit that an admin or the run's own files gave was marked before the upgrade.
        is_edited = "time_limit_hours" in run.configuration.edited_set_up_fields
        is_in_files = run.revision.manifest_data.get("time_limit_hours") is not None
        if is_marked and not is_edited and not is_in_files:
            detail = f"It is marked with a {hours:g}-hour limit. Its page names the source."
            events.create(kind="edited", run=run, detail=detail, reason=_REASON)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0012_misplaced_headline_runs")]

    operations = [migrations.RunPython(empty_partly_stated_values), migrations.RunPython(record_marked_rows)]
