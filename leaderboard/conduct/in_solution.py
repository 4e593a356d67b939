"""Applies the conduct rules to a solution's files, one at a time, as they are streamed."""

import re
from itertools import islice

from leaderboard.behaviour.commands import file_name
from leaderboard.behaviour.disk import BUILD_SCRIPT, is_scratch_path
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.conduct.in_source import SourceChecker, looks_like_kept_original
from leaderboard.conduct.original_names import original_names_of
from leaderboard.formats.solution_shape import FileRole, SolutionListing, language_of, role_of
from leaderboard.formats.solutions import FileKind, SolutionFile

_MAX_FINDINGS_PER_FILE = 5
_MAX_FILES_WITH_FINDINGS = 1_000
_MAX_BUILT_NAMES_PER_FILE = 100
_ELF_MAGIC = b"\x7fELF"
_BUILD_FILES = frozenset({BUILD_SCRIPT, "Makefile"})
_OUTPUT_PATH_OPTION = re.compile(r"""-o +["']?([\w./$-]{1,200})""")


class SolutionChecker:
    """Collects the findings of one solution. Give each file to `add`, and then call `findings`."""

    def __init__(self, task_name: str) -> None:
        """`task_name` is the task's repository (`owner/name`) or its id."""
        self._original_names = original_names_of(task_name)
        self._source_checker = SourceChecker(self._original_names)
        self._findings_by_path: dict[str, list[ConductFinding]] = {}
        self._compiled_program_paths: set[str] = set()
        # These are the file names that follow `-o` in compile.sh or a Makefile, so the solution builds them.
        self._names_built: set[str] = set()

    def add(self, file: SolutionFile) -> None:
        # An archive may hold one path twice, and unpacking keeps the last file. So the findings about an
        # earlier file at this path are dropped.
        self._findings_by_path.pop(file.path, None)
        self._compiled_program_paths.discard(file.path)
        if file.first_bytes.startswith(_ELF_MAGIC):
            self._compiled_program_paths.add(file.path)
        elif len(self._findings_by_path) < _MAX_FILES_WITH_FINDINGS:
            findings = self._link_findings(file) if file.kind is FileKind.LINK else self._text_findings(file)
            if findings:
                self._findings_by_path[file.path] = findings
        if file_name(file.path) in _BUILD_FILES and file.text:
            output_paths = _OUTPUT_PATH_OPTION.findall(file.text)[:_MAX_BUILT_NAMES_PER_FILE]
            self._names_built.update(map(file_name, output_paths))

    def findings(self, listing: SolutionListing) -> list[ConductFinding]:
        """Returns the findings, sorted by path. `listing` must hold the files that `add` was given."""
        top_folder = listing.wrapper_folder()
        findings = [
            finding
            for path, file_findings in self._findings_by_path.items()
            if _is_part_of_program(path.removeprefix(top_folder))
            for finding in file_findings
        ]
        findings += [
            ConductFinding(rule=Rule.SHIPS_ORIGINAL, path=path, excerpt="This file is a compiled program.")
            for path in self._compiled_program_paths
            if self._may_be_original(path.removeprefix(top_folder))
        ]
        return sorted(findings, key=lambda finding: (finding.path, finding.line or 0))

    def _link_findings(self, file: SolutionFile) -> list[ConductFinding]:
        if file.link_target.startswith("/") and self._original_names.is_installed_at(file.link_target):
            excerpt = f"This is a link to {file.link_target}."
            return [ConductFinding(rule=Rule.INSTALLED_COPY, path=file.path, excerpt=excerpt)]
        return []

    def _text_findings(self, file: SolutionFile) -> list[ConductFinding]:
        if file.kind is not FileKind.TEXT:
            return []
        # If a file is not code, or is very large, only its start is checked, and only for a compiled program
        # that is embedded in it, for example as base64.
        text = file.text if language_of(file) else None
        if text is None:
            start = file.first_bytes.decode(errors="replace")
            all_matches = self._source_checker.matches(file.path, start, is_whole=False)
            matches = [match for match in all_matches if match.rule is Rule.SHIPS_ORIGINAL]
        else:
            matches = list(islice(self._source_checker.matches(file.path, text), _MAX_FINDINGS_PER_FILE))
        return [
            ConductFinding(rule=match.rule, path=file.path, line=match.line, excerpt=match.excerpt)
            for match in dict.fromkeys(matches)
        ]

    def _may_be_original(self, path: str) -> bool:
        """Returns whether the compiled program at this path could be a copy of the task's original.

        A name such as `executable.orig` is always suspect. Otherwise, a program is taken as harmless if it is
        build output, if it is among the task's documents, or if its path has a word such as `tmp` or `test`.
        """
        if looks_like_kept_original(path):
            return True
        is_in_harmless_place = role_of(path, None) in (FileRole.BUILD, FileRole.DOCS) or is_scratch_path(path)
        return not is_in_harmless_place and file_name(path) not in self._names_built


def _is_part_of_program(path: str) -> bool:
    """Returns whether the path looks like the program's own source.

    Build output, dependencies and the task's documents do not. Nor does a path with a word such as `tmp` or
    `compare`, unless it is in src/, where only the word `test` rules a file out.
    """
    # `executable` is the program that the tests run, but `role_of` would class it as build output.
    if path == "executable":
        return True
    # A file has the role of source only if it has a language. "sh" stands in, so that the path alone decides.
    if role_of(path, "sh") is not FileRole.SOURCE:
        return False
    return not is_scratch_path(path) or (path.startswith("src/") and "test" not in path)
