"""Finds the Debian packages that a test branch installs, by reading its run.sh without running it."""

import gzip
import posixpath
import re
import tarfile
import zlib
from contextlib import suppress
from pathlib import Path

_MAX_SCRIPT_BYTES = 2**20
_COMMENT = re.compile(r"(^|\s)#.*")
# The arguments of a command end with its line, or at a redirection or another of the shell's operators.
_APT_INSTALL = re.compile(r"\bapt(?:-get)?\s[^\n;&|]*?\binstall\s(?P<arguments>[^\n;&|<>)]*)")
_OPTION_WITH_VALUE = re.compile(r"(?<!\S)(-[cot]|--option|--target-release)\s+\S+")
# This matches a package's name, as Debian's policy defines it. In `jq=1.6`, only `jq` is captured.
_PACKAGE = re.compile(r"""["']?(?P<name>[a-z0-9][a-z0-9+.-]*[a-z0-9+])(=\S+)?["']?""")


def packages_installed_by(branch_archive: Path) -> set[str]:
    """Returns the packages that the branch's run.sh installs.

    A damaged archive gives none. It is reported later, when the branch's tests are run.
    """
    with (
        suppress(tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError),
        tarfile.open(branch_archive, "r:gz") as archive,
    ):
        for member in archive:
            is_script = member.isreg() and posixpath.normpath(member.name) == "eval/run.sh"
            script_file = archive.extractfile(member) if is_script else None
            if script_file:
                return packages_in_script(script_file.read(_MAX_SCRIPT_BYTES).decode(errors="replace"))
    return set()


def packages_in_script(script: str) -> set[str]:
    """Returns the names that follow `apt-get install` or `apt install`. Variables are not expanded."""
    commands = _COMMENT.sub("", script).replace("\\\n", " ")
    packages = set()
    for command in _APT_INSTALL.finditer(commands):
        for word in _OPTION_WITH_VALUE.sub("", command["arguments"]).split():
            package = _PACKAGE.fullmatch(word)
            if package:
                packages.add(package["name"])
    return packages
