"""Measures the default `serve`, with 30 simulated runs, under the kinds of traffic that a launch brings."""

import http.client
import itertools
import os
import re
import socket
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.measuring import median_pair, report, seconds_taken
from tests.support import servers
from tests.support.processes import Site, child_pids, wait_for

RUNS = 30
CLIENTS = 20
ABANDONED_EXPORTS = 60
STALLED_BODIES = 100
BOARD_PAGE = "/boards/sample/"
COSTLY_PAGES = (BOARD_PAGE, "/boards/sample/health/")
PROBES = 200
SECONDS_BETWEEN_PROBES = 0.05


class RunningSite:
    """A site that is being served, and the CPU time and the memory of its web processes."""

    def __init__(self, site, server):
        self.site = site
        url = urlsplit(server.url)
        self.address = (url.hostname, url.port)
        [web_server_id] = child_pids(server.process.pid)
        self.process_ids = child_pids(web_server_id)
        self.run_ids = [run["id"] for run in server.api("runs/?board=sample")["results"]]

    def get(self, path):
        """Returns the status of one request, made on a connection of its own."""
        with closing(http.client.HTTPConnection(*self.address, timeout=120)) as connection:
            connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            response = connection.getresponse()
            response.read()
        if response.status != HTTPStatus.OK:
            assert response.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE), path
            assert response.headers["Retry-After"], path
        return response.status

    def open_connection(self, request_text):
        connection = socket.create_connection(self.address)
        connection.sendall(request_text.encode())
        return connection

    def empty_caches(self):
        """Does to the caches what any write does."""
        self.site.query("UPDATE leaderboard_sitestate SET data_version = ?", uuid4().hex)

    def cpu_seconds(self):
        ticks = 0
        for process_id in self.process_ids:
            fields_after_name = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
            user_ticks, system_ticks = fields_after_name[11:13]
            ticks += int(user_ticks) + int(system_ticks)
        return ticks / os.sysconf("SC_CLK_TCK")

    def cpu_seconds_after_write(self, work):
        """Returns the CPU time that the work causes with empty caches, until the site is idle again."""
        self.empty_caches()
        start = self.cpu_seconds()
        work()
        wait_for(self._is_idle)
        return self.cpu_seconds() - start

    def _is_idle(self):
        start = self.cpu_seconds()
        time.sleep(0.2)
        return self.cpu_seconds() == start

    def peak_megabytes(self):
        [process_id] = self.process_ids
        return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process_id}/status").read_text())[1]) / 1000

    def home_page_seconds(self):
        """Returns the median time of the cached home page, for a reader who asks now and then."""
        times = []
        for _ in range(PROBES):
            times.append(seconds_taken(lambda: self.get("/")))
            time.sleep(SECONDS_BETWEEN_PROBES)
        return statistics.median(times)


@contextmanager
def running(site, *arguments):
    with site.serving("--no-worker", *arguments) as server:
        yield RunningSite(site, server)


def read_at_once(running_site, path, readers):
    with ThreadPoolExecutor(readers) as pool:
        assert set(pool.map(running_site.get, [path] * readers)) == {HTTPStatus.OK}


def measure_shared_work(running_site, label):
    for path in COSTLY_PAGES:
        # Each process loads its code and templates first, which is not what is measured.
        for _ in range(6):
            running_site.cpu_seconds_after_write(lambda path=path: read_at_once(running_site, path, 1))
        many, one = median_pair(
            lambda path=path: running_site.cpu_seconds_after_write(
                lambda: read_at_once(running_site, path, CLIENTS)
            ),
            lambda path=path: running_site.cpu_seconds_after_write(
                lambda: read_at_once(running_site, path, 1)
            ),
            rounds=9,
        )
        description = f"{label}: {CLIENTS} readers of {path} {many:.2f} s of CPU, one {one:.2f} s, ratio"
        report(description, many / one, at_most=1.5)


