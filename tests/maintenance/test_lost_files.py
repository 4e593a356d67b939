"""A stored file that is missing or damaged is named, takes nothing else down, and can be repaired."""

import io
import os
import time
import zipfile
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from leaderboard.actions import runs
from leaderboard.analysing.queueing import queue_next_analysis
from leaderboard.core.errors import LostFileError
from leaderboard.formats.blobs import write_blob
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.registry import sync_registry
from leaderboard.maintenance.file_check import check_files
from leaderboard.maintenance.unused_files import collect_unused_files
from leaderboard.models import FileAnalysis, Run, SiteState, Upload, blobs
from leaderboard.project.scratch import clear_old_scratch, scratch_folder
from leaderboard.queries.failure_text import _read_stored_details
from tests.support import files, site
from tests.support.real import GRON
from tests.support.routes import READS, address

pytestmark = pytest.mark.django_db

TRAJECTORY = f"{GRON}/{GRON}.traj.json"


def truncate(path):
    path.write_bytes(path.read_bytes()[:-8])


def replace_content(path):
    with path.open("wb") as file:
        write_blob([b"{}"], file)


FAULTS = {
    "deleted": (Path.unlink, "missing"),
    "truncated": (truncate, "damaged"),
    "emptied": (lambda path: path.write_bytes(b""), "damaged"),
    "overwritten": (lambda path: path.write_bytes(b"not compressed"), "damaged"),
    "other content": (replace_content, "damaged"),
}


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    """Gives the test a storage of its own, which it may damage."""
    own_storage = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": own_storage}
    return tmp_path / "files"


@pytest.fixture
def folder(tmp_path):
    """Imports a run whose trajectory no other test has read, and returns its folder."""
    run_folder = files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)})
    site.imported(files.add_trajectory(run_folder, text=f"I will look in {tmp_path.name}."))
    return run_folder


def path_of(digest):
    return Path(default_storage.path(blobs.storage_name(digest)))


def file_list():
    return Run.objects.get(pk="run").revision.files_blob


def failing_command(*arguments):
    """Runs a command that must exit non-zero, and returns all that it says."""
    output = io.StringIO()
    with pytest.raises(CommandError) as raised:
        call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue() + str(raised.value)


@pytest.mark.parametrize("fault", FAULTS)
def test_every_check_names_the_file_and_importing_it_again_repairs_it(
    folder, tmp_path, client, fault, monkeypatch
):
    damage, word = FAULTS[fault]
    digest = site.result().trajectory_blob
    damage(path_of(digest))
    with pytest.raises(LostFileError, match=word):
        blobs.read(digest)
    for command in (["check_files"], ["check_scores"], ["backup", tmp_path / "site.zip"]):
        assert f" of run: {TRAJECTORY} is {word}" in failing_command(*command)
    with zipfile.ZipFile(tmp_path / "site.zip") as backup:
        saved_files = [name for name in backup.namelist() if name.startswith("files/")]
        assert len(saved_files) == check_files().file_count - 1
        assert not any(digest in name for name in saved_files)
    # Only an empty site can be restored, so this one stands in for the restored site.
    monkeypatch.setattr("leaderboard.management.commands.restore.restore", lambda path, progress: None)
    assert f" of run: {TRAJECTORY} is {word}" in site.command("restore", tmp_path / "site.zip")
    site.work()
    assert word in FileAnalysis.objects.get().error
    assert f"is {word} in storage" in client.get(address("api:trajectory")).text

    assert "Repaired 1 stored file." in site.command("import_results", folder)
    assert "none is missing or damaged" in site.command("check_files")
    assert "I will look" in client.get(address("api:trajectory")).text
    queue_next_analysis()
    site.work()
    assert FileAnalysis.objects.get().error == ""


@pytest.mark.sqlite_only
@pytest.mark.parametrize("fault", ["deleted", "truncated"])
def test_no_page_fails_when_every_file_is_lost(folder, storage, admin_client, fault):
    damage, word = FAULTS[fault]
    for path in storage.rglob("*.zst"):
        damage(path)
    revision_id = Run.objects.get(pk="run").revision_id
    paths = [*map(address, READS), f"/manage/revisions/{revision_id}/files/", "/manage/runs/run/"]
    assert {admin_client.get(path).status_code for path in paths} == {200, 404}
    assert f"its list of files is {word}" in failing_command("check_files")

    site.uploaded(files.packed(folder))
    assert check_files().losses == []


