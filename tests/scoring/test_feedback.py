"""Feedback from tests, and the evaluations and challenges of submitters."""

import json
import os
import re
import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Job, PublicationRequest, Revision, SiteQuotas, SiteState, Team, Upload
from leaderboard.queries.draft_options import count_feedback_calls
from leaderboard.teams import quotas
from scoring.actions import feedback_job
from scoring.actions.feedback import drop_tested_solutions
from scoring.models import Evaluation
from tests.support import files, services, site, solutions
from tests.support.forms import Tab
from tests.support.real import GRON, ROOT
from tests.support.solutions import ROMAN, RPN, solution
from tests.support.teams import script_of, submitter

pytestmark = pytest.mark.django_db

EVALUATIONS = "/api/v1/evaluations/"


@pytest.fixture
def member():
    return script_of(submitter())


@pytest.fixture
def rival():
    return script_of(submitter("rival", "Other Lab"))


def allow(level):
    Board.objects.filter(pk="example").update(feedback=level)


def ask(client, task=RPN, content=b"\x1f\x8b"):
    return client.post("/api/v1/feedback/", {"task": task, "file": SimpleUploadedFile("s.tar.gz", content)})


def evaluate(client, folder, **options):
    with files.packed(folder).open("rb") as file:
        return client.post(EVALUATIONS, {"file": file, **options})


def test_an_admin_turns_feedback_on_from_the_boards_page(pack, member, admin_client):
    assert ask(member).status_code == 403
    Tab.open(admin_client, "/admin/leaderboard/board/example/change/").click("Save", feedback="counts")
    assert ask(member).status_code == 202


def test_feedback_needs_a_public_board_that_gives_it(pack, member, script):
    site.board("hidden", [RPN], public=False, feedback="messages")
    assert ask(member).status_code == 403
    allow("counts")
    assert ask(script).status_code == 403
    assert ask(member, task="none").status_code == 404
    assert "must be a .tar.gz" in ask(member, content=b"PK").text
    assert not Job.objects.exists()


def test_each_task_has_its_own_quota_and_only_the_team_reads_a_call(pack, member, rival, script):
    allow("counts")
    SiteQuotas.objects.create(feedback=2)
    first, second, third = ask(member), ask(member), ask(member)
    assert [first.json()["remaining"], second.json()["remaining"]] == [1, 0]
    assert third.status_code == 429
    assert int(third["Retry-After"]) > 86_000
    assert ask(member, ROMAN).status_code == ask(rival).status_code == 202
    assert count_feedback_calls(Team.objects.get(pk="example-lab"), [RPN, GRON]) == 2
    assert [client.get(first["Location"]).status_code for client in (member, script, rival)] == [
        200,
        200,
        404,
    ]


def test_a_fault_of_the_site_uses_up_nothing(pack, member, monkeypatch):
    def fail(*arguments):
        raise LeaderboardError("The mirror at internal-host has no tests.")

    monkeypatch.setattr(feedback_job, "load_task_definition", fail)
    allow("counts")
    address = ask(member)["Location"]
    site.work()
    drop_tested_solutions()
    answer = member.get(address)
    assert (answer.json()["state"], answer.json()["remaining"]) == ("failed", 10)
    assert "internal-host" not in answer.text
    assert quotas.storage_allowance(Team.objects.get()).used == 0


def test_messages_are_given_only_while_the_board_allows_them(engine, member, tmp_path):
    allow("messages")
    version = SiteState.current_data_version()
    build = f"sed -i 's/10#//' rpn.sh; [ $(ls /sys/class/net | grep -c eth) = 0 ] && {solutions.BUILD}"
    archive = solution(tmp_path / "run", build=build) / RPN / "submission.tar.gz"
    address = ask(member, content=archive.read_bytes())["Location"]
    damaged_address = ask(member, content=archive.read_bytes()[:40])["Location"]
    site.work()

    answer = member.get(address).json()
    assert answer["total"] - answer["passed"] == len(answer["failures"]) == 1
    assert "assert" in answer["failures"][0]["message"].lower()
    damaged = member.get(damaged_address).json()
    assert (damaged["passed"], damaged["notes"]) == (0, ["The solution did not build."])
    assert not Upload.objects.exists()
    assert SiteState.current_data_version() == version
    allow("counts")
    assert member.get(address).json()["failures"] is None


