"""A team uploads a run and asks for its publication, and an admin answers."""

import shlex
from pathlib import Path
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.files.uploadedfile import SimpleUploadedFile
from programbench.cli.main import app
from typer.main import get_command

from leaderboard.models import (
    Board,
    PublicationRequest,
    QuotaUse,
    Revision,
    Run,
    SiteState,
    Strike,
    Task,
    Upload,
    UploadedRun,
    UploadPart,
)
from leaderboard.queries.lookups import find_run
from tests.support import files, site
from tests.support.drafts import link_id_of
from tests.support.forms import Tab
from tests.support.real import GRON, SEQTK
from tests.support.teams import browser_of, script_of, submitter

pytestmark = pytest.mark.django_db

SET_UP = {
    "time_limit_hours": 6,
    "attempts": 1,
    "custom_prompt": False,
    "internet": False,
    "test_feedback": False,
}
ATTESTED = dict.fromkeys(("behaviour_only", "no_internet", "no_tests", "consent"), True)
ASK = "Ask for publication"


class Lab:
    """A team's member, who works through the API."""

    def __init__(self, folder, username="member", team="Example Lab"):
        self.folder = folder / username
        self.user = submitter(username, team)
        self.script = script_of(self.user)

    def send(self, path, **options):
        file = SimpleUploadedFile(path.name, path.read_bytes())
        response = self.script.post("/api/v1/uploads/", {"file": file, **options})
        site.work()
        return response

    def upload(self, name="ours", score=0.5, **options):
        folder = files.run_folder(self.folder / name, score={GRON: score})
        return self.upload_folder(folder, **options)

    def upload_folder(self, folder, **options):
        return UploadPart.objects.get(upload=self.send(files.packed(folder), **options).json()["id"])

    def checklist(self, part):
        return self.script.get(f"/api/v1/drafts/{part.pk}/").json()

    def describe(self, part, **values):
        return self.script.patch(f"/api/v1/drafts/{part.pk}/", values, "application/json")

    def ask(self, part, **values):
        body = SET_UP | ATTESTED | values
        return self.script.post(f"/api/v1/drafts/{part.pk}/request/", body, "application/json")

    def tab(self, part):
        return Tab.open(browser_of(self.user), part.upload.get_absolute_url())


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def rival(tmp_path):
    return Lab(tmp_path, "rival", "Rival Lab")


@pytest.fixture
def grant(script):
    def publish(part, **options):
        return script.post(f"/api/v1/uploads/{part.upload_id}/publish/", options, "application/json")

    return publish


def test_a_team_sees_only_its_own_uploads(lab, rival, client):
    part = lab.upload()
    page = part.upload.get_absolute_url()
    progress = f"/manage/jobs/{part.upload.job_id}/"
    browser = browser_of(rival.user)
    assert client.get("/upload/")["Location"] == "/login/?next=/upload/"
    assert page in browser_of(submitter("teammate")).get("/upload/").text
    assert page not in browser.get("/upload/").text
    assert browser_of(lab.user).get(progress).json()["finished"]
    assert rival.script.get("/api/v1/uploads/").json()["results"] == []
    assert lab.ask(part).status_code == 200
    assert len(lab.script.get("/api/v1/requests/").json()["results"]) == 1
    assert rival.script.get("/api/v1/requests/").json()["results"] == []
    refused = [
        browser.get(page),
        browser.get(progress),
        browser.post(page, {"action": "discard"}),
        browser.post(page, {"action": "take-back"}),
        rival.script.get(f"/api/v1{page.replace('upload', 'uploads')}"),
        rival.script.delete(f"/api/v1/uploads/{part.upload_id}/"),
        rival.script.get(f"/api/v1/drafts/{part.pk}/"),
        rival.script.delete(f"/api/v1/drafts/{part.pk}/request/"),
        rival.describe(part, model="Theirs"),
        rival.ask(part),
    ]
    assert {response.status_code for response in refused} == {404}


def test_only_an_admin_publishes_and_only_when_asked(lab, grant, tmp_path):
    version = SiteState.current_data_version()
    part = lab.upload()
    archive = lab.folder / "ours.zip"
    for option in ({"publish": True}, {"submitter": "Rival Lab"}, {"strikes": "apply"}):
        assert lab.send(archive, **option).status_code == 403
    assert "has not asked" in grant(part).text
    lab.ask(part)
    assert lab.script.post(f"/api/v1/uploads/{part.upload_id}/publish/").status_code == 403
    assert lab.script.post(f"/api/v1/drafts/{part.pk}/return/", {"reason": "No."}).status_code == 403
    browser_of(lab.user).post(part.upload.get_absolute_url(), {"action": "publish"})
    assert not Run.objects.filter(pk="ours").exists()
    assert SiteState.current_data_version() == version
    assert grant(part).status_code == 200
    assert Run.objects.get(pk="ours").configuration.submitter == "Example Lab"


