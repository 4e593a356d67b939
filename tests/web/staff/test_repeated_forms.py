"""A form that is sent twice is carried out once."""

import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from knox.models import AuthToken

from leaderboard.actions import transactions
from leaderboard.formats import backup
from leaderboard.importing import inbox
from leaderboard.maintenance.backup import write_backup
from leaderboard.models import Board, Event, Run, SpentForm, Strike, Upload
from leaderboard.web.staff import strikes
from leaderboard.web.staff.repeats import REPEAT_NOTE
from scoring.models import Evaluation
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

TYPED_ROW = {"model": "Typed", "resolved": 50, "almost": 60, "source": "A paper"}


@pytest.fixture
def run(tmp_path):
    return site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)})).run


def click_twice(tab, label, **typed):
    first_page = tab.click(label, **typed)
    second_page = tab.click(label, **typed)
    assert REPEAT_NOTE not in first_page.text
    assert REPEAT_NOTE in second_page.text
    assert second_page.address == first_page.address


def test_a_typed_row_is_made_and_published_once(admin_client):
    click_twice(Tab.open(admin_client, "/upload/headline/"), "Preview", **TYPED_ROW)
    click_twice(Tab.open(admin_client, Upload.objects.get().get_absolute_url()), "Publish")
    assert Event.objects.filter(run="typed").count() == 1


def test_a_run_is_verified_once(admin_client, run):
    click_twice(Tab.open(admin_client, "/manage/runs/run/verify/"), "Verify")
    assert Evaluation.objects.count() == 1


def test_a_correction_is_made_once(admin_client, run):
    click_twice(Tab.open(admin_client, "/manage/runs/run/"), "Withdraw", reason="It saw the tests.")


def test_a_strike_is_previewed_without_the_lock_and_made_once(admin_client, monkeypatch, run):
    def effects_without_lock(*arguments):
        assert not transactions._is_writing.get()
        return []

    monkeypatch.setattr(strikes, "strike_effects", effects_without_lock)
    typed = {"task": GRON, "pattern": files.counted()[0], "exact": "on", "reason": "Unfair."}
    click_twice(Tab.open(admin_client, "/manage/strikes/").click("Preview", **typed), "Strike 1 test")
    assert Strike.objects.count() == 1


def test_the_admin_adds_changes_and_deletes_once(admin_client, run):
    boards = "/admin/leaderboard/board/"
    click_twice(Tab.open(admin_client, boards + "add/"), "Save", slug="go", name="Go", language="go")
    click_twice(Tab.open(admin_client, boards + "go/change/"), "Save", name="Golang")
    click_twice(Tab.open(admin_client, boards + "go/delete/"), "Yes, I’m sure")
    assert not Board.objects.filter(slug="go").exists()
    runs = Tab.open(admin_client, "/admin/leaderboard/run/")
    click_twice(runs.click("Go", action="delete_selected", _selected_action="run"), "Yes, I’m sure")
    assert not Run.objects.filter(pk="run").exists()


def test_a_reload_makes_no_second_token_and_stores_no_secret(admin_client):
    tab = Tab.open(admin_client, "/admin/knox/authtoken/add/")
    assert "Copy it now" in tab.click("Make a token").text
    reloaded = tab.click("Make a token")
    token = AuthToken.objects.get()
    assert f"This form has already made the token {token.token_key[:8]}…" in reloaded.text
    assert token.token_key not in str(list(SpentForm.objects.values()))


@pytest.mark.parametrize(
    ("address", "label", "model"), [("/upload/", "Upload", Upload), ("/evaluations/", "Evaluate", Evaluation)]
)
def test_a_file_is_stored_without_the_lock_and_kept_once(
    admin_client, monkeypatch, django_capture_on_commit_callbacks, address, label, model
):
    stored_names = []
    put = inbox.put

    def put_without_lock(file):
        assert not transactions._is_writing.get()
        name, stored_as = put(file)
        stored_names.append(stored_as)
        return name, stored_as

    monkeypatch.setattr(inbox, "put", put_without_lock)
    monkeypatch.setattr("scoring.web.evaluations.engine_problem", lambda: None)
    tab = Tab.open(admin_client, address)
    tab.click(label, file=SimpleUploadedFile("run.zip", b"content"))
    with django_capture_on_commit_callbacks(execute=True):
        assert REPEAT_NOTE in tab.click(label, file=SimpleUploadedFile("run.zip", b"content")).text
    assert [name for name in stored_names if default_storage.exists(name)] == [model.objects.get().stored_as]


def test_a_mended_file_of_the_same_name_and_size_is_no_repeat(admin_client, settings):
    # With this limit, storage moves the request's temporary file before the form is hashed.
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    tab = Tab.open(admin_client, "/upload/")
    for content in (b"0.5", b"0.7", b"0.7"):
        tab.click("Upload", file=SimpleUploadedFile("scores.csv", content))
    assert Upload.objects.count() == 2


def test_the_drop_zone_is_told_the_next_page_and_its_message_waits_there(admin_client):
    values = Tab.open(admin_client, "/upload/").values("Upload")

    def drop(content):
        body = values | {"file": SimpleUploadedFile("run.zip", content)}
        response = admin_client.post("/upload/", body, headers={"X-Requested-With": "XMLHttpRequest"})
        assert response.status_code == 204
        return Tab.open(admin_client, response["Location"])

    assert "is empty" in drop(b"").text
    assert drop(b"content").address == Upload.objects.get().get_absolute_url()
    assert REPEAT_NOTE in drop(b"content").text
    admin_client.logout()
    assert drop(b"other content").address == "/login/?next=/upload/"
    assert Upload.objects.count() == 1


def test_an_invalid_or_refused_form_is_not_spent(admin_client, run):
    assert "is required" in Tab.open(admin_client, "/upload/headline/").click("Preview").text
    tab = Tab.open(admin_client, "/manage/runs/run/")
    assert REPEAT_NOTE not in tab.click("Withdraw", reason=" ").text
    assert not SpentForm.objects.exists()
    assert "The run is withdrawn." in tab.click("Withdraw", reason="It saw the tests.").text


def test_a_form_that_is_edited_after_going_back_is_no_repeat(admin_client):
    tab = Tab.open(admin_client, "/upload/headline/")
    tab.click("Preview", **TYPED_ROW)
    tab.click("Preview", **TYPED_ROW | {"model": "Another"})
    assert Upload.objects.count() == 2


def test_spent_forms_are_cleared_in_time_and_stay_out_of_backups(admin_client, tmp_path):
    for days in (27, 29):
        SpentForm.objects.create(digest=f"{days} days", created=timezone.now() - timedelta(days=days))
    Tab.open(admin_client, "/manage/sync/").click("Sync now")
    assert [form.digest for form in SpentForm.objects.filter(digest__endswith="days")] == ["27 days"]
    write_backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        [_header] = archive.read(backup.table_file(SpentForm._meta.db_table)).splitlines()
