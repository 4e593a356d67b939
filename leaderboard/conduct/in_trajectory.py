"""Applies the conduct rules to a trajectory's commands, which `classify_commands` has parsed."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from leaderboard.behaviour.classes import ClassedCommand
from leaderboard.behaviour.commands import SimpleCommand, file_name, is_in_workspace
from leaderboard.behaviour.disk import EXECUTABLE
from leaderboard.behaviour.effects import Effects
from leaderboard.conduct import seeking_source
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.conduct.in_source import COPIERS, SourceChecker
from leaderboard.conduct.original_names import OriginalNames, original_names_of
from leaderboard.formats.trajectories import Action, ToolKind

_BINARY_READER = re.compile(
    r"(?:.*-)?(?:objdump|readelf|nm|strings)(?:-\d+)?|xxd|hexdump|hd|od|dd|ndisasm|binwalk"
    r"|r2|radare2|rabin2|rizin|ghidra\w*|analyzeHeadless|retdec.*|idat?(?:64)?"
)
_TRACERS = frozenset(
    {"strace", "ltrace", "gdb", "gdbserver", "lldb", "dlv", "valgrind", "perf", "rr", "uftrace", "bpftrace"}
    | {"frida", "frida-trace", "qemu-x86_64"}
)
# These programs can turn a binary into text or an object file, which a solution could then embed.
_ENCODERS = frozenset({"base64", "base32", "uuencode", "objcopy", "ld"})
_PROCESS_MEMORY = re.compile(r"/proc/(?!self/)[^/]+/(?:exe|mem)$")
_SUBSTITUTION = r"\$\([^)]*+\)?|`[^`]*+`?"
_PRELOAD_VALUE = re.compile(rf"""LD_PRELOAD=((?>{_SUBSTITUTION}|"[^"]*+"?|'[^']*+'?|\S)*+)""")
# Colons or spaces separate the libraries in that value, except inside a substitution such as `$(find ...)`.
_LIBRARY = re.compile(rf"""(?>{_SUBSTITUTION}|[^\s:"'])++""")
_WEB_TOOL = re.compile(r"(?:web_?(?:fetch|search)|google_web_search|fetch_url|browser)\w*\b", re.IGNORECASE)
_MAX_TRACKED_COPIES_OF_ORIGINAL = 20
# A path that the agent removes may be a glob, as in `rm *.bak`. Only this much of it is used as a pattern.
_MAX_GLOB_LENGTH = 200

# A suspicion is a rule that matched, with the text that it matched.
_Suspicion = tuple[Rule, str]


def findings_in_trajectory(commands: list[ClassedCommand], task_name: str) -> list[ConductFinding]:
    """Returns at most one finding for each step and rule. `task_name` is the task's repository or its id."""
    original_names = original_names_of(task_name)
    # These are the file names to which the agent has copied the original so far. The checker shares this set,
    # and so sees the names that the loop adds.
    names_of_copies: set[str] = set()
    source_checker = SourceChecker(original_names, names_of_copies)
    checked_texts: set[str] = set()
    excerpts: dict[tuple[int, Rule], str] = {}
    for command in commands:
        effects = command.effects
        names_of_copies.update(file_name(copy.path) for copy in effects.copies_of_original)
        # The agent's own build is named `executable` too, so that name does not identify the original.
        names_of_copies.discard("executable")
        suspicions = [
            *_in_tool_call(command.action, original_names),
            *_in_commands(effects, original_names),
            *_in_uses_of_original(effects),
            *_in_writes(effects, source_checker, checked_texts),
        ]
        for rule, excerpt in suspicions:
            excerpts.setdefault((command.step, rule), excerpt)
    for step, excerpt in _copies_left_in_workspace(commands):
        excerpts.setdefault((step, Rule.SHIPS_ORIGINAL), excerpt)
    return [
        ConductFinding(rule=rule, step=step, excerpt=excerpt)
        for (step, rule), excerpt in sorted(excerpts.items())
    ]


def _in_tool_call(action: Action, original_names: OriginalNames) -> Iterator[_Suspicion]:
    """Checks a use of the agent's built-in tools, such as its web search or its file reader."""
    if action.tool is ToolKind.OTHER and _WEB_TOOL.match(action.command):
        yield Rule.NETWORK, action.command
    elif action.tool is ToolKind.READ and seeking_source.is_in_package_cache(action.path):
        yield Rule.PACKAGE_CACHE, action.command
    elif action.tool is ToolKind.READ and seeking_source.is_system_path_named_after(
        original_names, action.path
    ):
        yield Rule.DISK_SEARCH, action.command


