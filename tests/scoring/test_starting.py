"""What needs no engine."""

import pytest
from django.core.management import CommandError

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import FileReference, Job
from scoring.actions import example
from scoring.models import Evaluation
from tests.support import files, site
from tests.support.real import RUN
from tests.support.solutions import RPN, solution

pytestmark = pytest.mark.django_db

ROUTE = "/api/v1/evaluations/"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (f"{RPN}/submission.tar.gz.sha256", "0" * 64, "does not match its .sha256"),
        ("example__wrap.1/submission.ref.yaml", "ref: main", "submission.ref.yaml is refused"),
        (f"{RPN}/submission.tar.gz", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("submission.yaml", {"setup": {"internet": "maybe"}}, "setup.internet"),
        (f"older/{RPN}/submission.tar.gz", "", "several runs"),
    ],
)
def test_a_bad_run_is_refused_before_any_work(evaluate, tmp_path, name, content, message):
    files.write(solution(tmp_path / "run") / name, content)
    with pytest.raises(LeaderboardError, match=message):
        evaluate(tmp_path / "run")
    assert not Evaluation.objects.exists()


def test_start_cancel_retry_and_delete_over_the_api(pack, script, tmp_path):
    with files.packed(solution(tmp_path / "run")).open("rb") as file:
        route = script.post(ROUTE, {"file": file})["Location"]
    assert script.get(route).json()["state"] == "queued"
    assert script.delete(route).status_code == 400
    assert script.post(f"{route}cancel/").json()["state"] == "cancelled"
    assert script.post(f"{route}retry/").json()["state"] == "queued"
    script.post(f"{route}cancel/")
    assert script.delete(route).status_code == 204
    assert (Job.objects.count(), FileReference.objects.filter(owner__startswith="evaluat").count()) == (0, 0)


def test_a_file_without_solutions_fails_with_its_reason(script, tmp_path):
    with files.packed(files.run_folder(tmp_path / "run")).open("rb") as file:
        route = script.post(ROUTE, {"file": file})["Location"]
    site.work()
    found = script.get(route).json()
    assert (found["state"], "has no solutions" in found["errors"][0]) == ("failed", True)


@pytest.mark.parametrize(
    ("data", "message"), [({}, "either a file"), ({"run": RUN}, "only headline figures")]
)
def test_bad_requests(script, data, message):
    assert message in script.post(ROUTE, data).json()["detail"]


def test_own_tasks_can_be_for_staff_only(client, admin_client):
    assert "/boards/team/" in site.command(
        "load_tasks", example.FOLDER / "tasks", "--board=team", "--staff-only"
    )
    for path in ("/boards/team/", f"/tasks/{RPN}/", f"/api/v1/tasks/{RPN}/tests/"):
        assert (client.get(path).status_code, admin_client.get(path).status_code) == (404, 200)
    assert RPN not in client.get("/tasks/example__rpn/").text
    with pytest.raises(CommandError, match="has other tasks"):
        site.command("load_tasks", example.FOLDER / "tasks", "--board=official")
