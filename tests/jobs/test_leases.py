import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.jobs import job_queue, runner, sweeps
from leaderboard.models import Job, SiteState
from leaderboard.project.celery import app

pytestmark = pytest.mark.django_db

steps = []


def handler(lease):
    steps.pop(0)()
    with write_transaction():
        bump_data_version()
        lease.finish()


@pytest.fixture
def job(settings):
    settings.JOB_HANDLERS = {"test": f"{__name__}.handler"}
    steps.clear()
    return job_queue.enqueue("test")


def lease_ends():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    sweeps.sweep()


def test_a_message_that_comes_twice_does_the_work_once(job):
    steps.extend([lambda: runner.run(job.pk), pytest.fail])
    runner.run(job.pk)
    runner.run(job.pk)
    assert Job.objects.values_list("state", "attempts").get() == ("done", 1)


def test_a_worker_that_lost_its_lease_stores_nothing(job):
    version = SiteState.current_data_version()
    steps.append(lease_ends)
    runner.run(job.pk)
    assert (Job.objects.get().state, SiteState.current_data_version()) == ("queued", version)


def test_a_live_lease_is_left_alone(job):
    steps.append(sweeps.sweep)
    runner.run(job.pk)
    assert Job.objects.get().state == "done"


def test_a_job_that_keeps_killing_its_worker_fails(job):
    steps.extend([lease_ends] * 9)
    for _ in range(9):
        runner.run(job.pk)
    assert Job.objects.values_list("state", "attempts").get() == ("failed", 3)
    assert "stopped 3 times" in Job.objects.get().errors[0]


def test_our_own_fault_fails_the_job_without_blaming_the_input(job):
    steps.append(lambda: 1 / 0)
    runner.run(job.pk)
    assert "not your input (ZeroDivisionError)" in Job.objects.get().errors[0]


def test_a_failure_of_storage_is_tried_again_and_then_named(job):
    def fail():
        raise OSError(errno.EIO, "S3 failed")

    steps.extend([fail] * 3)
    for _ in range(3):
        assert Job.objects.get().state == "queued"
        runner.run(job.pk)
    assert Job.objects.values_list("state", "errors").get() == (
        "failed",
        ["The worker's storage failed: S3 failed."],
    )


@pytest.fixture
def broker(monkeypatch):
    """The ids that it has been sent. It is down while it holds None."""
    sent = []

    def send_task(name, arguments, **options):
        if None in sent:
            raise ConnectionRefusedError
        sent.extend(arguments)

    monkeypatch.setattr(app, "send_task", send_task)
    return sent


def test_a_lost_message_is_sent_again_but_not_at_every_sweep(job, broker):
    Job.objects.update(resend_at=timezone.now())
    sweeps.sweep()
    sweeps.sweep()
    assert broker == [job.pk]


def test_a_message_that_the_broker_refused_is_still_due(job, broker):
    Job.objects.update(resend_at=timezone.now())
    broker.append(None)
    sweeps.sweep()
    broker.clear()
    sweeps.sweep()
    assert broker == [job.pk]


def test_an_idle_worker_does_not_wait_for_a_lost_message_to_be_due(job, broker):
    assert sweeps.stalled_jobs(["evaluations"]) == []
    sweeps.sweep(lost=sweeps.stalled_jobs(["imports"]))
    assert broker == [job.pk]
    Job.objects.create(kind="test", state="running")
    assert sweeps.stalled_jobs(["imports"]) == []
