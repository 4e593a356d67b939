"""Backups, restores and exports word their failures, and classify storage faults by the common rule."""

import errno
import os
import zipfile

import pytest
from django.core.management import CommandError

from leaderboard.core.errors import LeaderboardError, StorageError
from leaderboard.core.problems import Code
from leaderboard.maintenance.backup import write_backup
from leaderboard.maintenance.restore import restore
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def fail_with_full_disk(*args, **options):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def output_folder(tmp_path):
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 1}))
    folder = tmp_path / "output"
    folder.mkdir()
    return folder


def test_a_backup_to_a_full_disk_is_a_storage_error_and_leaves_nothing(output_folder, monkeypatch):
    monkeypatch.setattr("shutil.copyfileobj", fail_with_full_disk)
    with pytest.raises(StorageError, match=r"site\.zip could not be written: No space left") as raised:
        write_backup(output_folder / "site.zip")
    assert raised.value.code == Code.DISK_FULL
    assert list(output_folder.iterdir()) == []


def test_a_backup_to_a_missing_folder_is_no_fault_of_storage(tmp_path):
    with pytest.raises(LeaderboardError, match="could not be written: No such file") as raised:
        write_backup(tmp_path / "missing/site.zip")
    assert not isinstance(raised.value, StorageError)


def test_a_restore_on_a_full_disk_is_a_storage_error(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZipFile", fail_with_full_disk)
    with pytest.raises(StorageError, match=r"site\.zip could not be restored: No space left"):
        restore(tmp_path / "site.zip")


def test_a_restore_names_the_damaged_file_in_a_backup(tmp_path):
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as archive:
        archive.writestr("backup.json", '{"format": 1,}')
    with pytest.raises(LeaderboardError, match=r"not a whole backup: backup\.json: .*trailing comma"):
        restore(tmp_path / "site.zip")


@pytest.mark.parametrize("name", ["run", "run.zip", "run.tar.gz"])
def test_an_export_to_a_full_disk_names_its_target_and_leaves_nothing(output_folder, monkeypatch, name):
    monkeypatch.setattr("pathlib.Path.write_bytes", fail_with_full_disk)
    with pytest.raises(CommandError, match=f"{name} could not be written: No space left"):
        site.command("export_results", "run", "--output", output_folder / name)
    assert list(output_folder.iterdir()) == []
