"""Knows the names under which a task's original is published or installed."""

import re
from dataclasses import dataclass

# These official programs are installed under other names than that of their repository.
_COMMANDS_BY_PROJECT = {
    "7zip": ("7z", "7za", "7zr", "7zz", "p7zip"),
    "angle-grinder": ("agrind",),
    "ast-grep": ("sg",),
    "bedtools2": ("bedtools",),
    "blake3": ("b3sum",),
    "caesium-clt": ("caesiumclt",),
    "clog-cli": ("clog",),
    "dua-cli": ("dua",),
    "fd": ("fdfind", "fd-find"),
    "gdal": ("gdalinfo", "ogr2ogr"),
    "go-critic": ("gocritic",),
    "gromacs": ("gmx",),
    "miller": ("mlr",),
    "parallel-disk-usage": ("pdu",),
    "php-src": ("php",),
    "pigz": ("unpigz",),
    "quickjs": ("qjs",),
    "ripgrep": ("rg",),
    "sqlite": ("sqlite3",),
    "stgit": ("stg",),
    "tailspin": ("tspin",),
    "the_silver_searcher": ("ag", "silversearcher"),
    "tinycc": ("tcc",),
    "xz": ("unxz", "lzma"),
}
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/", "/snap/", "~", "$HOME", "/root/", "/home/")


@dataclass(frozen=True)
class OriginalNames:
    """The names of a task's original program: its project's name, and the commands that it installs."""

    names: frozenset[str]
    _mention: re.Pattern[str]

    def appear_in(self, text: str) -> bool:
        """Returns whether a text has one of the names as a word, as `liblz4-dev` has `lz4`."""
        return self._mention.search(text.lower()) is not None

    def is_installed_at(self, word: str) -> bool:
        """Returns whether a command's name or path means a copy of the original that the system has."""
        is_system_command = "/" not in word or word.startswith(_SYSTEM_FOLDERS)
        name = word.rpartition("/")[2]
        # A command may carry a version, as `lua5.4` does.
        return is_system_command and (name in self.names or name.rstrip("0123456789.") in self.names)


def original_names_of(task_name: str) -> OriginalNames:
    """Returns the names, given the task's repository (`owner/name`) or its id (`owner__name.commit`)."""
    name_without_commit = re.sub(r"\.[0-9a-f]{7}$", "", task_name.lower())
    project = name_without_commit.rpartition("/")[2].rpartition("__")[2]
    names = frozenset({project, *_COMMANDS_BY_PROJECT.get(project, ())})
    alternatives = "|".join(map(re.escape, sorted(names)))
    return OriginalNames(names, re.compile(rf"(?<![a-z0-9])(?:lib)?(?:{alternatives})(?![a-z])"))
