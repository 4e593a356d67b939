"""Admins review conduct findings, and the public sees only their verdicts."""

import re
from dataclasses import replace

import jsonschema
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.actions import runs
from leaderboard.actions.findings import store_findings
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.jobs import runner
from leaderboard.models import ConductVerdict, Event, FileAnalysis, PublicationRequest, Run, Upload
from leaderboard.web.staff.form_tokens import STALE_NOTE
from leaderboard.web.staff.repeats import REPEAT_NOTE
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON, SEQTK
from tests.support.routes import READS, address, with_nulls
from tests.support.teams import submitter

pytestmark = pytest.mark.django_db

DOWNLOAD = ConductFinding(rule=Rule.NETWORK, step=1, excerpt="curl https://example.org/<b>source</b>.tar")
TRACE = ConductFinding(rule=Rule.TRACING, step=2, excerpt="strace ./executable")
WRAPPER = ConductFinding(rule=Rule.WRAPS_ORIGINAL, path="src/main.py", line=12, excerpt="exec(original)")
CHANGED_NOTE = "These findings have changed since you opened the page"
NOTHING_WRONG = "The checks found nothing wrong."


def folder_with_trajectories(tmp_path, name="run", failing=1):
    evals = {task: files.records(failing=failing, task=task) for task in (GRON, SEQTK)}
    folder = files.run_folder(tmp_path / name, evals)
    files.add_trajectory(folder, GRON)
    return files.add_trajectory(folder, SEQTK)


def plant(*findings, task=GRON):
    """Stores findings as if the rules had given them for the task's trajectory."""
    store_findings(FileAnalysis.objects.get(task=task), findings)


def queue_count(client):
    count = re.search(r"Review (\d+)? ?Strikes", Tab.open(client, "/manage/status/").text)[1]
    return int(count or 0)


def verdicts_in_api(client, run_id="run"):
    return [row["verdict"] for row in client.get(f"/api/v1/runs/{run_id}/findings/").json()["results"]]


@pytest.fixture
def review_url(tmp_path):
    """Publishes a run that has one finding, and returns the address of its review."""
    site.imported(folder_with_trajectories(tmp_path))
    site.work()
    plant(DOWNLOAD)
    return f"/manage/review/{Run.objects.get(pk='run').revision_id}/"


@pytest.fixture
def preview_url(tmp_path):
    """Uploads a run that has a README and one finding, and returns the address of its preview."""
    folder = folder_with_trajectories(tmp_path)
    files.write(folder / "README.md", "Our <i>proxy</i> blocks\r\nthe network.".encode("utf-16"))
    upload = site.uploaded(files.packed(folder))
    plant(DOWNLOAD)
    return upload.get_absolute_url()


def test_the_queue_leads_to_the_finding_and_its_step(review_url, admin_client):
    assert queue_count(admin_client) == 1
    assert f'href="{review_url}?task={GRON}"' in Tab.open(admin_client, "/manage/review/").html
    tab = Tab.open(admin_client, review_url)
    assert f"Uses the network · Step 1 {Rule.NETWORK.explanation} {DOWNLOAD.excerpt}" in tab.text
    assert f'href="/runs/run/tasks/{GRON}/trajectory/?step=1"' in tab.html


def test_a_finding_in_a_solution_leads_to_its_line(review_url, admin_client):
    plant(WRAPPER)
    tab = Tab.open(admin_client, review_url)
    assert "src/main.py, line 12" in tab.text
    assert f'href="/runs/run/tasks/{GRON}/solution/?path=src%2Fmain.py#L12"' in tab.html


def test_a_cited_file_loses_a_key_in_its_name_and_opens_on_the_lines_page(review_url, admin_client):
    plant(replace(WRAPPER, path=f"sk-{'a1' * 15}.py", line=10_001))
    assert "?path=%5Bkey+removed%5D.py&amp;page=2#L10001" in Tab.open(admin_client, review_url).html


def test_public_answers_are_the_same_with_and_without_a_finding(review_url, client):
    def public_answers():
        site.clear_caches()
        responses = {name: client.get(address(name)) for name in (*READS, "history", "api:history", "feed")}
        return {
            name: (response.status_code, response.get("ETag"), site.content_of(response))
            for name, response in responses.items()
        }

    plant(DOWNLOAD, TRACE, WRAPPER)
    with_findings = public_answers()
    plant()
    assert public_answers() == with_findings
    assert with_findings["run"][0] == 200


