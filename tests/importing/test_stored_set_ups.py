"""An upgrade tells the stated parts of a set-up from those that the first release assumed."""

from importlib import import_module

import pytest
from django.apps import apps

from leaderboard.formats.official_table import published_set_ups
from leaderboard.models import Configuration, Event, Revision
from tests.importing.test_set_up import OPUS, folder, set_up_of
from tests.support import files, site

pytestmark = pytest.mark.django_db

migration = import_module("leaderboard.migrations.0007_unstated_set_up")
later_migration = import_module("leaderboard.migrations.0013_upgraded_set_ups")


def upgrade(slug="run", changed="", **stored_values):
    """Stores every set-up as the first release did, with an admin's edit if one is named, and migrates."""
    for revision in Revision.objects.filter(origin=Revision.Origin.PUBLISHED):
        revision.manifest_data.update(time_limit_hours=None, internet=None)
        revision.save()
    Configuration.objects.update(
        time_limit_hours=None, attempts=1, custom_prompt=False, internet=False, test_feedback=False
    )
    Configuration.objects.filter(pk=slug).update(**stored_values)
    if changed:
        Configuration.objects.filter(pk=slug).update(edited=True)
        Event.objects.create(kind=Event.Kind.EDITED, run_id=slug, detail=f"Changed: {changed}.")
    migration.keep_only_stated_values(apps, None)
    later_migration.empty_partly_stated_values(apps, None)
    later_migration.record_marked_rows(apps, None)
    return set_up_of(slug)


def test_an_upgraded_site_has_the_set_ups_of_a_new_one():
    on_new_site = list(Configuration.objects.values())
    upgrade(OPUS)
    assert list(Configuration.objects.values()) == on_new_site
    assert Configuration.objects.exclude(internet=None).count() == len(published_set_ups())


def test_only_what_a_manifest_stated_stays(tmp_path):
    site.imported(folder(tmp_path / "a", internet=False, attempts=3))
    site.imported(folder(tmp_path / "b", score=0.6, custom_prompt=False), replace=True)
    assert upgrade(attempts=3) == {"attempts": 3, "custom_prompt": False, "internet": False}


def test_a_renamed_row_still_gets_its_limit():
    assert upgrade(OPUS, changed="model", model="Opus") == {"time_limit_hours": 48, "internet": False}


@pytest.mark.parametrize(("hours", "expected"), [(12, {"time_limit_hours": 12}), (None, {})])
def test_an_admins_edit_stays(hours, expected):
    set_up = upgrade(OPUS, changed="model, time limit hours, test feedback", time_limit_hours=hours)
    assert set_up == expected | {"internet": False, "test_feedback": False}
    assert Configuration.objects.get(pk=OPUS).edited_set_up_fields == ["time_limit_hours", "test_feedback"]


def test_a_departure_that_an_unrelated_edit_kept_out_is_marked(tmp_path):
    site.imported(folder(tmp_path / "run", internet=True))
    assert upgrade(changed="provider") == {"internet": True}


def test_another_models_results_do_not_get_the_rows_limit(tmp_path):
    site.imported(files.scored_folder(tmp_path / "run", 0.5, files.manifest(OPUS)), replace=True)
    assert upgrade(OPUS) == {}


def test_a_standard_value_stays_only_if_every_run_states_it(tmp_path):
    site.imported(folder(tmp_path / "run", internet=False, attempts=1))
    site.imported(folder(tmp_path / "other", "other", score=0.6, attempts=1), configuration="run")
    assert upgrade() == {"attempts": 1}


def test_the_history_lists_only_the_marks_that_the_upgrade_adds():
    upgrade(OPUS, changed="time limit hours", time_limit_hours=48)
    marked_ids = Event.objects.filter(detail__contains="48-hour limit").values_list("run", flat=True)
    assert len(marked_ids) == 2
    assert OPUS not in marked_ids
