"""Times the analysis of the 98 real trajectories against `json.load`, and measures its memory."""

import json
import tarfile
from collections import defaultdict
from functools import partial

import pytest
from django.conf import settings
from django.db import connection

from benchmarks.importing import measure_command
from benchmarks.measuring import report, seconds_taken
from leaderboard.analysing.deriving import analyse_trajectory
from leaderboard.analysing.queueing import queue_next_analysis
from leaderboard.models import FileAnalysis, Revision
from tests.support import files, site
from tests.support.real import DATA

COPIES = 10
ROUNDS = 9
RUN_THE_JOBS = "from tests.support.site import work; work()"


def import_copy(paths, folder, number):
    """Imports a run with these trajectories. Equal files are analysed once, so spaces make them differ."""
    files.scored_folder(folder, 0.5)
    for path in paths:
        files.write(folder / path.parent.name / path.name, path.read_bytes() + b" " * number)
    site.imported(folder)


def forget_analyses():
    FileAnalysis.objects.all().delete()
    Revision.objects.update(analysed_version=0)
    queue_next_analysis()


def check_all_were_analysed(count):
    assert FileAnalysis.objects.current().filter(error="").count() == count


def load_with_json(path):
    with path.open("rb") as file:
        json.load(file)


def analyse(path):
    analyse_trajectory(path.read_bytes(), task_id=path.parent.name)


def best_total_seconds(paths, *functions):
    """Returns, for each function, the sum over the files of its best time on that file.

    A whole pass of `json.load` is so short that a slow moment of the machine can double it, which would
    flatter the analysis.
    """
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for function in functions:
            for path in paths:
                times[function, path].append(seconds_taken(partial(function, path)))
    return [sum(min(times[function, path]) for path in paths) for function in functions]


def time_jobs(paths):
    """Times the analysis as workers do it, with the writes to the database."""
    forget_analyses()
    seconds = seconds_taken(site.work)
    check_all_were_analysed(len(paths))
    return seconds


def peak_megabytes(file_count):
    forget_analyses()
    connection.close()
    megabytes = measure_command(settings.LEADERBOARD_HOME, "shell", "--command", RUN_THE_JOBS).megabytes
    check_all_were_analysed(file_count)
    return megabytes


def main(scratch):
    if not DATA.is_dir():
        pytest.skip("needs the real results in ../shared/data")
    with tarfile.open(DATA / "gpt-5-5-high-trajectories.tar.xz") as archive:
        archive.extractall(scratch / "real", filter="data")
    paths = sorted((scratch / "real").rglob("*.traj.json"))
    import_copy(paths, scratch / "run-0", 0)

    ours, baseline = best_total_seconds(paths, analyse, load_with_json)
    jobs = time_jobs(paths)
    description = f"Analysing {len(paths)} trajectories {ours:.2f} s, json.load {baseline:.2f} s, ratio"
    report(description, ours / baseline, at_most=10)
    print(f"     As jobs, with storage and the database: {jobs:.2f} s, ratio: {jobs / baseline:.3g}")

    usual = peak_megabytes(len(paths))
    for number in range(1, COPIES):
        import_copy(paths, scratch / f"run-{number}", number)
    large = peak_megabytes(COPIES * len(paths))
    report(f"Ten times as many: {large:.0f} MB against {usual:.0f} MB, ratio", large / usual, at_most=1.2)
