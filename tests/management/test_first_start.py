"""A new site, in real processes."""

import os
import re
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support import files
from tests.support.processes import Site, wait_for
from tests.support.real import GRON


@pytest.fixture
def new(tmp_path):
    files.run_folder(tmp_path / "registry/submissions/run", score={GRON: 0.5})
    return Site(tmp_path / "home", LEADERBOARD_REGISTRY=str(tmp_path / "registry"))


def is_gone(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return True
    return False


def test_serve_sets_up_prints_the_password_once_and_stops_cleanly(new):
    with new.serving() as server:
        assert [board["slug"] for board in server.api("boards/")["results"]] == [
            "official",
            "easy",
            "medium",
            "hard",
            "sample",
        ]
        assert "color-scheme" in server.get("/static/css/base.css")
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert wait_for(lambda: is_gone(server.process.pid), 5)
        assert re.search(r"Password: \w{20}\n", server.log.read_text())
        assert "start with `serve --sync`" in server.log.read_text()
    key = (new.home / "secret-key").read_text()
    with new.serving("--sync") as server:
        assert wait_for(lambda: "The sync is done: 1 imported" in server.log.read_text())
        # A terminal sends Ctrl-C to the whole group.
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(30) == 0
        assert not re.search("Password|Traceback", server.log.read_text())
    assert (new.home / "secret-key").read_text() == key
    assert (new.home / "secret-key").stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(new.home / "leaderboard.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_commands_set_up_by_themselves_even_at_the_same_moment(new):
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: new.run("standings", "--format=csv").stdout, range(3)))
    assert [len(output.splitlines()) for output in outputs] == [31] * 3


def test_djangos_own_commands_say_what_to_run(new):
    assert "setup` first" in new.run("changepassword", "admin", code=1).stderr


def test_a_port_in_use_is_refused(new):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        done = new.run("serve", "--bind", f"127.0.0.1:{taken.getsockname()[1]}", code=1)
    assert "already in use" in done.stderr


def test_a_bad_import_exits_non_zero_and_names_the_file(make_site, tmp_path):
    folder = files.run_folder(tmp_path / "run", score="{")
    assert "_stats/score.json is cut off" in make_site().run("import_results", folder, code=1).stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LEADERBOARD_URL", "example.org"),
        ("LEADERBOARD_MAX_MEMBERS", "many"),
        ("DATABASE_URL", "mysql://x/y"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    assert name in Site(tmp_path / "home", **{name: value}).run("standings", code=1).stderr
