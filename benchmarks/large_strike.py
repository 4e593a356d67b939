"""Measures a strike of 12,700 tests at 300 simulated runs, beside the same strike at an earlier commit."""

import io
import json
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing

import pytest

from benchmarks.measuring import report, run_python
from tests.support.real import ROOT

BASELINE_COMMIT = "21b558a"
RUNS = 300
# This text is in the names of about 12,700 counted tests, on all the tasks but one.
PATTERN = "help"
STORED_SCORES = "SELECT id, score, official_score, passed, total FROM leaderboard_result ORDER BY id"


def check_out_baseline(folder):
    if not shutil.which("git"):
        pytest.skip("needs git")
    process = subprocess.run(["git", "archive", BASELINE_COMMIT], cwd=ROOT, capture_output=True)
    if process.returncode != 0:
        pytest.skip(f"needs the commit {BASELINE_COMMIT} in the git history")
    with tarfile.open(fileobj=io.BytesIO(process.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def measure(code, home):
    """Returns the CPU seconds of the preview and of the strike, by those names."""
    return json.loads(run_python(ROOT / "benchmarks/strike_on_the_page.py", PATTERN, code=code, home=home))


def query(home, sql):
    with closing(sqlite3.connect(home / "leaderboard.sqlite3")) as database:
        return database.execute(sql).fetchall()


def main(scratch):
    baseline_code = check_out_baseline(scratch / "code")
    # The earlier code builds the site, and ours upgrades a copy, so that both strike on the same results.
    baseline_home = scratch / "baseline"
    run_python("manage.py", "setup", code=baseline_code, home=baseline_home)
    run_python("manage.py", "simulate", f"--runs={RUNS}", code=baseline_code, home=baseline_home)
    our_home = shutil.copytree(baseline_home, scratch / "ours")
    run_python("manage.py", "setup", code=ROOT, home=our_home)

    ours = measure(ROOT, our_home)
    baseline = measure(baseline_code, baseline_home)
    assert query(our_home, STORED_SCORES) == query(baseline_home, STORED_SCORES)
    [(test_count,)] = query(our_home, "SELECT COUNT(*) FROM leaderboard_strike")
    print(f"     The preview: {ours['preview']:.1f} s of CPU, against {baseline['preview']:.1f} s")
    description = (
        f"Striking {test_count:,} tests: {ours['strike']:.1f} s of CPU, "
        f"{baseline['strike']:.1f} s at {BASELINE_COMMIT}, ratio"
    )
    report(description, ours["strike"] / baseline["strike"], at_most=0.25)
