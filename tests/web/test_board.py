import csv
import io
import json
import re

import plotly.graph_objects as go
import pytest

from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def figure(html):
    return json.loads(re.search(r'<script id="figure"[^>]*>(.*?)</script>', html)[1])


def models(html):
    return re.findall(r'class="name">\s*<a [^>]*>([^<]*?) ?<', html)


def test_a_new_site_shows_the_published_table_and_its_source(page):
    html = page("/")
    assert len(models(html)) == 30
    assert "from programbench.com on 2026-10-22" in site.text_of(html)
    assert "sync_registry" not in html


@pytest.mark.parametrize("ordering", ["cost_per_task", "-cost_per_task"])
def test_no_cost_is_last_both_ways_and_absent_from_the_chart(page, ordering):
    html = page("/", ordering=ordering)
    assert models(html)[-1] == "Muse Wonder Full"
    assert "Muse Wonder Full" not in json.dumps(figure(page("/", metric="almost")))


def test_sorting_and_downloads_keep_the_filters(page):
    html = page("/", provider="Meta", ordering="-almost")
    assert 'aria-sort="descending"><a class="sort" href="?provider=Meta&amp;ordering=almost"' in html
    assert '<input type="hidden" name="ordering" value="-almost">' in html
    for download in ("standings.csv", "standings/"):
        assert f"{download}?provider=Meta&amp;ordering=-almost" in html


@pytest.mark.parametrize(("metric", "best"), [("resolved", 18.5), ("almost", 70.5), ("pass_rate", 87.7)])
def test_the_chart_is_a_plotly_figure_with_the_frontier(page, metric, best):
    frontier = go.Figure(figure(page("/", metric=metric))).data[0]
    assert (frontier.x[-1], frontier.y[-1]) == (36.36, best)
    assert list(frontier.y) == sorted(set(frontier.y))


def test_a_run_that_cost_nothing_is_in_the_chart(page, tmp_path):
    # Per-task costs that are all 0 count as unknown, but headline figures may state a cost of 0.
    headline = {"resolved": 0, "almost": 100, "cost_per_task": 0, "source": "A paper", "date": "2026-01-01"}
    files.write(files.run_folder(tmp_path / "run") / "headline.json", headline)
    site.imported(tmp_path / "run")
    chart = go.Figure(figure(page("/", metric="almost")))
    assert (chart.data[0].x[0], chart.layout.xaxis.type) == (0, None)


def test_names_are_text_in_charts_and_inert_in_csv(page, tmp_path):
    about = files.manifest(model="=1+1", provider="<a href='x'>P</a>")
    folder = files.scored_folder(tmp_path / "run", 1.0, about, cost={GRON: 1})
    files.write(folder / "pointer.yaml", {"source": "javascript:alert(1)"})
    site.imported(folder)
    assert "<a " not in json.dumps(figure(page("/", metric="almost")))
    assert next(csv.DictReader(io.StringIO(page("/boards/official/standings.csv"))))["model"] == "'=1+1"
    assert "javascript:" not in page("/runs/run/")


def test_a_set_up_other_than_the_standard_one_is_marked(page, tmp_path):
    about = files.manifest(agent="none") | {"setup": {"internet": True, "time_limit_hours": 12}}
    site.imported(files.scored_folder(tmp_path / "run", 1.0, about))
    assert "Model human 12-hour limit, internet access" in site.text_of(page("/"))


def test_empty_states(page):
    site.board("empty", [GRON])
    assert "No run has scores on this board’s tasks yet" in page("/boards/empty/")
    site.board("invented", [GRON], simulated=True)
    assert "This board has no runs yet" in page("/boards/invented/")
    assert "No ranked row matches" in page("/", search="nothing like it")
    assert "Use one of: rank, -rank" in page("/", 400, ordering="nonsense")
