"""Staff see each revision's figures and the name of its file."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from leaderboard.importing.uploads import publish_parts
from leaderboard.models import Revision
from tests.support import files, site
from tests.support.real import RUN

pytestmark = pytest.mark.django_db

migration = import_module("leaderboard.migrations.0009_revision_file_names")


def upload(folder, score, **options):
    archive = files.packed(files.scored_folder(folder, score, files.manifest()))
    return site.uploaded(archive, replace=True, **options)


def test_each_revision_shows_its_figures_and_only_staff_see_its_file_name(tmp_path, admin_client, page, api):
    site.imported(files.scored_folder(tmp_path / "private-folder", 0.5, files.manifest(), tasks=100))
    publish_parts(upload(tmp_path / "private-upload", 1.0))
    text = site.text_of(admin_client.get("/manage/runs/run/").text)
    assert "pass rate 100.0% · cost unknown 200 tasks attempted File name private-upload.zip" in text
    assert (
        "25.0% · cost unknown 100 tasks attempted, which is too few for a rank File name private-folder"
        in text
    )
    assert "private-upload.zip" in admin_client.get("/runs/run/").text
    assert "private-" not in page("/runs/run/") + page("/history/") + str(api("runs/run/"))


def test_headline_figures_name_their_board(admin_client):
    text = site.text_of(admin_client.get(f"/manage/runs/{RUN}/").text)
    assert "As published for ProgramBench File name It came from no file" in text


def test_an_upgrade_takes_file_names_from_the_uploads(tmp_path, admin_client):
    site.imported(files.scored_folder(tmp_path / "by-command", 0.1, files.manifest()))
    Revision.objects.update(created=F("created") - timedelta(minutes=1))
    publish_parts(upload(tmp_path / "first", 0.2))
    publish_parts(upload(tmp_path / "first-again", 0.2))
    publish_parts(upload(tmp_path / "second", 0.3))
    upload(tmp_path / "draft", 0.4)
    Revision.objects.update(file_name="")

    migration.name_revisions(apps, None)
    file_names = Revision.objects.filter(origin="import").order_by("id").values_list("file_name", flat=True)
    assert list(file_names) == ["", "first.zip", "second.zip", "draft.zip"]
    assert "File name Not known" in site.text_of(admin_client.get("/manage/runs/run/").text)
