"""What an evaluation's page and the commands say at each stage. A stand-in takes the place of the sandbox."""

from datetime import timedelta
from uuid import uuid4

import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.jobs import job_queue, runner
from leaderboard.models import Job, Run, Upload, Worker
from leaderboard.queries.tasks import counting_rules_for
from scoring.actions import connection, evaluations, running, starting, task_results
from scoring.calls.replay import Agreement, NoReplay, Replay
from scoring.harness.records import HarnessResult
from scoring.management.base import _run_next_job_or_wait
from scoring.models import Control, TaskEvaluation
from scoring.queries.status import find_status
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.solutions import ROMAN, RPN, WRAP, solution

pytestmark = pytest.mark.usefixtures("pack")

TASKS = (ROMAN, RPN, WRAP)
NO_REPLAY = Replay(skipped=NoReplay.TURNED_OFF)
POOR_REPLAY = Replay(recorded=Agreement(tried=20, matched=1))
START_A_WORKER = "leaderboard worker starts one"
ENVIRONMENT = {
    "image": "image",
    "image_digest": "sha256:0",
    "prepared_image_digest": "sha256:1",
    "harness_version": "1.2.0",
    "limits": {"cpus": 2, "memory_bytes": 2**30, "processes": 9, "build_seconds": 9, "branch_seconds": 9},
    "network": {"build": False, "tests": False},
    "test_archives": {},
}


def listed_tests(task_id):
    return list(counting_rules_for(task_id).suite.names)


def result(task_id, *, failing=0, original_fails=0, findings=(), replay=NO_REPLAY):
    tests = listed_tests(task_id)
    records = [(test, "failure" if test in tests[:failing] else "passed") for test in tests]
    control = None
    if original_fails:
        control = Control.objects.create(
            task_id=task_id, was_built=True, failed_tests=tests[:original_fails], likely_cause="No network."
        )
    harness_result = HarnessResult(
        eval_json=files.evaluation(records, log=[]),
        audit_findings=list(findings),
        missing_packages={},
        limit_notes=[],
        built_image="image",
    )
    return task_results.TestedSolution(
        harness_result=harness_result, environment=ENVIRONMENT, control=control, replay=replay
    )


@pytest.fixture
def outcomes(monkeypatch):
    """Maps a task to its result, or to the error that it raises. Any other task passes every test."""
    outcome_by_task = {}

    def test_in_sandbox(task_evaluation, *arguments):
        outcome = outcome_by_task.get(task_evaluation.task_id) or result(task_evaluation.task_id)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    monkeypatch.setattr(running, "_test_in_sandbox", test_in_sandbox)
    monkeypatch.setattr(connection, "engine_problem", lambda: None)
    return outcome_by_task


@pytest.fixture
def folder(tmp_path):
    for task_id in TASKS:
        solution(tmp_path / "run", task_id)
    return tmp_path / "run"


@pytest.fixture
def evaluation(outcomes, folder):
    return starting.evaluate_path(folder, ImportOptions(), network=False, progress=no_progress)


@pytest.fixture
def claimed_run(outcomes, folder):
    claims = {task_id: dict.fromkeys(listed_tests(task_id), True) for task_id in TASKS}
    files.write(folder / "_stats/score.json", claims)
    site.imported(folder, board="example")
    return Run.objects.get(pk="run")


@pytest.fixture
def look(admin_client):
    """Returns the page's words and its buttons, after checking that each button works."""

    def look_at(evaluation, task_id=""):
        tab = Tab.open(admin_client, f"{evaluation.get_absolute_url()}?task={task_id}")
        content = BeautifulSoup(tab.html, "html.parser").select_one("[data-live]")
        labels = [button.text for button in content.select("button, a.button")]
        for label in labels:
            with transaction.atomic():
                if label == "Delete…":
                    evaluations.delete(evaluation.pk)
                else:
                    response = admin_client.post(tab.address, tab.values(label) | {"reason": "It cheats."})
                    assert response.status_code == 302, label
                transaction.set_rollback(True)
        if "Delete…" not in labels:
            with pytest.raises(LeaderboardError):
                evaluations.delete(evaluation.pk)
        return site.text_of(content.decode(formatter="html5")), labels

    return look_at


