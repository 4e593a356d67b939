"""An import never loses results unasked, and never shows them under another system's name."""

from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.actions.configurations import save_configuration
from leaderboard.core.errors import LeaderboardError
from leaderboard.importing.registry import sync_registry
from leaderboard.models import Configuration, Revision, Run
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

PHP = "php__php-src.c891263"


def scores(path, tasks=(GRON,), score=0.5, **about):
    return files.run_folder(path, about=files.manifest(**about), score=dict.fromkeys(tasks, score))


def per_test(path, failing=1, **about):
    return files.run_folder(path, {GRON: files.records(failing)}, files.manifest(**about))


def name_of(run_id):
    return str(Run.objects.get(pk=run_id).configuration)


@pytest.mark.parametrize(
    "other_system",
    [{"model": "Model+"}, {"model": "Model (high)"}, {"effort": "low"}, {"agent": "other-loop"}],
    ids=str,
)
def test_stronger_evidence_for_another_system_is_no_upgrade(tmp_path, other_system):
    site.imported(scores(tmp_path / "a"))
    with pytest.raises(LeaderboardError, match="already has results of Model in loop, and these are of"):
        site.imported(per_test(tmp_path / "b", **other_system))
    assert site.result().score == 0.5


def test_another_spelling_and_an_admins_renaming_are_the_same_system(tmp_path):
    site.imported(scores(tmp_path / "a", model="GPT 9"))
    configuration = Configuration.objects.get(pk="run")
    configuration.model = "The admin's name"
    save_configuration(configuration, ["model"])
    site.imported(per_test(tmp_path / "b", model="gpt-9"))
    assert (site.row("run").evidence, name_of("run")) == ("tests", "The admin's name")


def test_a_model_whose_slug_is_taken_leaves_the_other_run_alone(data):
    case = data / "cases/other-run-overwritten"
    first = site.imported(case / "first.csv", model="Writer R").run
    with pytest.raises(LeaderboardError, match=r"of Writer R, and these are of Writer R\+"):
        site.imported(case / "second", model="Writer R+")
    assert Run.objects.get(pk=first.id).revision == first.revision


def test_replacing_by_another_system_renames_the_run(tmp_path):
    site.imported(scores(tmp_path / "a", release_date="2026-01-01"))
    warnings = site.import_warnings(scores(tmp_path / "b", score=0.6, model="Other"), replace=True)
    assert "run is a run of Model in loop, and becomes one of Other in loop." in warnings
    configuration = Run.objects.get(pk="run").configuration
    assert (configuration.slug, configuration.model, configuration.release_date) == ("run", "Other", None)
    site.imported(tmp_path / "a", replace=True)
    assert (name_of("run"), site.result().score) == ("Model", 0.5)


def test_replacing_one_of_several_runs_leaves_the_others_their_name(tmp_path):
    site.imported(scores(tmp_path / "a"))
    site.imported(scores(tmp_path / "b", score=0.6, run_id="second"), configuration="run")
    site.imported(scores(tmp_path / "c", score=0.7, model="Other"), replace=True)
    assert (name_of("run"), name_of("second")) == ("Other", "Model")


@pytest.mark.parametrize("run_id", ["run", RUN])
def test_a_ranked_run_becomes_partial_only_when_asked(tmp_path, run_id):
    site.imported(files.scored_folder(tmp_path / "a", 0.5, files.manifest()))
    (per_test(tmp_path / "b") / "submission.yaml").unlink()
    submitter = "Lab" if run_id == "run" else ""
    with pytest.raises(LeaderboardError, match="only 1 of 200 tasks, so it would become partial"):
        site.imported(tmp_path / "b", id=run_id, submitter=submitter)
    assert site.row(run_id).rank is not None
    assert "loses its rank" in " ".join(site.import_warnings(tmp_path / "b", id=run_id, replace=True))


def test_a_sync_neither_unranks_a_run_nor_gives_it_another_models_results(tmp_path):
    site.imported(files.scored_folder(tmp_path / "ranked", 0.5))
    site.imported(scores(tmp_path / "a", run_id="named"))
    per_test(tmp_path / "registry/submissions/ranked", run_id="ranked")
    per_test(tmp_path / "registry/submissions/named", run_id="named", model="Other")
    reasons = sync_registry(str(tmp_path / "registry")).reasons_left_alone
    assert "partial" in reasons["ranked"]
    assert "another model" in reasons["named"]


def test_a_dropped_task_is_named_first(tmp_path):
    site.imported(scores(tmp_path / "a", tasks=(GRON, SEQTK), score=0.08))
    folder = files.run_folder(tmp_path / "run", {GRON: files.records()[1:]}, cost={SEQTK: 2})
    first_warning, *_ = site.import_warnings(folder)
    assert (
        first_warning
        == f"These results lack 1 task on which run has a score now, which it loses: {SEQTK} (8.0%)."
    )