def measure_abandoned_exports(running_site):
    path = f"/runs/{running_site.run_ids[0]}/export.zip"

    def ask_and_leave():
        for number in range(ABANDONED_EXPORTS):
            running_site.open_connection(f"GET {path}?x={number} HTTP/1.1\r\nHost: localhost\r\n\r\n").close()
        assert running_site.get(path) == HTTPStatus.OK

    many, one = median_pair(
        lambda: running_site.cpu_seconds_after_write(ask_and_leave),
        lambda: running_site.cpu_seconds_after_write(lambda: running_site.get(path)),
        rounds=5,
    )
    # Each request costs a little even without a build. A build for each would give a ratio of about 60.
    description = f"{ABANDONED_EXPORTS} abandoned exports {many:.2f} s of CPU, one export {one:.2f} s, ratio"
    report(description, many / one, at_most=4)

    with ThreadPoolExecutor(RUNS) as pool:
        statuses = Counter(
            pool.map(running_site.get, [f"/runs/{run}/export.zip" for run in running_site.run_ids])
        )
    description = f"The exports of {RUNS} runs at once, with the statuses {dict(statuses)}: peak MB"
    report(description, running_site.peak_megabytes(), at_most=300)


def measure_home_page_beside_crowd(running_site):
    stop = threading.Event()
    numbers = itertools.count()

    def keep_asking():
        statuses = Counter()
        while not stop.is_set():
            number = next(numbers)
            run_id = running_site.run_ids[number % RUNS]
            paths = (
                f"{BOARD_PAGE}?search={number}",
                f"/boards/sample/heatmap/?page={number}",
                f"/runs/{run_id}/?page={number}",
                f"/api/v1/runs/{run_id}/results/?search={number}",
                f"/boards/sample/selection/?max_cost={number}",
                f"/runs/{run_id}/export.zip",
                f"/runs/{run_id}/tests.csv.gz",
            )
            statuses[running_site.get(paths[number % len(paths)])] += 1
        return statuses

    running_site.empty_caches()
    idle = running_site.home_page_seconds()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(keep_asking) for _ in range(CLIENTS)]
        try:
            busy = running_site.home_page_seconds()
        finally:
            stop.set()
        statuses = sum((client.result() for client in clients), Counter())
    print(f"     The {CLIENTS} clients got the statuses {dict(statuses)}")
    description = f"The home page beside them {busy * 1000:.1f} ms, idle {idle * 1000:.1f} ms, ratio"
    report(description, busy / idle, at_most=10)


def measure_home_page_beside_stalled_bodies(running_site):
    idle = running_site.home_page_seconds()
    headers = (
        f"Host: localhost\r\nCookie: csrftoken={'a' * 32}\r\nContent-Type: application/x-www-form-urlencoded"
    )
    with ExitStack() as connections:
        for length in itertools.islice(itertools.cycle([100, 1_000_000]), STALLED_BODIES):
            request_text = f"POST /login/ HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\nx="
            connections.enter_context(running_site.open_connection(request_text))
        busy = running_site.home_page_seconds()
    description = f"The home page beside {STALLED_BODIES} stalled bodies {busy * 1000:.1f} ms"
    report(f"{description}, idle {idle * 1000:.1f} ms, ratio", busy / idle, at_most=1.5)


def main(scratch):
    # The throttle still counts each request, which is part of the cost, but never refuses one.
    variables = {"LEADERBOARD_API_RATE": "999999999"}
    site = Site(scratch / "home", **variables)
    site.run("simulate", f"--runs={RUNS}")
    with running(site, "--no-sample") as running_site:
        measure_abandoned_exports(running_site)
        measure_shared_work(running_site, "One process")
        measure_home_page_beside_crowd(running_site)
        measure_home_page_beside_stalled_bodies(running_site)
    with servers.redis() as redis:
        site = Site(site.home, LEADERBOARD_CACHE_URL=redis.url, **variables)
        with running(site, "--no-sample", "--processes=2") as running_site:
            measure_shared_work(running_site, "Two processes with Redis")