def add_worker(queue, **fields):
    now = timezone.now()
    Worker.objects.create(name=queue, queues=[queue], concurrency=1, started=now, seen=now, **fields)


def mark_running(job, lease_seconds):
    lease_until = timezone.now() + timedelta(seconds=lease_seconds)
    Job.objects.filter(pk=job.pk).update(state="running", lease=uuid4(), lease_until=lease_until)


def test_a_worker_is_advised_only_when_none_takes_the_job(evaluation, look):
    add_worker("imports")
    text, buttons = look(evaluation)
    assert (START_A_WORKER in text, "It has not started." in text, buttons) == (True, True, ["Cancel"])

    # A command does its jobs without a worker, until it dies.
    first_job = evaluation.tasks.first().job
    mark_running(first_job, lease_seconds=60)
    assert "waiting" not in look(evaluation)[0]
    mark_running(first_job, lease_seconds=-1)
    assert START_A_WORKER in look(evaluation)[0]

    add_worker("evaluations")
    assert "A worker is about to take it." in look(evaluation)[0]
    mark_running(job_queue.enqueue("fetch_details"), lease_seconds=60)
    text, _ = look(evaluation)
    assert ("the workers are busy" in text, START_A_WORKER in text) == (True, False)


def test_a_pause_between_attempts_is_no_error(evaluation, outcomes, look):
    outcomes[RPN] = RetryableError("The engine is away.")
    for task in evaluation.tasks.all():
        runner.run(task.job_id)
    text, _ = look(evaluation)
    assert "will be made again in a moment" in text
    assert "An earlier attempt failed The engine is away." in text


def test_a_pause_ends_although_the_next_message_is_far_off(evaluation, outcomes, look):
    outcomes[RPN] = RetryableError("The engine is away.")
    for task in evaluation.tasks.all():
        runner.run(task.job_id)
    # A sweep leaves the job like this once it has sent the message for the retry.
    Job.objects.waiting().update(not_before=timezone.now(), resend_at=timezone.now() + timedelta(hours=1))
    assert START_A_WORKER in look(evaluation)[0]
    _run_next_job_or_wait(find_status(evaluation.pk))
    assert evaluation.tasks.get(task=RPN).job.attempts == 2


def test_from_the_last_task_to_the_published_run(evaluation, look):
    for task in evaluation.tasks.all():
        runner.run(task.job_id)
    assert "the draft comes next" in look(evaluation)[0]
    evaluations.cancel(evaluation.pk)
    text, buttons = look(evaluation)
    assert ("the draft was not made" in text, buttons) == (True, ["Retry", "Make the draft", "Delete…"])

    evaluations.retry(evaluation.pk)
    site.work()
    text, buttons = look(evaluation)
    assert ("Preview and publish them" in text, buttons) == (True, ["Delete…"])
    uploads.discard(Upload.objects.get())
    assert "Its upload was discarded." in look(evaluation)[0]

    evaluations.make_draft_anyway(evaluation.pk)
    site.work()
    uploads.publish_parts(Upload.objects.get())
    text, _ = look(evaluation)
    assert text.count("Evaluation of run Done 3 tasks: 3 scored") == 1
    assert ("The results were published as run" in text, "Preview" in text) == (True, False)


def test_a_cancelled_evaluation_has_finished_nothing(evaluation, look):
    evaluations.cancel(evaluation.pk)
    text, buttons = look(evaluation)
    assert "3 tasks were cancelled." in text
    assert ("finished" in text, "Download" in text) == (False, False)
    assert buttons == ["Retry 3 tasks", "Delete…", "Retry this task"]
    TaskEvaluation.objects.update(needs_sweep=True)
    assert "Delete…" not in look(evaluation)[1]


