"""Analyses of real runs."""

import csv

import pytest

from leaderboard.actions.lenses import save_lens
from leaderboard.models import Lens, LensRule
from tests.support import site
from tests.support.real import RUN, SEQTK

pytestmark = pytest.mark.django_db


def test_two_rollouts(data, api, page):
    tasks = []
    for name in "ab":
        site.imported(data / f"third-party/rollout-{name}.csv", id=name, configuration="goal")
        with (data / f"third-party/rollout-{name}.csv").open() as file:
            tasks.append({row["instance_id"] for row in csv.DictReader(file)})
    assert len(site.board("shared", set.intersection(*tasks)).tasks.all()) == 72
    found = api("configurations/goal/rollouts/", board="shared")
    rates = [found[key]["pass_rate"] for key in ("highest", "lowest", "mean", "best")]
    assert rates == pytest.approx([57.591, 56.136, 56.864, 60.511], abs=5e-4)
    assert [each["almost"] for each in found["pass_at_k"]] == pytest.approx(
        [found["mean"]["almost"], found["best"]["almost"]]
    )
    assert site.row("a", "shared").figures.pass_rate == pytest.approx(56.864, abs=5e-4)
    assert "Best run on each task" in page("/configurations/goal/", board="shared")
    assert (site.row("a").run_ids, round(site.row("a").figures.pass_rate, 3), site.row("b").rank) == (
        ["a"],
        59.952,
        None,
    )


def test_seqtk_without_the_subcommands_that_its_manual_omits(archive, api):
    site.imported(archive)
    save_lens(
        Lens(slug="manual", name="Manual"),
        [LensRule(task_id=SEQTK, pattern=text) for text in ("HRUN", "kfreq")],
    )
    found = api("boards/official/lenses/manual/")
    [change] = found["results"][0]["changed_tasks"]
    assert (change["task"], change["passed"], change["total"], change["official_score"]) == (
        SEQTK,
        294,
        387,
        294 / 429,
    )
    assert (found["official"], len(found["set_aside"]), site.result(RUN, SEQTK).total) == (False, 29, 429)
