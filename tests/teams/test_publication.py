"""A team completes its checklist and asks for publication, and an admin answers."""

import shlex
from pathlib import Path
from urllib.parse import urlencode

import pytest
from programbench.cli.main import app
from typer.main import get_command

from leaderboard.models import (
    PublicationRequest,
    Revision,
    Run,
    SiteState,
    UploadPart,
)
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.labs import ATTESTED, SET_UP, Lab
from tests.support.real import GRON, SEQTK
from tests.support.teams import browser_of

pytestmark = pytest.mark.django_db

ASK = "Ask for publication"


def test_only_an_admin_publishes_and_only_when_asked(lab, grant, tmp_path):
    version = SiteState.current_data_version()
    part = lab.upload()
    archive = lab.folder / "ours.zip"
    for option in ({"publish": True}, {"submitter": "Rival Lab"}, {"strikes": "apply"}):
        assert lab.send(archive, **option).status_code == 403
    assert "has no waiting request" in grant(part).text
    lab.ask(part)
    assert lab.script.post(f"/api/v1/uploads/{part.upload_id}/publish/").status_code == 403
    assert lab.script.post(f"/api/v1/drafts/{part.pk}/return/", {"reason": "No."}).status_code == 403
    browser_of(lab.user).post(part.upload.get_absolute_url(), {"action": "publish"})
    assert not Run.objects.filter(pk="ours").exists()
    assert SiteState.current_data_version() == version
    assert grant(part).status_code == 200
    assert Run.objects.get(pk="ours").configuration.submitter == "Example Lab"


def test_a_request_needs_the_set_up_and_attestations_that_agree_with_it(lab, grant):
    part = lab.upload()
    assert "rest of the set-up: attempts." in lab.ask(part, attempts=None).text
    assert "not attested: The run may be" in lab.ask(part, consent=False).text
    assert "says otherwise" in lab.ask(part, internet=True).text
    assert lab.describe(part, time_limit_hours="nan").status_code == 400
    assert lab.checklist(part)["description"]["internet"] is None
    assert lab.ask(part, internet=True, no_internet=False).status_code == 200
    grant(part)
    assert Run.objects.get(pk="ours").configuration.departures == ["internet access"]


def test_a_departure_that_the_team_denies_is_a_warning_in_the_queue(lab, admin_client):
    about = files.manifest("ours") | {"setup": {"internet": True}}
    part = lab.upload_folder(files.run_folder(lab.folder / "ours", about=about, score={GRON: 0.5}))
    # This is the form in which curl sends the request.
    body = urlencode(SET_UP | ATTESTED).lower()
    sent = lab.script.post(f"/api/v1/drafts/{part.pk}/request/", body, "application/x-www-form-urlencoded")
    warning = "The stated set-up leaves out what the files show: internet access."
    assert warning in sent.json()["warnings"]
    assert warning in Tab.open(admin_client, "/manage/review/").text
    assert "Published as" in Tab.open(admin_client, part.upload.get_absolute_url()).click("Publish").text


def test_a_request_freezes_the_draft_until_it_is_taken_back(lab):
    part = lab.upload()
    sent = lab.ask(part).json()
    assert lab.ask(part).json() == sent
    assert lab.describe(part, model="Other").status_code == 400
    assert lab.script.delete(f"/api/v1/uploads/{part.upload_id}/").status_code == 400
    assert lab.script.delete(f"/api/v1/drafts/{part.pk}/request/").status_code == 204
    assert lab.describe(part, model="Other").json()["description"]["model"] == "Other"
    assert lab.script.delete(f"/api/v1/uploads/{part.upload_id}/").status_code == 204


def test_a_request_is_sent_returned_sent_again_and_granted_on_the_pages(lab, admin_client):
    part = lab.upload()
    tab = lab.tab(part).click(ASK, model="Next <b>", consent="on")
    assert "nothing was sent yet" in tab.text
    assert tab.values(ASK)["consent"] == "on"
    typed = SET_UP | ATTESTED
    assert "It waits for an admin" in tab.click(ASK, **typed).text
    assert "already been sent" in tab.click(ASK, **typed).text
    assert "has changed since" in tab.click("Save", model="Late").text

    assert "ours Example Lab" in Tab.open(admin_client, "/manage/review/").text
    admin_tab = Tab.open(admin_client, part.upload.get_absolute_url())
    assert "Example Lab asks for publication" in admin_tab.text
    admin_tab = admin_tab.click("Update the preview", model="Admin’s name")
    assert "Admin’s name" not in lab.tab(part).text
    admin_tab.click("Return it", reason="Add the <trajectories>.")
    tab = lab.tab(part)
    assert "Add the &lt;trajectories&gt;." in tab.html
    assert tab.values(ASK)["model"] == "Next <b>"
    assert "has no waiting request" in Tab.open(admin_client, part.upload.get_absolute_url()).text

    tab.click(ASK, **ATTESTED)
    assert "has changed since" in admin_tab.click("Publish").text
    assert not Run.objects.filter(pk="ours").exists()
    Tab.open(admin_client, part.upload.get_absolute_url()).click("Publish")
    assert Run.objects.get(pk="ours").configuration.model == "Next <b>"
    assert PublicationRequest.objects.get().state == "published"
    assert "Published as ours" in lab.tab(part).text


