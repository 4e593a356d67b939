"""Prints the names of the modules that a file in the workspace could replace when a task's tests run.

For example, a solution's json.py could be imported in place of Python's own. The Python of the task's Docker
image runs this file, before any submitted code, so the file may use only what Python 3.10 has.
"""

import contextlib
import importlib
import importlib.metadata
import json
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

# This prefix marks the line that has the list, because pytest and the shell print other lines too.
ANSWER_PREFIX = "Modules as JSON: "

# pytest imports more modules to report a failure, so the tests that it is tried on include one that fails.
_SAMPLE_TEST_MODULE = "test_sample"
_SAMPLE_TESTS = "def test_passes(): pass\ndef test_fails(): assert [1] == [2]\n"


class _ImportRecorder:
    """An import hook that only notes each name that is looked for, even if its import then fails."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(self, name: str, *search_arguments: object) -> None:
        self.names.add(name)


def _names_that_pytest_imports() -> set[str]:
    """Runs pytest, with the image's plugins, and returns each module that it imported or looked for."""
    recorder = _ImportRecorder()
    sys.meta_path.insert(0, recorder)
    Path(f"{_SAMPLE_TEST_MODULE}.py").write_text(_SAMPLE_TESTS, encoding="utf-8")
    # If a plugin cannot be loaded, the task's tests will show that later. What was imported until then still
    # counts.
    with contextlib.suppress(Exception):
        importlib.import_module("pytest").main(["-q", "--junitxml=results.xml"])
    return (recorder.names | sys.modules.keys()) - {_SAMPLE_TEST_MODULE, "__main__"}


def _top_level(name: str) -> str:
    return name.partition(".")[0]


def _is_in_namespace_package(name: str) -> bool:
    """Returns whether the module's parent is a namespace package, which is one without an __init__.py.

    Python merges all the folders of such a package's name on the import path, including one in the workspace.
    """
    package = sys.modules.get(name.rpartition(".")[0])
    return hasattr(package, "__path__") and getattr(package, "__file__", None) is None


def _list_modules() -> dict[str, list[str]]:
    """Returns the modules that a file in the workspace could replace, in two lists.

    `loaded` has those that pytest and its plugins import or try to import. `installed` has all the others.
    """
    # The standard modules of other operating systems count too. On Linux, Python still tries to import
    # Windows' `nt`, and so would load an nt.py from the workspace.
    installed = {module.name for module in pkgutil.iter_modules()} | sys.stdlib_module_names
    plugins = {entry.module for entry in importlib.metadata.entry_points(group="pytest11")}
    plugin_packages = {_top_level(plugin) for plugin in plugins}
    loaded = {
        name
        for name in plugins | plugin_packages | _names_that_pytest_imports()
        if "." not in name or _top_level(name) in plugin_packages or _is_in_namespace_package(name)
    }
    # No file can replace a module that is built into Python, such as `time`.
    built_in = set(sys.builtin_module_names)
    return {"loaded": sorted(loaded - built_in), "installed": sorted(installed - loaded - built_in)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_folder:
        os.chdir(empty_folder)
        sys.stdout.write(f"\n{ANSWER_PREFIX}{json.dumps(_list_modules())}\n")
