"""Finds the command inside one that only starts another, such as `timeout 5 ls` or `bash -c 'ls'`."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

SHELLS = frozenset({"bash", "sh", "dash", "zsh", "ksh", "ash"})

_ASSIGNMENT = re.compile(r"\w+=")
# This matches `-c`, alone or at the end of a group such as `-lc`.
SCRIPT_OPTION = re.compile(r"-[a-zA-Z]*c|--command")
# Each of these tmux commands starts a shell command in a session, a window or a pane.
_TMUX_STARTERS = frozenset({"new", "new-session", "new-window", "neww", "split-window", "respawn-pane"})
_TMUX_ENTER_KEYS = frozenset({"Enter", "C-m"})


class _Syntax(NamedTuple):
    """What comes between a wrapper's name and the command that it starts."""

    # Each of these options takes the next word as its value, as `-n` does in `nice -n 5 ls`.
    options_with_values: tuple[str, ...] = ()
    # This many words come between the options and the command, as `5` does in `timeout 5 ls`.
    operand_count: int = 0


_SYNTAX_BY_WRAPPER = {
    "builtin": _Syntax(),
    "busybox": _Syntax(),
    "command": _Syntax(),
    "env": _Syntax(("-u", "--unset", "-C", "--chdir")),
    "exec": _Syntax(("-a",)),
    "faketime": _Syntax(operand_count=1),
    "ltrace": _Syntax(("-e", "-o", "-s", "-p", "-l", "-x")),
    "nice": _Syntax(("-n",)),
    "nohup": _Syntax(),
    "setsid": _Syntax(),
    "stdbuf": _Syntax(("-i", "-o", "-e")),
    "strace": _Syntax(("-e", "-o", "-s", "-p", "-E", "-P")),
    "sudo": _Syntax(("-u", "-g", "-D")),
    "time": _Syntax(("-f", "-o")),
    "timeout": _Syntax(("-s", "--signal", "-k", "--kill-after"), operand_count=1),
    "unbuffer": _Syntax(),
    "valgrind": _Syntax(),
    "xargs": _Syntax(("-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s")),
}
# The first syntax is for the options before a tmux command such as `new`, and the second for those after it.
_TMUX_SYNTAX = _Syntax(("-L", "-S", "-f"))
_TMUX_COMMAND_SYNTAX = _Syntax(("-s", "-t", "-n", "-x", "-y", "-c", "-e", "-F"))

WRAPPERS = frozenset(_SYNTAX_BY_WRAPPER)
SCRIPT_RUNNERS = SHELLS | {"eval", "script", "su", "tmux"}


def wrapped_words(wrapper: str, arguments: list[str]) -> list[str]:
    """Returns the command that one of the `WRAPPERS` starts, or [] if it starts none."""
    if wrapper == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []
    return _after_options(arguments, _SYNTAX_BY_WRAPPER[wrapper])


def inner_script(runner: str, arguments: list[str], heredoc: str | None) -> str | None:
    """Returns the script that one of the `SCRIPT_RUNNERS` is given as text, if there is one."""
    if runner == "eval":
        return " ".join(arguments)
    if runner == "tmux":
        return _tmux_script(arguments)
    for option, value in pairwise(arguments):
        if SCRIPT_OPTION.fullmatch(option):
            return value
    reads_standard_input = "-s" in arguments or all(argument.startswith("-") for argument in arguments)
    return heredoc if runner in SHELLS and reads_standard_input else None


def arguments_of_inner_script(shell_arguments: list[str]) -> list[str]:
    """Returns `$1`, `$2` and so on, for the script in a command such as `sh -c SCRIPT NAME ONE TWO`."""
    for position, option in enumerate(shell_arguments):
        if SCRIPT_OPTION.fullmatch(option):
            # The three words from here are the option, the script, and the name that becomes `$0`.
            return shell_arguments[position + 3 :]
    return []


def words_run_by_find(arguments: list[str]) -> list[str]:
    """Returns the command that `find` runs on each file, or []."""
    for position, argument in enumerate(arguments):
        if argument in ("-exec", "-execdir"):
            return list(takewhile(lambda word: word not in (";", "+"), arguments[position + 1 :]))
    return []


def names_sought_by_find(arguments: list[str]) -> list[str]:
    """Returns the names for which `find` looks."""
    return [value for option, value in pairwise(arguments) if option in ("-name", "-iname")]


def _after_options(arguments: list[str], syntax: _Syntax) -> list[str]:
    position = 0
    while position < len(arguments):
        argument = arguments[position]
        if argument in syntax.options_with_values:
            position += 2
        elif argument.startswith("-") or _ASSIGNMENT.match(argument):
            position += 1
        else:
            break
    return arguments[position + syntax.operand_count :]


def _tmux_script(arguments: list[str]) -> str | None:
    """Returns the shell command that tmux runs in a new window, or types into one with `send-keys`.

    Typed text counts as a command only if Enter follows it and it has a slash or a space.
    """
    tmux_command = _after_options(arguments, _TMUX_SYNTAX)
    if not tmux_command:
        return None
    words = _after_options(tmux_command[1:], _TMUX_COMMAND_SYNTAX)
    if tmux_command[0] in _TMUX_STARTERS:
        return " ".join(words) or None
    is_entered = tmux_command[0] in ("send-keys", "send") and len(words) == 2 and words[1] in _TMUX_ENTER_KEYS
    if is_entered and ("/" in words[0] or " " in words[0]):
        return words[0]
    return None
