"""Reads a copy of the official registry, which holds submissions/<id>/ and ignored_tests.json."""

from pathlib import Path

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.formats.archives import is_clutter
from leaderboard.formats.documents import load_json
from leaderboard.formats.limits import LimitError, Limits

# Despite its name, this file does not list the tests that the catalogue ignores. It lists the registry's
# strikes: further tests that the registry has decided count for no run.
IGNORED_TESTS_FILE = "ignored_tests.json"
_ENTRIES_FOLDER = "submissions"


def entry_folders(root: Path, registry_name: str) -> list[Path]:
    """Returns the folder of each of the registry's entries, in order of name."""
    folder = root / _ENTRIES_FOLDER
    if folder.is_symlink() or not folder.is_dir():
        raise LeaderboardError(
            f"{registry_name} is not a registry: it has no folder named {_ENTRIES_FOLDER}."
        )
    return sorted(filter(_is_entry, folder.iterdir()))


def _is_entry(path: Path) -> bool:
    return path.is_dir() and not is_clutter(path.name) and not path.name.startswith(".")


def read_struck_tests(root: Path, limits: Limits) -> dict[str, set[str]] | None:
    """Returns the struck tests of each task, or None if the registry has no ignored_tests.json."""
    path = root / IGNORED_TESTS_FILE
    if path.is_symlink():
        raise LeaderboardError(f"{IGNORED_TESTS_FILE} is a link, and links are not followed.")
    if not path.is_file():
        return None
    if path.stat().st_size > limits.parsed_bytes:
        raise LimitError(f"{IGNORED_TESTS_FILE} is too large.", "PARSED_BYTES")
    tests_by_task = load_json(path.read_bytes(), IGNORED_TESTS_FILE, dict[str, list[str] | None])
    return {task: set(map(_storable_test_name, tests)) for task, tests in tests_by_task.items() if tests}


def _storable_test_name(test: str) -> str:
    """Returns a test's name without any zero byte, which PostgreSQL cannot store.

    A name that has none is returned unchanged, so that it still matches its test.
    """
    return printable(test) if "\0" in test else test
