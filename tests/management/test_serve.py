"""`serve` in real processes: its import path, its children, and clients that stall."""

import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.support import files
from tests.support.processes import Script, wait_for
from tests.support.real import GRON

# The server and its workers import some of these modules at their start, and others only later.
MODULE_NAMES = ("leaderboard", "scoring", "django", "celery", "granian", "plotly", "yaml", "programbench")


def stall(stack, server, path, length):
    """Opens a connection that announces a body, and sends only its start."""
    url = urlsplit(server.url)
    connection = stack.enter_context(socket.create_connection((url.hostname, url.port), timeout=20))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
    head += f"Cookie: csrftoken={'a' * 32}\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\nx="
    connection.sendall(head.encode())
    return connection


def live_processes_in_group(group_id):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return [state for group, state in rows if int(group) == group_id and not state.startswith("Z")]


def test_serve_ignores_the_current_folder_outlasts_stalled_clients_and_leaves_no_child(
    make_site, tmp_path, monkeypatch
):
    current_folder = tmp_path / "current"
    for name in MODULE_NAMES:
        files.write(current_folder / f"{name}.py", "open('imported', 'w').close()\n")
    archive = files.packed(files.run_folder(tmp_path / "run", {GRON: files.records()}))
    site = make_site()
    monkeypatch.chdir(current_folder)
    with site.serving("--no-sample") as server, ExitStack() as stack:
        for path in ("/login/", "/upload/"):
            for length in (100, 1_000_000):
                for _ in range(25):
                    stall(stack, server, path, length)
        assert "Resolved" in server.get("/")
        assert b" 413 " in stall(stack, server, "/login/", 2**30).recv(100)

        script = Script(site, server)
        assert script.until(script.start(archive), "ready", "failed")["state"] == "ready"
        assert not (current_folder / "imported").exists()

        server.process.kill()
        wait_for(lambda: not live_processes_in_group(server.process.pid))
        assert "Traceback" not in server.log.read_text()