def test_a_task_with_a_cost_but_no_score_was_not_left_unattempted(tmp_path, page):
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 1}, cost={SEQTK: 2}))
    assert "No result submitted" in page(f"/runs/run/tasks/{SEQTK}/")
    assert "Not attempted" not in page(f"/runs/run/tasks/{SEQTK}/")
    assert page("/runs/run/").count("No result submitted") == 1


def test_the_official_run_after_a_sync_names_the_task_that_it_lacks(data, unpacked, page):
    sync_registry(str(data / "registry"))
    assert f"{PHP} (8.0%)" in site.import_warnings(unpacked)[0]
    assert site.row(RUN).evidence == "tests"
    assert "No result submitted" in page(f"/runs/{RUN}/tasks/{PHP}/")


def test_a_registry_entry_of_an_imported_repository_is_already_there(data):
    site.imported(data / "cases/same-scores/repo")
    assert site.imported(data / "cases/same-scores/entry").keeps_published_revision
    assert (site.row("twice").evidence, Revision.objects.filter(run="twice").count()) == ("consistent", 1)


def test_weaker_files_are_already_there_only_if_they_say_nothing_new(tmp_path):
    records = files.records(failing=2)
    passes = {GRON: {test: status == "passed" for test, status in records}}
    site.imported(files.run_folder(tmp_path / "run", {GRON: records}, score=passes, cost={GRON: 1}))
    about = files.manifest()
    assert site.imported(files.run_folder(tmp_path / "a", about=about, score=passes)).keeps_published_revision
    for number, news in enumerate([{"cost": {GRON: 2}}, {"about": about | {"setup": {"internet": True}}}]):
        with pytest.raises(LeaderboardError, match="already has other results"):
            site.imported(files.run_folder(tmp_path / str(number), score=passes, **{"about": about, **news}))


def test_the_same_file_under_another_models_name_is_another_run(tmp_path):
    table = files.write(tmp_path / "table.csv", f"task,score\n{GRON},0.5\n")
    site.imported(table, model="One")
    assert site.imported(table, model="one").keeps_published_revision
    assert site.imported(table).keeps_published_revision
    site.imported(table, model="Two")
    assert (name_of("one"), name_of("two"), list(site.flags("two"))) == ("One", "Two", ["duplicate"])


def test_a_second_row_for_one_system_is_warned_of(tmp_path):
    site.imported(scores(tmp_path / "a"))
    [warning] = site.import_warnings(scores(tmp_path / "b", score=0.6, run_id="b"))
    assert warning.startswith("The board already has a row for Model in loop, with the configuration run.")
    assert site.import_warnings(scores(tmp_path / "c", score=0.7, run_id="c"), configuration="run") == []
    assert site.import_warnings(scores(tmp_path / "d", score=0.8, run_id="d", effort="max")) == []


def test_a_date_in_the_future_is_warned_of(tmp_path):
    day = timezone.localdate() + timedelta(days=30)
    warnings = site.import_warnings(scores(tmp_path / "a", release_date=str(day)))
    assert warnings == [f"The model's release date, {day}, is in the future."]


def test_files_that_the_run_has_keep_the_name_that_an_admin_gave_them(tmp_path):
    folder = scores(tmp_path / "a", model="raw-name")
    site.imported(folder, model="Nice")
    assert "becomes one of" not in str(site.import_warnings(folder))
    site.board("other", [GRON])
    site.imported(folder, replace=True, board="other")
    assert name_of("run") == "Nice"
    for model in ("Nice", "Other"):
        site.imported(scores(tmp_path / model, score=0.6, model=model), replace=True)
        site.imported(folder, replace=True)
        assert (name_of("run"), site.result().score) == ("Nice", 0.5)


def test_relabelling_names_the_values_and_marks_that_are_lost(tmp_path):
    site.imported(scores(tmp_path / "a", release_date="2026-01-01"), time_limit_hours=48)
    configuration = Configuration.objects.get(pk="run")
    configuration.provider = "Old provider"
    save_configuration(configuration, ["provider"])
    warnings = str(site.import_warnings(scores(tmp_path / "b", score=0.6, model="Other"), replace=True))
    for loss in ("mark “48-hour limit”", "provider (Old provider)", "release date (2026-01-01)", "s edits"):
        assert loss in warnings


def test_the_warning_counts_several_rival_rows(tmp_path):
    for run_id, score in {"a": 0.1, "b": 0.2, "c": 0.3}.items():
        warnings = site.import_warnings(files.run_folder(tmp_path / run_id, score={GRON: score}))
    assert "has 2 rows for Model in loop, with the configurations a, b." in warnings[-1]


def test_a_refusal_names_the_evidence_in_words(tmp_path):
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.1}))
    with pytest.raises(LeaderboardError, match=r"whose evidence \(task scores\)"):
        site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.2}))
