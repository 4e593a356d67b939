"""Every page and route with empty caches, at 300 simulated runs beside itself at 30."""

import shutil
from functools import partial

from django.db import connection
from django.test import Client

from benchmarks.measuring import medians, report, seconds
from leaderboard.importing.simulation import simulate
from leaderboard.models import Run
from leaderboard.queries.exports import run_export
from tests.support import files, site
from tests.support.real import GRON
from tests.support.routes import GENERAL, READS, address

SUBJECT = "subject"


def add_subject(folder, like):
    """A simulated run that also has what only an upload brings: a trajectory, and failure text."""
    for name, content in run_export(Run.objects.get(pk=like)).items():
        files.write(folder / name, content)
    files.write(
        folder / GRON / f"{GRON}.eval.json", files.evaluation(files.records(9), {"text": "Invented."})
    )
    site.imported(files.add_trajectory(folder), id=SUBJECT, board="sample")


def uncached(database, path):
    connection.close()
    connection.settings_dict["NAME"] = database
    client = Client(headers={"Host": "localhost"})
    client.get("/healthz")
    site.clear_caches()

    def get():
        assert client.get(path).status_code == 200, path

    return seconds(get)


def main(scratch):
    add_subject(scratch / SUBJECT, simulate(29)[0])
    connection.close()
    many = connection.settings_dict["NAME"]
    few = shutil.copy(many, scratch)
    simulate(299)
    for name in (*READS, *GENERAL):
        path = address(name, SUBJECT, "sample")
        rounds = 3 if uncached(many, path) > 0.5 else 11
        at_30, at_300 = medians(rounds, partial(uncached, few, path), partial(uncached, many, path))
        about_one_run = {"run", "configuration"} & set(READS.get(name, "").split())
        what = f"{name} {at_30 * 1000:.0f} ms, then {at_300 * 1000:.0f} ms, ratio"
        report(what, at_300 / at_30, at_most=1.5 if about_one_run else 10)
