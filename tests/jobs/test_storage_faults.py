"""A failed disk, S3 or database is not the input's fault, so the job that meets it is tried again."""

import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import InterfaceError, OperationalError

from leaderboard.core.errors import as_storage_error
from leaderboard.core.problems import Code
from leaderboard.formats import bundle
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.sync_schedule import start_sync
from leaderboard.jobs import runner
from leaderboard.models import Job, Run, Upload, blobs
from tests.support import files
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def fill_the_disk(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("module", "step", "message"),
    [
        (blobs, "save_bundle", "The files could not be stored: No space left on device."),
        (bundle, "write_blob", "run.zip could not be unpacked: No space left on device."),
    ],
)
def test_an_upload_is_checked_again_after_a_full_disk(monkeypatch, tmp_path, module, step, message):
    archive = files.packed(files.run_folder(tmp_path / "run", score={GRON: 1}))
    upload = uploads.receive(SimpleUploadedFile("run.zip", archive.read_bytes()), None, ImportOptions())
    with monkeypatch.context() as patch:
        patch.setattr(module, step, fill_the_disk)
        runner.run(upload.job_id)
    assert Job.objects.values_list("state", "errors").get() == ("queued", [message])
    runner.run(upload.job_id)
    assert Upload.objects.get().state == "ready"


@pytest.mark.parametrize(
    ("error", "states"),
    [
        (OperationalError, ["queued", "queued", "failed"]),
        (InterfaceError, ["queued", "queued", "failed"]),
        (ValueError, ["failed", "failed", "failed"]),
    ],
)
def test_a_job_that_loses_its_database_gets_three_attempts_and_a_bug_gets_one(monkeypatch, error, states):
    def fail(job, lease):
        raise error

    monkeypatch.setattr(runner, "_call_handler", fail)
    job = start_sync()
    for state in states:
        runner.run(job.pk)
        assert Job.objects.get().state == state


def test_a_sync_is_tried_again_and_does_not_call_the_entry_broken(monkeypatch, settings, tmp_path):
    files.run_folder(tmp_path / "registry/submissions/run", score={GRON: 1})
    settings.LEADERBOARD_REGISTRY = str(tmp_path / "registry")
    job = start_sync()
    with monkeypatch.context() as patch:
        patch.setattr(blobs, "save_bundle", fill_the_disk)
        runner.run(job.pk)
    assert Job.objects.get().state == "queued"
    assert not Run.objects.filter(pk="run").exists()
    runner.run(job.pk)
    assert Job.objects.get().output[0] == "Imported run"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (OSError(errno.ENOSPC, "Full"), Code.DISK_FULL),
        (OSError(errno.EDQUOT, "Over quota"), Code.DISK_FULL),
        (OSError(errno.EIO, "S3 failed"), Code.STORAGE_FAILED),
        (OSError(errno.EROFS, "Read-only"), Code.STORAGE_FAILED),
        (OSError(errno.ENOENT, "Missing"), None),
        (OSError(errno.ECONNREFUSED, "Refused"), None),
        (ValueError("A bug"), None),
    ],
)
def test_which_errors_are_faults_of_storage(error, code):
    storage_error = as_storage_error(error, "It failed")
    assert (storage_error.code if storage_error else None) == code
