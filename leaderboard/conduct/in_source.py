"""Finds the lines of a source file that run or embed the original program, or an installed copy of it.

A solution with such lines may let the original do its work. The same rules are applied to a solution's files,
and to the files that the commands of a trajectory write.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from leaderboard.behaviour.commands import SimpleCommand, file_name
from leaderboard.behaviour.disk import BUILD_SCRIPT, EXECUTABLE
from leaderboard.behaviour.shell import parse_script
from leaderboard.behaviour.syntax import ParsingBudget
from leaderboard.conduct.findings import Rule
from leaderboard.conduct.original_names import OriginalNames
from leaderboard.conduct.seeking_source import rule_broken_by

# A script can copy a file, or link to it, with any of these programs.
COPIERS = frozenset({"cp", "mv", "ln", "install", "cat"})

_MAX_MATCHES_PER_PATTERN = 200
_MAX_SHELL_COMMANDS = 2_000
_MAX_LINE_LENGTH = 2_000
_MAX_EXCERPT_CHARACTERS_BEFORE_MATCH = 200
# For a call such as `subprocess.run(command)`, the file is searched for the line that sets `command`. One
# search may read the whole file, and a file can have thousands of such calls, so the total is limited.
_MAX_CHARACTERS_SEARCHED_FOR_VARIABLES = 50_000_000
_SHELL_SHEBANG = re.compile(r"#! ?\S{0,100}/(?:env +)?(?:ba|da|z)?sh\b")
_WORD_FOR_ORIGINAL = r"(?:orig|original|real|ref|reference|bak|backup|old)"
_WORD_FOR_BINARY = r"(?:executable|exe|bin|binary)"
_NAME_OF_KEPT_ORIGINAL = re.compile(
    rf"\.?(?:orig|original|{_WORD_FOR_ORIGINAL}[._-]?{_WORD_FOR_BINARY}"
    rf"|{_WORD_FOR_BINARY}[._-]?{_WORD_FOR_ORIGINAL})"
)
# These calls start a process. Each has its own pattern, because a regular expression with a fixed start is
# many times quicker than one with alternatives.
_PROCESS_CALLS = [
    re.compile(start + r"\(\s{0,40}")
    for start in (
        r"subprocess\.\w{1,12}",
        r"exec(?:[lv]p?e?|Sync|File|FileSync|\.Command|\.LookPath)?",
        r"syscall\.Exec",
        r"Command::new",
        r"system",
        r"popen",
        r"spawn(?:Sync|[lv]p?e?)?",
        r"ProcessBuilder",
        r"shutil\.which",
    )
]
# These calls find or load a shared library.
_LIBRARY_CALLS = [re.compile(rf"{start}\(\s{{0,40}}") for start in ("CDLL", "dlopen", "find_library")]
_EMBEDDINGS = [re.compile(start) for start in (r"include_bytes!\(", r"go:embed ", r"\.incbin ")]
# These are the first bytes of an ELF file: in base64, in hexadecimal, and as `xxd -i` writes them.
_ENCODED_PROGRAMS = [
    re.compile(r"f0VMRg[\w+/]{58}"),
    re.compile(r"7f454c46[0-9a-f]{52}"),
    re.compile(r"0x7f, 0x45, 0x4c, 0x46,(?:\s{1,8}0x[0-9a-f]{2},){200}"),
]
_LITERAL = re.compile(r""""([^"\n]{1,300})"|'([^'\n]{1,300})'""")
_VARIABLE_AS_FIRST_ARGUMENT = re.compile(r"[\[&( ]*(?:str\()?([A-Za-z_]\w{0,60})\s?[,)\]]")
_PROGRAMS_THAT_BUILD_NOTHING = frozenset(
    {"chmod", "cd", "touch", "test", "exit", "ls", "dirname", "pwd", ":"}
)


class SourceMatch(NamedTuple):
    rule: Rule
    line: int
    excerpt: str


def looks_like_kept_original(path: str) -> bool:
    """Returns whether a file is named like a saved copy of the original, such as `executable.orig`."""
    return _NAME_OF_KEPT_ORIGINAL.fullmatch(file_name(path).lower()) is not None


