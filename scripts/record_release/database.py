"""Reads a recorded site's database, for the few things that no command or route tells."""

import sqlite3
from contextlib import closing


def connect(home):
    return closing(sqlite3.connect(home / "leaderboard.sqlite3", timeout=30))


def values(home, query, *parameters):
    """Returns the first column of the query's rows."""
    with connect(home) as database:
        return [row[0] for row in database.execute(query, parameters)]


def revision_of(home, run_id):
    [revision_id] = values(home, "SELECT revision_id FROM leaderboard_run WHERE id = ?", run_id)
    return revision_id


def unfinished_job_kinds(home):
    return values(home, "SELECT kind FROM leaderboard_job WHERE state IN ('queued', 'running')")


def empty_tables(home):
    tables = values(home, "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
    return [table for table in tables if not values(home, f'SELECT 1 FROM "{table}" LIMIT 1')]
