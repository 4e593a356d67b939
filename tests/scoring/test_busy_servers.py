"""Fetching from servers that are busy, down, or missing some of a run's logs."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest

from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, no_progress
from leaderboard.jobs.leases import LeaseLostError
from scoring.fetch import waiting
from scoring.fetch.download import download
from scoring.fetch.logs import add_missing_logs

LOG_COUNT = 8


@pytest.fixture
def sleeps(monkeypatch):
    """Collects the lengths of the sleeps, which then take no time."""
    lengths = []
    monkeypatch.setattr(waiting, "time", SimpleNamespace(sleep=lengths.append))
    return lengths


@pytest.fixture
def get(origin, tmp_path):
    def download_after(refusals, raise_if_cancelled=lambda: None):
        origin.answers["/file"] = b"content"
        origin.refusals["/file"] = refusals
        target = tmp_path / "file"
        download(
            f"{origin.url}/file",
            target,
            allowed_origins=[origin.url],
            max_bytes=99,
            raise_if_cancelled=raise_if_cancelled,
        )
        return target.read_bytes()

    return download_after


def test_a_download_waits_for_as_long_as_it_is_asked(get, sleeps):
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    assert get([(429, "7"), (403, "20"), (503, in_a_minute), (429, "Sun Nov  6 08:49:37 1994")]) == b"content"
    assert 7 + 20 + 50 < sum(sleeps) <= 7 + 20 + 60


@pytest.mark.parametrize(
    ("refusals", "request_count", "advice"),
    [
        ([(429, "3600")], 1, "in 60 minutes"),
        ([(429, "9" * 400)], 1, "in more than a day"),
        ([(503, "400")] * 2, 2, "in 7 minutes"),
        ([(429, "0")] * 9, 6, "in 1 minute"),
    ],
)
def test_too_long_a_wait_is_reported_and_not_retried(get, origin, sleeps, refusals, request_count, advice):
    with pytest.raises(LeaderboardError, match=advice) as raised:
        get(list(refusals))
    assert not isinstance(raised.value, RetryableError)
    assert len(origin.asked) == request_count


@pytest.mark.parametrize(
    "retry_after", ["", "soon", "-5", "1.5", "Sun, 06 Nov 99999999999999999999 08:49:37"]
)
def test_without_a_readable_wait_the_job_is_retried(get, sleeps, retry_after):
    with pytest.raises(RetryableError, match="answered 429"):
        get([(429, retry_after)])
    assert sleeps == []


def test_a_wait_can_be_cancelled(get, sleeps):
    def cancel_after_three_seconds():
        if sum(sleeps) >= 3:
            raise LeaseLostError

    with pytest.raises(LeaseLostError):
        get([(429, "500")], cancel_after_three_seconds)
    assert sum(sleeps) == 3


@pytest.fixture
def bundle(origin, settings, tmp_path):
    """A run whose logs are all at addresses: /0, /1 and so on."""
    run_files = Bundle("run", tmp_path, settings.LEADERBOARD_LIMITS)
    for number in range(LOG_COUNT):
        eval_name = f"a__b.{number}/a__b.{number}.eval.json"
        run_files.add(eval_name, [b"{}"])
        run_files.add(f"{layout.log_file(eval_name)}.url", [f"{origin.url}/{number}".encode()])
        origin.answers[f"/{number}"] = b"{}"
    return run_files


def fetched_log_count(bundle):
    return sum(name.endswith(".log.json") for name in bundle.files)


def test_the_logs_after_a_failed_one_are_fetched(bundle, origin):
    origin.refusals |= {"/0": [(404, "")], "/3": [(500, "")]}
    unfetched = add_missing_logs(bundle, no_progress)
    assert (fetched_log_count(bundle), unfetched.count) == (LOG_COUNT - 2, 2)
    assert isinstance(unfetched.as_error(), RetryableError)


def test_a_server_that_asks_for_a_long_wait_gets_no_more_requests(bundle, origin):
    origin.refusals |= {"/0": [(500, "")], "/2": [(429, "3600")]}
    unfetched = add_missing_logs(bundle, no_progress)
    assert origin.asked == ["/0", "/1", "/2"]
    assert fetched_log_count(bundle) == 1
    assert unfetched.messages[0].startswith("7 logs could not be fetched.")
    assert unfetched.messages[-1] == "After that, 5 logs went untried."
    assert not isinstance(unfetched.as_error(), RetryableError)


def test_a_server_that_is_down_is_not_asked_for_every_log(bundle, origin):
    origin.refusals |= {path: [(502, "")] for path in origin.answers}
    assert add_missing_logs(bundle, no_progress).count == LOG_COUNT
    assert len(origin.asked) == 5