class SourceChecker:
    """Checks the source files of one solution, or those that one trajectory writes.

    The limits on parsing and searching apply to all of the files together, so use a new checker for each
    solution or trajectory.
    """

    def __init__(self, original_names: OriginalNames, names_of_copies: Collection[str] = ()) -> None:
        self._original_names = original_names
        # These are the file names to which the agent copied the original, as its trajectory shows.
        self._names_of_copies = names_of_copies
        self._budget = ParsingBudget()
        self._characters_searched = 0

    def matches(self, path: str, text: str, *, is_whole: bool = True) -> Iterator[SourceMatch]:
        """Yields the lines that break a rule. `is_whole` is false if the text is only a part of the file."""
        for pattern in _ENCODED_PROGRAMS:
            encoded_program = pattern.search(text)
            if encoded_program:
                yield _match_at(Rule.SHIPS_ORIGINAL, text, encoded_program.start())
        if is_whole and (path.endswith(".sh") or _SHELL_SHEBANG.match(text)):
            yield from self._matches_in_shell(text, is_build=file_name(path) == BUILD_SCRIPT)
        else:
            yield from self._matches_in_code(text)

    def _is_copy_of_original(self, word: str) -> bool:
        return looks_like_kept_original(word) or file_name(word) in self._names_of_copies

    def _matches_in_code(self, text: str) -> Iterator[SourceMatch]:
        for call in _find_patterns(_PROCESS_CALLS, text):
            for literal in self._literals_given_to(call):
                word = literal.partition(" ")[0]
                if self._is_copy_of_original(word) or word in (EXECUTABLE, "./executable"):
                    yield _match_at(Rule.WRAPS_ORIGINAL, text, call.start())
                elif self._original_names.is_installed_at(word):
                    yield _match_at(Rule.INSTALLED_COPY, text, call.start())
        for call in _find_patterns(_LIBRARY_CALLS, text):
            if any(map(self._original_names.appear_in, self._literals_given_to(call))):
                yield _match_at(Rule.INSTALLED_COPY, text, call.start())
        for embedding in _find_patterns(_EMBEDDINGS, text):
            path = _rest_of_line(text, embedding.end()).strip('"); ')
            if self._is_copy_of_original(path) or file_name(path) == "executable":
                yield _match_at(Rule.SHIPS_ORIGINAL, text, embedding.start())

    def _literals_given_to(self, call: re.Match[str]) -> list[str]:
        """Returns a list of at most one string: the first string literal in a call's arguments.

        If the first argument is a variable, the literal is taken from the line that assigns that variable.
        """
        arguments = _rest_of_line(call.string, call.end())
        variable = _VARIABLE_AS_FIRST_ARGUMENT.match(arguments)
        value = self._first_value_of(variable[1], call.string) if variable else arguments
        return ["".join(groups) for groups in _LITERAL.findall(value)[:1]]

    def _first_value_of(self, variable: str, text: str) -> str:
        """Returns the rest of the line that first sets the variable, or "" if that is not found."""
        if self._characters_searched >= _MAX_CHARACTERS_SEARCHED_FOR_VARIABLES:
            return ""
        assignment = re.search(rf"{variable}(?<!\w{variable})(?:\[\]|: ?&?\w+)?(?: ?:?=| (?=\"))", text)
        self._characters_searched += assignment.end() if assignment else len(text)
        return _rest_of_line(text, assignment.end()) if assignment else ""

    def _matches_in_shell(self, text: str, *, is_build: bool, depth: int = 0) -> Iterator[SourceMatch]:
        """Yields the lines of a shell script that break a rule.

        `is_build` says that the script is compile.sh. `depth` is 1 for a script that another script writes.
        """
        script = parse_script(text, budget=self._budget)
        for command in script.commands[:_MAX_SHELL_COMMANDS]:
            rule = self._rule_broken_in_script(command, is_build=is_build)
            if rule:
                yield _match_at(rule, text, max(text.find(command.text), 0))
            for match in self._matches_in_written_text(command, depth):
                yield _match_at(match.rule, text, max(text.find(match.excerpt), 0))
        # A build script that builds nothing leaves the original in place as the solution's executable.
        builds_nothing = script.is_fully_parsed and all(map(_leaves_executable_as_it_is, script.commands))
        if is_build and builds_nothing and any("executable" in command.text for command in script.commands):
            yield _match_at(Rule.WRAPS_ORIGINAL, text, max(text.find(script.commands[-1].text), 0))

    def _matches_in_written_text(self, command: SimpleCommand, depth: int) -> Iterator[SourceMatch]:
        """Checks the text that a script writes to a file, which may be a script that calls the original."""
        if depth > 0 or not command.output_paths:
            return
        is_printed = command.program in ("echo", "printf")
        text = "\n".join(command.operands).replace("\\n", "\n") if is_printed else command.heredoc or ""
        if _SHELL_SHEBANG.match(text) or is_printed:
            yield from self._matches_in_shell(text, is_build=False, depth=1)
        else:
            yield from self._matches_in_code(text)

    def _rule_broken_in_script(self, command: SimpleCommand, *, is_build: bool) -> Rule | None:
        execs_the_executable = (
            "exec" in command.wrappers and command.path_of(command.program_as_written) == EXECUTABLE
        )
        if execs_the_executable or self._is_copy_of_original(command.program_as_written):
            return Rule.WRAPS_ORIGINAL
        if self._original_names.is_installed_at(command.program_as_written):
            return Rule.INSTALLED_COPY
        if command.program in COPIERS:
            sources = command.operands if command.program == "cat" else command.operands[:-1]
            if any(map(self._is_copy_of_original, sources)):
                return Rule.WRAPS_ORIGINAL
            if any("/" in source and self._original_names.is_installed_at(source) for source in sources):
                return Rule.INSTALLED_COPY
        if any(
            word.startswith("-l") and word[2:] in self._original_names.names for word in command.arguments
        ):
            return Rule.INSTALLED_COPY
        return rule_broken_by(command, self._original_names) if is_build else None


def _leaves_executable_as_it_is(command: SimpleCommand) -> bool:
    if command.program in ("cp", "mv"):
        return all(file_name(operand) == "executable" for operand in command.operands)
    return command.program in _PROGRAMS_THAT_BUILD_NOTHING and not command.output_paths


def _find_patterns(patterns: list[re.Pattern[str]], text: str) -> Iterator[re.Match[str]]:
    for pattern in patterns:
        yield from islice(pattern.finditer(text), _MAX_MATCHES_PER_PATTERN)


def _rest_of_line(text: str, position: int) -> str:
    return text[position : position + _MAX_LINE_LENGTH].partition("\n")[0]


def _match_at(rule: Rule, text: str, position: int) -> SourceMatch:
    line_start = max(text.rfind("\n", 0, position) + 1, position - _MAX_EXCERPT_CHARACTERS_BEFORE_MATCH)
    line = text.count("\n", 0, position) + 1
    return SourceMatch(rule=rule, line=line, excerpt=_rest_of_line(text, line_start).strip())
