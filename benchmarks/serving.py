"""Measures requests a second for a board of 30 simulated runs, beside a trivial view on the same server."""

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
from leaderboard.management.address import available_address
from leaderboard.management.server import web_command
from tests.support.processes import wait_for

RUNS = 30
CLIENTS = 8
SECONDS_PER_ROUND = 2
BOARD_PAGE = "/boards/sample/"
STANDINGS_ROUTE = "/api/v1/boards/sample/standings/"


def connect(address):
    return closing(http.client.HTTPConnection(address.host, address.port))


def get(connection, path, compressed=False):
    headers = {"Accept-Encoding": "gzip"} if compressed else {}
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    assert response.status == 200, (path, response.status)
    return response.read()


def requests_per_second(address, path):
    deadline = time.monotonic() + SECONDS_PER_ROUND

    def count_answers():
        answer_count = 0
        with connect(address) as connection:
            while time.monotonic() < deadline:
                assert get(connection, path), f"{path} has no content"
                answer_count += 1
        return answer_count

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(count_answers) for _ in range(CLIENTS)]
        return sum(client.result() for client in clients) / SECONDS_PER_ROUND


def report_page_size(address):
    with connect(address) as connection:
        compressed_page = get(connection, BOARD_PAGE, compressed=True)
        html = gzip.decompress(compressed_page).decode()
        asset_paths = set(re.findall(r'(?:href|src)="(/static/[^"]+)"', html))
        asset_bytes = sum(len(get(connection, path, compressed=True)) for path in asset_paths)
    description = f"The page and its {len(asset_paths)} files before Plotly, kB compressed"
    report(description, (len(compressed_page) + asset_bytes) / 1000, at_most=100)


def compare_with_baseline(address, path):
    with connect(address) as connection:
        size = len(get(connection, path))
    our_rate, baseline_rate = medians(
        lambda: requests_per_second(address, path),
        lambda: requests_per_second(address, f"/fixed/{size}"),
        rounds=3,
    )
    description = f"{path} {our_rate:.0f} a second, {size:,} fixed bytes {baseline_rate:.0f}, ratio"
    report(description, our_rate / baseline_rate, at_least=0.5)


def main(scratch):
    simulate(RUNS)
    address = available_address("127.0.0.1:0")
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "leaderboard.project.settings",
        # The throttle still counts each request, which is part of the cost, but never refuses one.
        "LEADERBOARD_API_RATE": "999999999",
    }
    command = web_command(address, application="benchmarks.baseline.application")
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_for(address.passes_health_check)
            report_page_size(address)
            compare_with_baseline(address, BOARD_PAGE)
            compare_with_baseline(address, STANDINGS_ROUTE)
        finally:
            server.terminate()
