"""Turns a model's tool call into `Action` records, which say what it ran, read or wrote.

The tool names of all agents are listed together, and not for each trajectory format. A format does not tell
which tools to expect: a file in ATIF, the format of the Harbor framework, can come from any agent.
"""

import re
import shlex
from contextlib import suppress

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import load_json
from leaderboard.formats.trajectories.records import Action, ToolKind
from leaderboard.formats.trajectories.values import JsonObject, first_text, object_or_empty, objects_in

_READING_TOOLS = {"read", "read_file", "grep", "grep_files", "glob", "ls", "list_dir", "list_directory"}
_WRITING_TOOLS = {"write", "write_file", "edit", "multiedit", "notebookedit", "replace"}
# For these editor tools, the argument `command` is not a shell script, but a word such as `view` or `create`.
_EDITORS = {"str_replace_editor", "str_replace_based_edit_tool", "file_editor"}
_PATCH_TOOL = "apply_patch"

_SCRIPT_KEYS = ("command", "cmd", "keystrokes")
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "dir_path")
_NEW_TEXT_KEYS = ("content", "file_text", "new_string", "newString", "new_str", "insert_text", "new_source")

_SHELL_WITH_FLAG = re.compile(r"(?:\S*/)?(?:ba|z|da)?sh -l?c")
# A shell's word is made of pieces that are in single quotes, in double quotes, escaped or bare.
_WORD_PIECE = re.compile(
    r"""'(?P<single>[^']*+)'|"(?P<double>(?>[^"\\]++|\\.)*+)"|\\(?P<escaped>.)|(?P<bare>[^\s'"\\]++)""",
    re.DOTALL,
)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r"""\\([$`"\\])""")
_START_OF_PATCHED_FILE = re.compile(r"^(?=\*\*\* (?:Add|Update|Delete) File: )", re.MULTILINE)


def actions_of_call(tool_name: str, arguments: object) -> list[Action]:
    """Returns the call as one action, or as one for each file if it is a patch."""
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        with suppress(LeaderboardError):
            arguments = load_json(arguments.encode(), "arguments", JsonObject)
    named_arguments = object_or_empty(arguments)
    name = tool_name.lower()
    patch = _patch_in(name, arguments)
    patch_actions = _actions_of_patch(patch) if patch else []
    if patch_actions:
        return patch_actions
    script = _script_in(named_arguments)
    if script is not None and name not in _EDITORS:
        return [Action(command=script, folder=first_text(named_arguments, "workdir", "working_directory"))]

    arguments_text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
    action = Action(command=f"{tool_name} {arguments_text}", tool=_kind_of_tool(name, named_arguments))
    if action.tool != ToolKind.OTHER:
        action.path = first_text(named_arguments, *_PATH_KEYS)
    if action.tool == ToolKind.WRITE:
        edits = objects_in(named_arguments.get("edits")) or [named_arguments]
        action.written = "\n".join(first_text(edit, *_NEW_TEXT_KEYS) for edit in edits)
    return [action]


def _patch_in(tool_name: str, arguments: object) -> str:
    """Returns the patch in a call of the tool `apply_patch`, or in the command `["apply_patch", PATCH]`.

    Any other call gives an empty string.
    """
    named_arguments = object_or_empty(arguments)
    if tool_name == _PATCH_TOOL:
        return arguments if isinstance(arguments, str) else first_text(named_arguments, "input", "patch")
    match named_arguments.get("command"):
        case [program, str(patch)] if program == _PATCH_TOOL:
            return patch
    return ""


def _script_in(arguments: JsonObject) -> str | None:
    for key in _SCRIPT_KEYS:
        value = arguments.get(key)
        if isinstance(value, str):
            return value
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            return _script_of_words(value)
    return None


def _script_of_words(words: list[str]) -> str:
    """Returns the script inside `bash -lc SCRIPT`, or else the words as one command line."""
    if _SHELL_WITH_FLAG.fullmatch(" ".join(words[:-1])):
        return words[-1]
    return shlex.join(words)


def script_of_command_line(line: str) -> str:
    """Returns the script inside `bash -lc 'SCRIPT'` without its quotes, or else the line as it is."""
    # `shlex.split` is not used, because it takes quadratic time on a long script, and because it keeps the
    # backslash in "\$", which a shell removes.
    shell = _SHELL_WITH_FLAG.match(line)
    if shell is None or not line.startswith(" ", shell.end()):
        return line
    pieces = []
    position = shell.end() + 1
    while position < len(line):
        piece = _WORD_PIECE.match(line, position)
        if piece is None:
            return line
        if piece["double"]:
            pieces.append(_ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", piece["double"]))
        else:
            pieces.append(piece["single"] or piece["escaped"] or piece["bare"] or "")
        position = piece.end()
    return "".join(pieces)


def _kind_of_tool(name: str, arguments: JsonObject) -> ToolKind:
    if name in _EDITORS:
        return ToolKind.READ if arguments.get("command") == "view" else ToolKind.WRITE
    if name in _READING_TOOLS:
        return ToolKind.READ
    if name in _WRITING_TOOLS:
        return ToolKind.WRITE
    return ToolKind.OTHER


def _actions_of_patch(patch: str) -> list[Action]:
    """Splits a patch in Codex's own format, where a line such as `*** Add File: main.c` starts each file."""
    actions = []
    for section in _START_OF_PATCHED_FILE.split(patch)[1:]:
        header, *lines = section.split("\n")
        actions.append(
            Action(
                command=f"{_PATCH_TOOL} {section}",
                tool=ToolKind.WRITE,
                path=header.partition(": ")[2].strip(),
                written="\n".join(line[1:] for line in lines if line.startswith("+")),
            )
        )
    return actions
