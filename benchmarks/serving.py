"""Requests a second for a board of 30 simulated runs, beside a trivial view on the same server."""

import gzip
import http.client
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.measuring import medians, report
from leaderboard.importing.simulation import simulate
from leaderboard.management.server import Address, web_command
from tests.support.processes import wait_for

CLIENTS, SECONDS = 8, 2
PAGE, ROUTE = "/boards/sample/", "/api/v1/boards/sample/standings/"


def get(connection, path, **headers):
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    assert response.status == 200, (path, response.status)
    return response.read()


def rate(address, path):
    def client(end):
        count = 0
        with closing(http.client.HTTPConnection(*address)) as connection:
            while time.monotonic() < end:
                count += bool(get(connection, path))
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, [time.monotonic() + SECONDS] * CLIENTS)) / SECONDS


def weight(connection):
    packed = get(connection, PAGE, **{"Accept-Encoding": "gzip"})
    assets = set(re.findall(r'(?:href|src)="(/static/[^"]+)"', gzip.decompress(packed).decode()))
    total = len(packed) + sum(len(get(connection, path, **{"Accept-Encoding": "gzip"})) for path in assets)
    report(f"The page and its {len(assets)} files before Plotly, kB compressed", total / 1000, at_most=100)


def beside_baseline(address, path, size):
    mine, plain = medians(3, lambda: rate(address, path), lambda: rate(address, f"/fixed/{size}"))
    report(f"{path} {mine:.0f} a second, {size:,} fixed bytes {plain:.0f}, ratio", mine / plain, at_least=0.5)


def main(scratch):
    simulate(30)
    address = Address.free("0")
    # The throttle counts, but never refuses.
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "leaderboard.project.settings",
        "LEADERBOARD_API_RATE": "999999999",
    }
    with subprocess.Popen(
        [*web_command(address)[:-1], "benchmarks.baseline:application"], env=environment
    ) as server:
        try:
            wait_for(address.answers)
            with closing(http.client.HTTPConnection(*address)) as connection:
                sizes = {path: len(get(connection, path)) for path in (PAGE, ROUTE)}
                weight(connection)
            for path, size in sizes.items():
                beside_baseline(address, path, size)
        finally:
            server.terminate()
