"""Measures the time, memory and space that importing the real official run takes, and ten times as much."""

import os
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from django.conf import settings
from django.db import connection

from benchmarks.measuring import medians, report
from leaderboard.actions.boards import create_board
from leaderboard.models import Board, Task, TaskSuite
from tests.support import files
from tests.support.real import DATA, ROOT, RUN

MEGABYTE = 10**6
DATABASE_FILE = "leaderboard.sqlite3"
COPIES_OF_EACH_TASK = 10
# A child's peak memory starts at its parent's, so this small program stands between us and the command.
PRINT_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# macOS gives the peak in bytes, and Linux in KiB.
BYTES_PER_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


class ResourceUse(NamedTuple):
    """These sort by their time, so a median has the memory of the run with the median time."""

    seconds: float
    megabytes: float


def measure_process(*command, **variables):
    start = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-S", "-c", PRINT_PEAK_MEMORY, *command],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    assert process.returncode == 0, process.stderr
    return ResourceUse(seconds=seconds, megabytes=int(process.stdout) * BYTES_PER_PEAK_UNIT / MEGABYTE)


def measure_command(home, *arguments):
    return measure_process(sys.executable, ROOT / "manage.py", *arguments, LEADERBOARD_HOME=str(home))


def measure_import(scratch, *arguments):
    """Imports into a new copy of the site, because a second import into one site would change nothing."""
    connection.close()
    home = shutil.copytree(settings.LEADERBOARD_HOME, scratch / f"home-{time.time_ns()}")
    return measure_command(home, "import_results", *arguments)


def compare_with_upstream(run_folder, scratch):
    programbench = Path(sys.executable).with_name("programbench")
    ours, upstream = medians(
        lambda: measure_import(scratch, run_folder),
        lambda: measure_process(programbench, "info", run_folder),
        rounds=5,
    )
    description = f"import_results {ours.seconds:.2f} s, programbench info {upstream.seconds:.2f} s, ratio"
    report(description, ours.seconds / upstream.seconds, at_most=0.7)
    report(f"Megabytes at the peak, against upstream's {upstream.megabytes:.0f}", ours.megabytes, at_most=300)


def compare_growth_with_score_json(home_after_import, scratch):
    bytes_before = (settings.LEADERBOARD_HOME / DATABASE_FILE).stat().st_size
    growth_bytes = (home_after_import / DATABASE_FILE).stat().st_size - bytes_before
    measure_command(home_after_import, "export_results", RUN, "--output", scratch / "export")
    json_bytes = (scratch / "export/_stats/score.json").stat().st_size
    description = (
        f"The database grew by {growth_bytes / 1000:.0f} kB, "
        f"score.json has {json_bytes / MEGABYTE:.1f} MB, ratio"
    )
    report(description, json_bytes / growth_bytes, at_least=40)


def write_usual_run(run_folder, folder):
    """Copies only the eval.json files, which are all that the large run has."""
    for task in Task.objects.all():
        eval_path = run_folder / task.id / f"{task.id}.eval.json"
        if eval_path.exists():
            files.write(folder / task.id / eval_path.name, eval_path.read_bytes())


def write_large_run(run_folder, folder):
    """Copies each task and its eval.json several times under new ids, and returns those ids."""
    copy_ids = []
    for task in list(Task.objects.all()):
        eval_path = run_folder / task.id / f"{task.id}.eval.json"
        for number in range(COPIES_OF_EACH_TASK):
            copy_id = f"{task.id}-{number}"
            copy_ids.append(copy_id)
            TaskSuite.objects.create(task=Task.objects.create(id=copy_id), packed=task.tasksuite.packed)
            if eval_path.exists():
                # Equal files would be stored only once, so trailing spaces make each copy different.
                content = eval_path.read_bytes() + b" " * number
                files.write(folder / copy_id / f"{copy_id}.eval.json", content)
    return copy_ids


def compare_with_ten_times_as_much(run_folder, scratch):
    write_usual_run(run_folder, scratch / "usual")
    copy_ids = write_large_run(run_folder, scratch / "large")
    create_board(Board(slug="large", name="Large"), copy_ids)
    usual_archive = files.packed(scratch / "usual")
    large_archive = files.packed(scratch / "large")
    usual, large = medians(
        lambda: measure_import(scratch, usual_archive, "--model=Usual"),
        lambda: measure_import(scratch, large_archive, "--model=Large", "--board=large"),
        rounds=3,
    )
    description = f"Ten times the upload: {large.seconds:.1f} s against {usual.seconds:.1f} s, ratio"
    report(description, large.seconds / usual.seconds, at_most=COPIES_OF_EACH_TASK)
    description = f"Its memory: {large.megabytes:.0f} MB against {usual.megabytes:.0f} MB, ratio"
    report(description, large.megabytes / usual.megabytes, at_most=1.2)


def main(scratch):
    if not DATA.is_dir():
        pytest.skip("needs the real results in ../shared/data")
    with tarfile.open(DATA / f"{RUN}.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    run_folder = scratch / RUN
    compare_with_upstream(run_folder, scratch)
    newest_home = max(scratch.glob("home-*"))
    compare_growth_with_score_json(newest_home, scratch)
    compare_with_ten_times_as_much(run_folder, scratch)
