"""A team's published run states its number of uploads and of feedback calls."""

import pytest
from django.contrib.auth.models import AnonymousUser

from leaderboard.models import (
    Board,
    QuotaUse,
    Run,
    UploadedRun,
    UploadPart,
)
from leaderboard.queries.lookups import find_run
from tests.support import files, site
from tests.support.drafts import link_id_of
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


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
