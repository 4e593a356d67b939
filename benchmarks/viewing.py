"""Measures a web process's peak memory while one reader, and then eight, open a very large trajectory."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path

from benchmarks.measuring import report, seconds_taken
from benchmarks.serving import connect
from leaderboard.management.address import available_address
from leaderboard.management.server import web_command
from tests.support import files, site
from tests.support.processes import wait_for
from tests.support.real import GRON

STEPS = 2000
OUTPUT_LINES = 1000
READERS = 8


def import_large_trajectory(folder):
    """Imports a run with one invented trajectory of about 100 MB, and returns that size in MB."""
    messages = []
    for number in range(STEPS):
        lines = (
            f"case {number:4} line {line:4}: the output of the original\n" for line in range(OUTPUT_LINES)
        )
        messages.append({"role": "assistant", "content": f"```bash\n./executable case-{number}\n```"})
        messages.append({"role": "user", "content": "".join(lines)})
    files.run_folder(folder, score={GRON: 0.5})
    path = files.write(folder / GRON / f"{GRON}.traj.json", {"messages": messages})
    site.imported(folder)
    return path.stat().st_size / 10**6


def peak_megabytes(process_id):
    """Returns the highest peak of resident memory among a process and its descendants."""
    process = Path(f"/proc/{process_id}")
    peak_kibibytes = int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1])
    child_ids = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return max([peak_kibibytes * 1024 / 10**6, *map(peak_megabytes, child_ids)])


def measure(reader_count):
    """Returns the seconds and the peak memory of a new server whose readers each open another page."""
    address = available_address("127.0.0.1:0")

    def open_page(number):
        # On a busy machine, a reader who waits too long for a turn is told to ask again.
        status = HTTPStatus.TOO_MANY_REQUESTS
        while status == HTTPStatus.TOO_MANY_REQUESTS:
            with connect(address) as connection:
                connection.request("GET", f"/runs/run/tasks/{GRON}/trajectory/?page={number + 1}")
                response = connection.getresponse()
                status = response.status
                page = response.read()
        assert b"the output of the original" in page, status

    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "leaderboard.project.settings"}
    with subprocess.Popen(web_command(address), env=environment) as server:
        try:
            wait_for(address.passes_health_check)
            with ThreadPoolExecutor(reader_count) as pool:
                seconds = seconds_taken(lambda: list(pool.map(open_page, range(reader_count))))
            return seconds, peak_megabytes(server.pid)
        finally:
            server.terminate()


def main(scratch):
    megabytes = import_large_trajectory(scratch / "run")
    seconds_of_one, memory_of_one = measure(1)
    seconds_of_all, memory_of_all = measure(READERS)
    description = (
        f"A trajectory of {megabytes:.0f} MB: one reader {memory_of_one:.0f} MB in {seconds_of_one:.1f} s, "
        f"{READERS} readers {memory_of_all:.0f} MB in {seconds_of_all:.1f} s, ratio of memory"
    )
    report(description, memory_of_all / memory_of_one, at_most=1.25)