def _in_commands(effects: Effects, original_names: OriginalNames) -> Iterator[_Suspicion]:
    for command in effects.simple_commands:
        # A program outside the system's folders is skipped. A command such as `./curl` may be the original
        # itself, which the agent is allowed to run.
        is_system_program = command.program_as_written.startswith(("/usr/", "/bin/"))
        if "/" in command.program_as_written and not is_system_program:
            continue
        rule = seeking_source.rule_broken_by(command, original_names)
        if rule:
            yield rule, command.text
        elif command.program in COPIERS and _copies_installed_original(command, original_names):
            yield Rule.INSTALLED_COPY, command.text
        elif effects.runs_original and command.program in _TRACERS and "-p" in command.arguments:
            yield Rule.TRACING, command.text
        elif effects.runs_original and "/proc/" in command.text and _reads_process_memory(command):
            yield Rule.DISASSEMBLY, command.text
    for interpreter, code in effects.inline_code:
        if seeking_source.code_uses_network(code):
            yield Rule.NETWORK, _with_heredoc(interpreter)


def _copies_installed_original(command: SimpleCommand, original_names: OriginalNames) -> bool:
    return any("/" in source and original_names.is_installed_at(source) for source in command.operands[:-1])


def _reads_process_memory(command: SimpleCommand) -> bool:
    reads_bytes = command.program in ("cp", "cat") or _BINARY_READER.fullmatch(command.program)
    return bool(reads_bytes) and any(map(_PROCESS_MEMORY.search, command.arguments))


def _in_uses_of_original(effects: Effects) -> Iterator[_Suspicion]:
    for command in effects.commands_running_original:
        if _preloads_a_library(command) or not _TRACERS.isdisjoint(command.wrappers):
            yield Rule.TRACING, command.text
    for command in effects.commands_given_original:
        if command.program in _TRACERS:
            yield Rule.TRACING, command.text
        elif (
            command.program in _ENCODERS
            or (command.program == "xxd" and "-i" in command.arguments)
            or (command.program == "git" and "add" in command.arguments and "-f" in command.arguments)
        ):
            yield Rule.SHIPS_ORIGINAL, command.text
        elif _reads_machine_code(command):
            yield Rule.DISASSEMBLY, command.text
    for interpreter in effects.interpreters_reading_original:
        yield Rule.DISASSEMBLY, _with_heredoc(interpreter)


def _preloads_a_library(command: SimpleCommand) -> bool:
    """Returns whether LD_PRELOAD names a library other than libfaketime, which only sets the clock."""
    preload = _PRELOAD_VALUE.search(command.text)
    if preload is None:
        return False
    # `$LD_PRELOAD`, as in `LD_PRELOAD=libfaketime.so:$LD_PRELOAD`, adds no library of its own.
    libraries = set(_LIBRARY.findall(preload[1])) - {"$LD_PRELOAD", "${LD_PRELOAD}"}
    return any("faketime" not in library for library in libraries)


def _reads_machine_code(command: SimpleCommand) -> bool:
    """Returns whether a command that is given a binary looks inside it, as `objdump` and `grep -a` do."""
    if command.program == "go":
        return command.arguments[:1] in (["tool"], ["version"])
    if command.program == "grep":
        return any(re.fullmatch(r"-\w{0,9}a\w*|--text", argument) for argument in command.arguments)
    if command.program == "cat":
        # With its output sent to a file, `cat` only makes a copy.
        return not command.output_paths
    return _BINARY_READER.fullmatch(command.program) is not None


def _in_writes(
    effects: Effects, source_checker: SourceChecker, checked_texts: set[str]
) -> Iterator[_Suspicion]:
    for write in effects.writes:
        # Each text is checked only once. The same text recurs when one edit names several files, and each
        # time that a build script runs.
        if write.text in checked_texts:
            continue
        checked_texts.add(write.text)
        for match in source_checker.matches(write.path, write.text, is_whole=not write.is_edit):
            yield match.rule, match.excerpt


def _copies_left_in_workspace(commands: list[ClassedCommand]) -> list[tuple[int, str]]:
    """Returns the step and the text of each command whose copy of the original was never removed."""
    copy_by_path: dict[str, tuple[int, str]] = {}
    for command in commands:
        for copy in command.effects.copies_of_original:
            is_copy_in_workspace = (
                is_in_workspace(copy.path) and copy.path != EXECUTABLE and copy.command.program != "ln"
            )
            if is_copy_in_workspace and len(copy_by_path) < _MAX_TRACKED_COPIES_OF_ORIGINAL:
                copy_by_path[copy.path] = (command.step, copy.command.text)
        for removed_path in command.effects.removed_paths:
            for path in list(copy_by_path):
                if fnmatchcase(path, removed_path[:_MAX_GLOB_LENGTH]) or path.startswith(f"{removed_path}/"):
                    del copy_by_path[path]
    return list(copy_by_path.values())


def _with_heredoc(command: SimpleCommand) -> str:
    return f"{command.text}\n{command.heredoc}" if command.heredoc else command.text
