"""A team learns only that the site failed, and staff read why."""

import errno
from unittest.mock import patch

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.core.errors import SITE_FAULT_FOR_TEAMS, LeaderboardError, LostFileError, SiteFaultError
from leaderboard.importing import inbox
from leaderboard.jobs import runner
from leaderboard.models import Job, SiteQuotas
from tests.support.teams import browser_of

pytestmark = pytest.mark.django_db

STORAGE_FAULT = OSError(errno.EIO, "S3 failed at store.example")


def form():
    return {"file": SimpleUploadedFile("run.zip", b"x")}


def send_and_fail(lab, route, fault):
    """Posts a file, makes the first attempt of its job raise the fault, and returns the answer's id."""
    created_id = lab.script.post(route, form()).json()["id"]
    with patch.object(inbox, "local_copy", side_effect=fault):
        runner.run(Job.objects.get().pk)
    return created_id


@pytest.mark.parametrize(
    ("fault", "detail"),
    [(STORAGE_FAULT, "store.example"), (LostFileError("missing"), "check_files"), (KeyError(), "KeyError")],
)
def test_a_fault_in_an_uploads_job(lab, script, admin_client, fault, detail):
    upload_id = send_and_fail(lab, "/api/v1/uploads/", fault)
    browser = browser_of(lab.user)
    for address, member, admin in [
        (f"/api/v1/uploads/{upload_id}/", lab.script, script),
        (f"/upload/{upload_id}/", browser, admin_client),
        ("/upload/", browser, admin_client),
    ]:
        text = member.get(address).text
        assert SITE_FAULT_FOR_TEAMS in text
        assert detail not in text
        assert detail in admin.get(address).text


@pytest.mark.parametrize(
    ("fault", "shown"),
    [(SiteFaultError("The cause."), SITE_FAULT_FOR_TEAMS), (LeaderboardError("The cause."), "The cause.")],
)
def test_an_evaluation_tells_its_team_only_the_causes_in_the_input(lab, script, fault, shown):
    SiteQuotas.objects.create(evaluations=1)
    route = "/api/v1/evaluations/"
    evaluation_id = send_and_fail(lab, route, fault)
    for client, error in [(lab.script, shown), (script, "The cause.")]:
        assert client.get(f"{route}{evaluation_id}/").json()["errors"] == [error]
        assert client.get(route).json()["results"][0]["errors"] == [error]


def test_a_file_that_cannot_be_stored(lab):
    with patch.object(default_storage, "save", side_effect=STORAGE_FAULT):
        answer = lab.script.post("/api/v1/uploads/", form())
        html = browser_of(lab.user).post("/upload/", form(), follow=True).text
    assert (answer.status_code, answer.json()["detail"]) == (503, SITE_FAULT_FOR_TEAMS)
    assert SITE_FAULT_FOR_TEAMS in html
    assert "store.example" not in html


def test_a_cause_that_the_api_hides_from_a_team_is_logged(lab):
    with (
        patch.object(default_storage, "save", side_effect=LostFileError("missing")),
        patch("leaderboard.api.errors.logger") as logger,
    ):
        answer = lab.script.post("/api/v1/uploads/", form())
    assert answer.json()["detail"] == SITE_FAULT_FOR_TEAMS
    assert "A stored file is missing." in str(logger.error.call_args)
