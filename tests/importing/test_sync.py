import subprocess

import pytest
from django.core.management import CommandError

from leaderboard.actions import runs
from leaderboard.actions.configurations import save_configuration
from leaderboard.importing.registry import sync_registry
from leaderboard.maintenance.setup import set_up
from leaderboard.models import Configuration, Event, Revision, Run, SiteState
from tests.support import files, services, site
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db


def entry(root, name="run", failing=1, **about):
    passes = {test: status == "passed" for test, status in files.records(failing)}
    return files.run_folder(
        root / "submissions" / name, about=files.manifest(name, **about), score={GRON: passes}
    )


@pytest.fixture
def root(tmp_path):
    entry(tmp_path / "registry")
    return tmp_path / "registry"


def commit(root):
    git = [services.program("git"), "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Update", "--no-gpg-sign"]):
        subprocess.run([*git, *step], check=True)
    return root.as_uri()


def test_a_git_repository_is_followed_through_its_changes(root):
    assert "Imported run" in site.command("sync_registry", commit(root))
    assert site.result().passed == 223

    entry(root, failing=2)
    files.write(root / "ignored_tests.json", {GRON: files.counted()[:1], "no__task": ["a/b"]})
    output = site.command("sync_registry", commit(root))
    assert "Strikes: 1 added" in output
    assert "unknown task no__task" in output
    assert (site.result().passed, site.result().total) == (222, 223)

    entry(root, failing=1)
    site.command("sync_registry", commit(root))
    assert site.result().score == 1
    assert Run.objects.get(pk="run").revisions.count() == 2


def test_repeating_changes_nothing(root):
    files.write(root / "ignored_tests.json", {GRON: files.counted()[:1]})
    sync_registry(str(root))
    before = SiteState.current_data_version(), Revision.objects.count(), Event.objects.count()
    assert sync_registry(str(root)).unchanged == ["run"]
    assert (SiteState.current_data_version(), Revision.objects.count(), Event.objects.count()) == before


def test_broken_entries_are_skipped_by_name(root):
    files.write(entry(root, "cut-off") / "_stats/score.json", '{"a": ')
    (entry(root, "no-manifest") / "submission.yaml").unlink()
    entry(root, "no-model", model="TODO")
    (root / "submissions/link").symlink_to(root / "submissions/run")
    synced = sync_registry(str(root))
    assert synced.imported == ["run"]
    causes = {
        "cut-off": "is cut off",
        "no-manifest": "no submission.yaml",
        "no-model": "which model",
        "link": "link",
    }
    assert {name: causes[name] in reason for name, reason in synced.skipped.items()} == dict.fromkeys(
        causes, True
    )
    assert Revision.objects.count() == 31


@pytest.mark.parametrize(
    "decision",
    [
        lambda run, path: runs.withdraw(run, "Doubtful."),
        lambda run, path: runs.delete_run(run),
        lambda run, path: site.imported(files.run_folder(path / "run", score={GRON: 0.1}), replace=True),
    ],
    ids=["withdrawn", "deleted", "replaced"],
)
def test_a_sync_never_reverses_an_admin(root, tmp_path, decision):
    sync_registry(str(root))
    decision(Run.objects.get(pk="run"), tmp_path)
    before = list(Run.objects.values())
    entry(root, failing=5)
    assert "An admin" in sync_registry(str(root)).reasons_left_alone["run"]
    assert list(Run.objects.values()) == before


def test_a_sync_leaves_an_edit_alone_even_a_blank(root):
    sync_registry(str(root))
    configuration = Configuration.objects.get(pk="run")
    configuration.model, configuration.provider = "Edited", ""
    save_configuration(configuration, ["model", "provider"])
    entry(root, failing=5)
    assert sync_registry(str(root)).imported == ["run"]
    assert Configuration.objects.filter(pk="run", model="Edited", provider="").exists()


def test_setup_does_not_bring_back_a_deleted_published_row():
    runs.delete_run(Run.objects.get(pk=RUN))
    set_up(sample=False)
    assert Run.objects.count() == 29


def test_a_source_that_is_no_registry_is_named(tmp_path, root):
    services.program("git")
    files.write(root / "ignored_tests.json", "[")
    sources = {
        tmp_path: "no folder named submissions",
        tmp_path / "missing": "neither a folder nor a git URL",
        (tmp_path / "missing").as_uri(): "could not be cloned",
        root: "ignored_tests.json",
    }
    for source, message in sources.items():
        with pytest.raises(CommandError, match=message):
            site.command("sync_registry", source)
    assert Run.objects.count() == 30


def test_the_registry_may_correct_what_a_sync_wrote(root):
    sync_registry(str(root))
    entry(root, model="Corrected (high)")
    assert sync_registry(str(root)).warnings == []
    assert str(site.row("run").configuration) == "Corrected (high)"


def test_strikes_that_do_nothing_are_named(root):
    files.write(root / "ignored_tests.json", {GRON: ["no_branch"]})
    assert "No known test is named no_branch" in sync_registry(str(root)).warnings[0]
    (root / "ignored_tests.json").unlink()
    assert "the earlier strikes stay" in sync_registry(str(root)).warnings[0]
