"""A team sees nothing that is hidden, and cannot claim what belongs to others."""

import pytest

from leaderboard.models import (
    Run,
    Strike,
    Task,
    Upload,
)
from tests.support import files, site
from tests.support.drafts import link_id_of
from tests.support.real import GRON
from tests.support.teams import browser_of, submitter

pytestmark = pytest.mark.django_db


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


def test_a_configuration_that_has_the_runs_of_others_is_not_the_teams_to_join(lab, grant, tmp_path):
    site.imported(files.run_folder(tmp_path / "public", score={GRON: 0.1}))
    part = lab.upload()
    lab.ask(part)
    assert grant(part, configuration="public").status_code == 200
    assert lab.describe(lab.upload("another"), configuration="public").status_code == 400
