from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.jobs import job_queue, worker
from leaderboard.models import Job, Team

finished_names = []


def note_name(lease, name):
    finished_names.append(name)
    lease.finish()


@pytest.fixture
def queue(db, settings, monkeypatch):
    """Returns a function that queues jobs. A name's first letter is its team, and `s` is the staff."""
    settings.JOB_HANDLERS = dict.fromkeys(["check_upload", "evaluate_task"], f"{__name__}.note_name")
    monkeypatch.setattr(worker, "close_old_connections", lambda: None)
    finished_names.clear()
    teams = {slug: Team.objects.create(slug=slug, name=slug) for slug in "ab"}

    def enqueue(names, kind="check_upload"):
        return [job_queue.enqueue(kind, team=teams.get(name[0]), name=name) for name in names.split()]

    return enqueue


def test_teams_and_staff_take_turns_whatever_the_order_of_messages(queue):
    for job in queue("a1 a2 a3 a4 b1 b2 s1 s2"):
        worker.run_job(job.pk)
    assert finished_names == ["a1", "b1", "s1", "a2", "b2", "s2", "a3", "a4"]


def test_a_team_that_holds_a_worker_goes_last(queue):
    running, named, _ = queue("a1 a2 b1")
    Job.objects.filter(pk=running.pk).update(state=Job.State.RUNNING)
    worker.run_job(named.pk)
    assert finished_names == ["b1", "a2"]


def test_no_job_is_taken_from_another_queue_or_before_its_retry(queue):
    queue("b1", kind="evaluate_task")
    delayed, named = queue("s1 a1")
    Job.objects.filter(pk=delayed.pk).update(not_before=timezone.now() + timedelta(minutes=1))
    worker.run_job(named.pk)
    assert finished_names == ["a1"]
