"""A preview shows exactly what publishing then does, and reading it writes nothing."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.actions import runs
from leaderboard.actions.strikes import strike, unstrike
from leaderboard.core.problems import Code
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import planning, ranking, uploads
from leaderboard.importing.local_files import import_results
from leaderboard.models import Configuration, Run, Strike
from leaderboard.queries import standings
from leaderboard.queries.results import run_results
from leaderboard.queries.runs import run_summary
from leaderboard.queries.strike_forecasts import strike_effects
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

FIRST_TESTS = files.counted()[:5]


def per_test_folder(path, failing, seqtk_failing=0, about=None, **stats):
    evals = {GRON: files.records(failing), SEQTK: files.records(seqtk_failing, SEQTK)}
    return files.run_folder(path, evals, about, **stats)


@pytest.fixture(autouse=True)
def _rivals(db, tmp_path):
    """A board of two tasks with three runs. A strike of FIRST_TESTS gives two of them a solve."""
    site.board("pair", [GRON, SEQTK])
    site.imported(per_test_folder(tmp_path / "first", failing=6), board="pair")
    site.imported(per_test_folder(tmp_path / "second", failing=5), board="pair")
    site.imported(per_test_folder(tmp_path / "third", failing=5, seqtk_failing=9), board="pair")


def with_corrections(folder, **corrections):
    files.write(folder / "corrections.json", corrections)
    return folder


def new_run(tmp_path):
    return per_test_folder(tmp_path / "new", failing=2, cost={GRON: 1.5}, calls={SEQTK: 7}), {"board": "pair"}


def partial_run(tmp_path):
    return per_test_folder(tmp_path / "new", failing=2), {}


def upgrade_of_a_headline_row(tmp_path):
    return files.scored_folder(
        tmp_path / "new", 0.96, files.manifest(RUN, "GPT 5.5 (high)", submitter="", agent="")
    ), {}


def second_run_of_a_configuration(tmp_path):
    return per_test_folder(tmp_path / "new", failing=0), {"board": "pair", "configuration": "third"}


def replacement_of_a_disqualified_run(tmp_path):
    runs.disqualify(Run.objects.get(pk="first"), SEQTK, "It fetched the source.")
    return per_test_folder(tmp_path / "new", failing=0), {"id": "first", "replace": True}


def replacement_of_a_withdrawn_run(tmp_path):
    runs.withdraw(Run.objects.get(pk="first"), "Wrong.")
    return per_test_folder(tmp_path / "new", failing=0), {"id": "first", "replace": True}


def replacement_by_another_model(tmp_path):
    return per_test_folder(tmp_path / "new", failing=0), {"id": "first", "model": "Other", "replace": True}


def return_to_an_earlier_revision(tmp_path):
    site.imported(per_test_folder(tmp_path / "newer", failing=0), id="first", replace=True)
    return tmp_path / "first", {"replace": True}


def move_to_another_board(tmp_path):
    site.board("single", [GRON])
    return tmp_path / "third", {"board": "single", "replace": True}


def same_files_again(tmp_path):
    return tmp_path / "second", {}


def copy_under_another_id(tmp_path):
    return per_test_folder(tmp_path / "copy", failing=6), {"board": "pair"}


def strikes_that_lift_other_runs(tmp_path):
    folder = per_test_folder(tmp_path / "new", failing=3, seqtk_failing=1)
    strikes = {GRON: dict.fromkeys(FIRST_TESTS, "Unfair.")}
    return with_corrections(folder, strikes=strikes), {"board": "pair", "strikes": "apply"}


def a_disqualification_in_the_files(tmp_path):
    folder = per_test_folder(tmp_path / "new", failing=0)
    return with_corrections(folder, disqualifications={GRON: "It cheated."}), {"board": "pair"}


CASES = [
    new_run,
    partial_run,
    upgrade_of_a_headline_row,
    second_run_of_a_configuration,
    replacement_of_a_disqualified_run,
    replacement_of_a_withdrawn_run,
    replacement_by_another_model,
    return_to_an_earlier_revision,
    move_to_another_board,
    same_files_again,
    copy_under_another_id,
    strikes_that_lift_other_runs,
    a_disqualification_in_the_files,
]


@contextmanager
def no_writes():
    with CaptureQueriesContext(connection) as queries:
        yield
    assert len(queries) > 0
    statements = [query["sql"] for query in queries]
    # On PostgreSQL, a query that is read in pieces is declared as a cursor.
    reads = ("SELECT", "DECLARE")
    assert [sql for sql in statements if not sql.startswith(reads) or "FOR UPDATE" in sql] == []


@pytest.mark.parametrize("case", CASES)
def test_a_preview_equals_the_act(case, tmp_path):
    folder, options = case(tmp_path)
    upload = site.uploaded(files.packed(folder), **options)
    with no_writes():
        [preview] = uploads.preview_parts(upload.parts.all())
        [dry_run] = import_results(folder, ImportOptions.from_values(options), dry_run=True)
    assert preview.blockers == []

    uploads.publish_parts(upload)

    # Everything below is read back from the database, by the queries that the public pages use.
    part = upload.parts.get()
    run = Run.objects.with_related_rows().get(pk=part.run_id)
    summary = run_summary(run, run.board)
    scores = {result.task.id: result.score for result in run_results(run, run.board)}
    for plan, rank in ((preview.plan, preview.rank), (dry_run.plan, dry_run.rank)):
        assert (plan.run.id, plan.run.board, plan.run.evidence) == (run.id, run.board, run.evidence)
        assert (plan.figures, rank, plan.scores) == (summary.figures, summary.rank, scores)
        assert plan.warnings == part.warnings_at_publication
        for field in Configuration._meta.fields:
            assert getattr(plan.run.configuration, field.name) == getattr(run.configuration, field.name)


def test_the_rank_in_a_preview_counts_what_its_strikes_do_to_other_runs(tmp_path):
    folder, options = strikes_that_lift_other_runs(tmp_path)
    [with_strikes] = import_results(folder, ImportOptions.from_values(options), dry_run=True)
    [without] = import_results(
        folder, ImportOptions.from_values(options | {"strikes": "ignore"}), dry_run=True
    )
    assert (without.rank, with_strikes.rank) == (3, 2)


def table_of_runs(path, count):
    rows = [f"{task},{number / count},Model {number}" for number in range(count) for task in (GRON, SEQTK)]
    return files.write(path, "\n".join(["task,score,model", *rows]))


@pytest.mark.parametrize("options", [{}, {"configuration": "shared"}])
def test_a_dry_run_of_a_table_equals_its_import(tmp_path, options):
    table = table_of_runs(tmp_path / "table.csv", 4)
    options = ImportOptions.from_values({"board": "pair", **options})
    with no_writes():
        dry_runs = import_results(table, options, dry_run=True)
    import_results(table, options)
    for dry_run in dry_runs:
        run = Run.objects.with_related_rows().get(pk=dry_run.plan.run.id)
        summary = run_summary(run, run.board)
        assert (dry_run.plan.figures, dry_run.rank) == (summary.figures, summary.rank)
        assert dry_run.plan.run.configuration_id == run.configuration_id


def test_the_page_and_the_api_read_a_preview_without_writing(admin_client, script, tmp_path):
    upload = site.uploaded(table_of_runs(tmp_path / "table.csv", 3), board="pair")
    route = f"/api/v1/uploads/{upload.pk}/"
    with no_writes():
        assert "that it would take" in admin_client.get(upload.get_absolute_url()).text
        assert len(script.get(route).json()["previews"]) == 3
        dry_run = script.post(route + "publish/", {"dry_run": True, "provider": "Acme"})
        assert len(dry_run.json()["previews"]) == 3


def counted_calls(monkeypatch, module, name):
    calls = []
    original = getattr(module, name)

    def counting(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(module, name, counting)
    return calls


def test_one_click_on_publish_plans_once_and_ranks_the_board_once(admin_client, monkeypatch, tmp_path):
    upload = site.uploaded(files.packed(per_test_folder(tmp_path / "new", failing=2)), board="pair")
    site.clear_caches()
    placements = counted_calls(monkeypatch, planning, "place")
    rankings = counted_calls(monkeypatch, standings, "_compute_standings")
    form = {"action": "publish", "id": "new", "model": "Model", "board": "pair", "initial-board": "pair"}
    assert "Published as" in admin_client.post(upload.get_absolute_url(), form, follow=True).text
    assert len(placements) == 1
    assert [board.slug for board, _ in rankings].count("pair") == 1


def test_one_ranking_serves_all_the_runs_of_a_table(monkeypatch, tmp_path):
    rankings = counted_calls(monkeypatch, ranking, "ranked_rows")
    imported_runs = import_results(table_of_runs(tmp_path / "table.csv", 3), ImportOptions(board="pair"))
    assert [imported_run.rank for imported_run in imported_runs] == [6, 5, 4]
    assert len(rankings) == 1


def test_the_command_plans_no_change_for_an_earlier_revisions_files(tmp_path):
    site.imported(per_test_folder(tmp_path / "newer", failing=0), id="first", replace=True)
    plan = site.imported(tmp_path / "first")
    assert (plan.keeps_published_revision, plan.blocker) == (True, None)
    assert plan.figures.resolved == site.row("first", "pair").figures.resolved == 100
    assert "as an earlier revision of first" in site.command("import_results", tmp_path / "first")


@pytest.mark.parametrize("run_id", [None, "mine", "unnamed"])
def test_results_without_a_model_show_their_figures_and_only_a_stated_id(tmp_path, run_id):
    table = files.write(tmp_path / "table.csv", f"task,score\n{GRON},1\n{SEQTK},1\n")
    [preview] = uploads.preview_parts(site.uploaded(table, board="pair", id=run_id).parts.all())
    assert (preview.run_id, preview.rank, preview.plan.figures.resolved) == (run_id, 1, 100)
    assert [blocker.code for blocker in preview.blockers] == [Code.NO_MODEL]


def test_a_blocker_has_a_code_and_a_field_and_is_worded_for_its_reader(admin_client, script, tmp_path):
    upload = site.uploaded(files.packed(per_test_folder(tmp_path / "new", failing=2)), id="first")
    [preview] = uploads.preview_parts(upload.parts.all())
    assert [(blocker.code, blocker.field) for blocker in preview.blockers] == [
        (Code.NEEDS_REPLACE, "replace")
    ]
    advice = "Tick “Replace the results that this id has”, or give another run id."
    assert advice in admin_client.get(upload.get_absolute_url()).text
    [blocker] = script.get(f"/api/v1/uploads/{upload.pk}/").json()["previews"][0]["blockers"]
    assert blocker.endswith("Ask to replace it (--replace), or give another id (--id).")


def test_a_page_leaves_a_flag_in_a_users_own_text_alone(admin_client, tmp_path):
    about = files.manifest("first", model="Model (--fast)")
    upload = site.uploaded(files.packed(per_test_folder(tmp_path / "new", failing=2, about=about)))
    assert "these are of Model (--fast) in loop." in admin_client.get(upload.get_absolute_url()).text


@pytest.mark.parametrize("undo", [False, True])
def test_a_strikes_preview_equals_the_act(undo):
    runs.disqualify(Run.objects.get(pk="third"), GRON, "It cheated.")
    tests = {GRON: FIRST_TESTS}
    if undo:
        strike(tests, "Unfair.")
    before = {run_id: site.row(run_id, "pair") for run_id in ("first", "second")}
    with no_writes():
        effects = strike_effects(tests, undo)
    if undo:
        unstrike(tests, "Fair.")
    else:
        strike(tests, "Unfair.")
    assert Strike.objects.count() == (0 if undo else len(FIRST_TESTS))
    assert [effect.run.id for effect in effects] == ["second", "first"]
    for effect in effects:
        row_before = before[effect.run.id]
        row_after = site.row(effect.run.id, "pair")
        assert (effect.rank_before, effect.before.pass_rate) == (
            row_before.rank,
            row_before.figures.pass_rate,
        )
        assert (effect.rank_after, effect.after.pass_rate) == (row_after.rank, row_after.figures.pass_rate)
