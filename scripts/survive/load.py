"""Fifty clients read while an admin uploads and strikes: on SQLite, and then on a scaled-out site."""

import math
import random
import re
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

from scripts.survive.admin import SITE_VARIABLES, Admin, new_session
from scripts.survive.runs import failing_test_count, full_size_results, pass_rates
from tests.support import files, servers
from tests.support.processes import Site
from tests.support.real import GRON
from tests.support.routes import READS, TRAJECTORIES, address

CLIENTS = 50
DURATION_SECONDS = 60
SECONDS_BETWEEN_STRIKES = 1
REQUEST_TIMEOUT_SECONDS = 120
STANDINGS_ROUTE = "/api/v1/boards/official/standings/"
BOARD_PAGE = "/"


class LoadTrial:
    """Checks that no answer is stale or mixed.

    A stale answer lacks a write that was confirmed before the request. A mixed one has scores that do not
    fit the number of strikes that it states.
    """

    def __init__(self, admin):
        self.admin = admin
        self.stop = threading.Event()
        self.response_seconds = []
        self.refusals = []
        self.published_run_ids = []
        self.strike_count = 0
        # The uploaded runs have no trajectories.
        self.other_paths = [address(route_name) for route_name in sorted(READS.keys() - TRAJECTORIES)]

        test_counts = {task_id: len(files.counted(task_id)) for task_id in files.all_tasks()}
        self.task_count = len(test_counts)
        self.gron_test_count = test_counts.pop(GRON)
        self.other_tasks_score_sum = sum(
            1 - failing_test_count(task_id) / test_count for task_id, test_count in test_counts.items()
        )

    def run(self):
        """Runs the trial, and returns its summary."""
        # The pages about one run need a run of this id.
        self.publish("run")
        with ThreadPoolExecutor(CLIENTS + 2) as pool:
            writers = [pool.submit(self.keep_uploading), pool.submit(self.keep_striking)]
            readers = [pool.submit(self.keep_reading, seed) for seed in range(CLIENTS)]
            try:
                time.sleep(DURATION_SECONDS)
            finally:
                self.stop.set()
            for future in writers + readers:
                future.result()
        self.admin.assert_published_once(self.published_run_ids)

        upload_count = len(self.published_run_ids) - 1
        assert min(self.strike_count, upload_count) > 1, "too few writes to tell"
        median = statistics.median(self.response_seconds)
        percentile_99 = statistics.quantiles(self.response_seconds, n=100)[-1]
        return (
            f"{len(self.response_seconds):,} reads beside {upload_count} uploads and "
            f"{self.strike_count} strikes. None failed, was stale or was mixed. "
            f"{len(self.refusals):,} more were told to try again later. "
            f"The median took {median:.2f} s, and 99 in 100 under {percentile_99:.1f} s."
        )

    def publish(self, run_id):
        upload = self.admin.wait_for_end(self.admin.upload(run_id))
        assert upload["state"] == "published", upload
        self.published_run_ids.append(upload["run"])

    def keep_uploading(self):
        while not self.stop.is_set():
            self.publish(f"run-{len(self.published_run_ids)}")

    def keep_striking(self):
        failing_tests = files.counted(GRON)[: failing_test_count(GRON)]
        for test in failing_tests:
            if self.stop.wait(SECONDS_BETWEEN_STRIKES):
                return
            self.admin.strike(GRON, test)
            self.strike_count += 1

    def keep_reading(self, seed):
        random_source = random.Random(seed)
        session = new_session()
        while not self.stop.is_set():
            other_path = random_source.choice(self.other_paths)
            [path] = random_source.choices([STANDINGS_ROUTE, BOARD_PAGE, other_path], weights=[10, 9, 1])
            # Whatever was confirmed before the request must be in the answer.
            confirmed_run_ids = list(self.published_run_ids)
            confirmed_strikes = self.strike_count
            response = session.get(self.admin.url + path, timeout=REQUEST_TIMEOUT_SECONDS)
            if "Retry-After" in response.headers:
                self.refusals.append(response.status_code)
                continue
            assert response.status_code == HTTPStatus.OK, (path, response.status_code)
            self.response_seconds.append(response.elapsed.total_seconds())
            if path == STANDINGS_ROUTE:
                self.check_standings(response.json(), confirmed_run_ids, confirmed_strikes)
            elif path == BOARD_PAGE:
                self.check_board_page(response.text, confirmed_run_ids, confirmed_strikes)

    def check_standings(self, standings, confirmed_run_ids, confirmed_strikes):
        pass_rate_by_run = pass_rates(standings)
        assert standings["local_strikes"] >= confirmed_strikes, "stale"
        assert pass_rate_by_run.keys() >= set(confirmed_run_ids), "stale"
        expected_pass_rate = self.pass_rate_after(standings["local_strikes"])
        for pass_rate in pass_rate_by_run.values():
            assert math.isclose(pass_rate, expected_pass_rate), "mixed"

    def check_board_page(self, html, confirmed_run_ids, confirmed_strikes):
        strikes_notice = re.search(r"change whether (\d+) test", html)
        shown_strikes = int(strikes_notice[1]) if strikes_notice else 0
        assert shown_strikes >= confirmed_strikes, "stale"
        for run_id in confirmed_run_ids:
            assert f'href="/runs/{run_id}/"' in html, "stale"

    def pass_rate_after(self, strike_count):
        """Returns every uploaded run's pass rate. Only failing tests are struck, all of them gron's."""
        gron_passed_count = self.gron_test_count - failing_test_count(GRON)
        gron_score = gron_passed_count / (self.gron_test_count - strike_count)
        return 100 * (self.other_tasks_score_sum + gron_score) / self.task_count


def load_site(site, results_zip, *serve_flags):
    with site.serving("--no-sample", *serve_flags) as server:
        summary = LoadTrial(Admin(site, server.url, results_zip)).run()
    # Every line that is logged has a level, and only warnings and errors are logged.
    log = server.log.read_text()
    assert '"level": ' not in log, log
    return summary


def main(scratch):
    results_zip = full_size_results(scratch)
    print("SQLite:", load_site(Site(scratch / "sqlite", **SITE_VARIABLES), results_zip))
    with servers.scaled_out(scratch / "s3") as (_database, _redis, service_variables):
        # The tests' short lease could run out under this load, so the site gets the default one.
        service_variables["LEADERBOARD_LEASE_SECONDS"] = "30"
        site = Site(scratch / "scaled-out", **SITE_VARIABLES, **service_variables)
        print("Scaled out:", load_site(site, results_zip, "--processes=2"))
