"""An admin reviews a published run's findings, and only the verdicts become public."""

import re
from dataclasses import replace

import jsonschema
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.actions import runs
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.models import ConductVerdict, Event, Run
from leaderboard.web.staff.form_tokens import STALE_NOTE
from leaderboard.web.staff.repeats import REPEAT_NOTE
from tests.support import site
from tests.support.findings import (
    CHANGED_NOTE,
    DOWNLOAD,
    TRACE,
    WRAPPER,
    add_ordinary_runs,
    folder_with_trajectories,
    plant,
    queue_count,
    verdicts_in_api,
)
from tests.support.forms import Tab
from tests.support.real import GRON, SEQTK
from tests.support.routes import READS, address, with_nulls

pytestmark = pytest.mark.django_db


@pytest.fixture
def review_url(tmp_path):
    """Publishes a run that has one finding, and returns the address of its review."""
    site.imported(folder_with_trajectories(tmp_path))
    site.work()
    plant(DOWNLOAD)
    return f"/manage/review/{Run.objects.get(pk='run').revision_id}/"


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


def test_the_count_takes_no_more_queries_for_more_runs(review_url, admin_client, tmp_path):
    def query_count():
        queue_count(admin_client)
        with CaptureQueriesContext(connection) as queries:
            queue_count(admin_client)
        return len(queries)

    with_few_runs = query_count()
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    assert query_count() == with_few_runs
