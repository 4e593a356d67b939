"""Prints the routes, commands, settings, kinds of job and migrations of a checkout, as JSON.

It runs as a script in a process of its own, with the checkout's folder as its argument.
"""

import hashlib
import json
import os
import re
import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from django.conf import settings
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
from django.urls import URLResolver, get_resolver

# The name of a route's parameter is not part of any address.
_PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<[\w:]+>")


def start_django(code):
    """Starts Django as manage.py does, and returns the environment variables that it read."""
    names = set()
    read_variable = type(os.environ).__getitem__

    def note_and_read(environment, name):
        names.add(name)
        return read_variable(environment, name)

    # The settings of S3 are read only when there is a bucket. Nothing connects to it.
    os.environ["LEADERBOARD_S3_BUCKET"] = "unused"
    sys.argv = ["manage.py", "version"]
    with mock.patch.object(type(os.environ), "__getitem__", note_and_read), redirect_stdout(sys.stderr):
        runpy.run_path(str(code / "manage.py"), run_name="__main__")
    del os.environ["LEADERBOARD_S3_BUCKET"]
    return sorted(names)


def routes(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        pattern = str(entry.pattern).removeprefix("^").removesuffix("$")
        route = prefix + _PARAMETER.sub("{}", pattern)
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield route


def arguments(command):
    """Describes each argument that the command has beyond those that Django gives to all."""
    django_flags = set()
    for action in BaseCommand().create_parser("", "")._actions:
        django_flags.update(action.option_strings)
    position = 0
    for action in command.create_parser("", "")._actions:
        names = [flag for flag in action.option_strings if flag not in django_flags]
        if not action.option_strings:
            position += 1
            names = [f"argument {position}"]
        for name in names:
            yield name if action.nargs == 0 else f"{name} VALUE"
            if not action.required:
                yield f"{name} is optional"
            for choice in action.choices or ():
                yield f"{name} {choice}"


def is_ours(module_name, code):
    package = sys.modules[module_name.partition(".")[0]]
    return Path(package.__path__[0]).parent == code


def commands(code):
    described = {}
    for name, app in sorted(get_commands().items()):
        if is_ours(app, code):
            described[f"command {name}"] = sorted(arguments(load_command_class(app, name)))
    return described


def migrations(code):
    """Loading the migrations imports them, and with them whatever they name."""
    for (app, name), migration in MigrationLoader(None).disk_migrations.items():
        if is_ours(migration.__module__, code):
            source = Path(sys.modules[migration.__module__].__file__).read_bytes()
            yield f"{app}.{name} with the SHA-256 {hashlib.sha256(source).hexdigest()}"


def main():
    code = Path(sys.argv[1])
    variables = start_django(code)
    surface = {
        "settings that are read": variables,
        "routes": sorted(set(routes(get_resolver()))),
        "kinds of job": sorted(settings.JOB_HANDLERS),
        "migrations": sorted(migrations(code)),
        **commands(code),
    }
    print(json.dumps(surface))


if __name__ == "__main__":
    main()
