"""The recorder refuses a recording that leaves something out."""

import pytest

from scripts.record_release.coverage import check_coverage
from scripts.record_release.site import SiteError

SURFACE = {
    "routes": ["/api/v1/runs/{}/", "/api/v1/feedback/", "/upload/headline/", "/upload/{}/", "/admin/{}/"],
    "kinds of job": ["check_upload", "calibrate_tasks"],
    "GET /api/v1/runs/{}/": [],
    "POST /api/v1/feedback/": [],
}
ANSWERS = {
    "public /api/v1/runs/a/?board=b": {"status": 200},
    "admin /upload/headline/": {"status": 200},
    "admin /upload/1/": {"status": 200},
}
COMPLETE = {"answers": ANSWERS, "empty_tables": ["leaderboard_worker"], "waiting_jobs": ["check_upload"]}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"empty_tables": ["leaderboard_team"]}, "The table leaderboard_team is empty."),
        ({"waiting_jobs": []}, "No job of the kind check_upload"),
        ({"answers": ANSWERS | {"admin /upload/1/": {"status": 404}}}, "an answer from /upload/{}/."),
        ({"answers": ANSWERS | {"admin /upload/2/": {"status": 500}}}, "admin /upload/2/ gave 500."),
    ],
)
def test_only_what_is_left_out_is_named(change, problem):
    with pytest.raises(SiteError) as refusal:
        check_coverage(surface=SURFACE, **(COMPLETE | change))
    [_heading, line] = str(refusal.value).splitlines()
    assert problem in line
