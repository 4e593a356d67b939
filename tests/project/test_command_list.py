"""The help lists what an admin needs, and every other command still runs."""

import re
import subprocess
import sys

import pytest
from django.core.management import get_commands

from leaderboard.project.command_list import CommandLine
from tests.support.processes import Site

OUR_COMMANDS = {name for name, app in get_commands().items() if app in ("leaderboard", "scoring")}
ACCOUNT_COMMANDS = {"axes_reset", "changepassword", "createsuperuser"}


@pytest.fixture
def output_of(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["leaderboard", *arguments])
        monkeypatch.setenv("COLUMNS", "80")
        CommandLine().execute()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_the_help_lists_our_commands_and_those_for_accounts_each_with_a_sentence(output_of, arguments):
    output = output_of(*arguments)
    help_by_name = dict(re.findall(r"^  (\w+) +(\S.*)$", output, re.MULTILINE))
    assert help_by_name.keys() == OUR_COMMANDS | ACCOUNT_COMMANDS
    assert help_by_name["standings"] == "Prints a board."
    assert "flush" not in output
    assert "startapp" not in output
    assert max(len(line) for line in output.splitlines()) <= 80


def test_every_command_that_is_not_listed_can_still_be_named(output_of):
    names = output_of("help", "--commands").split()
    assert {"flush", "startapp", "makemigrations", *OUR_COMMANDS, *ACCOUNT_COMMANDS} <= set(names)
    for name in set(names) - OUR_COMMANDS:
        assert f"usage: leaderboard {name}" in output_of("help", name)


def test_a_command_that_is_not_listed_runs(tmp_path):
    site = Site(tmp_path / "home")
    assert "No changes detected" in site.run("makemigrations", "--check", "--dry-run").stdout


def test_the_help_names_the_program_as_it_was_started_and_sets_nothing_up(tmp_path):
    site = Site(tmp_path / "home")
    output = subprocess.check_output([sys.executable, "-m", "leaderboard"], env=site.environment, text=True)
    assert output.startswith("Usage: python -m leaderboard COMMAND")
    assert "flush" not in output
    assert not (site.home / "leaderboard.sqlite3").exists()
