"""A sync follows the entries that a registry renames, removes and brings back."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.formats.packing import pack_suite
from leaderboard.importing import registry
from leaderboard.importing.git import canonical_source
from leaderboard.importing.registry import sync_registry
from leaderboard.models import Event, Run, SiteState, Strike, SyncedEntry, TaskSuite
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

SCORE_BY_MODEL = {"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.4, "e": 0.5}


def write_entry(root, name, model=None, score=None):
    """Writes an entry. Its model is the first letter of its name, and decides its score."""
    model = model or name[0]
    scores = {GRON: score or SCORE_BY_MODEL[name[0]], SEQTK: 0.5}
    return files.run_folder(root / "submissions" / name, about=files.manifest(name, model), score=scores)


@pytest.fixture
def sync(tmp_path):
    """Returns a function that syncs a registry of the named entries, and returns the report."""

    def sync_entries(*names, source="registry"):
        root = tmp_path / source
        shutil.rmtree(root, ignore_errors=True)
        (root / "submissions").mkdir(parents=True)
        for name in names:
            write_entry(root, name)
        return sync_registry(str(root))

    return sync_entries


def run(run_id):
    return Run.objects.get(pk=run_id)


def withdrawn():
    return list(Run.objects.filter(withdrawn=True).values_list("id", flat=True))


def test_a_retracted_and_a_renamed_entry(data, tmp_path, client):
    def sync_copy(name):
        shutil.rmtree(tmp_path / "registry", ignore_errors=True)
        shutil.copytree(data / "cases/registry-rename" / name, tmp_path / "registry")
        return site.command("sync_registry", tmp_path / "registry")

    sync_copy("before")
    output = sync_copy("after")
    assert "Withdrew 20260102_retracted." in output
    assert "Renamed 20260101_model-one to 20260108_model-one" in output
    rows = [row for row in site.table().rows if "Model" in row.configuration.model]
    assert [(row.run_ids, row.flags) for row in rows] == [(["20260108_model-one"], [])]
    assert client.get("/runs/20260101_model-one/")["Location"] == "/runs/20260108_model-one/"

    output = sync_copy("before")
    assert "Reinstated 20260102_retracted." in output
    assert "Renamed 20260108_model-one to 20260101_model-one" in output
    assert site.row("20260102_retracted").rank == 1


def test_a_removed_entry_is_withdrawn_once_and_reinstated_when_it_returns(sync, api, tmp_path):
    sync("a", "b")
    report = sync("a")
    assert (report.withdrawn, withdrawn()) == (["b"], ["b"])
    assert "0 skipped, 1 withdrawn." in report.summary
    assert api("history/")["results"][0]["reason"] == "Its entry was removed from the registry."
    version = SiteState.current_data_version()
    assert sync("a").withdrawn == []
    assert SiteState.current_data_version() == version

    write_entry(tmp_path / "registry", "b", score=0.9)
    report = sync_registry(str(tmp_path / "registry"))
    assert (report.reinstated, report.imported, withdrawn()) == (["b"], ["b"], [])
    assert sync("a").withdrawn == ["b"]


def test_a_broken_entry_is_not_a_removed_one(sync, tmp_path):
    sync("a", "b")
    files.write(tmp_path / "registry/submissions/b/_stats/score.json", "{")
    assert list(sync_registry(str(tmp_path / "registry")).skipped) == ["b"]
    assert withdrawn() == []


def test_another_sources_entries_are_left_alone(sync):
    sync("a", "b", "c")
    report = sync("a2", "b", "d", source="other")
    assert (report.renamed, withdrawn()) == ({}, [])
    assert "other had it at its last sync" in sync("a", "c").reasons_left_alone["b"]
    assert sync("a2", "d", source="other").withdrawn == ["b"]
    sync("a", "b", "c")
    assert withdrawn() == ["b"]


def test_an_imported_run_with_an_entrys_id_is_not_withdrawn(sync, tmp_path):
    site.imported(files.run_folder(tmp_path / "b", score={GRON: 0.7}))
    assert "b" in sync("a", "b").reasons_left_alone
    sync("a")
    assert withdrawn() == []


def test_a_run_of_unknown_source_is_never_withdrawn_until_a_sync_finds_it(sync):
    sync("a", "b", "c", "d")
    SyncedEntry.objects.all().delete()
    report = sync("a", "b2", "c")
    assert (report.renamed, withdrawn()) == ({"b": "b2"}, [])
    assert "unknown source: d." in report.warnings[0]
    assert sync("a", "b2").withdrawn == ["c"]


def test_an_entrys_old_name_is_found_among_several_former_ids(sync):
    sync("b")
    SyncedEntry.objects.all().delete()
    for new_id in ("a-try", "c-try", "chosen"):
        change_run_id(Run.objects.known_as("b").get(), new_id, "A better name.")
    assert list(sync("b2").renamed) == ["b"]
    assert Run.objects.known_as("b2").get().id == "chosen"


@pytest.mark.parametrize("remaining", [(), ("a",), ("a", "d", "e")], ids=["none", "one", "new ones"])
def test_a_registry_that_lost_most_entries_withdraws_nothing(sync, remaining):
    sync("a", "b", "c")
    for _ in range(2):
        assert "lost most of its entries" in sync(*remaining).warnings[-1]
        assert withdrawn() == []
    assert sync("a", "b", *remaining).withdrawn == ["c"]


def test_a_sync_does_not_withdraw_again_what_an_admin_reinstated(sync):
    sync("a", "b")
    sync("a")
    runs.reinstate(run("b"), "We trust it.")
    sync("a")
    sync("a", "b")
    assert "an admin reinstated it" in sync("a").reasons_left_alone["b"]
    assert withdrawn() == []


@pytest.mark.parametrize("sync_withdrew_first", [False, True])
def test_a_sync_does_not_reinstate_what_an_admin_withdrew(sync, sync_withdrew_first):
    sync("a", "b")
    if sync_withdrew_first:
        sync("a")
        runs.reinstate(run("b"), "We trust it.")
    runs.withdraw(run("b"), "Its entry was removed from the registry.")
    sync("a")
    assert sync("a", "b").reinstated == []
    assert withdrawn() == ["b"]


def test_a_rename_keeps_what_the_run_has(sync):
    sync("a")
    runs.disqualify(run("a"), GRON, "It cheated.")
    before = run("a")
    report = sync("a2")
    assert (report.renamed, report.warnings) == ({"a": "a2"}, [])
    assert (run("a2").revision, run("a2").configuration) == (before.revision, before.configuration)
    assert list(site.flags("a2")) == ["disqualified"]
    assert [event.kind for event in run("a2").events.all()] == ["edited", "disqualified", "published"]
    event_count = Event.objects.count()
    assert sync("a2").lines == [
        "0 imported, 1 unchanged, 0 left as they are, 0 skipped. Strikes: 0 added, 0 removed."
    ]
    assert Event.objects.count() == event_count


def test_a_renamed_entry_may_also_bring_new_files(sync, tmp_path):
    sync("a")
    entry = (tmp_path / "registry/submissions/a").rename(tmp_path / "registry/submissions/a2")
    files.write(entry / "_stats/cost.json", {GRON: 2})
    report = sync_registry(str(tmp_path / "registry"))
    assert (report.renamed, report.imported) == ({"a": "a2"}, ["a2"])
    assert site.result("a2").cost == 2


def test_a_rename_with_other_results_withdraws_the_old_run_and_ranks_the_new_one_once(tmp_path):
    def sync_entry(name, score):
        files.scored_folder(tmp_path / "submissions" / name, score, files.manifest(name, "Renamed"))
        return sync_registry(str(tmp_path))

    write_entry(tmp_path, "a")
    sync_entry("old", 0.5)
    shutil.rmtree(tmp_path / "submissions/old")
    report = sync_entry("new", 0.505)
    assert (report.renamed, report.imported, report.withdrawn) == ({}, ["new"], ["old"])
    assert "Withdrew old." in " ".join(report.lines)
    rows = [row for row in site.table().ranked_rows if row.configuration.model == "Renamed"]
    assert [(row.run_ids, row.flags) for row in rows] == [(["new"], [])]


def test_a_run_that_has_the_new_id_follows_a_rename_with_other_results(sync, tmp_path):
    sync("a", "b")
    change_run_id(run("b"), "b2", "The registry is renaming it.")
    shutil.rmtree(tmp_path / "registry/submissions/b")
    write_entry(tmp_path / "registry", "b2", score=0.9)
    assert sync_registry(str(tmp_path / "registry")).imported == ["b2"]
    assert (site.result("b2").score, run("b2").revisions.count(), withdrawn()) == (0.9, 2, [])


def test_an_entry_that_returns_under_another_name_is_the_same_run(sync):
    sync("a", "b")
    sync("a")
    report = sync("a", "b2")
    assert (report.renamed, report.reinstated, withdrawn()) == ({"b": "b2"}, ["b2"], [])


def test_another_model_with_the_same_scores_is_no_rename(sync, tmp_path):
    sync("a", "b")
    shutil.rmtree(tmp_path / "registry/submissions/b")
    write_entry(tmp_path / "registry", "b2", model="Other")
    report = sync_registry(str(tmp_path / "registry"))
    assert (report.renamed, report.imported, report.withdrawn) == ({}, ["b2"], ["b"])
    assert site.flags("b2") == {}


@pytest.mark.parametrize(
    ("decide", "reason"),
    [
        (lambda: runs.withdraw(run("b"), "Doubtful."), "which an admin withdrew"),
        (lambda: Run.objects.filter(pk="b").update(pinned=True), "whose revision an admin chose"),
        (lambda: runs.disqualify(run("b"), GRON, "It cheated."), "which an admin disqualified"),
    ],
    ids=["withdrawn", "pinned", "disqualified"],
)
def test_a_rename_with_another_model_does_not_escape_an_admins_decision(sync, tmp_path, decide, reason):
    sync("a", "b")
    decide()
    shutil.rmtree(tmp_path / "registry/submissions/b")
    write_entry(tmp_path / "registry", "b2", model="Corrected")
    for _ in range(2):
        assert (
            f"It has the results of b, {reason}"
            in sync_registry(str(tmp_path / "registry")).reasons_left_alone["b2"]
        )
        assert not Run.objects.filter(pk="b2").exists()


def test_an_entry_that_was_left_out_is_followed_once_its_run_has_its_id(sync, tmp_path):
    sync("a", "b")
    runs.disqualify(run("b"), GRON, "It cheated.")
    shutil.rmtree(tmp_path / "registry/submissions/b")
    write_entry(tmp_path / "registry", "b2", model="Corrected")
    sync_registry(str(tmp_path / "registry"))
    change_run_id(run("b"), "b2", "It is the same run.")
    assert sync_registry(str(tmp_path / "registry")).imported == ["b2"]
    assert (run("b2").configuration.model, site.result("b2").score, withdrawn()) == ("Corrected", 0, [])


@pytest.mark.parametrize(("submitter", "is_same_run"), [("Lab", True), ("Another lab", False)])
def test_a_renamed_entry_is_not_published_beside_its_imported_run(tmp_path, submitter, is_same_run):
    records = files.records(3, GRON)
    scores = {GRON: {test: status == "passed" for test, status in records}}
    site.imported(files.run_folder(tmp_path / "a", {GRON: records}, score=scores))
    entry = files.run_folder(tmp_path / "registry/submissions/a", score=scores)
    assert "stronger evidence" in sync_registry(str(tmp_path / "registry")).reasons_left_alone["a"]

    entry = entry.rename(entry.with_name("a2"))
    files.write(entry / "submission.yaml", files.manifest("a2", submitter=submitter))
    report = sync_registry(str(tmp_path / "registry"))
    assert ("already has these results as a." in report.reasons_left_alone.get("a2", "")) == is_same_run
    assert Run.objects.filter(pk="a2").exists() != is_same_run


def test_an_id_that_an_admin_chose_stays(sync, tmp_path):
    sync("a")
    change_run_id(run("a"), "chosen", "It is clearer.")
    assert sync("a").unchanged == ["a"]
    sync("a2")
    write_entry(tmp_path / "registry", "a2", score=0.9)
    assert sync_registry(str(tmp_path / "registry")).imported == ["a2"]
    assert (site.result("chosen").score, withdrawn()) == (0.9, [])


def test_a_run_follows_one_folder_if_the_registry_has_two_of_its_ids(sync):
    sync("a")
    sync("a2")
    assert "also has this run as a2" in sync("a", "a2").reasons_left_alone["a"]
    assert run("a2").revisions.count() == 1


def test_a_deleted_run_does_not_come_back_under_an_old_id(sync):
    sync("a")
    runs.delete_run(change_run_id(run("a"), "chosen", "It is clearer."))
    assert sync("a").reasons_left_alone == {"a": "An admin deleted it."}


def test_a_deleted_run_comes_back_under_a_new_name_only_by_an_import(sync, tmp_path):
    sync("a")
    runs.delete_run(run("a"))
    report = sync("a2", "b")
    assert "An admin deleted a run with the same results." in report.reasons_left_alone["a2"]
    assert report.imported == ["b"]
    site.imported(tmp_path / "registry/submissions/a2")
    assert sync("a2", "b").unchanged == ["a2", "b"]


def test_a_source_has_one_name_however_it_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(map(canonical_source, [".", f"{tmp_path}/", tmp_path.as_uri()])) == {str(tmp_path)}
    urls = [
        "example.org/lab/runs",
        "https://user:secret@example.org/lab/runs.git",
        "https://example.org/lab/runs/",
    ]
    assert set(map(canonical_source, urls)) == {"https://example.org/lab/runs"}


@pytest.mark.parametrize("entries_done", [0, 1, 3])
def test_a_sync_undoes_nothing_of_a_later_one_that_overtook_it(sync, tmp_path, monkeypatch, entries_done):
    sync("a", "b", "c")
    root = tmp_path / "registry"
    old_copy = shutil.copytree(root, tmp_path / "old copy")
    files.write(old_copy / "ignored_tests.json", {})
    write_entry(root, "b", score=0.9)
    shutil.rmtree(root / "submissions/c")
    write_entry(root, "d")
    files.write(root / "ignored_tests.json", {GRON: files.counted()[:1]})

    def overtake(_stage, done, _total):
        if done == entries_done:
            monkeypatch.undo()
            sync_registry(str(root))

    @contextmanager
    def slow_clone(_source, progress):
        progress("Cloning", 0, None)
        yield old_copy

    monkeypatch.setattr(registry, "working_copy", slow_clone)
    report = sync_registry(str(root), overtake)
    assert (withdrawn(), site.result("b").score, Strike.objects.active().count()) == (["c"], 0.9, 1)
    assert "A later sync of this source has started" in report.warnings[-1]


def test_a_clock_that_was_ahead_stops_no_later_sync(sync):
    sync("a")
    SyncedEntry.objects.update(last_seen=timezone.now() + timedelta(days=1))
    assert sync("a", "b").imported == ["b"]


def test_an_entry_is_scored_by_a_catalogue_that_changed_during_the_sync(tmp_path):
    failed_test = files.counted()[0]
    passes = {test: test != failed_test for test in files.counted()}
    for name in "ab":
        files.run_folder(
            tmp_path / "submissions" / name, about=files.manifest(name, name), score={GRON: passes}
        )

    def ignore_failed_test(stage, done, total):
        task_suite = TaskSuite.objects.get(pk=GRON)
        suite = task_suite.suite
        ignored = suite.ignored | {"flaky": suite.all_ignored | 1 << suite.positions[failed_test]}
        task_suite.packed = pack_suite(replace(suite, ignored=ignored))
        task_suite.save()

    # The sync reports its progress after each entry, so the catalogue changes between the two.
    sync_registry(str(tmp_path), ignore_failed_test)
    assert run("a").revision.results.get().score < 1
    assert run("b").revision.results.get().score == 1
