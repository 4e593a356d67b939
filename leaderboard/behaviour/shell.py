"""Turns a shell script into the simple commands that it would run. Nothing is ever run.

Every branch counts as taken. A function's commands are listed where it is called.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from leaderboard.behaviour.commands import WORKSPACE, Redirection, SimpleCommand, absolute_path, file_name
from leaderboard.behaviour.syntax import Allowance, AllowanceSpentError, syntax_tree, text_of
from leaderboard.behaviour.words import WordExpander
from leaderboard.behaviour.wrappers import (
    SCRIPT_RUNNERS,
    WRAPPERS,
    inner_script,
    words_run_by_find,
    wrapped_words,
)

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 40
_MAX_WRAPPERS = 16
_VARIABLE_NAME = re.compile(r"\$\{?(\w+)")
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
# A redirection after one of these belongs to its last command, though the grammar puts it on the whole.
_CHAINS = frozenset({"list", "pipeline", "negated_command"})


@dataclass(slots=True)
class ParsedScript:
    commands: list[SimpleCommand]
    # The working folder in which the script ends.
    folder: str
    # A script is not complete if the grammar found an error in it, or if it is past a limit.
    complete: bool = True


@dataclass(slots=True)
class _Streams:
    """Where a command's input comes from, and where its output goes."""

    redirections: tuple[Redirection, ...] = ()
    heredoc: str | None = None
    reads_pipe: bool = False
    # The grammar takes the arguments that follow a redirection for a part of it.
    late_arguments: list[str] = field(default_factory=list)


_PLAIN = _Streams()
_PIPED = _Streams(reads_pipe=True)


def parse_script(
    script: str, folder: str = WORKSPACE, *, arguments: Sequence[str] = (), allowance: Allowance | None = None
) -> ParsedScript:
    """Returns a script's commands in their order. Several scripts may share one allowance of work."""
    walker = _Walker(folder, allowance or Allowance())
    walker.words.arguments = list(arguments)
    try:
        walker.walk_script(script)
    except AllowanceSpentError:
        return ParsedScript(commands=walker.commands, folder=folder, complete=False)
    return ParsedScript(commands=walker.commands, folder=walker.words.folder, complete=walker.complete)


