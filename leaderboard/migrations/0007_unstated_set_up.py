"""Lets each field of a set-up be not stated, and works out which of the stored values were stated.

The first release stored the standard value for whatever nobody had stated, except for the time limit.
"""

from typing import Any

from django.core.validators import MinValueValidator
from django.db import migrations, models

from leaderboard.core.names import comparable_name, split_effort

_ASSUMED_VALUES = {
    "time_limit_hours": None,
    "attempts": 1,
    "custom_prompt": False,
    "internet": False,
    "test_feedback": False,
}
# These are the rows of data/time-limits.csv, which has their sources. None of them had internet access.
_PUBLISHED_HOURS_BY_RUN = {
    "20261005_mini-v2.4.5_opus-5.5-xhigh": 48,
    "20261007_mini-v2.4.5_fable-5.1-xhigh": 48,
    "20261007_mini-v2.4.6_muse-wonder-full": 48,
    "20260929_mini-v2.4.5_muse-wonder-xhigh": 6,
    "20261001_mini-v2.4.5_gpt-6-astra-max": 6,
    "20260918_mini-v2.4.5_muse-spark-1.3-max": 6,
    "20260507_mini-v2.2.6_gpt-5-5-high": 6,
}
# The history recorded an admin's edit as, for example, "Changed: model, time limit hours."
_EDIT_PREFIX = "Changed: "


def keep_only_stated_values(apps: Any, schema_editor: Any) -> None:
    for configuration in apps.get_model("leaderboard", "Configuration").objects.all():
        run_set_ups = [_stated_set_up(run) for run in configuration.runs.all()]
        fields_in_history = _fields_edited_in_history(apps, configuration)
        configuration.edited_set_up_fields = []
        for name, assumed_value in _ASSUMED_VALUES.items():
            stored_value = getattr(configuration, name)
            stated_values = [set_up[name] for set_up in run_set_ups if name in set_up]
            # The history lacks an edit that was made while the configuration had no run.
            has_no_other_origin = stored_value != assumed_value and stored_value not in stated_values
            if configuration.edited and (name in fields_in_history or has_no_other_origin):
                configuration.edited_set_up_fields.append(name)
            elif stored_value == assumed_value:
                # Where runs disagree, the highest value is the one that a reader must be told of.
                setattr(configuration, name, max(stated_values, default=None))
        configuration.save()


def _fields_edited_in_history(apps: Any, configuration: Any) -> set[str]:
    edits = apps.get_model("leaderboard", "Event").objects.filter(
        kind="edited", run__configuration=configuration, detail__startswith=_EDIT_PREFIX
    )
    field_names: set[str] = set()
    for detail in edits.values_list("detail", flat=True):
        labels = detail.removeprefix(_EDIT_PREFIX).removesuffix(".").split(", ")
        field_names.update(label.replace(" ", "_") for label in labels)
    return field_names


def _stated_set_up(run: Any) -> dict[str, Any]:
    """Returns the stated fields of a run's set-up. Its published revision overrides its other revisions."""
    set_up: dict[str, Any] = {}
    if run.id in _PUBLISHED_HOURS_BY_RUN and _is_still_the_official_run(run):
        set_up = {"time_limit_hours": _PUBLISHED_HOURS_BY_RUN[run.id], "internet": False}
    manifests = [*run.revisions.order_by("id").values_list("manifest_data", flat=True)]
    manifests.append(run.revision.manifest_data)
    for manifest in manifests:
        set_up.update({name: manifest[name] for name in _ASSUMED_VALUES if manifest.get(name) is not None})
    return set_up


def _is_still_the_official_run(run: Any) -> bool:
    """Returns False if an admin replaced a row of the official table with the results of another model."""
    official_origins = ("published", "sync")
    model = _model_of(run.revision)
    official_models = {_model_of(revision) for revision in run.revisions.filter(origin__in=official_origins)}
    return not model or not official_models or model in official_models


def _model_of(revision: Any) -> str:
    model, _effort = split_effort(revision.manifest_data.get("model", ""))
    return comparable_name(model)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_reread_revisions")]

    operations = [
        migrations.AlterField(
            model_name="configuration",
            name="time_limit_hours",
            field=models.FloatField(
                blank=True,
                help_text="Blank if it is not stated. The standard is 6.",
                null=True,
                validators=[MinValueValidator(0)],
            ),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="attempts",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Blank if it is not stated. The standard is 1.",
                null=True,
                validators=[MinValueValidator(1)],
            ),
        ),
        migrations.AlterField(
            model_name="configuration", name="custom_prompt", field=models.BooleanField(blank=True, null=True)
        ),
        migrations.AlterField(
            model_name="configuration", name="internet", field=models.BooleanField(blank=True, null=True)
        ),
        migrations.AlterField(
            model_name="configuration", name="test_feedback", field=models.BooleanField(blank=True, null=True)
        ),
        migrations.AddField(
            model_name="configuration",
            name="edited_set_up_fields",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.RunPython(keep_only_stated_values),
    ]
