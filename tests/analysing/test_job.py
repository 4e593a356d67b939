"""Tests the job that analyses trajectories and solutions."""

import io
import tarfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from leaderboard.actions.runs import delete_run
from leaderboard.analysing import job
from leaderboard.analysing.queueing import queue_next_analysis
from leaderboard.core.errors import StorageError
from leaderboard.jobs import runner
from leaderboard.models import FileAnalysis, Job, Result, Revision, Run, SiteState, StoredFinding, blobs
from leaderboard.models.analyses import revisions_awaiting_analysis
from tests.support import files
from tests.support.real import GRON
from tests.support.site import imported, result, uploaded, work

pytestmark = pytest.mark.django_db


def add_solution(folder, source=b"print(1)\nprint(2)\n"):
    with tarfile.open(folder / GRON / "submission.tar.gz", "w:gz") as archive:
        entry = tarfile.TarInfo("main.py")
        entry.size = len(source)
        archive.addfile(entry, io.BytesIO(source))


@pytest.fixture
def folder(tmp_path):
    """Returns a run folder with one trajectory and one solution."""
    run_folder = files.add_trajectory(files.run_folder(tmp_path / "run", {GRON: files.records()}))
    add_solution(run_folder)
    return run_folder


@pytest.fixture
def reads(monkeypatch):
    """Returns a list that gains the kind of each file that the job reads."""
    kinds = []
    analyse_stored_file = job.analyse_stored_file

    def recording_analysis(kind, digest, task):
        kinds.append(kind)
        return analyse_stored_file(kind, digest, task)

    monkeypatch.setattr(job, "analyse_stored_file", recording_analysis)
    return kinds


def errors():
    return dict(FileAnalysis.objects.current().values_list("kind", "error"))


def test_an_import_only_queues_and_a_worker_analyses(folder):
    imported(folder)
    assert Job.objects.values_list("kind", "state").get() == ("analyse_revision", "queued")
    assert not FileAnalysis.objects.exists()
    version = SiteState.current_data_version()

    work()
    assert errors() == {"trajectory": "", "solution": ""}
    assert FileAnalysis.objects.get(kind="solution").facts["source_lines"] == 2
    assert not revisions_awaiting_analysis().exists()
    assert SiteState.current_data_version() != version


def test_a_run_without_such_files_needs_no_job(tmp_path):
    imported(files.run_folder(tmp_path / "run", {GRON: files.records()}))
    queue_next_analysis()
    assert not Job.objects.exists()


def test_a_draft_is_analysed_without_a_public_change(folder):
    version = SiteState.current_data_version()
    uploaded(files.packed(folder))
    assert errors() == {"trajectory": "", "solution": ""}
    assert SiteState.current_data_version() == version


def test_the_conduct_rules_run_on_both_kinds_of_file(folder):
    files.add_trajectory(folder, text="```bash\nobjdump -d ./executable\n```")
    add_solution(folder, b'import subprocess\nsubprocess.run(["/usr/bin/gron"])\n')
    uploaded(files.packed(folder))
    assert list(StoredFinding.objects.values_list("rule", "step", "path", "line")) == [
        ("disassembly", 1, "", None),
        ("installed_copy", None, "main.py", 2),
    ]


def test_a_file_that_two_revisions_share_is_read_once(folder, reads):
    imported(folder)
    work()
    add_solution(folder, b"print(3)\n")
    imported(folder, replace=True)
    work()
    assert reads == ["trajectory", "solution", "solution"]
    assert FileAnalysis.objects.of_revision(Run.objects.get(pk="run").revision_id).count() == 2


def test_a_sweep_finds_what_an_earlier_release_stored(folder):
    imported(folder)
    Job.objects.all().delete()
    Result.objects.update(solution_blob="")

    queue_next_analysis()
    queue_next_analysis()
    assert Job.objects.count() == 1
    work()
    assert errors() == {"trajectory": "", "solution": ""}


def test_files_are_read_again_when_the_rules_change(folder, reads):
    imported(folder)
    work()
    FileAnalysis.objects.update(rules_version=0)
    Revision.objects.update(analysed_version=0)
    queue_next_analysis()
    work()
    assert reads == ["trajectory", "solution"] * 2
    assert FileAnalysis.objects.count() == 2


def test_long_work_is_split_into_jobs(folder, monkeypatch):
    monkeypatch.setattr(job, "SECONDS_FOR_ONE_JOB", 0)
    imported(folder)
    runner.run(Job.objects.get().pk)
    assert errors() == {"trajectory": ""}
    assert revisions_awaiting_analysis().exists()
    work()
    assert errors() == {"trajectory": "", "solution": ""}


def test_an_unreadable_file_loses_only_its_own_analysis(folder):
    files.write(folder / GRON / f"{GRON}.traj.json", {"unknown": "format"})
    imported(folder)
    work()
    assert errors() == {
        "trajectory": "The trajectory is in a format that the site does not read.",
        "solution": "",
    }
    assert Job.objects.get().state == "done"


def test_a_file_that_storage_lost_says_so(folder):
    imported(folder)
    blobs.delete(result().solution_blob)
    work()
    assert errors() == {"trajectory": "", "solution": "The file is missing from storage."}


def test_a_file_that_storage_damaged_says_so(folder):
    add_solution(folder, b"# No other test stores this file.\n")
    imported(folder)
    with default_storage.open(blobs.storage_name(result().solution_blob), "wb") as file:
        file.write(b"This is not compressed.")
    work()
    assert errors() == {"trajectory": "", "solution": "The file is damaged in storage."}


def test_a_file_that_kills_its_worker_twice_is_passed_over(folder):
    imported(folder)
    FileAnalysis.objects.create(
        kind="trajectory", digest=result().trajectory_blob, task_id=GRON, unfinished_reads=2
    )
    work()
    assert "stopped twice" in errors()["trajectory"]
    assert errors()["solution"] == ""


def test_an_outage_is_blamed_on_no_file_and_is_tried_again_later(folder, monkeypatch):
    def fail(*arguments):
        raise StorageError("Storage did not answer.")

    imported(folder)
    with monkeypatch.context() as patch:
        patch.setattr(job, "analyse_stored_file", fail)
        work()
    queue_next_analysis()
    assert (Job.objects.get().state, errors()) == ("failed", {})

    Job.objects.update(finished=timezone.now() - timedelta(hours=1))
    queue_next_analysis()
    work()
    assert (Job.objects.get().state, errors()) == ("done", {"trajectory": "", "solution": ""})


def test_deleting_a_run_deletes_its_analyses(folder, django_capture_on_commit_callbacks):
    imported(folder)
    work()
    with django_capture_on_commit_callbacks(execute=True):
        delete_run(Run.objects.get(pk="run"))
    assert not FileAnalysis.objects.exists()
