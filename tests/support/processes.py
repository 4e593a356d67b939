"""Runs a site as its users do: each command in a process of its own, and a real server."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from uuid import UUID

from tests.support import services
from tests.support.real import ROOT

PASSWORD = "correct-horse-battery"

_POLL_SECONDS = 0.05
_COMMAND_TIMEOUT_SECONDS = 180


def wait_for(condition, seconds=90):
    """Calls `condition` until it returns a true value, and returns that value."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, "timed out"
        time.sleep(_POLL_SECONDS)


def child_pids(pid):
    output = subprocess.check_output(["pgrep", "-P", str(pid)])
    return [int(child_pid) for child_pid in output.split()]


@dataclass
class Server:
    """A running `serve` command."""

    process: subprocess.Popen
    url: str
    log: Path

    def get(self, path):
        opener_without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener_without_proxy.open(self.url + path) as response:
            return response.read().decode()

    def api(self, route):
        return json.loads(self.get(f"/api/v1/{route}"))


class Site:
    """A home folder, and the environment variables that its commands run with."""

    def __init__(self, home, **environment):
        self.home = home
        self.environment = os.environ | {"LEADERBOARD_HOME": str(home), **environment}

    def _command_line(self, arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments, code=0, timeout=_COMMAND_TIMEOUT_SECONDS, **subprocess_options):
        """Runs a command to its end, and checks that it exits with `code` and prints no traceback."""
        process = subprocess.run(
            self._command_line(arguments),
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=timeout,
            **subprocess_options,
        )
        assert process.returncode == code, process.stdout + process.stderr
        assert "Traceback" not in process.stderr, process.stderr
        return process

    def query(self, sql, *parameters):
        """Runs and commits one statement on the site's SQLite database, and returns its rows."""
        with closing(sqlite3.connect(self.home / "leaderboard.sqlite3")) as database, database:
            return database.execute(sql, parameters).fetchall()

    @property
    def identity(self):
        """The id with which the site labels its containers and images."""
        [(identity,)] = self.query("SELECT identity FROM leaderboard_sitestate")
        return UUID(identity)

    @cached_property
    def admin_token(self):
        return self.run("create_token", "admin").stdout.strip()

    @contextmanager
    def start(self, *arguments):
        """Starts a command, and yields its process and the path of its log. Kills it at the end."""
        log = self.home.with_name(f"{self.home.name}-{time.monotonic_ns()}.log")
        with log.open("w") as output:
            # The command gets a process group of its own, so that its children can be killed with it.
            process = subprocess.Popen(
                self._command_line(arguments),
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield process, log
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @contextmanager
    def serving(self, *arguments):
        """Starts `serve` on a free port, and yields the Server once it answers."""
        with self.start("serve", "--bind", "127.0.0.1:0", *arguments) as (process, log):

            def find_announced_url():
                assert process.poll() is None, log.read_text()
                return re.search(r"is at (http://\S+)/", log.read_text())

            announcement = wait_for(find_announced_url)
            yield Server(process=process, url=announcement[1], log=log)


class Script:
    """Calls the API for uploads or for evaluations as an admin's script would: with curl and a token."""

    def __init__(self, site, server, kind="uploads", token=None):
        self.url = f"{server.url}/api/v1/{kind}/"
        self.token = token or site.admin_token

    def curl(self, route, *arguments):
        command = [services.program("curl"), "--silent", "--show-error", "--noproxy", "*"]
        command += ["--header", f"Authorization: Token {self.token}"]
        return json.loads(subprocess.check_output([*command, *arguments, self.url + route]))

    def start(self, path):
        """Sends a file, and returns the id of the new upload or evaluation."""
        return self.curl("", "--form", f"file=@{path}")["id"]

    def until(self, item_id, *states):
        """Waits until the upload or evaluation is in one of the states, and returns the API's answer."""

        def answer_in_wanted_state():
            answer = self.curl(f"{item_id}/")
            return answer if answer["state"] in states else None

        return wait_for(answer_in_wanted_state)