def test_a_hidden_board_or_configuration_is_refused_as_a_missing_one_is(lab, tmp_path):
    site.board("secret", [GRON], public=False)
    site.board("invented", [GRON], simulated=True)
    site.imported(files.run_folder(tmp_path / "public", score={GRON: 0.1}))
    site.imported(files.run_folder(tmp_path / "hidden", score={GRON: 0.2}), board="secret")
    part = lab.upload()
    for name, values in {"board": ("secret", "invented"), "configuration": ("public", "hidden")}.items():
        missing = lab.describe(part, **{name: "nothing"})
        assert missing.status_code == 400
        for value in values:
            assert lab.describe(part, **{name: value}).json() == missing.json()
            assert lab.send(lab.folder / "ours.zip", **{name: value}).json() == missing.json()


def test_nothing_that_a_team_sees_depends_on_a_hidden_run(lab, grant, tmp_path):
    part = lab.upload()

    def seen():
        upload = lab.script.get(f"/api/v1/uploads/{part.upload_id}/").json()
        return upload, lab.checklist(part), lab.tab(part).text

    before = seen()
    site.board("secret", [GRON], public=False)
    site.imported(lab.folder / "ours", board="secret")
    assert seen() == before
    assert lab.ask(part).status_code == 200
    assert "ours is not a run of Example Lab" in grant(part).text
    assert grant(part, id="renamed").json()["run"] == "renamed"


def test_a_task_on_no_public_board_is_unknown_to_a_team(lab):
    other_task = next(task for task in files.all_tasks() if task != GRON)
    Task.objects.get(pk=other_task).boards.clear()
    part = lab.upload_folder(files.run_folder(lab.folder / "ours", score={GRON: 0.5, other_task: 1}))
    assert [result.task_id for result in part.draft.results.all()] == [GRON]


def test_files_cannot_be_simulated_or_carry_strikes(lab, grant):
    simulated = files.manifest() | {"simulated": True}
    lab.send(files.packed(files.run_folder(lab.folder / "made-up", about=simulated, score={GRON: 1})))
    assert "only real ones" in Upload.objects.get().errors[0]

    folder = files.run_folder(lab.folder / "ours", {GRON: files.records(failing=1)})
    files.write(folder / "corrections.json", {"strikes": {GRON: {files.counted()[0]: "Unfair."}}})
    part = lab.upload_folder(folder)
    assert "strikes in its files are left out" in lab.checklist(part)["warnings"][-1]
    lab.ask(part)
    assert grant(part, strikes="apply").status_code == 200
    assert not Strike.objects.exists()


def test_a_team_may_replace_only_its_own_run(lab, rival, grant, api):
    first = lab.upload()
    lab.ask(first)
    grant(first)
    Run.objects.get(pk="ours").former_ids.create(id="earlier")
    theirs = rival.upload(score=0.9)
    for run_id in ("ours", "earlier"):
        assert "not your team’s" in rival.ask(theirs, id=run_id, replace=True).json()["detail"]
    assert rival.describe(theirs, configuration="ours").status_code == 400

    second = lab.upload(score=0.7)
    assert "Ask to replace" in lab.ask(second).text
    assert lab.ask(second, replace=True).status_code == 200
    assert grant(second).status_code == 200
    assert site.result("ours").score == 0.7
    assert lab.describe(lab.upload("another"), configuration="ours").status_code == 200


def test_a_teams_wish_to_replace_does_not_follow_an_admins_new_id(lab, grant, tmp_path):
    site.imported(files.run_folder(tmp_path / "public", score={GRON: 0.1}))
    first = lab.upload()
    lab.ask(first)
    grant(first)
    second = lab.upload(score=0.7)
    lab.ask(second, replace=True)
    assert "public is not a run of Example Lab" in grant(second, id="public").text
    assert site.result("public").score == 0.1


def test_a_copy_of_a_public_run_does_not_become_that_run(lab, grant, tmp_path):
    folder = files.run_folder(tmp_path / "public", score={GRON: 0.5})
    site.imported(folder)
    part = lab.upload_folder(folder)
    assert lab.ask(part).status_code == 400
    lab.ask(part, id="copy")
    assert "identical to those of public" in grant(part).text
    assert Run.objects.exclude(revision__team=None).get().id == "copy"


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


