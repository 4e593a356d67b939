"""Runs the modules of a package by name, as `make bench` and `make survive` do."""

import argparse
import importlib
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import pytest

from leaderboard.project.startup import garbage_collection_paused


def chosen(available_names, kind, description):
    """Returns the module names on the command line, or all of them if it names none."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {' '.join(available_names)}")
    names = parser.parse_args().names or available_names
    unknown_names = set(names) - set(available_names)
    if unknown_names:
        parser.error(f"there is no {kind} {', '.join(unknown_names)}")
    return names


def set_up():
    """Starts Django with the test settings, which keep every site from reaching anything but loopback."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    # The site's own processes start in this way, which changes how often garbage is collected.
    with garbage_collection_paused():
        django.setup()


def run(package, name):
    """Calls the module's `main` with a scratch folder. A module that lacks a service is skipped."""
    print(f"\n== {name}", flush=True)
    with TemporaryDirectory() as scratch:
        try:
            module = importlib.import_module(f"{package}.{name}")
            module.main(Path(scratch))
        except pytest.skip.Exception as reason:
            print(f"Skipped: it {reason}.")
