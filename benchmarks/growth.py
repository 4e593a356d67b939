"""Times every page and route with empty caches, at 300 simulated runs and at 30."""

import shutil
from functools import partial

from django.db import connection
from django.test import Client
from django.urls import reverse

from benchmarks.measuring import median_pair, report, seconds_taken
from leaderboard.actions.lenses import save_lens
from leaderboard.actions.snapshots import freeze
from leaderboard.importing.simulation import simulate
from leaderboard.models import Lens, LensRule, Result, Run
from leaderboard.models.lenses import EVER_PASSED_LENS_SLUG
from leaderboard.project.startup import garbage_collection_paused
from leaderboard.queries.exports import run_export
from tests.support import files, site
from tests.support.real import GRON
from tests.support.routes import GENERAL, READS, SOLUTIONS, address

FEW_RUNS = 30
MANY_RUNS = 300
# The pages about one run are measured on this one.
VIEWED_RUN_ID = "subject"
# A page about one run should hardly slow down, and any other far less than in step with the runs.
ALLOWED_RATIO_FOR_ONE_RUN = 1.5
ALLOWED_RATIO = 5
# These downloads have an entry for every result of every run, so their size grows in step with the runs.
ROUTES_IN_STEP_WITH_RUNS = ("board-results-csv", "api:lens that changes every result")
LENS_SLUG = "help"
SNAPSHOT_NAME = "frozen"
# A slower page is measured fewer times, to keep the benchmark short.
SLOW_PAGE_SECONDS = 0.5


def import_viewed_run(folder, simulated_run_id):
    """Imports a copy of a simulated run, with what only an upload brings: a trajectory and failure text."""
    for name, content in run_export(Run.objects.get(pk=simulated_run_id)).items():
        files.write(folder / name, content)
    evaluation = files.evaluation(files.records(failing=9), extra={"text": "Invented."})
    files.write(folder / GRON / f"{GRON}.eval.json", evaluation)
    site.imported(files.add_trajectory(folder), id=VIEWED_RUN_ID, board="sample")


def use_database(database_path):
    connection.close()
    connection.settings_dict["NAME"] = database_path


def time_uncached(database_path, path):
    """Returns the seconds that one GET takes on that SQLite database, with empty caches."""
    use_database(database_path)
    client = Client(headers={"Host": "localhost"})
    # This request loads the middleware and opens the database, which should not be timed.
    client.get("/healthz")
    site.clear_caches()

    def get():
        assert client.get(path).status_code == 200, path

    return seconds_taken(get)


def paths_by_name():
    """Returns the address of each route, and of the views that a query string makes costly in another way."""
    paths = {name: address(name, run=VIEWED_RUN_ID, board="sample") for name in (*READS, *GENERAL)}
    with_solution = Result.objects.exclude(solution_blob="").filter(revision__solutions_public=True).first()
    for name in SOLUTIONS:
        paths[name] = reverse(name, args=[with_solution.revision.run_id, with_solution.task_id])
    for name in ("snapshot", "api:snapshot"):
        paths[name] = reverse(name, args=[SNAPSHOT_NAME])
    paths["snapshot-file"] = reverse("snapshot-file", args=[SNAPSHOT_NAME, "csv"])
    paths["board as a chart"] = f"{paths['board']}&metric=almost"
    paths["selection of some tasks"] = f"{paths['selection']}&difficulty=easy&max_cost=5"
    paths["lens of tests ever passed"] = reverse("lens", args=["sample", EVER_PASSED_LENS_SLUG])
    for name in ("lens", "api:lens"):
        paths[f"{name} that changes every result"] = reverse(name, args=["sample", LENS_SLUG])
    return paths


def allowed_ratio(name):
    if name in ROUTES_IN_STEP_WITH_RUNS:
        return MANY_RUNS / FEW_RUNS
    url_parameters = READS.get(name, "").split()
    is_about_one_run = name in SOLUTIONS or "run" in url_parameters or "configuration" in url_parameters
    return ALLOWED_RATIO_FOR_ONE_RUN if is_about_one_run else ALLOWED_RATIO


def main(scratch):
    # The viewed run is one of the runs, so one fewer is simulated.
    simulated_run_ids = simulate(FEW_RUNS - 1)
    import_viewed_run(scratch / VIEWED_RUN_ID, simulated_run_ids[0])
    save_lens(Lens(slug=LENS_SLUG, name="Help"), [LensRule(pattern="*help*", weight=2)])
    connection.close()
    large_database = connection.settings_dict["NAME"]
    small_database = shutil.copy(large_database, scratch)
    # A web process, too, loads its views with the garbage collector paused.
    with garbage_collection_paused():
        paths = paths_by_name()
    simulate(MANY_RUNS - 1)
    for database_path in (small_database, large_database):
        use_database(database_path)
        freeze(SNAPSHOT_NAME, "sample")

    for name, path in paths.items():
        time_with_few = partial(time_uncached, small_database, path)
        time_with_many = partial(time_uncached, large_database, path)
        rounds = 5 if time_with_many() > SLOW_PAGE_SECONDS else 11
        pair = median_pair(time_with_many, time_with_few, rounds=rounds)
        description = f"{name} {pair.baseline * 1000:.0f} ms, then {pair.ours * 1000:.0f} ms, ratio"
        report(description, pair.ratio, at_most=allowed_ratio(name))
