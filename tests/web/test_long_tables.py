"""Pages cut their long tables of runs into pages. The API and the downloads stay whole."""

import re

import pytest

from leaderboard.actions.snapshots import freeze
from leaderboard.web import tags
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

TABLES = {
    "/boards/two/": "page",
    "/boards/two/selection/": "page",
    "/boards/two/uncertainty/": "page",
    "/boards/two/breakdowns/": "page",
    "/snapshots/frozen/": "page",
    "/boards/two/lenses/listed/": "rows-page",
    f"/tasks/{GRON}/": "runs-page",
    f"/tasks/{GRON}/test/": "page",
}


def test_each_run_is_on_exactly_one_page(tmp_path, monkeypatch, page, api):
    monkeypatch.setattr(tags, "PAGE_SIZE", 2)
    site.board("two", [GRON, SEQTK])
    for failing, run_id in enumerate(("first", "second", "third")):
        evals = {task: files.evaluation(files.records(failing, task)) for task in (GRON, SEQTK)}
        about = files.manifest(run_id, model=run_id)
        site.imported(files.run_folder(tmp_path / run_id, evals, about), board="two")
    freeze("frozen", "two")

    def runs_in(html):
        return set(re.findall(r'class="name">\s*<a href="/runs/(\w+)/', html))

    for path, parameter in TABLES.items():
        query = {"board": "two", "name": files.counted()[0]}
        first_page = page(path, **query)
        assert runs_in(first_page) == {"first", "second"}, path
        assert re.search(rf'[?;]{parameter}=2[^"]*" rel="next"', first_page), path
        assert runs_in(page(path, **query, **{parameter: 2})) == {"third"}, path
    assert len(api("boards/two/uncertainty/")["results"]) == 3
    assert not re.search(r"\.csv\?[^\"]*page", page("/boards/two/", page=2))
