"""Posting, accepting and showing challenges. test_challenge_job.py runs them on a real engine."""

import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from django.utils.html import escape

from leaderboard.actions import runs
from leaderboard.importing.simulation import simulate
from leaderboard.models import Job, Run
from leaderboard.models.jobs import queue_of
from scoring.actions.challenges import accept_challenge
from scoring.models import Challenge
from tests.support import files, site
from tests.support.challenges import judged
from tests.support.forms import Tab
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

CHALLENGES = f"/api/v1/runs/run/results/{GRON}/challenges/"
RESULT_PAGE = f"/runs/run/tasks/{GRON}/"


@pytest.fixture
def publish(tmp_path):
    """Returns a function that publishes a revision of the run, with a solution to GRON but none to SEQTK."""

    def publish_revision(solution="first", cost=1):
        folder = files.run_folder(tmp_path / "run", score={GRON: 1.0, SEQTK: 0.5}, cost={GRON: cost})
        files.write(folder / GRON / "submission.tar.gz", solution)
        site.imported(folder, replace=True)
        return Run.objects.get(pk="run")

    return publish_revision


@pytest.fixture
def run(publish):
    return publish()


def post(client, body, address=CHALLENGES):
    return client.post(address, json.dumps(body), content_type="application/json")


def decide(script, challenge, decision, reason="It drops a digit."):
    return post(script, {"reason": reason}, f"/api/v1/challenges/{challenge.pk}/{decision}/")


def public_view_of(challenge):
    """Returns whether a visitor finds the challenge on the result's page, in the list and at its address."""
    visitor = Client()
    listed = visitor.get(CHALLENGES).json().get("results", [])
    return {
        f"{challenge}, accepted" in visitor.get(RESULT_PAGE).text,
        challenge.pk in [item["id"] for item in listed],
        visitor.get(f"/api/v1/challenges/{challenge.pk}/").status_code == 200,
    }


def test_a_posted_call_is_kept_exactly_and_waits_beside_evaluations(run, script):
    body = {
        "args": [" a ", "", "$(x)"],
        "stdin": " text\0\r\n",
        "files": {"data/é.txt": "\n", "raw": "replaced"},
        "files_base64": {"raw": "/wA="},
    }
    response = post(script, body)
    assert response.status_code == 202
    challenge = Challenge.objects.get()
    assert challenge.call.args == body["args"]
    assert challenge.call.stdin == b" text\0\r\n"
    assert challenge.call.files == {"data/é.txt": b"\n", "raw": b"\xff\0"}
    assert queue_of(challenge.job.kind) == "evaluations"
    waiting = script.get(response["Location"]).json()
    assert (waiting["state"], waiting["verdict"], waiting["original"]) == ("queued", None, None)
    assert post(script, {"stdin_base64": "/w=="}).json()["call"]["stdin_base64"] == "/w=="


def test_bad_calls_are_refused_with_their_cause(run, script):
    bad_names = ["/etc/passwd", "../up", "a/../../up", "", "a/", "a//b", "./a"]
    bodies_and_causes = [
        *[({"files": {name: ""}}, "must be a relative path") for name in bad_names],
        ({"files": {"a\nb": ""}}, "a character that cannot be shown"),
        ({"files": {"é" * 101: ""}}, "over 200 bytes"),
        ({"files": {"a": "", "a/b/c": ""}}, "also the name of a file"),
        ({"files": dict.fromkeys(map(str, range(21)), "")}, "20 files at most"),
        ({"files": ["a"]}, "files: Expected `object`"),
        ({"args": "-x"}, "args: Expected `array`"),
        ({"args": [1]}, "args: Expected `str`"),
        ({"args": ["a\0"]}, "NUL"),
        ({"args": ["\ud800"]}, "not valid Unicode"),
        ({"args": ["a"] * 101}, "100 arguments at most"),
        ({"stdin": None}, "may not be null"),
        ({"stdin_base64": "?"}, "base64"),
        ({"stdin": "é" * 2**15, "args": ["a"]}, "65,537 bytes together"),
        ({"input": ""}, "no such option"),
        ([], "Expected a dictionary"),
        (None, "No data provided"),
    ]
    for body, cause in bodies_and_causes:
        response = post(script, body)
        assert response.status_code == 400, body
        assert cause in response.json()["detail"], body
    assert script.post(CHALLENGES, {"args": "a"}).status_code == 415
    assert not Challenge.objects.exists()
    assert post(script, {"stdin": "é" * 2**15}).status_code == 202


