"""Every trial uploads the same invented results under many ids."""

import io
import shutil
import zipfile

import yaml

from tests.support import files

MAX_FAILING_TESTS_PER_TASK = 100
# Each run's model starts with this, which tells its row from the published ones.
MODEL_PREFIX = "Simulated"


def failing_test_count(task_id):
    return min(MAX_FAILING_TESTS_PER_TASK, len(files.counted(task_id)))


def full_size_results(scratch):
    """Returns the bytes of a zip that has results for every task, and no manifest.

    Every run has these results, so a board on which their rows differ was read while half updated.
    """
    evals = {
        task_id: files.records(failing=failing_test_count(task_id), task=task_id)
        for task_id in files.all_tasks()
    }
    folder = files.run_folder(scratch / "run", evals)
    (folder / "submission.yaml").unlink()
    results_zip = files.packed(folder).read_bytes()
    shutil.rmtree(folder)
    return results_zip


def with_manifest(results_zip, run_id):
    """Returns the zip with a manifest that makes it a run of its own."""
    manifest = files.manifest(run_id, model=f"{MODEL_PREFIX} {run_id}")
    buffer = io.BytesIO(results_zip)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("submission.yaml", yaml.dump(manifest))
    return buffer.getvalue()


def pass_rates(standings):
    """Returns the pass rate of each uploaded run, by its id, from the API's standings."""
    pass_rate_by_run = {}
    for row in standings["results"]:
        if row["model"].startswith(MODEL_PREFIX):
            for run_id in row["runs"]:
                pass_rate_by_run[run_id] = row["pass_rate"]
    return pass_rate_by_run
