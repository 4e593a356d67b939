import pytest
from django.core.management import CommandError

from leaderboard.core.simulation import SimulatedTask
from leaderboard.maintenance.setup import set_up
from leaderboard.models import Board, Configuration, Result, Revision, Run
from tests.support import files, site

pytestmark = pytest.mark.django_db


def test_the_sample_has_the_structure_of_real_runs_and_can_be_deleted_for_good():
    set_up()
    rows = site.table("sample").ranked_rows
    assert len(rows) == 8
    assert {row.evidence for row in rows} == {"tests"}
    assert rows[0].figures.pass_rate > rows[-1].figures.pass_rate + 30
    assert any(row.figures.tasks_attempted < 200 for row in rows)
    assert Result.objects.filter(error_code="compile_failed", score=0).exists()
    assert len(site.table().ranked_rows) == 30

    site.command("delete_board", "sample")
    set_up()
    assert [model.objects.count() for model in (Board, Run, Configuration, Revision, Result)] == [
        4,
        30,
        30,
        30,
        0,
    ]


def test_no_sample_is_remembered():
    set_up(sample=False)
    set_up()
    assert not Board.objects.filter(pk="sample").exists()


def test_a_seed_always_gives_the_same_runs():
    def scores(slug, seed):
        site.board(slug, files.all_tasks()[:5], simulated=True)
        site.command("simulate", "--runs=3", f"--seed={seed}", f"--board={slug}")
        return [row.figures for row in site.table(slug).ranked_rows]

    assert scores("a", 1) == scores("b", 1) != scores("c", 2)
    assert "Made 1 simulated run " in site.command("simulate", "--runs=4", "--seed=1", "--board=a")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["simulate", "--board=official"], "real results"), (["delete_board", "official"], "cannot be deleted")],
)
def test_the_official_board_is_out_of_reach(arguments, message):
    with pytest.raises(CommandError, match=message):
        site.command(*arguments)


def test_a_skipped_run_is_reported_with_its_own_reason(monkeypatch):
    site.board("tiny", files.all_tasks()[:1], simulated=True)
    site.command("simulate", "--runs=1", "--board=tiny")
    monkeypatch.setattr(SimulatedTask, "attempt", lambda task, system: None)
    output = site.command("simulate", "--runs=3", "--board=tiny")
    assert "1 of this seed's runs were already there." in output
    assert "Skipped 2 runs that by chance attempted none of the tasks." in output
