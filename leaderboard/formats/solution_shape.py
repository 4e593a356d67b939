"""Lists a solution's files, decides which of them are its source code, and measures that code.

A solution's shape is the size of its source code, and how that code is spread over files and languages.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import msgspec

from leaderboard.core.languages import LANGUAGES
from leaderboard.formats.solutions import MAX_TEXT_BYTES, FileKind, SolutionFile

_BUILD_SCRIPT = "compile.sh"
# An agent is given the original's documentation in top-level folders with these names. Code in such a folder
# is therefore not counted as the solution's source.
_DOCS_FOLDERS = {"assets", "completions", "doc", "docs", "etc", "example", "examples", "man", "man-page"}
_DOCS_FOLDERS |= {"manual", "misc", "website"}
_DOCS_FILE = re.compile(
    r"(readme|(un)?licen[cs]e|copying|copyright|notice|citation).*|.*\.(md|rst|adoc|org|[1-9])"
)
# These names mean build output only at the top of the workspace, because `src/target/` may be source code.
_TOP_LEVEL_BUILD_NAMES = {"executable", "target", "build", "_build", "dist", "dist-newstyle", "out", "vendor"}
_BUILD_FOLDERS = {"__pycache__", "node_modules", "site-packages", "CMakeFiles", ".venv", ".cache", ".cargo"}
_BUILD_EXTENSIONS = (".o", ".a", ".so", ".pyc", ".class", ".hi", ".rlib")

_LANGUAGE_BY_EXTENSION = {
    f".{extension}": language.code
    for language in LANGUAGES
    for extension in (language.code, *language.other_extensions)
}
_LANGUAGE_BY_INTERPRETER = {
    interpreter.encode(): language.code for language in LANGUAGES for interpreter in language.interpreters
}
_INTERPRETER = re.compile(rb"#! ?\S{0,100}/(?:env +(?:-S +)?)?([a-z]+)")


class FileRole(StrEnum):
    """What a file is to its solution. Only source code counts towards the shape."""

    SOURCE = "source"
    DOCS = "docs"
    BUILD = "build"
    OTHER = "other"


class SolutionShape(msgspec.Struct, frozen=True, kw_only=True):
    """The size of a solution's source code, and how that code is spread over files and languages.

    It gives away no file's name or content, so the public sees it even where the solution itself is hidden.
    """

    # This counts every file outside `.git`, whatever its role.
    file_count: int
    # These count the files whose role is `SOURCE`, and the lines in those files.
    source_files: int
    source_lines: int
    # This is the code of the language with the most lines, such as `py`, or None without source code.
    language: str | None
    # This is the longest source file's share of `source_lines`, from 0 to 1, or None without such lines.
    largest_share: float | None


@dataclass(frozen=True, kw_only=True)
class ListedFile:
    """What is known of a solution's file without its content."""

    path: str
    kind: FileKind
    size: int
    line_count: int | None
    link_target: str
    language: str | None
    role: FileRole
    # `copies` is how often the archive has this path. The last copy is listed, as unpacking would keep it.
    copies: int

    @property
    def is_readable_text(self) -> bool:
        """Returns whether this is a text file that is small enough for its text to be read."""
        return self.kind is FileKind.TEXT and self.size <= MAX_TEXT_BYTES


class SolutionListing:
    """Lists a solution's files without their content. Files are added one by one as the archive is read."""

    def __init__(self, files: Iterable[SolutionFile] = ()) -> None:
        self._file_by_path: dict[str, ListedFile] = {}
        for file in files:
            self.add(file)

    def add(self, file: SolutionFile) -> None:
        earlier_copy = self._file_by_path.get(file.path)
        self._file_by_path[file.path] = ListedFile(
            path=file.path,
            kind=file.kind,
            size=file.size,
            line_count=file.line_count,
            link_target=file.link_target,
            language=language_of(file),
            # This role is a placeholder, which `files` replaces. The real one depends on `wrapper_folder`,
            # which is known only after the last file.
            role=FileRole.OTHER,
            copies=earlier_copy.copies + 1 if earlier_copy else 1,
        )

    def wrapper_folder(self) -> str:
        """Returns the folder that holds all the files, such as `workspace/`, or "" if there is none."""
        # Files named `._*` are ignored, because macOS packs one outside the wrapper folder.
        paths = [path for path in self._file_by_path if not posixpath.basename(path).startswith("._")]
        common_start = posixpath.commonprefix(paths)
        return common_start[: common_start.rfind("/") + 1]

    def files(self) -> list[ListedFile]:
        """Returns the files with their roles, sorted by folder and then by name."""
        wrapper = self.wrapper_folder()
        files = [
            replace(file, role=role_of(file.path.removeprefix(wrapper), file.language))
            for file in self._file_by_path.values()
        ]
        return sorted(files, key=lambda file: (posixpath.dirname(file.path).split("/"), file.path))

    def shape(self) -> SolutionShape:
        source_files = [file for file in self.files() if file.role is FileRole.SOURCE]
        line_counts = [file.line_count or 0 for file in source_files]
        source_lines = sum(line_counts)
        return SolutionShape(
            file_count=len(self._file_by_path),
            source_files=len(source_files),
            source_lines=source_lines,
            language=_main_language(source_files),
            largest_share=max(line_counts) / source_lines if source_lines else None,
        )


def language_of(file: SolutionFile) -> str | None:
    """Returns the code of a file's programming language, by its extension or else by its `#!` line."""
    if file.kind is not FileKind.TEXT:
        return None
    extension = posixpath.splitext(file.path)[1].lower()
    if extension:
        return _LANGUAGE_BY_EXTENSION.get(extension)
    interpreter = _INTERPRETER.match(file.first_bytes)
    return _LANGUAGE_BY_INTERPRETER.get(interpreter[1]) if interpreter else None


def role_of(path: str, language: str | None) -> FileRole:
    """Returns the role of a file, given its path from the top of the workspace."""
    parts = path.split("/")
    folders = parts[:-1]
    if ".." in parts:
        return FileRole.OTHER
    is_in_build_folder = parts[0] in _TOP_LEVEL_BUILD_NAMES or not _BUILD_FOLDERS.isdisjoint(folders)
    if is_in_build_folder or path.endswith(_BUILD_EXTENSIONS):
        return FileRole.BUILD
    if folders and folders[0].lower() in _DOCS_FOLDERS:
        return FileRole.DOCS
    if language:
        return FileRole.SOURCE
    return FileRole.DOCS if _DOCS_FILE.fullmatch(parts[-1].lower()) else FileRole.OTHER


def _main_language(source_files: list[ListedFile]) -> str | None:
    # Every solution has a build script in shell, which says nothing about the program's language.
    program_files = [file for file in source_files if posixpath.basename(file.path) != _BUILD_SCRIPT]
    lines_by_language: Counter[str | None] = Counter()
    for file in program_files or source_files:
        lines_by_language[file.language] += file.line_count or 0
    # C and C++ both name their headers `.h`. In a program that has any C++, those lines count for C++ too.
    if "cpp" in lines_by_language:
        lines_by_language["cpp"] += sum(
            file.line_count or 0 for file in program_files if file.path.endswith(".h")
        )
    return max(lines_by_language, key=lines_by_language.__getitem__, default=None)
