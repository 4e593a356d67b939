import pytest

from leaderboard.importing.simulation import simulate
from tests.support import files, site

pytestmark = pytest.mark.django_db

TASKS = files.all_tasks()


def test_pass_rates_are_ordered_on_exact_values(tmp_path):
    for name, score in (("a", 0.701), ("b", 0.704), ("c", 0.70401)):
        site.imported(files.scored_folder(tmp_path / name, score))
    assert site.row("a").rank - 2 == site.row("b").rank - 1 == site.row("c").rank


def test_a_task_that_was_not_attempted_scores_nothing(tmp_path):
    site.imported(files.scored_folder(tmp_path / "run", 1.0, tasks=180, cost={TASKS[0]: 50, TASKS[-1]: 150}))
    figures = site.row("run").figures
    assert (figures.resolved, figures.almost, figures.pass_rate) == (90, 90, 90)
    assert (figures.cost_per_task, figures.tasks_with_cost, figures.calls_per_task) == (1, 2, None)


@pytest.mark.parametrize(("tasks", "rank"), [(180, 1), (179, None)])
def test_a_rank_needs_nine_tenths_of_the_tasks(tmp_path, tasks, rank):
    plan = site.imported(files.scored_folder(tmp_path / "run", 1.0, tasks=tasks))
    assert plan.is_partial == (rank is None)
    assert site.row("run").rank == rank


def test_runs_of_one_configuration_make_one_row_without_the_partial_ones(tmp_path, api):
    for name, score, tasks in (("a", 0.5, 200), ("b", 0.7, 200), ("c", 1.0, 20)):
        site.imported(files.scored_folder(tmp_path / name, score, tasks=tasks), configuration="shared")
    standings = api("boards/official/standings/", configuration="shared")
    [row], [partial] = standings["results"], standings["partial"]
    assert (row["runs"], partial["runs"]) == (["a", "b"], ["c"])
    assert [row["pass_rate"], *row["ranges"]["pass_rate"]] == pytest.approx([60, 50, 70])


def test_runs_of_one_model_are_grouped_only_by_choice(tmp_path):
    for name in "ab":
        site.imported(files.scored_folder(tmp_path / name, 0.5))
    assert site.row("a").run_ids == ["a"]


def test_a_smaller_board_borrows_runs_and_scores_them_on_its_own_tasks(tmp_path, api):
    site.imported(files.scored_folder(tmp_path / "run", 1.0, tasks=10, cost={TASKS[0]: 5, TASKS[50]: 999}))
    site.board("small", TASKS[:10])
    [row] = api("boards/small/standings/")["results"]
    assert (row["rank"], row["resolved"], row["cost_per_task"], row["home_board"]) == (
        1,
        100,
        0.5,
        "official",
    )
    assert api("runs/run/results/", board="small")["count"] == 10


def test_a_run_never_appears_on_a_larger_board(tmp_path, api):
    site.board("small", TASKS[:10])
    site.imported(files.scored_folder(tmp_path / "run", 1.0), board="small")
    assert site.row("run", "small").figures.tasks_attempted == 10
    assert site.row("run") is None
    api("runs/run/", 404, board="official")
    assert api(f"tasks/{TASKS[0]}/results/")["count"] == 0


def test_a_simulated_board_neither_lends_nor_borrows(tmp_path):
    site.imported(files.scored_folder(tmp_path / "run", 0.5))
    site.board("real", TASKS[:10])
    site.board("invented", TASKS[:20], simulated=True)
    made = simulate(1, slug="invented")
    assert [scored_run.run.id for scored_run in site.table("real").scored_runs] == ["run"]
    assert [scored_run.run.id for scored_run in site.table("invented").scored_runs] == made


def test_a_staff_board_lends_nothing_to_a_public_one(tmp_path):
    site.board("private", TASKS[:20], public=False)
    site.board("small", TASKS[:10])
    site.imported(files.scored_folder(tmp_path / "run", 0.5), board="private")
    assert site.table("small").scored_runs == []


def test_a_mean_keeps_the_notes_of_its_runs(tmp_path):
    site.board("small", TASKS[:10])
    site.imported(files.scored_folder(tmp_path / "a", 0.5), configuration="shared", board="small")
    site.imported(files.scored_folder(tmp_path / "b", 0.7, cost={TASKS[0]: 10}), configuration="shared")
    row = site.row("a", "small")
    assert (row.home_board.slug, row.figures.cost_per_task, row.figures.tasks_with_cost) == ("official", 1, 1)
