"""The registry is synced by itself only if LEADERBOARD_SYNC_HOURS asks, and never twice at once."""

from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from leaderboard.importing import sync_schedule
from leaderboard.importing.sync_schedule import start_sync_if_due
from leaderboard.management.background_sync import sync_notes
from leaderboard.models import Job, Run
from leaderboard.project import environment
from tests.support import files, site
from tests.support.real import GRON

NAME = "LEADERBOARD_SYNC_HOURS"


@pytest.fixture
def registry(db, settings, tmp_path):
    files.run_folder(tmp_path / "submissions/run", score={GRON: 0.5})
    settings.LEADERBOARD_REGISTRY = str(tmp_path)


def syncs_after(**time_since_the_last):
    """Ages the finished syncs, lets two workers sweep, and returns how many syncs there have been."""
    Job.objects.exclude(finished=None).update(finished=timezone.now() - timedelta(**time_since_the_last))
    start_sync_if_due()
    start_sync_if_due()
    site.work()
    return Job.objects.count()


def test_nothing_starts_unasked(registry, django_assert_num_queries):
    with django_assert_num_queries(0):
        start_sync_if_due()


def test_the_sync_repeats_from_the_end_of_the_last(registry, settings, admin_client):
    settings.LEADERBOARD_SYNC_HOURS = 6
    assert syncs_after() == 1
    assert Run.objects.filter(pk="run").exists()
    assert "every 6 hours. The next sync is at" in admin_client.get("/manage/status/").text
    assert syncs_after(hours=5, minutes=59) == 1
    assert syncs_after(hours=6) == 2


def test_a_failed_sync_waits_an_hour(registry, settings, tmp_path):
    settings.LEADERBOARD_SYNC_HOURS = 24
    settings.LEADERBOARD_REGISTRY = str(tmp_path / "missing")
    assert syncs_after() == 1
    assert syncs_after(minutes=59) == 1
    assert syncs_after(minutes=60) == 2


def test_a_worker_that_waited_for_the_lock_starts_no_second_sync(registry, settings, monkeypatch):
    settings.LEADERBOARD_SYNC_HOURS = 6
    write_transaction = sync_schedule.write_transaction

    def lock_after_another_worker():
        Job.objects.create(kind=sync_schedule.SYNC_JOB, state=Job.State.DONE, finished=timezone.now())
        return write_transaction()

    monkeypatch.setattr(sync_schedule, "write_transaction", lock_after_another_worker)
    start_sync_if_due()
    assert Job.objects.count() == 1


def test_serve_says_how_to_sync_until_it_is_done(registry, settings):
    [note] = sync_notes("http://here", sync_requested=False, with_workers=True)
    assert "http://here/manage/sync/ or start with `serve --sync`" in note
    assert "waits until" in sync_notes("http://here", sync_requested=True, with_workers=False)[-1]
    assert not Job.objects.exists()
    site.command("sync_registry")
    assert sync_notes("http://here", sync_requested=False, with_workers=True) == []


@pytest.mark.parametrize(("value", "hours"), [("", None), ("24", 24), ("0.5", 0.5)])
def test_the_setting_is_in_hours(monkeypatch, value, hours):
    monkeypatch.setenv(NAME, value)
    assert environment.hours(NAME) == hours


@pytest.mark.parametrize("value", ["0", "-1", "6h", "daily", "nan", "inf", "1e30", "0.0001"])
def test_a_bad_setting_is_refused(monkeypatch, value):
    monkeypatch.setenv(NAME, value)
    with pytest.raises(ImproperlyConfigured, match=f"{NAME} is '{value}', but should be a number of hours"):
        environment.hours(NAME)
