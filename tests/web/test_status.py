import errno
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from leaderboard.jobs import job_queue
from leaderboard.jobs.worker_row import WorkerRowWriter
from leaderboard.models import SiteState, Upload, Worker
from tests.support import files, services, site
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture
def status(admin_client):
    return lambda: site.text_of(admin_client.get("/manage/status/").text)


def test_staff_see_queues_workers_and_failures(status, tmp_path):
    site.uploaded(files.write(tmp_path / "score.json", "{"))
    job_queue.enqueue("evaluate_task")
    WorkerRowWriter(["imports"], 2).renew()
    assert "Imports 1 0 0 – Evaluations 0 0 1 0 minutes" in status()
    assert ["No worker takes imports" in status(), "No worker takes evaluations" in status()] == [False, True]
    assert "Check upload score.json is cut off" in status()

    Worker.objects.update(seen=timezone.now() - timedelta(minutes=2))
    assert "silent" in status()
    assert "No worker takes imports" in status()


def test_a_worker_reports_that_it_has_no_engine(status, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    WorkerRowWriter(["evaluations"], 1).renew()
    assert "none No Docker engine answered" in status()


@pytest.mark.sqlite_only
def test_a_workers_engine_counts_on_a_web_host_that_has_none(status, admin_client, monkeypatch, tmp_path):
    services.docker_engine()
    WorkerRowWriter(["evaluations"], 1).renew()
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    assert "of memory" in status()
    assert "No Docker engine" not in admin_client.get("/evaluations/").text


@pytest.mark.sqlite_only
def test_a_real_worker_appears_and_takes_its_leave(make_site):
    real = make_site()
    with real.start("worker", "--queue=imports") as (process, _):
        [(name,)] = wait_for(lambda: real.query("SELECT name FROM leaderboard_worker"))
        assert name.endswith(f":{process.pid}")
        process.terminate()
        process.wait()
    assert real.query("SELECT name FROM leaderboard_worker") == []


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (OperationalError("password=hunter2"), 503, "cannot use its database"),
        (OSError(errno.ENOSPC, "password=hunter2"), 503, "disk is full"),
        (ValueError("password=hunter2"), 500, "log"),
    ],
)
def test_a_failure_of_ours_names_its_kind_and_no_more(client, monkeypatch, error, code, words):
    def fail():
        raise error

    monkeypatch.setattr(SiteState, "current_data_version", fail)
    client.raise_request_exception = False
    page, route = client.get("/"), client.get("/api/v1/boards/")
    assert (page.status_code, route.status_code) == (code, code)
    assert words in page.text
    assert words in route.json()["detail"]
    assert "hunter2" not in page.text + route.text


def test_an_upload_that_cannot_be_stored_is_not_the_senders_fault(script, settings, tmp_path):
    blocked = {"location": files.write(tmp_path / "a file", "") / "files"}
    settings.STORAGES = settings.STORAGES | {"default": settings.STORAGES["default"] | {"OPTIONS": blocked}}
    response = script.post("/api/v1/uploads/", {"file": SimpleUploadedFile("score.json", b"{}")})
    assert (response.status_code, Upload.objects.count()) == (503, 0)
    assert response.json()["detail"] == "score.json could not be stored: Not a directory."
