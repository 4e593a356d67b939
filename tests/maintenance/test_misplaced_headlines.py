"""An upgrade takes headline figures off a board for which they were not published."""

from importlib import import_module

import pytest
from django.apps import apps

from leaderboard.actions.runs import reinstate
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Event, Headline, Run
from tests.support import files, site
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db

migration = import_module("leaderboard.migrations.0012_misplaced_headline_runs")


def upgrade_with_run_on(slug, figures_slug):
    """Leaves the official row and its figures on these boards, migrates, and returns the run."""
    Run.objects.filter(pk=RUN).update(board=slug)
    Headline.objects.filter(revision__run=RUN).update(board=figures_slug)
    migration.repair_headline_runs(apps, None)
    return Run.objects.get(pk=RUN)


@pytest.mark.parametrize("figures_slug", ["official", "easy"], ids=["went back", "was moved"])
def test_the_run_returns_to_the_board_of_its_figures(figures_slug):
    upgrade_with_run_on("easy", figures_slug)
    assert (site.row(RUN, "easy"), site.row(RUN).figures.resolved) == (None, 0.5)
    [event] = Event.objects.filter(kind="edited")
    assert (event.run_id, event.detail) == (RUN, "It is back on the board official.")


def test_a_board_with_the_same_tasks_keeps_the_run():
    site.board("twin", files.all_tasks())
    run = upgrade_with_run_on("twin", "twin")
    assert (run.board_id, run.revision.headline.board_id, run.withdrawn) == ("twin", "twin", False)


def test_a_hidden_run_is_withdrawn_and_cannot_be_reinstated_there(admin_client):
    site.board("hidden", [GRON], public=False)
    run = upgrade_with_run_on("hidden", "official")
    assert (run.board_id, run.withdrawn) == ("hidden", True)
    with pytest.raises(LeaderboardError, match="cannot be ranked there"):
        reinstate(run, "We want it.")
    form = {"configuration": RUN, "board": "hidden", "reason": "We want it."}
    assert "cannot be ranked there" in admin_client.post(f"/admin/leaderboard/run/{RUN}/change/", form).text
