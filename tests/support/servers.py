"""Starts real PostgreSQL, Redis and S3 servers on loopback, and stops them after their test."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import services
from tests.support.processes import wait_for

_START_TIMEOUT_SECONDS = 30


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Service:
    """A server process that runs inside a `with` block. A test may stop it and start it again."""

    def __init__(self, command, port, url="", is_ready=lambda: True, **subprocess_options):
        self.command = command
        self.port = port
        self.url = url
        self.is_ready = is_ready
        self.subprocess_options = subprocess_options

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.subprocess_options
        )
        wait_for(lambda: _is_listening(self.port) and self.is_ready(), _START_TIMEOUT_SECONDS)

    def stop(self, stop_signal=signal.SIGINT):
        """Stops the server. SIGINT is the default because PostgreSQL then does not wait for its clients."""
        self.process.send_signal(stop_signal)
        self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except AssertionError:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()


def _postgresql_programs():
    """Returns the folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), "initdb")
    return Path(services.program(str(initdb))).resolve().parent


@contextmanager
def postgresql():
    """Yields the Service of a new, empty PostgreSQL server."""
    programs = _postgresql_programs()
    with tempfile.TemporaryDirectory() as folder:
        subprocess_options = {"cwd": folder}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            subprocess_options["user"] = "nobody"

        initdb_flags = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [programs / "initdb", *initdb_flags, "data"],
            check=True,
            capture_output=True,
            **subprocess_options,
        )

        port = free_port()
        address_flags = ["-h", "127.0.0.1", "-p", str(port)]

        def accepts_connections():
            return subprocess.run([programs / "pg_isready", "--quiet", *address_flags]).returncode == 0

        with Service(
            # -F turns fsync off, and an empty -k turns the Unix socket off.
            command=[programs / "postgres", "-F", "-D", "data", "-k", "", *address_flags],
            port=port,
            url=f"postgres://postgres@127.0.0.1:{port}/postgres",
            is_ready=accepts_connections,
            **subprocess_options,
        ) as service:
            yield service


def redis():
    """Returns the Service of a Redis server that saves nothing to disk."""
    port = free_port()
    command = [services.program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return Service(command=command, port=port, url=f"redis://127.0.0.1:{port}")


@contextmanager
def s3(folder):
    """Yields the Service of an S3 server, and the variables with which a site uses its one bucket."""
    (folder / "bucket").mkdir(parents=True)
    port = free_port()
    command = [services.program("rclone"), "serve", "s3", folder]
    command += ["--addr", f"127.0.0.1:{port}", "--auth-key", "testaccess,testsecret"]
    variables = {
        "LEADERBOARD_S3_BUCKET": "bucket",
        "LEADERBOARD_S3_ENDPOINT": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "testaccess",
        "AWS_SECRET_ACCESS_KEY": "testsecret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with Service(command=command, port=port) as service:
        yield service, variables


@contextmanager
def scaled_out(folder):
    """Yields the Services of PostgreSQL and Redis, and the variables that every host of one site shares."""
    with postgresql() as database, redis() as broker, s3(folder) as (_, s3_variables):
        variables = {
            "DATABASE_URL": database.url,
            "CELERY_BROKER_URL": f"{broker.url}/0",
            "LEADERBOARD_CACHE_URL": f"{broker.url}/1",
            "LEADERBOARD_SECRET_KEY": "shared by every host of this one site",
            "LEADERBOARD_LEASE_SECONDS": "4",
        }
        yield database, broker, variables | s3_variables