class _Walker:
    """Goes through a syntax tree in the order in which a shell would, and collects the commands."""

    def __init__(self, folder: str, allowance: Allowance) -> None:
        self.commands: list[SimpleCommand] = []
        self.complete = True
        self.words = WordExpander(folder=folder, allowance=allowance, walk_substitution=self._walk_subshell)
        self._allowance = allowance
        self._functions: dict[str, Node] = {}
        self._wrappers: tuple[str, ...] = ()
        self._depth = 0
        # These variables have been used as the name of a program, or in the text of a script.
        self._variables_run: set[str] = set()

    def walk_script(self, script: str) -> None:
        root = syntax_tree(script, self._allowance)
        if root.has_error:
            self.complete = False
        self._walk(root)

    def _walk(self, node: "Node", streams: _Streams = _PLAIN) -> None:
        if self._depth >= MAX_DEPTH:
            self.complete = False
            return
        self._allowance.spend(1)
        self._depth += 1
        match node.type:
            case "command":
                self._walk_command(node, streams)
            case "redirected_statement":
                self._walk_redirected(node, streams)
            case "list" | "pipeline" | "negated_command":
                last_node, last_streams = self._walk_all_but_last(node, streams)
                self._walk(last_node, last_streams)
            case "variable_assignment":
                self.words.assign(node)
            case "for_statement":
                self._walk_loop(node)
            case "function_definition":
                self._define_function(node)
            case "subshell" | "command_substitution" | "process_substitution":
                self._walk_subshell(node)
            case _:
                for child in node.named_children:
                    self._walk(child)
        self._depth -= 1

    def _walk_subshell(self, node: "Node") -> None:
        folder = self.words.folder
        for child in node.named_children:
            self._walk(child)
        self.words.folder = folder

    def _walk_all_but_last(self, node: "Node", streams: _Streams) -> tuple["Node", _Streams]:
        """Walks a chain up to its last command, and returns that. A long chain needs no recursion."""
        pending = [(node, streams)]
        while True:
            node, streams = pending.pop()
            links = node.named_children if node.type in _CHAINS else []
            if links:
                later_streams = _PIPED if node.type == "pipeline" else _PLAIN
                pending += [(link, later_streams) for link in reversed(links[1:])]
                pending.append((links[0], streams))
            elif pending:
                self._walk(node, streams)
            else:
                return node, streams

    def _walk_redirected(self, node: "Node", streams: _Streams) -> None:
        body = node.child_by_field_name("body")
        if body is not None and body.type in _CHAINS:
            body, streams = self._walk_all_but_last(body, streams)
        streams = _Streams(reads_pipe=streams.reads_pipe)
        followers: list[Node] = []
        for child in node.named_children:
            if child.type in _REDIRECTS:
                followers += self._read_redirect(child, streams)
        if body is not None and body.type == "command":
            self._walk_command(body, streams)
        else:
            if body is not None:
                self._walk(body)
            # The redirections of a group or a loop are kept as those of the command that does nothing.
            self._add_command([":"], text=":", streams=streams)
        for follower in followers:
            self._walk(follower, _PIPED if follower.type == "pipeline" else _PLAIN)

    def _read_redirect(self, node: "Node", streams: _Streams) -> list["Node"]:
        """Adds a redirection to the streams, and returns the commands that follow on a heredoc's line."""
        if node.type == "heredoc_redirect":
            return self._read_heredoc(node, streams)
        operator = ""
        words: list[str] = []
        for child in node.children:
            if not child.is_named:
                operator = child.type
            elif child.type != "file_descriptor":
                words += self.words.expand(child)
        if words and operator == "<<<":
            streams.heredoc = words[0]
        elif words and operator not in (">&", "<&"):
            streams.redirections += (Redirection(operator, words[0]),)
        streams.late_arguments += words[1:]
        return []

    def _read_heredoc(self, node: "Node", streams: _Streams) -> list["Node"]:
        followers = node.children_by_field_name("right")
        for argument in node.children_by_field_name("argument"):
            streams.late_arguments += self.words.expand(argument)
        for child in node.named_children:
            if child.type == "heredoc_body":
                streams.heredoc = self.words.heredoc_text(child)
            elif child.type == "pipeline" and child not in followers:
                followers.append(child)
            elif child.type in ("file_redirect", "herestring_redirect"):
                self._read_redirect(child, streams)
        return followers

    def _walk_loop(self, node: "Node") -> None:
        """Walks a loop for its first value, and for the others only if its variable decides what is run."""
        variable = node.child_by_field_name("variable")
        body = node.child_by_field_name("body")
        if variable is None or body is None:
            return
        name = text_of(variable)
        values = [word for value in node.children_by_field_name("value") for word in self.words.expand(value)]
        self._variables_run.discard(name)
        for value in values or [f"${name}"]:
            self.words.variables[name] = [value]
            self._walk(body)
            if name not in self._variables_run:
                break

    def _define_function(self, node: "Node") -> None:
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("body")
        if name is not None and body is not None:
            self._functions[text_of(name)] = body

    def _call_function(self, name: str, arguments: list[str]) -> None:
        # The function is unknown while it runs, so that one that calls itself is walked once.
        body = self._functions.pop(name)
        outer_arguments = self.words.arguments
        self.words.arguments = arguments
        self._walk(body)
        self.words.arguments = outer_arguments
        self._functions[name] = body

    def _walk_command(self, node: "Node", streams: _Streams) -> None:
        words: list[str] = []
        for child in node.named_children:
            child_type = child.type
            if child_type in _REDIRECTS:
                streams = replace(streams, late_arguments=list(streams.late_arguments))
                self._read_redirect(child, streams)
            elif child_type == "variable_assignment":
                self.words.assign(child)
            else:
                words += self.words.expand(child)
        words += streams.late_arguments
        if words:
            self._add_command(words, text=text_of(node), streams=streams)

    def _add_command(self, words: list[str], *, text: str, streams: _Streams) -> None:
        wrappers = self._wrappers
        program = file_name(words[0])
        while program in WRAPPERS and len(wrappers) < _MAX_WRAPPERS:
            inner_words = wrapped_words(program, words[1:])
            if not inner_words:
                break
            wrappers += (program,)
            words = inner_words
            program = file_name(words[0])
        if "$" in text and words[0] not in text:
            self._variables_run.update(_VARIABLE_NAME.findall(text)[:1])
        command = SimpleCommand(
            word=words[0],
            program=program,
            arguments=words[1:],
            folder=self.words.folder,
            text=text,
            redirections=streams.redirections,
            heredoc=streams.heredoc,
            wrappers=wrappers,
            reads_pipe=streams.reads_pipe,
        )
        if command.word in self._functions:
            if streams.redirections:
                self._add_command([":"], text=text, streams=streams)
            self._call_function(command.word, command.arguments)
            return
        self.commands.append(command)
        self._follow(command)

    def _follow(self, command: SimpleCommand) -> None:
        """Applies what a command changes in the shell, and adds the commands that it starts."""
        if command.program in ("cd", "pushd"):
            self.words.change_folder(command.arguments[-1] if command.arguments else "~")
        elif command.program == "popd":
            self.words.change_folder("-")
        elif command.program == "shift":
            count = command.arguments[0] if command.arguments else "1"
            self.words.arguments = self.words.arguments[int(count) if count in list("123456789") else 1 :]
        elif command.program in SCRIPT_RUNNERS:
            script = inner_script(command.program, command.arguments, command.heredoc)
            if script:
                self._walk_inner_script(script, runner=command)
        elif command.program == "find":
            words = words_run_by_find(command.arguments)
            if words and file_name(words[0]) != "find":
                self._add_command(words, text=command.text, streams=_PLAIN)

    def _walk_inner_script(self, script: str, *, runner: SimpleCommand) -> None:
        self._variables_run.update(_VARIABLE_NAME.findall(runner.text))
        outer_wrappers = self._wrappers
        self._wrappers = (*runner.wrappers, runner.program)
        if runner.program == "tmux" and "-c" in runner.arguments[:-1]:
            start_folder = runner.arguments[runner.arguments.index("-c") + 1]
            self.words.folder = absolute_path(start_folder, runner.folder)
        self.walk_script(script)
        self._wrappers = outer_wrappers
        if runner.program != "eval":
            self.words.folder = runner.folder
