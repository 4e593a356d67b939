"""An upload's preview shows its findings, and takes verdicts on them."""

import re

import pytest

from leaderboard.jobs import runner
from leaderboard.models import ConductVerdict, Event, PublicationRequest, Upload
from leaderboard.web.staff.form_tokens import STALE_NOTE
from tests.support import files, site
from tests.support.findings import (
    DOWNLOAD,
    NOTHING_WRONG,
    folder_with_trajectories,
    plant,
    queue_count,
    verdicts_in_api,
)
from tests.support.forms import Tab
from tests.support.real import GRON
from tests.support.teams import submitter

pytestmark = pytest.mark.django_db


@pytest.fixture
def preview_url(tmp_path):
    """Uploads a run that has a README and one finding, and returns the address of its preview."""
    folder = folder_with_trajectories(tmp_path)
    files.write(folder / "README.md", "Our <i>proxy</i> blocks\r\nthe network.".encode("utf-16"))
    upload = site.uploaded(files.packed(folder))
    plant(DOWNLOAD)
    return upload.get_absolute_url()


def test_the_preview_claims_nothing_until_the_files_are_checked(admin_client, tmp_path):
    folder = files.add_trajectory(files.scored_folder(tmp_path / "run", 0.5))
    with files.packed(folder).open("rb") as file:
        admin_client.post("/upload/", {"file": file})
    upload = Upload.objects.get()
    runner.run(upload.job_id)
    text = Tab.open(admin_client, upload.get_absolute_url()).text
    assert "still being checked" in text
    assert NOTHING_WRONG not in text

    site.work()
    text = Tab.open(admin_client, upload.get_absolute_url()).text
    assert "still being checked" not in text
    assert NOTHING_WRONG in text

    plant(DOWNLOAD)
    assert NOTHING_WRONG not in Tab.open(admin_client, upload.get_absolute_url()).text


def test_the_preview_names_a_file_that_no_rule_could_read(admin_client, tmp_path):
    folder = files.scored_folder(tmp_path / "run", 0.5)
    files.write(folder / GRON / "submission.tar.gz", "This is no archive.")
    text = Tab.open(admin_client, site.uploaded(files.packed(folder)).get_absolute_url()).text
    assert f"1 file could not be read, so no rule saw it The solution of {GRON}: " in text
    assert NOTHING_WRONG not in text


def test_the_preview_names_a_trajectory_that_was_checked_only_in_part(tmp_path, admin_client):
    replies = [
        {"role": "assistant", "extra": {"actions": [{"command": command}]}} for command in ("ls", "if then")
    ]
    folder = files.scored_folder(tmp_path / "run", 0.5)
    files.write(folder / GRON / "traj.json", {"messages": [*replies, None]})
    text = Tab.open(admin_client, site.uploaded(files.packed(folder)).get_absolute_url()).text
    assert f"1 trajectory could be checked only in part {GRON}: 1 of 2 commands could not be parsed" in text
    assert "This leaves out 1 message that could not be read" in text
    assert NOTHING_WRONG not in text


def test_the_preview_shows_findings_beside_the_readme(preview_url, admin_client):
    tab = Tab.open(admin_client, preview_url)
    assert "Uses the network · Step 1" in tab.text
    assert "The submitter’s README Our <i>proxy</i> blocks the network." in tab.text
    step_url = re.search(r'href="([^"]+)">Step 1', tab.html)[1]
    assert "I will look." in Tab.open(admin_client, step_url).text
    assert queue_count(admin_client) == 1


@pytest.mark.parametrize(
    ("path", "is_shown"), [("run/README.md", True), ("readme.txt", True), (f"run/{GRON}/README.md", False)]
)
def test_the_readme_of_a_run_that_was_packed_with_its_folder(tmp_path, admin_client, path, is_shown):
    files.run_folder(tmp_path / "archive" / "run", {GRON: files.records()})
    files.write(tmp_path / "archive" / path, "It had no network.")
    upload = site.uploaded(files.packed(tmp_path / "archive"))
    assert ("It had no network." in Tab.open(admin_client, upload.get_absolute_url()).text) is is_shown