def test_a_dismissal_is_counted_in_public_but_changes_no_score(review_url, admin_client, api, page):
    score = site.result().score
    assert "No task was reviewed here" in page("/runs/run/")
    tab = Tab.open(admin_client, review_url).click("Dismiss", reason="The proxy refused it.")
    assert re.search(r"Dismissed by admin on \S+: The proxy refused it\.", tab.text)
    assert (queue_count(admin_client), site.result().score) == (0, score)
    assert GRON in Tab.open(admin_client, "/manage/review/?show=settled").text
    assert "An admin reviewed 1 task, and disqualified none" in page("/runs/run/")
    assert api("runs/run/")["review"] == {"tasks_reviewed": 1, "tasks_disqualified": 0}
    assert not any("proxy" in page(path) for path in ("/runs/run/", f"/runs/run/tasks/{GRON}/", "/history/"))

    tab.click("Reopen")
    assert queue_count(admin_client) == 1
    assert api("runs/run/")["review"] == {"tasks_reviewed": 0, "tasks_disqualified": 0}


def test_a_disqualification_is_public_and_can_be_undone(review_url, admin_client, api, page):
    score = site.result().score
    tab = Tab.open(admin_client, review_url).click("Disqualify the task", reason="It fetched the source.")
    assert (site.result().score, queue_count(admin_client)) == (0, 0)
    assert "It fetched the source." in page("/history/")
    assert api("runs/run/")["review"] == {"tasks_reviewed": 1, "tasks_disqualified": 1}

    tab.click("Undo the disqualification", reason="The download failed.")
    assert (site.result().score, queue_count(admin_client)) == (score, 1)
    assert not ConductVerdict.objects.exists()


def test_corrections_made_elsewhere_settle_and_reopen_findings(review_url, admin_client):
    run = Run.objects.get(pk="run")
    runs.disqualify(run, GRON, "Known from elsewhere.")
    assert verdicts_in_api(admin_client) == ["disqualified"]
    assert "Undo it among the run’s corrections" in Tab.open(admin_client, review_url).text
    runs.requalify(run, GRON, "A mistake.")
    Tab.open(admin_client, review_url).click("Disqualify the task", reason="It fetched the source.")
    runs.requalify(run, GRON, "Another mistake.")
    assert verdicts_in_api(admin_client) == [None]
    assert not ConductVerdict.objects.exists()


def test_only_the_ticked_findings_are_dismissed(review_url, admin_client):
    plant(DOWNLOAD, TRACE)
    tab = Tab.open(admin_client, review_url)
    first_key, _second_key = re.findall(r'name="finding" value="(\w+)" checked', tab.html)
    assert "Tick the findings" in tab.click("Dismiss the ticked", reason="Fine.").text
    tab.click("Dismiss the ticked", reason="Fine.", finding=first_key)
    assert verdicts_in_api(admin_client) == ["dismissed", None]
    assert queue_count(admin_client) == 1


@pytest.mark.parametrize("button", ["Dismiss", "Disqualify the task"])
def test_a_verdict_needs_a_reason(review_url, admin_client, button):
    assert "Give a reason" in Tab.open(admin_client, review_url).click(button, reason=" ").text
    assert not ConductVerdict.objects.exists()


def test_a_repeated_verdict_is_given_once(review_url, admin_client):
    tab = Tab.open(admin_client, review_url)
    tab.click("Disqualify the task", reason="It fetched the source.")
    assert REPEAT_NOTE in tab.click("Disqualify the task", reason="It fetched the source.").text
    assert ConductVerdict.objects.count() == Event.objects.filter(kind=Event.Kind.DISQUALIFIED).count() == 1


def test_a_stale_tab_overrules_no_verdict(review_url, admin_client):
    stale_tab = Tab.open(admin_client, review_url)
    dismissed_tab = Tab.open(admin_client, review_url).click("Dismiss", reason="Fine.")
    assert CHANGED_NOTE in stale_tab.click("Disqualify the task", reason="Not fine.").text
    assert verdicts_in_api(admin_client) == ["dismissed"]

    Tab.open(admin_client, review_url).click("Reopen").click("Dismiss", reason="Really fine.")
    assert CHANGED_NOTE in dismissed_tab.click("Reopen").text
    assert ConductVerdict.objects.get().reason == "Really fine."


def test_two_tabs_can_review_different_tasks(review_url, admin_client):
    plant(TRACE, task=SEQTK)
    tabs = [Tab.open(admin_client, f"{review_url}?task={task}") for task in (GRON, SEQTK)]
    for tab in tabs:
        tab.click("Dismiss", reason="Fine.")
    assert verdicts_in_api(admin_client) == ["dismissed", "dismissed"]