def test_the_registry_commands_are_those_of_the_installed_package(lab):
    commands = lab.checklist(lab.upload())["registry_commands"]
    subcommands = get_command(app).commands["submit"].commands
    assert len(commands) == 4
    for command in commands:
        program, group, name, *arguments = shlex.split(command)
        assert (program, group) == ("programbench", "submit")
        # Making the context parses the arguments, and runs nothing.
        assert Path("ours") in subcommands[name].make_context(name, arguments).params.values()


def test_the_page_of_a_published_upload_shows_what_was_attested(lab, grant):
    part = lab.upload()
    lab.ask(part, internet=True, no_internet=False)
    grant(part)
    text = lab.tab(part).text
    assert "The agent had no access to the tests." in text
    assert "The agent had no internet access." not in text


def test_a_team_cannot_erase_what_it_attested(lab, grant):
    part = lab.upload()
    lab.ask(part)
    grant(part)
    address = f"/api/v1/uploads/{part.upload_id}/"
    assert "only an admin can discard" in lab.script.delete(address).text
    other_part = lab.upload("other")
    UploadPart.objects.filter(pk=other_part.pk).update(upload=part.upload)
    assert lab.script.delete(address).status_code == 204
    assert list(UploadPart.objects.all()) == [part]
    assert not Revision.objects.filter(run=None).exists()
    assert "consent" in PublicationRequest.objects.get().attestations


def test_another_upload_stops_a_request_but_loses_no_edit(lab):
    part = lab.upload()
    tab = lab.tab(part)
    other_tab = lab.tab(part)
    lab.upload("second")
    assert "Saved." in other_tab.click("Save").text
    tab = tab.click(ASK, model="Typed", **SET_UP, **ATTESTED)
    assert "Your team has uploaded a run" in tab.text
    assert "That is 2 runs now" in tab.text
    assert not PublicationRequest.objects.exists()
    assert "Tested Typed in" in tab.click(ASK).text


def test_saving_keeps_the_ticks_but_attests_nothing(lab):
    part = lab.upload()
    tab = lab.tab(part).click("Save", **SET_UP, consent="on", no_tests="on")
    assert ATTESTED.keys() & tab.values(ASK).keys() == {"consent", "no_tests"}
    assert not PublicationRequest.objects.exists()
    assert "It waits for an admin" in lab.tab(part).click(ASK, behaviour_only="on", no_internet="on").text


def test_a_stale_form_keeps_what_was_typed(lab):
    part = lab.upload()
    tab = lab.tab(part)
    lab.describe(part, model="From a teammate")
    tab = tab.click("Save", model="Typed")
    assert "has changed since" in tab.text
    assert lab.checklist(part)["description"]["model"] == "From a teammate"
    tab.click("Save")
    assert lab.checklist(part)["description"]["model"] == "Typed"


def test_the_list_of_uploads_names_each_draft(lab):
    part = lab.upload(model="<Orion>")
    assert f"&lt;Orion&gt;, draft {part.pk}" in browser_of(lab.user).get("/upload/").text


def test_the_registry_commands_never_name_anothers_run(lab, tmp_path):
    site.imported(files.run_folder(tmp_path / "ours", score={GRON: 0.1}))
    commands = lab.checklist(lab.upload())["registry_commands"]
    assert commands[1] == "programbench submit verify ./YOUR_RUN_ID"


def test_the_checklist_counts_the_cost_of_a_task_that_has_no_score(lab, tmp_path):
    folder = files.run_folder(tmp_path / "ours", score={GRON: 0.5}, cost={GRON: 1, SEQTK: 2})
    assert "The files have costs for 2 of 200 tasks." in lab.tab(lab.upload_folder(folder)).text


@pytest.mark.parametrize("is_public", [True, False])
def test_a_team_is_told_of_a_duplicate_only_if_that_is_public(tmp_path, is_public):
    site.imported(files.run_folder(tmp_path / "earlier", score={GRON: 0.5}))
    Run.objects.filter(pk="earlier").update(withdrawn=not is_public)
    lab = Lab(tmp_path)
    warnings = lab.checklist(lab.upload(score=0.5))["warnings"]
    assert any("identical to those of earlier" in warning for warning in warnings) is is_public


def test_a_draft_loses_its_verification_only_if_its_board_changes(lab):
    part = lab.upload()
    Revision.objects.filter(pk=part.draft_id).update(evidence="reproduced")
    assert lab.describe(part, board="official").status_code == 200
    assert Revision.objects.get(pk=part.draft_id).evidence == "reproduced"
    assert lab.describe(part, board="easy").status_code == 200
    assert Revision.objects.get(pk=part.draft_id).evidence == "task_scores"