def test_each_task_without_a_verdict_offers_what_can_be_done(evaluation, outcomes, look):
    outcomes[ROMAN] = result(ROMAN, original_fails=5, replay=POOR_REPLAY)
    outcomes[RPN] = result(RPN, failing=5, original_fails=5)
    outcomes[WRAP] = LeaderboardError("The image is missing.")
    site.work()
    common_buttons = ["Retry 2 tasks", "Make the draft anyway", "Delete…"]

    text, buttons = look(evaluation, ROMAN)
    assert "3 tasks: 1 held, 1 inconclusive, 1 with an error" in text
    assert "matched the original on only 1 of 20" in text
    assert buttons == [*common_buttons, "Accept its score", "Reject"]

    text, buttons = look(evaluation, RPN)
    assert "through no fault of the solution The original program fails 5 of the 22" in text
    assert text.count("The original program fails") == 1
    assert "start a new evaluation that allows it" in text
    assert buttons == [*common_buttons, "Retry this task"]
    assert "so it has no score The image is missing." in look(evaluation, WRAP)[0]

    evaluations.review(evaluation.pk, ROMAN, accept=False, reason="It cheats.")
    assert "Rejected counts as 0" in look(evaluation, ROMAN)[0]
    evaluations.make_draft_anyway(evaluation.pk)
    site.work()
    text, buttons = look(evaluation, RPN)
    assert ("discard the draft there" in text, "Mend the cause" in text) == (True, False)
    assert buttons == ["Delete…"]


def test_a_verification_shows_its_verdicts_and_stays(claimed_run, outcomes, folder, look, admin_client):
    outcomes[ROMAN] = result(ROMAN, findings=["/workspace/conftest.py: pytest may load it"])
    outcomes[RPN] = result(RPN, failing=3)
    verification = starting.verify_run(claimed_run, user=None)
    assert "Verifying run Queued" in look(verification)[0]
    site.work()
    text, buttons = look(verification)
    assert "1 task matched the run’s claim, and 1 did not." in text
    assert f"{RPN} Scored Mismatch" in text
    assert buttons == ["Accept its score", "Reject"]
    asked = Tab.open(admin_client, f"{verification.get_absolute_url()}?confirm=delete")
    assert ("part of its run's public record" in asked.text, "Yes, delete" in asked.text) == (True, False)

    evaluations.review(verification.pk, ROMAN, accept=False, reason="It cheats.")
    assert "1 task matched the run’s claim, and 2 did not." in look(verification)[0]
    assert f"{ROMAN}: its solution was rejected" in site.command("verify", "run", "--sample=1", "--seed=0")

    files.write(folder / "_stats/score.json", {RPN: dict.fromkeys(listed_tests(RPN), False)})
    site.imported(folder, board="example", replace=True)
    assert "its report leaves these verdicts out" in look(verification)[0]


@pytest.mark.parametrize("has_result", [True, False])
def test_the_command_advises_only_what_can_be_done(outcomes, folder, has_result):
    outcomes |= dict.fromkeys(TASKS, LeaderboardError("The image is missing."))
    if has_result:
        outcomes[RPN] = result(RPN, replay=POOR_REPLAY)
    with pytest.raises(CommandError, match="tasks could not be evaluated") as raised:
        site.command("evaluate", folder)
    assert ("make the draft anyway" in str(raised.value)) is has_result
    assert ("1 task is held for review" in str(raised.value)) is has_result


def test_the_list_blames_the_workers_engine_when_they_have_reported(admin_client):
    add_worker("evaluations", engine="No engine.", engine_answers=False)
    text = Tab.open(admin_client, "/evaluations/").text
    assert ("no worker has an engine that answers" in text, "this machine" in text) == (True, False)