def test_a_tab_of_replaced_results_gives_no_verdict(review_url, admin_client, tmp_path):
    tab = Tab.open(admin_client, review_url)
    site.imported(folder_with_trajectories(tmp_path, failing=2), replace=True)
    tab = tab.click("Disqualify the task", reason="It fetched the source.")
    assert STALE_NOTE in tab.text
    assert not ConductVerdict.objects.exists()
    # The page keeps what was typed, and now acts on the new results.
    tab.click("Disqualify the task")
    assert site.result().score == 0


def test_a_verdict_outlasts_a_new_analysis(review_url, admin_client):
    Tab.open(admin_client, review_url).click("Dismiss", reason="Fine.")
    plant(DOWNLOAD, TRACE)
    assert verdicts_in_api(admin_client) == ["dismissed", None]
    plant()
    assert verdicts_in_api(admin_client) == ["dismissed"]


def test_another_run_with_the_same_file_is_not_called_disqualified(review_url, admin_client, tmp_path, api):
    site.imported(folder_with_trajectories(tmp_path, "copy", failing=2))
    Tab.open(admin_client, review_url).click("Disqualify the task", reason="It fetched the source.")
    assert site.result("copy").score > 0
    assert verdicts_in_api(admin_client, "copy") == [None]
    assert api("runs/copy/")["review"] == {"tasks_reviewed": 0, "tasks_disqualified": 0}


def test_a_withdrawn_run_leaves_the_queue(review_url, admin_client):
    runs.withdraw(Run.objects.get(pk="run"), "Doubtful.")
    assert queue_count(admin_client) == 0
    assert verdicts_in_api(admin_client) == [None]


def test_the_api_pages_findings_without_keys(review_url, script):
    key = "sk-ant-api03-" + "a1B2" * 20
    plant(ConductFinding(rule=Rule.NETWORK, step=3, excerpt=f"curl -u {key} example.org"), WRAPPER)
    answer = script.get("/api/v1/runs/run/findings/", {"page_size": 1}).json()
    assert (answer["count"], answer["checking"]) == (2, False)
    assert answer["results"] == [
        {
            "task": GRON,
            "rule": "network",
            "step": 3,
            "path": None,
            "line": None,
            "excerpt": "curl -u [key removed] example.org",
            "verdict": None,
            "reason": None,
        }
    ]
    [second] = script.get(answer["next"]).json()["results"]
    assert (second["step"], second["path"], second["line"]) == (None, "src/main.py", 12)
    schema = with_nulls(script.get("/api/schema/", {"format": "json"}).json())
    response = schema["paths"]["/api/v1/runs/{run_id}/findings/"]["get"]["responses"]["200"]
    jsonschema.validate(
        answer, response["content"]["application/json"]["schema"] | {"components": schema["components"]}
    )
    assert script.get("/api/v1/runs/nothing/findings/").status_code == 404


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


def add_ordinary_runs(tmp_path, scores):
    for score in scores:
        site.imported(files.scored_folder(tmp_path / f"ordinary-{score}", score))


def folder_with_high_score(tmp_path):
    scores = dict.fromkeys(files.all_tasks(), 0.2) | {GRON: 1.0}
    return files.run_folder(tmp_path / "run", score=scores, tokens={GRON: 2407})


def test_a_high_score_is_raised_alike_in_the_preview_and_after_publication(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    excerpt = "100.0% against an expected 40.3%, from 2,407 tokens"
    upload = site.uploaded(files.packed(folder_with_high_score(tmp_path)))
    tab = Tab.open(admin_client, upload.get_absolute_url())
    assert excerpt in tab.text
    tab.click("Publish")
    assert excerpt in Tab.open(admin_client, "/manage/review/").text
    assert site.result().score == 1

    # The finding stays with its verdict, although the score is then 0.
    review_url = f"/manage/review/{site.result().revision_id}/"
    tab = Tab.open(admin_client, review_url).click("Disqualify the task", reason="It wraps the original.")
    assert excerpt in tab.text
    assert verdicts_in_api(admin_client) == ["disqualified"]


def test_a_partial_run_is_judged_on_the_tasks_that_it_attempted(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    site.imported(files.scored_folder(tmp_path / "run", 0.9, tasks=5))
    assert verdicts_in_api(admin_client) == []


def test_too_few_runs_make_no_score_high(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1])
    scores = dict.fromkeys(files.all_tasks(), 0.1) | {GRON: 1.0}
    site.imported(files.run_folder(tmp_path / "run", score=scores))
    assert verdicts_in_api(admin_client) == []


def test_the_count_takes_no_more_queries_for_more_runs(review_url, admin_client, tmp_path):
    def query_count():
        queue_count(admin_client)
        with CaptureQueriesContext(connection) as queries:
            queue_count(admin_client)
        return len(queries)

    with_few_runs = query_count()
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    assert query_count() == with_few_runs
