"""The entry point of `leaderboard COMMAND`, which is `python manage.py COMMAND` in a checkout."""

import io
import os
import signal
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection

from leaderboard.project.command_list import CommandLine
from leaderboard.project.parent import end_with_parent
from leaderboard.project.startup import garbage_collection_paused

# These Django commands would fail on a missing table. Unlike our own, they do not set the site up first.
_COMMANDS_THAT_NEED_TABLES = {
    "changepassword",
    "clearsessions",
    "createsuperuser",
    "dumpdata",
    "loaddata",
    "runserver",
}
# Shells give this status for a program that Ctrl-C ended.
_INTERRUPTED_EXIT_STATUS = 128 + signal.SIGINT


def _accept_any_text() -> None:
    """Keeps non-ASCII text in an argument, a file's name or the output from making a command fail."""
    # In the C locale, Python decodes arguments and paths as ASCII. Only restarting it changes that.
    if sys.getfilesystemencoding() == "ascii":
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def main() -> None:
    _accept_any_text()
    end_with_parent()
    # An existing value is replaced, because the shell may be set up for another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "leaderboard.project.settings"
    try:
        with garbage_collection_paused():
            django.setup()
        command_line = CommandLine()
        command_name = sys.argv[1] if len(sys.argv) > 1 else None
        if command_name in _COMMANDS_THAT_NEED_TABLES and not connection.introspection.table_names():
            sys.exit(f"The site is not set up yet. Run `{command_line.prog_name} setup` first.")
        command_line.execute()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database is not usable: {error}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED_EXIT_STATUS)
    except BrokenPipeError:
        # The reader closed the pipe, as `head` does. Python would complain when it flushes at exit,
        # so the rest of the output is discarded.
        null_descriptor = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null_descriptor, sys.stdout.fileno())
        sys.exit(1)
