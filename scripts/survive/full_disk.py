"""Uploads a run to a site on a small disk of its own, with a different amount of free space each time."""

import shutil
import subprocess
from contextlib import contextmanager, suppress
from http import HTTPStatus

import pytest

from scripts.survive.admin import SITE_VARIABLES, Admin, new_session
from scripts.survive.runs import full_size_results
from tests.support.processes import Site, wait_for

# These range from nothing to enough, so that the disk fills at different stages of an upload.
FREE_KIBIBYTES = (0, 100, 1000, 2500, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000)
UNFINISHED_JOBS_SQL = "SELECT 1 FROM leaderboard_job WHERE state IN ('queued', 'running')"
RUN_ID = "run"


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder])
    if mount.returncode != 0:
        pytest.skip("needs to mount a tmpfs, as root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def nearly_full(disk, free_bytes):
    """Fills all but `free_bytes` of the disk, until the block ends."""
    filler_path = disk / "filler"
    with filler_path.open("wb", buffering=0) as filler:
        # An unbuffered write stores as much as fits, and returns how much that was.
        written_bytes = filler.write(bytes(shutil.disk_usage(disk).total))
        filler.truncate(written_bytes - free_bytes)
    try:
        yield
    finally:
        filler_path.unlink()


def upload_to_full_disk(disk, results_zip, free_bytes):
    """Returns what became of the upload on the full disk. With space again, the run must get published."""
    site = Site(disk, **SITE_VARIABLES, LEADERBOARD_LEASE_SECONDS="4")
    with site.serving("--no-sample") as server:
        admin = Admin(site, server.url, results_zip)
        rows_before = admin.standings()["results"]
        with nearly_full(disk, free_bytes):
            response = admin.try_upload(RUN_ID)
            # The wait may time out: a job that cannot even record its failure ends only once there is space.
            with suppress(AssertionError):
                wait_for(lambda: not site.query(UNFINISHED_JOBS_SQL), seconds=10)
            for path in ("/", "/tasks/", "/api/v1/runs/", "/healthz"):
                assert new_session().get(server.url + path).ok, path

        if response.status_code == HTTPStatus.ACCEPTED:
            upload_id = response.json()["id"]
            upload = admin.wait_for_end(upload_id)
            first_outcome = " ".join([upload["state"], *upload["errors"]])
            if upload["state"] == "failed":
                assert admin.standings()["results"] == rows_before
                admin.retry_upload(upload_id)
        else:
            assert response.status_code == HTTPStatus.SERVICE_UNAVAILABLE, response.text
            first_outcome = f"refused with {response.status_code}. {response.json()['detail']}"
            upload_id = admin.upload(RUN_ID)

        assert admin.wait_for_end(upload_id)["state"] == "published"
        admin.assert_published_once([RUN_ID])
        assert len(admin.standings()["results"]) == len(rows_before) + 1
    site.run("check_scores")
    return first_outcome


def main(scratch):
    results_zip = full_size_results(scratch)
    for kibibytes in FREE_KIBIBYTES:
        with small_disk(scratch / f"disk-{kibibytes}") as disk:
            outcome = upload_to_full_disk(disk, results_zip, free_bytes=kibibytes * 1024)
            print(f"{kibibytes:,} KiB free: {outcome}")