def test_a_teams_findings_are_queued_only_while_its_request_waits(preview_url, admin_client):
    Upload.objects.update(team=submitter().membership.team)
    assert queue_count(admin_client) == 0
    assert "Uses the network" not in Tab.open(admin_client, "/manage/review/").text
    assert "Uses the network" in Tab.open(admin_client, preview_url).text
    PublicationRequest.objects.create(part=Upload.objects.get().parts.get())
    assert queue_count(admin_client) == 2
    PublicationRequest.objects.update(state=PublicationRequest.State.RETURNED)
    assert queue_count(admin_client) == 0


def test_a_share_link_shows_no_finding(preview_url, admin_client, client):
    Tab.open(admin_client, preview_url).click("Make a link")
    link = Upload.objects.get().parts.get().share_link.get_absolute_url()
    assert "Conduct" not in Tab.open(client, link).text
    assert client.get(f"/api/v1{link}findings/").status_code == 401
    assert verdicts_in_api(admin_client, link.split("/")[2]) == [None]


def test_a_drafts_disqualification_takes_effect_when_it_is_published(preview_url, admin_client, api):
    stale_tab = Tab.open(admin_client, preview_url)
    tab = Tab.open(admin_client, preview_url).click("Disqualify the task", reason="It fetched the source.")
    assert tab.address.startswith(preview_url)
    assert f"An admin’s verdict disqualifies this run on {GRON}." in tab.text
    assert not Event.objects.filter(kind=Event.Kind.DISQUALIFIED).exists()
    assert "This run has a new warning." in stale_tab.click("Publish").text

    tab.click("Publish")
    assert site.result().score == 0
    assert Event.objects.get(kind=Event.Kind.DISQUALIFIED).reason == "It fetched the source."
    assert api("runs/run/")["review"] == {"tasks_reviewed": 1, "tasks_disqualified": 1}


def test_a_verdict_on_a_draft_changes_no_public_etag(preview_url, admin_client, client):
    etag = client.get("/")["ETag"]
    tab = Tab.open(admin_client, preview_url).click("Disqualify the task", reason="It fetched the source.")
    tab.click("Undo the disqualification").click("Dismiss", reason="The proxy refused it.")
    assert ConductVerdict.objects.get().kind == ConductVerdict.Kind.DISMISSED
    assert client.get("/")["ETag"] == etag


def test_a_public_run_with_the_drafts_file_counts_only_what_is_settled_for_it(
    preview_url, admin_client, tmp_path, api
):
    site.imported(folder_with_trajectories(tmp_path, "public", failing=2))
    tab = Tab.open(admin_client, preview_url).click("Disqualify the task", reason="It fetched the source.")
    assert verdicts_in_api(admin_client, "public") == [None]
    assert api("runs/public/")["review"] == {"tasks_reviewed": 0, "tasks_disqualified": 0}

    tab.click("Undo the disqualification").click("Dismiss", reason="The proxy refused it.")
    assert verdicts_in_api(admin_client, "public") == ["dismissed"]
    assert api("runs/public/")["review"] == {"tasks_reviewed": 1, "tasks_disqualified": 0}


def test_a_drafts_disqualification_can_be_undone(preview_url, admin_client):
    tab = Tab.open(admin_client, preview_url).click("Disqualify the task", reason="It fetched the source.")
    tab.click("Undo the disqualification").click("Publish")
    assert site.result().score > 0
    assert verdicts_in_api(admin_client) == [None]


def test_a_preview_that_was_published_meanwhile_gives_no_verdict(preview_url, admin_client):
    stale_tab = Tab.open(admin_client, preview_url)
    Tab.open(admin_client, preview_url).click("Publish")
    assert STALE_NOTE in stale_tab.click("Disqualify the task", reason="It fetched the source.").text
    assert site.result().score > 0
