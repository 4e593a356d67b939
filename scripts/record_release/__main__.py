"""`python -m scripts.record_release COMMIT` writes tests/releases/COMMIT."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.record_release import database, filling, teams
from scripts.record_release.answers import ask
from scripts.record_release.archives import pack, unpack
from scripts.record_release.coverage import check_coverage
from scripts.record_release.engine import engine_settings, remove_images
from scripts.record_release.inputs import write_catalogue, write_inputs
from scripts.record_release.questions import choose_questions
from scripts.record_release.scrubbing import check_nothing_leaks, scrub_home
from scripts.record_release.site import ROOT, Client, Site, SiteError
from scripts.record_release.surface import surface_of
from scripts.record_release.waiting_jobs import leave_jobs_waiting, wait_until_idle

_PASSWORD = "password-of-a-recorded-site"


def main():
    parser = argparse.ArgumentParser(
        prog="python -m scripts.record_release", description="Records a release for tests/releases."
    )
    parser.add_argument("commit", help="the released commit, or its tag")
    try:
        commit = _git("rev-parse", "--short=7", "--verify", f"{parser.parse_args().commit}^{{commit}}")
        target = ROOT / "tests/releases" / commit
        if target.exists():
            raise SiteError(f"{commit} is already recorded, in {target}.")
        with TemporaryDirectory() as scratch:
            recording = record(commit, Path(scratch).resolve())
            shutil.copytree(recording, target, copy_function=shutil.copyfile)
    except SiteError as error:
        sys.exit(str(error))
    print(f"Recorded {commit} in {target}.")


def record(commit, scratch):
    """Returns the folder, within `scratch`, that holds the recording."""
    site = _new_site(commit, scratch)
    inputs = scratch / "inputs"
    write_inputs(inputs)
    recording = scratch / "recording"
    recording.mkdir()

    site.run("setup")
    filling.import_runs(site, inputs)
    with site.serving() as url:
        facts = _fill(site, url, inputs)
        api = Client(url, facts["token"])
        answers = ask(url, choose_questions(site, api), facts)
        surface = surface_of(site, api)
    check_coverage(
        surface=surface,
        answers=answers,
        empty_tables=database.empty_tables(site.home),
        waiting_jobs=facts["waiting_jobs"],
    )

    scrub_home(site.home)
    site.run("backup", recording / "backup.zip")
    pack(site.home, recording / "home.tar.gz")
    pack(inputs, recording / "inputs.tar.gz")
    _write_json(recording / "facts.json", facts)
    _write_json(recording / "surface.json", surface)
    _write_answers(recording / "answers.jsonl", answers)
    check_nothing_leaks(recording, scratch)
    return recording


def _fill(site, url, inputs):
    """Stores all that needs a running site. Returns the content of facts.json."""
    token = site.run("create_token", "admin").strip()
    team_token = teams.invite_team(site, url, _PASSWORD)
    api = Client(url, token)
    team = Client(url, team_token)
    admin = Client(url)
    admin.log_in("admin", _PASSWORD)
    filling.make_corrections(admin)
    filling.add_board_and_lens(admin)
    teams.allow_evaluating(admin)
    try:
        with site.working():
            draft = filling.add_uploads(admin, api, inputs)
            requested_draft = teams.request_publication(api, team, inputs)
            # The findings appear once the worker has analysed the files.
            wait_until_idle(site)
            filling.give_verdicts(site, admin)
            held, verification = filling.evaluate(api, inputs)
            filling.add_challenges(api, team)
            teams.use_engine(team, inputs)
            wait_until_idle(site)
    finally:
        remove_images(site.home)
    filling.freeze_snapshot(admin)
    waiting_jobs = leave_jobs_waiting(
        site, inputs, admin=admin, api=api, team=team, held=held, verification=verification
    )
    return {
        "password": _PASSWORD,
        "token": token,
        "team": {"member": teams.MEMBER, "token": team_token, "draft": requested_draft},
        "draft": draft,
        "waiting_jobs": waiting_jobs,
        "registry": "later-registry",
        "imported": {"archive": "second-revision.tar.gz", "table": "table.csv"},
    }


def _new_site(commit, scratch):
    code = scratch / "code"
    _git("archive", "--output", scratch / "code.tar", commit)
    unpack(scratch / "code.tar", code)
    catalogue = scratch / "catalogue"
    write_catalogue(catalogue)
    return Site(
        code,
        scratch,
        PYTHONPATH=f"{code}{os.pathsep}{catalogue}",
        LEADERBOARD_ADMIN_PASSWORD=_PASSWORD,
        **engine_settings(),
    )


def _git(*arguments):
    process = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    if process.returncode != 0:
        raise SiteError(f"git {arguments[0]} failed: {process.stderr.strip()}")
    return process.stdout.strip()


def _write_json(path, content):
    path.write_text(json.dumps(content, indent=1) + "\n")


def _write_answers(path, answers):
    with path.open("w") as file:
        for question, answer in answers.items():
            print(json.dumps({"question": question, "answer": answer}), file=file)


if __name__ == "__main__":
    main()
