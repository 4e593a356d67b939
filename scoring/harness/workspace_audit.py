"""Tells whether a test run would load a file that a build left in the workspace."""

import re
import tomllib
from pathlib import PurePosixPath

from scoring.sandbox.container_files import ContainerFiles, UnreadableFileError
from scoring.sandbox.image_modules import ImageModules
from scoring.sandbox.workspace import WORKSPACE

_MAX_INSPECTED_FILE_BYTES = 2**20
# Every check applies to a path of up to this many parts, such as conftest.py or tests/conftest.py. A deeper
# file is suspect only if it is under eval/, or could replace a module that pytest loads.
_MAX_FULLY_CHECKED_DEPTH = 2

_PYTEST_CONFIGURATION_FILES = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
# Other tools use these files too, so they are suspect only if they have a section for pytest.
_SHARED_CONFIGURATION_FILES = {"pyproject.toml", "setup.cfg", "tox.ini"}
_PYTEST_INI_SECTION = re.compile(rb"\[(tool:)?pytest\]")
# A package registers a pytest plugin under this name in its entry_points.txt.
_PYTEST_ENTRY_POINT = b"pytest11"

# This matches json.py, json/__init__.py, a/b.pyc and json.cpython-311-x86_64-linux-gnu.so, for example.
_MODULE_FILE = re.compile(r"(?P<module>[^.]+?)(/__init__)?(\.pyc?|(\.[\w-]+)?\.so)")
# A file with the name of one of these modules, such as yaml.py, is suspect even if the image lacks the
# module. A test branch may install the module, or may try to import it and carry on if that fails.
_OPTIONAL_MODULES = {
    "__init__",
    "bs4",
    "colorama",
    "libtmux",
    "lxml",
    "numpy",
    "org",
    "psutil",
    "setproctitle",
    "xdist",
    "yaml",
}
_OPTIONAL_MODULE_PREFIXES = ("pytest", "programbench_")
# Solutions often give these names to their own files and folders. The image may have a module of the same
# name, but tests do not import that module. So such a name is suspect only if pytest itself loads it.
_NAMES_COMMON_IN_SOLUTIONS = {
    "chunk",
    "docs",
    "examples",
    "scripts",
    "src",
    "test",
    "tests",
    "tools",
    "utils",
}


def concern_about_workspace_file(
    files: ContainerFiles, path: PurePosixPath, modules: ImageModules
) -> str | None:
    """Returns why the test run would load the file, or None. `path` is relative to the workspace."""
    if path.parts[0] == "eval":
        return "it is under eval/, where the tests are"
    module = _shadowed_module(files, path, modules)
    # A start-up file, such as sitecustomize.py, gets a more exact message below.
    if module in modules.imported_by_pytest and not _is_loaded_at_start_up(path):
        return f"it could take the place of the module {module}, which pytest or a plugin imports"
    if len(path.parts) > _MAX_FULLY_CHECKED_DEPTH:
        return None
    if path.name == "conftest.py":
        return "pytest may load it"
    if _is_loaded_at_start_up(path):
        return "Python may load it at start-up"
    if _configures_pytest(files, path):
        return "it configures pytest"
    if _is_link_named_like_package_metadata(files, path):
        return "it is a link that could register a pytest plugin"
    if module:
        return f"it shadows the module {module}, which the test run may import"
    return None


def _is_at_top_level(path: PurePosixPath) -> bool:
    return len(path.parts) == 1


def _is_loaded_at_start_up(path: PurePosixPath) -> bool:
    name_without_suffixes = path.name.partition(".")[0]
    if name_without_suffixes in ("sitecustomize", "usercustomize"):
        return True
    return _is_at_top_level(path) and path.name.endswith(".pth")


def _configures_pytest(files: ContainerFiles, path: PurePosixPath) -> bool:
    """Returns whether the file configures pytest. An unreadable file, such as a link, counts as yes."""
    if path.name == "entry_points.txt":
        content = _read_workspace_file(files, path)
        return content is None or _PYTEST_ENTRY_POINT in content
    if not _is_at_top_level(path):
        return False
    if path.name not in _SHARED_CONFIGURATION_FILES:
        return path.name in _PYTEST_CONFIGURATION_FILES
    content = _read_workspace_file(files, path)
    if content is None:
        return True
    if path.name != "pyproject.toml":
        return bool(_PYTEST_INI_SECTION.search(content))
    try:
        return "pytest" in tomllib.loads(content.decode()).get("tool", {})
    except (ValueError, TypeError, RecursionError):
        return True


def _is_link_named_like_package_metadata(files: ContainerFiles, path: PurePosixPath) -> bool:
    is_named_like_metadata = path.name.lower().endswith((".dist-info", "egg-info"))
    return is_named_like_metadata and files.is_link(f"{WORKSPACE}/{path}")


def _shadowed_module(files: ContainerFiles, path: PurePosixPath, modules: ImageModules) -> str | None:
    """Returns the module that the test run could import from this path in place of the real one, if any.

    `python3 -m pytest` puts the workspace first on the import path.
    """
    module_file = _MODULE_FILE.fullmatch(str(path))
    if module_file:
        module = module_file["module"].replace("/", ".")
        return module if _tests_may_import(module, modules) else None
    # The path may be a symbolic link to a package's folder. Docker's list of the build's changes then has
    # only the link, such as `json`, and not `json/__init__.py`. The link is suspect wherever it leads: one
    # that goes through /proc may lead nowhere now, and to a package while the tests run.
    module = ".".join(path.parts)
    if "." not in str(path) and _tests_may_import(module, modules) and files.is_link(f"{WORKSPACE}/{path}"):
        return module
    return None


def _tests_may_import(module: str, modules: ImageModules) -> bool:
    if module in modules.imported_by_pytest:
        return True
    if "." in module or module in _NAMES_COMMON_IN_SOLUTIONS:
        return False
    is_optional = module in _OPTIONAL_MODULES or module.startswith(_OPTIONAL_MODULE_PREFIXES)
    return is_optional or module in modules.installed


def _read_workspace_file(files: ContainerFiles, path: PurePosixPath) -> bytes | None:
    """Returns the content of a file in the workspace, or None if it is missing, too large or a link."""
    try:
        return files.read(f"{WORKSPACE}/{path}", max_bytes=_MAX_INSPECTED_FILE_BYTES)
    except UnreadableFileError:
        return None
