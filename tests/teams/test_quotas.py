import errno
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.http import HttpRequest

from leaderboard.importing import uploads
from leaderboard.models import Job, QuotaUse, SiteQuotas, SiteState, Team, TeamQuotas, Upload, UploadPart
from leaderboard.teams import quotas
from tests.support import files, site
from tests.support.real import GRON
from tests.support.teams import browser_of, script_of, submitter

pytestmark = pytest.mark.django_db


def send(client, size=10, name="run.zip", address="/api/v1/uploads/"):
    return client.post(address, {"file": SimpleUploadedFile(name, b"x" * size)})


def test_a_refusal_says_when_the_oldest_upload_comes_back():
    SiteQuotas.objects.create(uploads=2)
    script = script_of(submitter())
    version = SiteState.current_data_version()
    first = send(script)
    QuotaUse.objects.update(created=F("created") - timedelta(hours=23))
    assert send(script).status_code == 202
    # Discarding an upload does not give it back.
    assert script.delete(first["Location"]).status_code == 204

    refusal = send(script)
    assert refusal.status_code == 429
    assert 3500 < int(refusal["Retry-After"]) <= 3600
    assert "quota of 2 uploads in 24 hours. Try again at" in refusal.json()["detail"]
    assert send(script_of(submitter("other", "Other Lab"))).status_code == 202

    QuotaUse.objects.update(created=F("created") - timedelta(hours=1))
    assert send(script).status_code == 202
    assert SiteState.current_data_version() == version


@pytest.mark.parametrize("address", ["/upload/", "/api/v1/uploads/"])
def test_a_refused_file_is_not_read(address, monkeypatch):
    SiteQuotas.objects.create(uploads=1, megabytes=1)
    user = submitter()
    client = script_of(user) if "api" in address else browser_of(user)
    with monkeypatch.context() as patch:
        patch.setattr(HttpRequest, "read", lambda *arguments: pytest.fail("The body was read."))
        too_large = send(client, size=2 * 2**20, address=address)
    assert too_large.status_code == 429
    assert "larger than the 1 MiB" in too_large.text

    assert send(client, address=address).status_code in (202, 302)
    monkeypatch.setattr(HttpRequest, "read", lambda *arguments: pytest.fail("The body was read."))
    assert int(send(client, address=address)["Retry-After"]) > 86_000


def test_a_team_without_room_is_told_what_to_discard():
    SiteQuotas.objects.create(megabytes=1)
    script = script_of(submitter())
    send(script_of(submitter("other", "Other Lab")), size=2**20, name="secret.zip")
    first = send(script, size=2**20 - 5, name="large.zip")

    refusal = send(script, size=6)
    assert refusal.status_code == 429
    assert "Retry-After" not in refusal
    assert "The largest: large.zip (" in refusal.text
    assert "secret" not in refusal.text
    assert Upload.objects.count() == QuotaUse.objects.count() == Job.objects.count() == 2

    script.delete(first["Location"])
    assert send(script, size=6).status_code == 202


def test_a_published_upload_takes_no_room(tmp_path):
    archive = files.packed(files.run_folder(tmp_path / "run", {GRON: files.records()}))
    with archive.open("rb") as file:
        script_of(submitter()).post("/api/v1/uploads/", {"file": file})
    site.work()
    team = Team.objects.get()
    assert quotas.storage_allowance(team).used == archive.stat().st_size
    UploadPart.objects.update(draft=None)
    assert quotas.storage_allowance(team).used == 0


@pytest.mark.parametrize(
    ("fault", "used"), [(None, 1), (KeyError("bug"), 0), (OSError(errno.ENOSPC, "No space"), 0)]
)
def test_only_the_teams_own_faults_use_up_an_upload(monkeypatch, fault, used):
    def fail(*arguments, **options):
        raise fault

    if fault:
        monkeypatch.setattr(uploads, "parsed_files", fail)
    send(script_of(submitter()))
    site.work()
    assert Upload.objects.get().state == "failed"
    assert quotas.daily_allowance(Team.objects.get(), quotas.Kind.UPLOAD).used == used


def test_an_admin_sets_quotas_and_the_team_sees_what_is_left(admin_client):
    user = submitter()
    form_address = admin_client.get("/admin/leaderboard/sitequotas/").url
    assert 'name="uploads" value="20"' in admin_client.get(form_address).text
    defaults = {"uploads": 5, "megabytes": 2048, "evaluations": 0, "challenges": 0, "feedback": 1}
    assert admin_client.post(form_address, defaults).status_code == 302
    team_address = "/admin/leaderboard/team/example-lab/change/"
    assert "default, which is 2,048" in admin_client.get(team_address).text
    team_form = {
        "name": "Example Lab",
        "memberships-TOTAL_FORMS": 0,
        "memberships-INITIAL_FORMS": 0,
        "form-TOTAL_FORMS": 1,
        "form-INITIAL_FORMS": 0,
        "form-0-challenges": 7,
    }
    formset = admin_client.get(team_address).context["inline_admin_formsets"][1].formset
    team_form = {name.replace("form-", f"{formset.prefix}-"): value for name, value in team_form.items()}
    assert admin_client.post(team_address, team_form).status_code == 302
    assert TeamQuotas.objects.get().uploads is None

    send(script_of(user))
    text = site.text_of(browser_of(user).get("/account/").text)
    assert "Uploads 4 left of 5 a day Evaluations Not allowed Challenges 7 left of 7 a day" in text


def test_staff_have_no_quotas(admin_client):
    SiteQuotas.objects.create(uploads=0)
    assert send(script_of(submitter())).status_code == 403
    assert send(admin_client).status_code == 202
