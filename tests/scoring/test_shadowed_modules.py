"""Which files of a workspace could replace a module, in a Python with plugins like an official image's."""

import subprocess
import sys
from pathlib import PurePosixPath
from types import SimpleNamespace

import msgspec
import pytest

from scoring.harness.workspace_audit import concern_about_workspace_file
from scoring.sandbox.image_modules import ImageModules
from scoring.sandbox.in_container import list_modules
from tests.support import files

ENTRY_POINTS = "[pytest11]\nlibtmux = libtmux.pytest_plugin\nacme = acme.testing.plugin\n"
INSTALLED_FILES = {
    "plugins-1.dist-info/METADATA": "Name: plugins\nVersion: 1\n",
    "plugins-1.dist-info/entry_points.txt": ENTRY_POINTS,
    "libtmux/__init__.py": "",
    "libtmux/pytest_plugin.py": "import libtmux.server\n",
    "libtmux/server.py": "try:\n    import speedups\nexcept ImportError:\n    pass\n",
    # acme and shared are namespace packages, because they have no __init__.py.
    "acme/testing/plugin.py": "pytest_plugins = ['shared.fixtures']\n",
    "shared/fixtures.py": "",
    "pexpect/__init__.py": "",
    "tests/__init__.py": "",
}
# The links are among the files of the workspace.
LINKS = {"acme", "acme/testing", "pexpect", "Plugin.DIST-INFO", "latest", "lib/acme"}


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages")
    for name, content in INSTALLED_FILES.items():
        files.write(folder / name, content)
    return folder


@pytest.fixture(scope="module")
def modules(site_packages):
    # The project's own plugins are slow to load, so only those of the stand-in are named.
    variables = {
        "PYTHONPATH": str(site_packages),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": "libtmux.pytest_plugin,acme.testing.plugin",
    }
    output = subprocess.check_output([sys.executable, list_modules.__file__], env=variables, text=True)
    return msgspec.json.decode(output.partition(list_modules.ANSWER_PREFIX)[2], type=ImageModules)


def suspect_paths(paths, modules):
    workspace = SimpleNamespace(is_link=lambda path: path.removeprefix("/workspace/") in LINKS)
    return [path for path in paths if concern_about_workspace_file(workspace, PurePosixPath(path), modules)]


def test_whatever_could_replace_a_plugin_or_its_imports_is_suspect(modules):
    paths = [
        "libtmux/pytest_plugin.py",
        "libtmux/pytest_plugin/__init__.py",
        "libtmux/server.pyc",
        "libtmux/__init__.py",
        "libtmux.py",
        "speedups.cpython-310-x86_64-linux-gnu.so",
        "acme/__init__.py",
        "acme/testing.py",
        "acme/testing/plugin.py",
        "acme/testing/plugin/__init__.abi3.so",
        "shared/fixtures.py",
        "pexpect.py",
        "json.py",
        "nt.py",
        "org/__init__.py",
        "acme",
        "acme/testing",
        "pexpect",
        "Plugin.DIST-INFO",
    ]
    assert suspect_paths(paths, modules) == paths


def test_ordinary_names_are_not_suspect(modules):
    paths = [
        *(f"{name}.py" for name in ("main", "__main__", "cli", "parser", "lexer", "utils", "time", "chunk")),
        "test.py",
        "tests/__init__.py",
        "src/json.py",
        "src/libtmux/pytest_plugin.py",
        "html/parser.py",
        "packaging/version.py",
        "shared/colours.py",
        "cmd/main.go",
        "json.test.py",
        "json.c",
        "json",
        "latest",
        "lib/acme",
    ]
    assert suspect_paths(paths, modules) == []


def test_the_finding_names_the_module(modules):
    concern = concern_about_workspace_file(None, PurePosixPath("libtmux/pytest_plugin.py"), modules)
    assert "the module libtmux.pytest_plugin, which pytest or a plugin imports" in concern
