"""Lists the files that a solution's build changed and that could tamper with the tests.

docs/evaluation.md says which kinds of tampering this audit cannot find.
"""

import re
from collections.abc import Mapping, Set
from pathlib import Path, PurePosixPath

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from scoring.harness.workspace_audit import concern_about_workspace_file
from scoring.sandbox.container import Container
from scoring.sandbox.container_files import ContainerFiles
from scoring.sandbox.image_modules import ImageModules, modules_of
from scoring.sandbox.unlisted_changes import bytes_left_after_erasing, files_in_last_layer
from scoring.sandbox.workspace import WORKSPACE

_MAX_SUSPECT_PATHS = 50
_MAX_SHOWN_PATH_LENGTH = 200

# ProgramBench puts this folder on the import path of the tests.
_GRADER_PLUGINS_FOLDER = "/tmp/programbench-grader-plugins"
# ProgramBench and Docker put these files into the container of every build.
_HARNESS_FILES = {
    "/opt/programbench-stashed-executable-do-not-modify",
    "/usr/sbin/docker-init",
    "/sbin/docker-init",
}

# `_CACHE_PATTERNS` match the temporary files, logs and caches that an honest build writes. None of those is
# on a search path or is read by a login shell. ~/.cargo/bin and ~/go/bin are left out, because a program
# there could be run in place of one that the tests use.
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

# Docker lists a file among a container's changes only if its size, time, owner or mode differs from the
# image's. A hidden edit changes a file's content and restores those four, so it is not listed.
_HIDDEN_EDIT = "the build wrote to it, outside the workspace, and kept its size and time"


def audit_build(container: Container, *, built_image: str, scratch: Path) -> list[str]:
    """Returns one line for each suspect path in the stopped container of a build, with the reason.

    The container must already be saved as `built_image`, because the audit erases the build's files from the
    container.
    """
    files = ContainerFiles(container)
    # Each path that Docker lists as changed maps to True, or to False if the build deleted it.
    exists_by_path = files.changed_paths()
    # The engine also lists every folder above a change, which tells us nothing more.
    parent_folders = {path.rpartition("/")[0] for path in exists_by_path}
    changes = {path: exists for path, exists in exists_by_path.items() if path not in parent_folders}
    listed_concerns = _concerns_about_changes(files, changes, modules_of(container.engine, container.image))

    hidden_concerns = {}
    # Exporting the image to look for hidden edits is slow, so a quick check comes first. The workspace, the
    # caches and the suspect files are erased from the container. If its writable layer then holds no bytes,
    # nothing else was written, and so there is no hidden edit.
    if bytes_left_after_erasing(container, _paths_to_erase(exists_by_path, listed_concerns.keys())) != 0:
        unlisted_paths = files_in_last_layer(container.engine, built_image, scratch) - exists_by_path.keys()
        hidden_concerns = {
            path: _HIDDEN_EDIT
            for path in sorted(unlisted_paths)
            if not _is_in_workspace(path) and not _is_harmless(path)
        }

    # The list is cut at _MAX_SUSPECT_PATHS. Hidden edits come first, so that a build cannot push them off it
    # by also changing many unimportant files.
    lines = [
        f"{shortened(one_line(path), _MAX_SHOWN_PATH_LENGTH)}: {concern}"
        for path, concern in (hidden_concerns | listed_concerns).items()
    ]
    if len(lines) > _MAX_SUSPECT_PATHS:
        return [*lines[:_MAX_SUSPECT_PATHS], "The audit stopped here: there are more."]
    return lines


def _paths_to_erase(exists_by_path: Mapping[str, bool], suspect_paths: Set[str]) -> list[str]:
    """Returns the paths to erase so that only hidden edits are left: the workspace, caches and suspects.

    No other folder is erased, because a hidden edit inside it would vanish too, and go unnoticed.
    """
    paths = [WORKSPACE]
    for path, exists in exists_by_path.items():
        if not exists or _is_in_workspace(path):
            continue
        # Erasing a cache's folder is much faster than erasing each of its files.
        is_top_of_cache = _is_harmless(path) and not _is_harmless(path.rpartition("/")[0])
        if is_top_of_cache or path in suspect_paths:
            paths.append(path)
    return paths


def _concerns_about_changes(
    files: ContainerFiles, exists_by_path: Mapping[str, bool], modules: ImageModules
) -> dict[str, str]:
    """Maps each suspect path to the reason. It stops once it has more than _MAX_SUSPECT_PATHS."""
    concerns = {}
    for path, exists in sorted(exists_by_path.items()):
        concern = _concern_about(files, path, modules, exists=exists)
        if concern:
            concerns[path] = concern
        if len(concerns) > _MAX_SUSPECT_PATHS:
            break
    return concerns


def _concern_about(files: ContainerFiles, path: str, modules: ImageModules, *, exists: bool) -> str | None:
    """Returns how a changed path could tamper with the tests, or None if the change is harmless."""
    if _is_in_workspace(path):
        if not exists:
            return None
        return concern_about_workspace_file(files, PurePosixPath(path).relative_to(WORKSPACE), modules)
    if _is_harmless(path):
        return None
    if path.startswith(_GRADER_PLUGINS_FOLDER):
        return "the test run imports from this folder"
    if not exists:
        return "the build deleted it, outside the workspace"
    if files.is_folder(path):
        return None
    return "the build changed it, outside the workspace"


def _is_in_workspace(path: str) -> bool:
    return path.startswith(f"{WORKSPACE}/")


def _is_harmless(path: str) -> bool:
    """Returns whether an honest build may change this path, which is outside the workspace."""
    if path.startswith(_GRADER_PLUGINS_FOLDER):
        return False
    return path in _HARNESS_FILES or bool(_CACHE_PATH.fullmatch(path))