def test_the_count_has_discarded_runs_and_is_fixed_at_publication(lab, rival, grant, client):
    site.board("small", [GRON])
    rival.upload()
    lab.script.delete(f"/api/v1/uploads/{lab.upload('first', 0.1).upload_id}/")
    lab.describe(lab.upload("moved", 0.2), board="small")
    on_small_board = lab.upload("small", 0.3, board="small")
    part = lab.upload()
    assert lab.checklist(on_small_board)["team_uploads"] == 4
    assert "That is 3 runs now" in lab.tab(part).text
    lab.ask(part)
    grant(part)
    lab.upload("later")
    assert client.get("/api/v1/runs/ours/").json()["provenance"]["team_uploads"] == 3
    assert "Team’s uploads 3 runs" in site.text_of(client.get("/runs/ours/").text)


def test_feedback_on_its_tasks_marks_a_run_whatever_the_team_states(lab, rival, grant, client):
    other_task = next(task for task in files.all_tasks() if task != GRON)
    for user, task in [(lab.user, GRON), (lab.user, GRON), (lab.user, other_task), (rival.user, GRON)]:
        QuotaUse.objects.create(team=user.membership.team, kind=QuotaUse.Kind.FEEDBACK, task_id=task)
    part = lab.upload()
    assert "your team made 2 calls" in lab.tab(part).text
    sent = lab.ask(part, test_feedback=False).json()
    assert "no_tests" not in sent["request"]["attestations"]
    assert lab.ask(part, test_feedback=False).json() == sent
    grant(part)
    assert Run.objects.get(pk="ours").configuration.departures == ["test feedback"]
    assert client.get("/api/v1/runs/ours/").json()["provenance"]["feedback_calls"] == 2
    assert "Test feedback 2 calls" in site.text_of(client.get("/runs/ours/").text)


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


def test_a_draft_is_counted_for_the_board_of_the_run_that_it_would_replace(lab, grant):
    site.board("small", [GRON])
    first = lab.upload(board="small")
    lab.ask(first)
    grant(first)
    lab.upload(score=0.6)
    assert UploadedRun.objects.count_for(first.upload.team, Board.objects.get(pk="official")) == 0
    assert UploadedRun.objects.count_for(first.upload.team, Board.objects.get(pk="small")) == 2


def test_a_discarded_drafts_number_can_be_used_again_as_it_is_after_a_restore(lab):
    discarded = lab.upload("discarded")
    lab.script.delete(f"/api/v1/uploads/{discarded.upload_id}/")
    part = lab.upload()
    UploadedRun.objects.filter(part=part).delete()
    UploadPart.objects.filter(pk=part.pk).update(id=discarded.pk)
    assert lab.ask(discarded).json()["team_uploads"] == 2


def test_an_admins_edits_never_reach_the_teams_view_of_its_draft(lab, grant, script, client):
    part = lab.upload()
    assert "only they may edit it" in grant(part, draft=True, model="Codename").text
    lab.ask(part)
    grant(part, draft=True, model="Codename")
    address = f"/api/v1/runs/{part.run_id_as_draft}/"
    assert "Codename" in script.get(address).text
    for response in (lab.script.get(address), client.get(f"/api/v1/runs/{link_id_of(part)}/")):
        assert response.status_code == 200
        assert "Codename" not in response.text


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


def test_a_configuration_that_has_the_runs_of_others_is_not_the_teams_to_join(lab, grant, tmp_path):
    site.imported(files.run_folder(tmp_path / "public", score={GRON: 0.1}))
    part = lab.upload()
    lab.ask(part)
    assert grant(part, configuration="public").status_code == 200
    assert lab.describe(lab.upload("another"), configuration="public").status_code == 400


def test_the_feedback_mark_is_on_the_draft_and_outlasts_fuller_files(lab, grant, client, tmp_path):
    QuotaUse.objects.create(team=lab.user.membership.team, kind=QuotaUse.Kind.FEEDBACK, task_id=GRON)
    part = lab.upload()
    lab.describe(part, test_feedback=False)
    assert find_run(AnonymousUser(), link_id_of(part))[0].configuration.departures == ["test feedback"]
    lab.ask(part)
    grant(part)
    about = files.manifest("ours", submitter="Example Lab") | {"setup": {"test_feedback": False}}
    site.imported(files.run_folder(tmp_path / "fuller", {GRON: files.records(failing=1)}, about))
    run = Run.objects.get(pk="ours")
    assert run.revisions.count() == 2
    assert run.configuration.departures == ["test feedback"]
    assert (run.revision.team_uploads, run.revision.feedback_calls) == (1, 1)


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
