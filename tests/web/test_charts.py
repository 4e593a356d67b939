import json
import re
import subprocess
import sys

import plotly.graph_objects as go
import pytest
from plotly.offline import get_plotlyjs_version

from leaderboard.importing.simulation import simulate
from leaderboard.models import Configuration, Run
from tests.support.real import ROOT
from tests.support.site import clear_caches

MARKUP = "<a href='x'>P</a>"

# This runs in a process of its own, because the tests have loaded plotly in theirs.
REPORT_WHEN_PLOTLY_LOADS = """
import io, json, sys
from django.core.management import call_command
from django.test import Client

plotly_is_loaded = {}

def record(step):
    plotly_is_loaded[step] = any("plotly" in module for module in sys.modules)

import leaderboard.project.wsgi
record("start")
for command in (["check"], ["standings"], ["standings", "--format=json"]):
    call_command(*command, stdout=io.StringIO())
record("commands")
client = Client(headers={"Host": "localhost"})
for route in ("standings", "distribution", "breakdowns"):
    assert client.get(f"/api/v1/boards/official/{route}/").status_code == 200
assert client.get("/api/schema/").status_code == 200
record("API")
for path in ("/tasks/", "/boards/official/heatmap/", "/compare/"):
    assert client.get(path).status_code == 200
record("pages without a chart")
assert client.get("/?metric=almost").status_code == 200
record("page with a chart")
print(json.dumps(plotly_is_loaded))
"""


def test_the_vendored_bundle_has_the_version_that_the_package_builds_figures_for():
    bundle = (ROOT / "static/vendor/plotly/plotly-cartesian.min.js").read_text()
    bundle_version = re.search(r"plotly\.js \(cartesian - minified\) v(\S+)", bundle)[1]
    assert bundle_version == get_plotlyjs_version()


def test_only_a_page_with_a_chart_loads_plotly(make_site):
    process = subprocess.run(
        [sys.executable, "-c", REPORT_WHEN_PLOTLY_LOADS],
        env=make_site().environment | {"DJANGO_SETTINGS_MODULE": "leaderboard.project.settings"},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    assert json.loads(process.stdout) == {
        "start": False,
        "commands": False,
        "API": False,
        "pages without a chart": False,
        "page with a chart": True,
    }


@pytest.mark.django_db
def test_every_chart_is_a_valid_figure_of_plain_lists_and_escaped_text_without_a_template(page):
    simulate(2)
    Configuration.objects.update(model=MARKUP, provider=MARKUP, release_date="2026-01-01")
    clear_caches()
    first_run, second_run = Run.objects.filter(board="sample")[:2]
    pages = [
        page("/boards/sample/", metric="almost"),
        page("/boards/sample/distribution/"),
        page("/boards/sample/breakdowns/"),
        page("/compare/", a=first_run.id, b=second_run.id),
    ]
    for html in pages:
        figure = json.loads(re.search(r'<script id="figure"[^>]*>(.*?)</script>', html)[1])
        assert go.Figure(figure).data
        assert "template" not in figure["layout"]
        for trace in figure["data"]:
            assert isinstance(trace["x"], list)
            assert isinstance(trace["y"], list)
        assert "&lt;a " in json.dumps(figure)
        assert "<a " not in json.dumps(figure)


@pytest.mark.django_db
def test_the_cost_chart_marks_the_rows_whose_set_up_is_not_standard(page):
    figure = json.loads(re.search(r'<script id="figure"[^>]*>(.*?)</script>', page("/", metric="almost"))[1])
    traces = {trace["name"]: trace for trace in figure["data"]}
    assert traces["Not the standard set-up"]["y"] == pytest.approx([70.5, 55.5])
    assert traces["Anthropic"]["hovertext"][0].endswith("<br>48-hour limit")
    assert "Not the standard set-up" not in page("/", metric="almost", provider="Google")