@pytest.mark.parametrize("fault", ["deleted", "truncated"])
def test_pages_do_not_say_that_a_lost_file_holds_no_failure_text(folder, client, fault):
    damage, _ = FAULTS[fault]
    damage(path_of(site.result().eval_blob))
    _read_stored_details.cache_clear()
    [failed_test] = client.get(address("api:result-tests"), {"status": "failure"}).json()["results"]
    result_path = f"/runs/run/tasks/{GRON}/"
    for page in (client.get(result_path), client.get(f"{result_path}test/", {"name": failed_test["name"]})):
        assert "stored files cannot be read" in page.text
        assert "hold no failure text" not in page.text

    site.command("import_results", folder)
    assert "stored files cannot be read" not in client.get(result_path).text


def test_a_renamed_table_repairs_the_stored_one(tmp_path):
    table = f"task,score,model\n{GRON},0.5,Table\n"
    plan = site.imported(files.write(tmp_path / "first.csv", table))
    [blob] = blobs.files_in(plan.run.revision.files_blob).values()
    path_of(blob.digest).unlink()
    site.imported(files.write(tmp_path / "second.csv", table))
    assert check_files().losses == []


def test_a_sync_repairs_an_unchanged_entry(tmp_path):
    files.run_folder(tmp_path / "registry/submissions/run", score={GRON: 0.5})
    sync_registry(str(tmp_path / "registry"))
    truncate(path_of(file_list()))
    report = sync_registry(str(tmp_path / "registry"))
    assert (report.unchanged, report.warnings) == (["run"], ["run: Repaired 1 stored file."])
    assert check_files().losses == []


def test_a_dry_run_repairs_nothing_and_an_ordinary_import_needs_no_repair(folder):
    version = SiteState.current_data_version()
    assert "Repaired" not in site.command("import_results", folder)
    path_of(site.result().eval_blob).unlink()
    site.command("import_results", folder, "--dry-run")
    assert len(check_files().losses) == 1
    assert SiteState.current_data_version() == version


def test_a_file_that_is_deleted_with_its_row_during_a_check_is_no_loss(django_capture_on_commit_callbacks):
    for name in ("first.csv", "second.csv"):
        uploads.receive(ContentFile(b"waiting", name=name), None, ImportOptions())

    def discard_uploads(*progress):
        with django_capture_on_commit_callbacks(execute=True):
            for upload in Upload.objects.all():
                uploads.discard(upload)

    assert check_files(discard_uploads).losses == []


def make_old(*paths):
    two_days_ago = time.time() - 48 * 3600
    for path in paths:
        os.utime(path, (two_days_ago, two_days_ago))


def stored_names(storage):
    return {str(path.relative_to(storage)) for path in storage.rglob("*") if path.is_file()}


def test_only_old_files_that_nothing_needs_are_collected(folder, storage):
    uploads.receive(ContentFile(b"waiting", name="waiting.csv"), None, ImportOptions())
    files.write(storage / "blobs/00/notes.txt", "This is not the site's file.")
    kept_names = stored_names(storage)
    for leftover in (blobs.storage_name("0" * 64), "blobs/00/x.partial", f"uploads/{'0' * 32}"):
        files.write(storage / leftover, "left over")
    make_old(*storage.rglob("*"))
    young_names = {blobs.storage_name("1" * 64), "uploads/being-written.partial"}
    for name in young_names:
        files.write(storage / name, "about to be used")

    assert "Deleted 3 unused files." in site.command("check_files", "--collect")
    assert stored_names(storage) == kept_names | young_names


def test_a_lost_file_list_keeps_its_files_from_being_deleted(
    folder, storage, django_capture_on_commit_callbacks
):
    site.imported(files.write(folder / "README.md", "The same files, and one more.").parent, id="copy")
    truncate(path_of(file_list()))
    make_old(*storage.rglob("*"))
    with django_capture_on_commit_callbacks(execute=True):
        runs.delete_run(Run.objects.get(pk="copy"))
    assert collect_unused_files() == 0
    assert b"I will look" in blobs.read(site.result().trajectory_blob)


def test_an_old_scratch_folder_is_cleared_unless_it_is_in_use(settings):
    abandoned = files.write(settings.LEADERBOARD_HOME / "tmp/abandoned/file", "left over").parent
    with scratch_folder() as in_use:
        make_old(abandoned, in_use)
        clear_old_scratch()
        assert (abandoned.exists(), in_use.exists()) == (False, True)
