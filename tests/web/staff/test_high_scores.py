"""A score far above what is expected becomes a finding."""

import pytest

from tests.support import files, site
from tests.support.findings import add_ordinary_runs, folder_with_high_score, verdicts_in_api
from tests.support.forms import Tab
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def test_a_high_score_is_raised_alike_in_the_preview_and_after_publication(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    excerpt = "100.0% against an expected 40.3%, from 2,407 tokens"
    upload = site.uploaded(files.packed(folder_with_high_score(tmp_path)))
    tab = Tab.open(admin_client, upload.get_absolute_url())
    assert excerpt in tab.text
    tab.click("Publish")
    assert excerpt in Tab.open(admin_client, "/manage/review/").text
    assert site.result().score == 1

    # The finding stays with its verdict, although the score is then 0.
    review_url = f"/manage/review/{site.result().revision_id}/"
    tab = Tab.open(admin_client, review_url).click("Disqualify the task", reason="It wraps the original.")
    assert excerpt in tab.text
    assert verdicts_in_api(admin_client) == ["disqualified"]


def test_a_partial_run_is_judged_on_the_tasks_that_it_attempted(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1, 0.2, 0.3])
    site.imported(files.scored_folder(tmp_path / "run", 0.9, tasks=5))
    assert verdicts_in_api(admin_client) == []


def test_too_few_runs_make_no_score_high(admin_client, tmp_path):
    add_ordinary_runs(tmp_path, [0.1])
    scores = dict.fromkeys(files.all_tasks(), 0.1) | {GRON: 1.0}
    site.imported(files.run_folder(tmp_path / "run", score=scores))
    assert verdicts_in_api(admin_client) == []