def test_the_loop_in_the_docs(evaluating_site, tmp_path):
    services.program("curl")
    section = (ROOT / "docs/submitting.md").read_text().split("## Feedback from tests")[1]
    commands = re.search(r"```sh\n(.*?)```", section, re.S)[1]
    evaluating_site.run("invite", "member")
    token = evaluating_site.run("create_token", "member").stdout.strip()
    evaluating_site.query("UPDATE leaderboard_board SET feedback = 'counts' WHERE slug = 'example'")
    solution(tmp_path / "run")
    with evaluating_site.serving("--no-sample") as server:
        variables = os.environ | {"SITE": server.url, "TOKEN": token, "no_proxy": "*"}
        output = subprocess.check_output(
            ["sh", "-ec", commands], cwd=tmp_path / "run-source" / RPN, env=variables, timeout=120
        )
    answer = json.loads(output)
    assert answer["passed"] == answer["total"] > 0
    assert (answer["state"], answer["remaining"], answer["failures"]) == ("done", 9, None)
    assert evaluating_site.query("SELECT stored_as FROM scoring_feedback") == [("",)]


def test_a_submitter_evaluates_only_as_far_as_an_admin_allows(pack, member, rival, tmp_path):
    folder = solution(tmp_path / "run")
    assert evaluate(member, folder).status_code == 403
    SiteQuotas.objects.create(evaluations=1)
    for option in ({"network": True}, {"replay": False}, {"submitter": "Other Lab"}):
        assert evaluate(member, folder, **option).status_code == 403
    allow("counts")
    address = evaluate(member, folder)["Location"]
    assert evaluate(member, folder).status_code == 429
    site.work()
    assert f"no board allows that for {RPN}" in member.get(address).json()["errors"][0]

    assert rival.get(EVALUATIONS).json()["results"] == []
    refusals = [
        rival.get(address),
        rival.delete(address),
        *(rival.post(f"{address}{action}/") for action in ("cancel", "retry")),
    ]
    assert {refusal.status_code for refusal in refusals} == {404}
    for route in ("review/", "override/", f"tasks/{RPN}/", f"tasks/{RPN}/eval.json"):
        assert member.get(address + route).status_code == 403
    SiteQuotas.objects.update(evaluations=0)
    assert "allowed no evaluations" in member.post(f"{address}retry/").text
    assert member.delete(address).status_code == 204


def test_an_evaluation_gives_the_team_a_draft_and_counts_as_feedback(engine, member, rival, tmp_path):
    SiteQuotas.objects.create(evaluations=1)
    allow("messages")
    address = evaluate(member, solution(tmp_path / "run"))["Location"]
    site.work()
    answer = member.get(address).json()
    assert set(answer["tasks"][0]) == {"task", "state", "score", "passed", "total"}
    assert answer["tasks"][0]["score"] == 1
    upload = Evaluation.objects.get().upload
    assert set(Job.objects.exclude(kind="analyse_revision").values_list("team", flat=True)) == {"example-lab"}
    upload_address = f"/api/v1/uploads/{upload.pk}/"
    assert [client.get(upload_address).status_code for client in (member, rival)] == [200, 404]
    assert count_feedback_calls(upload.team, [RPN]) == 1
    assert count_feedback_calls(upload.team, [RPN], upload=upload) == 0

    request = PublicationRequest.objects.create(part=upload.parts.get())
    assert "Take the request back first" in member.delete(address).text
    request.delete()
    member.delete(address)
    assert quotas.storage_allowance(upload.team).used > 0
    member.delete(upload_address)
    assert quotas.storage_allowance(upload.team).used == 0
    assert count_feedback_calls(upload.team, [RPN]) == 1


def test_a_submitter_challenges_open_solutions_within_a_quota(member, rival, client, tmp_path):
    folder = files.run_folder(tmp_path / "run", score={GRON: 1.0})
    files.write(folder / GRON / "submission.tar.gz", "solution")
    site.imported(folder)
    challenges = f"/api/v1/runs/run/results/{GRON}/challenges/"

    def post():
        return member.post(challenges, {"args": ["7"]}, content_type="application/json")

    assert "not open to the public" in post().text
    Revision.objects.update(solutions_public=True)
    assert "allowed no challenges" in post().text
    SiteQuotas.objects.create(challenges=1)
    address = post()["Location"]
    assert post().status_code == 429
    viewers = (member, rival, client)
    assert [viewer.get(address).status_code for viewer in viewers] == [200, 404, 404]
    assert [len(viewer.get(challenges).json()["results"]) for viewer in viewers] == [1, 0, 0]
    assert member.post(f"{address}accept/", {"reason": "Mine."}).status_code == 403
    Job.objects.filter(kind="run_challenge").update(state=Job.State.FAILED, errors=["No engine at /private."])
    assert member.get(address).json()["errors"][0].startswith("This site could not run the call.")