def test_only_staff_may_post(run, client, admin_user):
    assert post(client, {}).status_code == 401
    client.force_login(User.objects.create(username="reader"))
    assert post(client, {}).status_code == 403
    browser_without_csrf_token = Client(enforce_csrf_checks=True)
    browser_without_csrf_token.force_login(admin_user)
    assert post(browser_without_csrf_token, {}).status_code == 403
    assert not Challenge.objects.exists()


def test_a_result_with_nothing_to_run_is_refused(run, script, admin_client):
    site.board("invented", [GRON, SEQTK], simulated=True)
    [simulated_id] = simulate(1, slug="invented")
    headline_id = Run.objects.filter(revision__evidence="headline").first().id
    for run_id, task, cause in [
        ("run", SEQTK, "has no solution for"),
        (headline_id, GRON, "has no solution for"),
        (simulated_id, GRON, "is simulated"),
    ]:
        response = post(script, {}, f"/api/v1/runs/{run_id}/results/{task}/challenges/")
        assert response.status_code == 400
        assert cause in response.json()["detail"]
        assert cause in admin_client.get(f"/manage/runs/{run_id}/tasks/{task}/challenges/").text
    assert not Challenge.objects.exists()


def test_a_refusal_for_the_rate_says_when_a_place_comes_free(run, script, settings):
    settings.LEADERBOARD_CHALLENGES_PER_HOUR = 2
    first_id = post(script, {}).json()["id"]
    post(script, {})
    first = Challenge.objects.filter(pk=first_id)
    first.update(created=timezone.now() - timedelta(minutes=50))
    refusal = post(script, {})
    assert refusal.status_code == 429
    assert 590 < int(refusal["Retry-After"]) <= 600
    assert f"Try again in {refusal['Retry-After']} seconds." in refusal.json()["detail"]

    colleague = Client()
    colleague.force_login(User.objects.create(username="colleague", is_staff=True))
    assert post(colleague, {}).status_code == 202
    first.update(created=timezone.now() - timedelta(minutes=60))
    assert [post(script, {}).status_code for _ in range(2)] == [202, 429]


