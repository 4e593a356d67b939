"""Runs Schemathesis on the API as the public, a submitter and staff, with ids that exist and with others."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

from scripts.survive.admin import SITE_VARIABLES, Admin, new_session
from scripts.survive.runs import full_size_results, with_manifest
from tests.support import files, servers
from tests.support.processes import Site, wait_for
from tests.support.real import GRON
from tests.support.solution_archives import add_solution

SNAPSHOT_NAME = "frozen"
# Random ids nearly always give a 404, so this configuration makes Schemathesis use ids that exist.
EXISTING_IDS_CONFIG = f"""
[parameters]
"path.run_id" = "run"
"path.task_id" = "{GRON}"
"path.upload_id" = 1
"path.part_id" = 3
"path.event_id" = 1
"path.name" = "{SNAPSHOT_NAME}"
"path.signal" = "probes"
"path.slug" = "official"
"path.lens" = "listed"
"query.a" = "run"
"query.b" = "other"
"query.board" = "official"
"""
OWN_DRAFT_CONFIG = EXISTING_IDS_CONFIG.replace('"run"', '"draft:3"')
RANDOM_IDS_CONFIG = ""


def run_schemathesis(folder, url, config, authorization=None):
    """Fails on any server error, and returns the line of the report that counts the test cases."""
    files.write(folder / "schemathesis.toml", config)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{url}/api/schema/",
        "--checks=not_a_server_error",
        "--seed=1",
        "--max-examples=25",
        "--warnings=off",
        "--no-color",
    ]
    if authorization:
        command.append(f"--header=Authorization:{authorization}")
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    after_heading = process.stdout.partition("Test cases:")[2]
    return after_heading.split("\n")[1].strip()


def with_trajectory_and_solution(results_zip, folder):
    """Adds files to the zip, so that the routes for behaviour, solutions and findings have data."""
    files.add_trajectory(folder, text="```bash\n./executable --help; strings executable\n```")
    add_solution(folder, {"main.py": "print('Invented.')\n"})
    buffer = io.BytesIO(results_zip)
    with zipfile.ZipFile(buffer, "a") as archive:
        for path in (folder / GRON).iterdir():
            archive.write(path, path.relative_to(folder))
    return buffer.getvalue()


def upload_as_submitter(site, admin):
    """Invites a submitter, who uploads the site's third run. Returns their Authorization header."""
    site.run("invite", "member")
    authorization = f"Token {site.run('create_token', 'member').stdout.strip()}"
    response = new_session().post(
        f"{admin.url}/api/v1/uploads/",
        files={"file": ("ours.zip", with_manifest(admin.results_zip, "ours"))},
        headers={"Authorization": authorization},
    )
    admin.wait_for_state(response.json()["id"], "ready")
    return authorization


def fuzz_site(site, results_zip, database_name):
    folder = site.home.parent
    with site.serving("--no-sample") as server:
        admin = Admin(site, server.url, results_zip)
        for run_id in ("run", "other"):
            admin.wait_for_end(admin.upload(run_id))
        wait_for(lambda: admin.get("runs/run/findings/")["results"])
        site.run("snapshot", SNAPSHOT_NAME)
        staff_authorization = admin.api_session.headers["Authorization"]

        summary = run_schemathesis(folder, server.url, EXISTING_IDS_CONFIG)
        print(f"{database_name}, the public, on ids that exist: {summary}")
        summary = run_schemathesis(folder, server.url, OWN_DRAFT_CONFIG, upload_as_submitter(site, admin))
        print(f"{database_name}, a submitter, on their own draft: {summary}")
        summary = run_schemathesis(folder, server.url, EXISTING_IDS_CONFIG, staff_authorization)
        print(f"{database_name}, staff, on ids that exist: {summary}")
        summary = run_schemathesis(folder, server.url, RANDOM_IDS_CONFIG, staff_authorization)
        print(f"{database_name}, staff, on any ids: {summary}")
    log = server.log.read_text()
    assert '"level": "error"' not in log, log


def main(scratch):
    results_zip = with_trajectory_and_solution(full_size_results(scratch), scratch / "more")
    fuzz_site(Site(scratch / "sqlite", **SITE_VARIABLES), results_zip, "SQLite")
    with servers.postgresql() as database:
        site = Site(scratch / "postgresql", **SITE_VARIABLES, DATABASE_URL=database.url)
        fuzz_site(site, results_zip, "PostgreSQL")
