"""The sample's invented trajectories and solutions agree with each other, and with their results."""

import pytest

from leaderboard.core.outcomes import Status
from leaderboard.importing.simulation import simulate
from leaderboard.maintenance.score_check import check_scores
from leaderboard.models import FileAnalysis, Result, StoredFinding
from tests.support import files, site

pytestmark = pytest.mark.django_db


@pytest.fixture
def results():
    """Returns the results that have files, on a sample board that is small enough to be made quickly."""
    site.board("sample", files.all_tasks()[:8], simulated=True)
    simulate(3)
    return list(Result.objects.exclude(solution_blob="").select_related("revision"))


def test_failures_quote_a_line_that_a_step_wrote(results, api, page):
    assert len({result.revision_id for result in results}) == 3
    for result in results:
        route = f"runs/{result.revision.run_id}/results/{result.task_id}/"
        trajectory = api(f"{route}trajectory/")
        assert (trajectory["count"], trajectory["cost"]) == (result.calls, result.cost)
        assert "Simulated" in trajectory["prompt"]

        main_file = api(f"{route}solution/", path="main.py")
        assert (main_file["simulated"], main_file["language"]) == (True, result.language)
        assert "Simulated" in main_file["text"]
        assert None not in main_file["steps"]

        for test in api(f"{route}tests/", status=Status.FAILURE, page_size=1)["results"]:
            quoted_output = test["message"].split("'")[1]
            assert api(f"{route}solution/", q=quoted_output)["search"]["count"] >= 1
    assert "Simulated data." in page("/" + route.replace("results", "tasks") + "solution/")


def test_one_file_has_findings_and_none_spoils_a_check(results):
    site.work()
    assert list(FileAnalysis.objects.values_list("error", flat=True)) == [""] * 2 * len(results)
    findings = StoredFinding.objects.values_list("analysis__digest", "excerpt")
    [flagged_digest] = {digest for digest, _ in findings}
    assert Result.objects.get(trajectory_blob=flagged_digest).revision.run_id == "simulated-sample-0-3"
    assert sorted(excerpt.split()[0] for _, excerpt in findings) == ["find", "objdump"]
    assert check_scores().differences == []