def test_a_fault_of_the_site_gives_no_verdict(run, script, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    address = post(script, {})["Location"]
    site.work()
    failed = script.get(address).json()
    assert (failed["state"], failed["verdict"]) == ("failed", None)
    assert "No Docker engine answered" in failed["errors"][0]
    assert decide(script, Challenge.objects.get(), "accept").status_code == 400


def test_only_an_accepted_difference_is_public_and_the_score_stays(run, script, api):
    score_before = api(f"runs/run/results/{GRON}/")
    same = judged(run, GRON, solution="VII")
    different = judged(run, GRON)
    assert "verdict “different”" in decide(script, same, "accept").json()["detail"]
    assert decide(script, different, "accept", reason=" ").status_code == 400
    assert public_view_of(different) == {False}
    assert script.get(CHALLENGES).json()["count"] == 2

    for _ in range(2):
        assert decide(script, different, "accept").json()["accepted"] is True
    assert public_view_of(different) == {True}
    assert public_view_of(same) == {False}
    shown = api(f"challenges/{different.pk}/")
    assert (shown["verdict"], shown["reason"]) == ("different", "It drops a digit.")
    assert (shown["original"]["stdout"], shown["solution"]["stdout"]) == ("VII", "wrong")
    assert api(f"runs/run/results/{GRON}/") == score_before

    for _ in range(2):
        assert decide(script, different, "retract", reason="Undefined input.").json()["accepted"] is False
    assert public_view_of(different) == {False}
    history = [(event["kind"], event["task"], event["reason"]) for event in api("history/")["results"]]
    assert history[:3] == [
        ("challenge_retracted", GRON, "Undefined input."),
        ("challenge_accepted", GRON, "It drops a digit."),
        ("published", None, None),
    ]


def test_a_challenge_follows_its_solution_through_revisions(run, publish, script):
    challenge = judged(run, GRON)
    undecided = judged(run, GRON)
    accept_challenge(challenge.pk, "Wrong.")
    assert publish(cost=2).revision != run.revision
    assert public_view_of(challenge) == {True}
    publish(solution="second")
    assert public_view_of(challenge) == {False}
    assert "another revision" in decide(script, undecided, "accept").json()["detail"]
    runs.go_back_to(run.revision, "The first was right.")
    assert public_view_of(challenge) == {True}


@pytest.mark.parametrize("hidden_by", ["withdrawal", "staff board"])
def test_a_challenge_is_hidden_with_its_run(run, hidden_by, api):
    challenge = judged(run, GRON)
    accept_challenge(challenge.pk, "Wrong.")
    assert public_view_of(challenge) == {True}
    if hidden_by == "withdrawal":
        runs.withdraw(run, "Doubtful.")
    else:
        runs.move(run, site.board("private", [GRON, SEQTK], public=False), run.configuration)
    assert public_view_of(challenge) == {False}
    assert "challenge_accepted" not in [event["kind"] for event in api("history/")["results"]]


def test_deleting_a_run_cancels_its_challenges(run, script):
    post(script, {})
    runs.delete_run(run)
    assert not Challenge.objects.exists()
    assert Job.objects.get(kind="run_challenge").state == "cancelled"


def test_the_form_posts_a_call_once_and_keeps_what_it_refuses(run, admin_client, settings, page):
    form_address = f"/manage/runs/run/tasks/{GRON}/challenges/"
    assert form_address in admin_client.get(RESULT_PAGE).text
    assert form_address not in page(RESULT_PAGE)
    tab = Tab.open(admin_client, form_address)
    assert "No closing quotation" in tab.click("Run both programs", args="'open").text

    for _ in range(2):
        uploads = [SimpleUploadedFile("a.bin", b"\xff"), SimpleUploadedFile("empty", b"")]
        waiting = tab.click("Run both programs", args="-w 'two words'", stdin=" a\r\nb", files=uploads)
    call = Challenge.objects.get().call
    assert (call.args, call.stdin) == (["-w", "two words"], b" a\nb")
    assert call.files == {"a.bin": b"\xff", "empty": b""}
    assert "Waiting for a worker" in waiting.text
    assert "data-progress" in waiting.html

    settings.LEADERBOARD_CHALLENGES_PER_HOUR = 1
    refused = Tab.open(admin_client, form_address).click("Run both programs", stdin="Long thought")
    assert "Try again in" in refused.text
    assert refused.values("Run both programs")["stdin"] == "Long thought"


def test_accepting_on_the_page_and_text_stays_text(run, admin_client, page):
    markup = "<script>alert(1)</script>"
    challenge = judged(run, GRON, args=[markup], solution=markup)
    accepted = Tab.open(admin_client, challenge.get_absolute_url()).click("Accept", reason=markup)
    assert "shown publicly beside the score" in accepted.text
    listing = admin_client.get(f"/manage/runs/run/tasks/{GRON}/challenges/").text
    for html in (accepted.html, listing, page(RESULT_PAGE), page("/history/")):
        assert markup not in html
        assert escape(markup) in html
    accepted.click("Retract", reason="A mistake.")
    assert public_view_of(challenge) == {False}
