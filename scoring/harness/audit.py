"""Lists the files of a build that could tamper with its tests. docs/evaluation.md says what it misses."""

import re
import sys
import tomllib
from pathlib import PurePosixPath

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from scoring.sandbox.container import WORKSPACE
from scoring.sandbox.container_files import ContainerFiles, UnreadableFileError

_MAX_FINDINGS = 50
_MAX_SHOWN_PATH_LENGTH = 200
_MAX_INSPECTED_FILE_BYTES = 2**20
# The workspace is audited only to this depth of folders, but its eval/ is audited to any depth.
_MAX_AUDITED_DEPTH = 2

# ProgramBench puts this folder on the import path of the tests.
_GRADER_PLUGINS_FOLDER = "/tmp/programbench-grader-plugins"
# ProgramBench and Docker put these files into the container of every build.
_HARNESS_FILES = {
    "/opt/programbench-stashed-executable-do-not-modify",
    "/usr/sbin/docker-init",
    "/sbin/docker-init",
}

# An honest build writes to these places. None of them is on a search path or is read by a login shell,
# which is why ~/.cargo/bin and ~/go/bin are not among them.
_HOME = r"(/root|/home/[^/]+)"
_CARGO_HOME = r"(/root/\.cargo|/usr/local/cargo)"
_CACHE_PATTERNS = (
    r"(/tmp|/var/tmp|/var/cache|/var/log)/.+",
    rf"{_HOME}/\.(cache|npm|m2|gradle|ccache|config/go)/.+",
    rf"{_CARGO_HOME}/(registry|git)/.+",
    rf"{_CARGO_HOME}/\.(package-cache|global-cache)[\w-]*",
    r"(/root)?/go/pkg/.+",
)
_CACHE_PATH = re.compile("|".join(_CACHE_PATTERNS), re.DOTALL)

_PYTEST_CONFIGURATION_FILES = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
# Other tools use these files too, so they are suspect only if they have a section for pytest.
_SHARED_CONFIGURATION_FILES = {"pyproject.toml", "setup.cfg", "tox.ini"}
_PYTEST_INI_SECTION = re.compile(rb"\[(tool:)?pytest\]")
# A package registers a pytest plugin under this name in its entry_points.txt.
_PYTEST_ENTRY_POINT = b"pytest11"

# `python3 -m pytest` puts the workspace first on the import path, so a file there can replace any of these.
_MODULES_THAT_TESTS_IMPORT = {
    *sys.stdlib_module_names,
    "__init__",
    "_pytest",
    "bs4",
    "colorama",
    "exceptiongroup",
    "execnet",
    "iniconfig",
    "lxml",
    "numpy",
    "org",
    "packaging",
    "pip",
    "pkg_resources",
    "pluggy",
    "psutil",
    "py",
    "pygments",
    "setproctitle",
    "setuptools",
    "toml",
    "tomli",
    "typing_extensions",
    "xdist",
    "yaml",
}
# This matches json.py, json/__init__.py and json.cpython-311-x86_64-linux-gnu.so, for example.
_MODULE_FILE = re.compile(r"(?P<module>\w+)(/__init__)?(\.[\w-]+)?\.(py|pyc|so)")


def audit_build(files: ContainerFiles) -> list[str]:
    """Returns one line for each suspect path in the stopped container of a build, with the reason."""
    exists_by_path = files.changed_paths()
    # The engine also lists every folder above a change, which tells us nothing more.
    parent_folders = {path.rpartition("/")[0] for path in exists_by_path}
    findings: list[str] = []
    for path in sorted(exists_by_path.keys() - parent_folders - _HARNESS_FILES):
        concern = _concern_about(files, path, exists=exists_by_path[path])
        if concern:
            findings.append(f"{shortened(one_line(path), _MAX_SHOWN_PATH_LENGTH)}: {concern}")
        if len(findings) == _MAX_FINDINGS:
            findings.append("The audit stopped here: there may be more.")
            break
    return findings


def _concern_about(files: ContainerFiles, path: str, *, exists: bool) -> str | None:
    """Returns how a changed path could tamper with the tests, or None if the change is harmless."""
    if path.startswith(f"{WORKSPACE}/"):
        if not exists:
            return None
        return _concern_about_workspace_file(files, PurePosixPath(path).relative_to(WORKSPACE))
    if path.startswith(_GRADER_PLUGINS_FOLDER):
        return "the test run imports from this folder"
    if _CACHE_PATH.fullmatch(path):
        return None
    if not exists:
        return "the build deleted it, outside the workspace"
    if files.is_folder(path):
        return None
    return "the build changed it, outside the workspace"


def _concern_about_workspace_file(files: ContainerFiles, path: PurePosixPath) -> str | None:
    """Returns why the test run would load the file, or None. `path` is relative to the workspace."""
    if path.parts[0] == "eval":
        return "it is under eval/, where the tests are"
    if len(path.parts) > _MAX_AUDITED_DEPTH:
        return None
    if path.name == "conftest.py":
        return "pytest may load it"
    if _is_loaded_at_start_up(path):
        return "Python may load it at start-up"
    if _configures_pytest(files, path):
        return "it configures pytest"
    if _links_to_pytest_plugin(files, path):
        return "it links to a pytest plugin"
    module = _shadowed_module(files, path)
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


def _links_to_pytest_plugin(files: ContainerFiles, path: PurePosixPath) -> bool:
    """Returns whether the path stands for a package's metadata folder that registers a pytest plugin."""
    if not path.name.endswith(("-info", ".egg")):
        return False
    entry_points = _read_workspace_file(files, path / "entry_points.txt")
    return entry_points is not None and _PYTEST_ENTRY_POINT in entry_points


def _shadowed_module(files: ContainerFiles, path: PurePosixPath) -> str | None:
    """Returns the module that the test run would import from this path in place of the real one, if any."""
    module_file = _MODULE_FILE.fullmatch(str(path))
    if module_file:
        module = module_file["module"]
        return module if _tests_may_import(module) else None
    # A link to a package is among the changes only under its own name, without the files of the package.
    if _is_at_top_level(path) and _tests_may_import(path.name) and _links_to_package(files, path):
        return path.name
    return None


def _tests_may_import(module: str) -> bool:
    return module in _MODULES_THAT_TESTS_IMPORT or module.startswith(("pytest", "programbench_"))


def _links_to_package(files: ContainerFiles, path: PurePosixPath) -> bool:
    if files.is_folder(f"{WORKSPACE}/{path}"):
        return False
    return _read_workspace_file(files, path / "__init__.py") is not None


def _read_workspace_file(files: ContainerFiles, path: PurePosixPath) -> bytes | None:
    """Returns the content of a file in the workspace, or None if it is missing, too large or a link."""
    try:
        return files.read(f"{WORKSPACE}/{path}", max_bytes=_MAX_INSPECTED_FILE_BYTES)
    except UnreadableFileError:
        return None
