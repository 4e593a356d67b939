"""A new result may have only so many tests that the catalogue does not list."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.suite import branch_of
from leaderboard.formats.limits import Limits
from leaderboard.models import Job, Task
from scoring.actions import task_results
from scoring.models import Evaluation, TaskEvaluation
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

UNLISTED = [(f"{branch_of(files.counted()[0])}/test_mine.test_{number}", "passed") for number in range(4)]
RECORDS = [*files.records(), *UNLISTED]
REFUSAL = "4 tests that the catalogue does not list, and a result may have 3.*LEADERBOARD_MAX_UNLISTED_TESTS"


def set_limit(settings, limit):
    settings.LEADERBOARD_LIMITS = replace(settings.LEADERBOARD_LIMITS, unlisted_tests=limit)


@pytest.mark.parametrize(
    ("content", "file_name"),
    [
        ({"evals": {GRON: files.evaluation(RECORDS)}}, "eval.json"),
        ({"score": {GRON: {test: True for test, _ in RECORDS}}}, "score.json"),
        (
            {
                "evals": {GRON: files.evaluation(files.records())},
                "score": {GRON: {test: True for test, _ in RECORDS}},
            },
            "score.json",
        ),
    ],
)
def test_an_import_is_refused_only_past_the_limit(tmp_path, settings, content, file_name):
    folder = files.run_folder(tmp_path / "run", **content)
    set_limit(settings, 3)
    with pytest.raises(LeaderboardError, match=f"{file_name}.* has {REFUSAL}"):
        site.imported(folder)
    set_limit(settings, 4)
    site.imported(folder)
    assert site.result().score == 1


def test_an_evaluation_past_the_limit_stores_nothing(tmp_path, settings):
    set_limit(settings, 3)
    task = TaskEvaluation.objects.create(
        evaluation=Evaluation.objects.create(name="run"),
        task_id=GRON,
        solution={},
        job=Job.objects.create(kind="evaluate_task"),
    )
    tested = Mock(harness_result=Mock(eval_json=files.evaluation(RECORDS)))
    with pytest.raises(LeaderboardError, match=REFUSAL):
        task_results.store_result(task, tested, lease=Mock(), scratch=tmp_path)
    task.refresh_from_db()
    assert not task.eval_blob


def test_a_stored_result_past_the_limit_still_opens_and_is_checked(tmp_path, settings, api):
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.evaluation(RECORDS)}))
    set_limit(settings, 3)
    assert api(f"runs/run/results/{GRON}/")["total"] == len(RECORDS)
    assert "catalogue does not list" not in site.command("check_scores")


def test_the_default_has_room_to_misname_every_test_of_any_official_task():
    assert Task.objects.latest("test_count").test_count < Limits().unlisted_tests
