"""Which run a table's results are, and which configuration they belong to."""

from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.local_files import import_results
from leaderboard.importing.reading import parsed_files
from leaderboard.models import Revision, Run, Task, blobs
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

SCORES = f"task,score\n{GRON},0.5\n{SEQTK},0.7\n"


@pytest.fixture
def rollout_table(tmp_path):
    """Returns a function that writes a table with one run for each of the labels, such as `Model,1`."""

    def write(header, labels):
        rows = [f"{task},0.{ord(label[-1])},{label}" for label in labels for task in (GRON, SEQTK)]
        return files.write(tmp_path / "table.csv", "\n".join([f"task,score,{header}", *rows]))

    return write


def numbered(count):
    return [f"Model,{number}" for number in range(1, count + 1)]


def runs_by_configuration():
    run_ids = {}
    for run in Run.objects.filter(revision__origin=Revision.Origin.IMPORT).order_by("id"):
        run_ids.setdefault(run.configuration_id, []).append(run.id)
    return run_ids


def table_with_manifest(folder):
    files.write(files.run_folder(folder) / "table.csv", SCORES)
    return folder


def import_as_the_first_release_did(path, **options):
    with parsed_files(path, path.name, ImportOptions(), no_progress) as parsed:
        import_results(path, ImportOptions.from_values(options))
    for submission in parsed.submissions:
        revisions = Revision.objects.filter(content_hash=submission.content_hash)
        assert revisions.update(content_hash=submission.first_release_hash) == 1


@pytest.mark.parametrize("first_import", [site.imported, import_as_the_first_release_did])
def test_the_same_cells_under_another_header_are_other_results(tmp_path, first_import):
    first_import(files.write(tmp_path / "a.csv", f"task,score,calls\n{GRON},1,70\n"), model="Run")
    tokens = files.write(tmp_path / "b.csv", f"task,score,tokens\n{GRON},1,70\n")
    site.imported(tokens, model="Run", replace=True)
    assert (site.result().calls, site.result().tokens) == (None, 70)


@pytest.mark.parametrize("first_import", [site.imported, import_as_the_first_release_did])
def test_equal_scores_with_another_manifest_are_another_run(tmp_path, first_import):
    first_import(table_with_manifest(tmp_path / "first"))
    assert site.imported(table_with_manifest(tmp_path / "second")).run.id == "second"
    assert site.flags("second")["duplicate"].endswith("only 2 tasks, so this may be chance.")


def test_equal_scores_on_many_tasks_are_not_put_down_to_chance(tmp_path):
    scores = dict.fromkeys(Task.objects.values_list("id", flat=True)[:4], 0.5)
    for run_id in ("first", "second"):
        site.imported(files.run_folder(tmp_path / run_id, score=scores))
    assert site.flags("second")["duplicate"].endswith("imported before it.")


@pytest.mark.parametrize("replace", [False, True])
def test_a_table_from_the_first_release_is_already_there(tmp_path, replace):
    folder = table_with_manifest(tmp_path / "first")
    import_as_the_first_release_did(folder)
    assert site.imported(folder, replace=replace).keeps_published_revision


def test_a_table_imports_again_although_its_stored_copy_is_damaged(tmp_path):
    table = files.write(tmp_path / "a.csv", f"task,score,note\n{GRON},0.5,No other test stores this file\n")
    import_as_the_first_release_did(table, model="Run")
    [blob] = blobs.files_in(Run.objects.get(pk="run").revision.files_blob).values()
    stored_copy = Path(default_storage.path(blobs.storage_name(blob.digest)))
    stored_copy.write_bytes(b"This is not zstd.")
    assert site.imported(table, model="Run", replace=True).scores[GRON] == 0.5


def test_rollouts_share_a_configuration_which_a_later_one_joins(rollout_table):
    import_results(rollout_table("model,rollout", numbered(5)), ImportOptions())
    assert runs_by_configuration() == {"model": [f"model-{number}" for number in range(1, 6)]}
    imported_runs = import_results(rollout_table("model,rollout", numbered(6)), ImportOptions())
    assert [run.plan.keeps_published_revision for run in imported_runs] == [True] * 5 + [False]
    assert runs_by_configuration() == {"model": [f"model-{number}" for number in range(1, 7)]}


def test_a_later_rollout_joins_those_that_the_first_release_imported(rollout_table):
    import_as_the_first_release_did(rollout_table("model,rollout", numbered(2)), configuration="chosen")
    import_results(rollout_table("model,rollout", numbered(3)), ImportOptions())
    assert runs_by_configuration() == {"chosen": ["model-1", "model-2", "model-3"]}


def test_a_second_rollout_joins_the_first(rollout_table):
    for count in (1, 2):
        import_results(rollout_table("model,rollout", numbered(count)), ImportOptions())
    assert runs_by_configuration() == {"model": ["model", "model-2"]}


def test_uploaded_rollouts_share_a_configuration_however_they_are_published(rollout_table):
    upload = site.uploaded(rollout_table("model,rollout", numbered(5)))
    third_part = [upload.parts.all()[2]]
    uploads.publish_planned(third_part, uploads.plan_parts(third_part))
    uploads.publish_parts(upload)
    uploads.publish_parts(site.uploaded(rollout_table("model,rollout", numbered(6))))
    assert runs_by_configuration() == {"model": [f"model-{number}" for number in range(1, 7)]}


@pytest.mark.parametrize(
    ("header", "labels", "expected_runs"),
    [
        ("model,seed", ["A,1", "A,2", "B,1", "B,2"], [["a-1", "a-2"], ["b-1", "b-2"]]),
        (
            "model,experiment,trial",
            ["A,x,1", "A,x,2", "A,y,1", "A,y,2"],
            [["a-x-1", "a-x-2"], ["a-y-1", "a-y-2"]],
        ),
        ("model,run_id,rollout", ["A,p,1", "A,q,2"], [["p", "q"]]),
        ("model,internet,rollout", ["A,no,1", "A,yes,2"], [["a-1"], ["a-2"]]),
        ("model,run", ["A,x", "A,y"], [["a-x"], ["a-y"]]),
    ],
)
def test_only_rollouts_of_the_same_thing_are_grouped(rollout_table, header, labels, expected_runs):
    import_results(rollout_table(header, labels), ImportOptions())
    assert list(runs_by_configuration().values()) == expected_runs


def test_rollouts_without_a_model_column_take_the_model_that_is_given(rollout_table):
    import_results(rollout_table("rollout", ["1", "2"]), ImportOptions.from_values({"model": "Given"}))
    assert list(runs_by_configuration()) == ["given"]
