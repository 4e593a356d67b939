"""A list that a staff page cuts says so, and can be opened whole."""

import pytest

from leaderboard.jobs import job_queue
from leaderboard.models import Job
from tests.support import files
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def test_a_strikes_preview_lists_every_test_when_asked(admin_client):
    form = {"task": GRON, "pattern": "*", "reason": "They are flaky."}
    last_test = max(files.counted())
    cut = admin_client.post("/manage/strikes/", form).text
    assert "List all 224" in cut
    assert last_test not in cut
    assert last_test in admin_client.post("/manage/strikes/", form | {"list_all": ""}).text


def test_failed_jobs_are_paged(admin_client):
    for _ in range(11):
        job_queue.enqueue("evaluate_task")
    Job.objects.update(state=Job.State.FAILED)
    assert "1 to 10 of 11" in admin_client.get("/manage/status/").text
    assert "11 to 11 of 11" in admin_client.get("/manage/status/", {"page": 2}).text
