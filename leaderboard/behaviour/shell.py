"""Turns a shell script into the simple commands that it would run. Nothing is ever run.

Every branch of an `if` or a `case` counts as taken, and a function's commands are listed where the function
is called. To save work, two things are left out: the unimportant commands that `skipping.py` recognises, and
a statement that a loop or a function repeats with the same values in its variables. A simple run of
`./executable` is given without its arguments, its redirections, or an `echo` or `head` in its pipeline.
"""

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from leaderboard.behaviour import skipping
from leaderboard.behaviour.commands import WORKSPACE, SimpleCommand, absolute_path, file_name
from leaderboard.behaviour.plain_commands import plain_words
from leaderboard.behaviour.redirections import REDIRECT_NODE_TYPES, Streams, read_redirect, read_redirects_of
from leaderboard.behaviour.repeats import RepeatDetector, ShellFunction
from leaderboard.behaviour.syntax import (
    CHARACTERS_PER_BUDGET_UNIT,
    ParsingBudget,
    ParsingBudgetSpentError,
    syntax_tree,
)
from leaderboard.behaviour.words import WordExpander
from leaderboard.behaviour.wrappers import (
    SCRIPT_RUNNERS,
    SHELLS,
    WRAPPERS,
    arguments_of_inner_script,
    inner_script,
    names_sought_by_find,
    words_run_by_find,
    wrapped_words,
)

if TYPE_CHECKING:
    from tree_sitter import Node

# Nodes that are nested deeper than this are not walked. The count goes on into scripts such as `sh -c`'s.
MAX_DEPTH = 40
# A wrapper is a program that only starts another, as `timeout` does in `timeout 5 ls`.
_MAX_WRAPPERS = 16
# A chain is a node such as `a && b` or `a | b`. A redirection after a chain belongs to its last command,
# although tree-sitter's grammar attaches it to the whole chain.
_CHAINS = frozenset({"list", "pipeline", "negated_command"})
# The text of these statements is looked at before they are walked, to see whether they can be skipped.
_STATEMENTS = frozenset({"command", "redirected_statement", "pipeline"})
# Regular expressions scan the whole text of these nodes on every visit. So inside a loop or a function, each
# visit spends parsing budget in proportion to the length of that text.
_NODE_TYPES_CHARGED_BY_LENGTH = _STATEMENTS | {"test_command", "variable_assignment"}
# These programs change the shell's state or start other commands.
_FOLLOWED_PROGRAMS = SCRIPT_RUNNERS | {"cd", "pushd", "popd", "shift", "find"}
# What these programs print into a pipe can be guessed from their arguments.
_LISTING_PROGRAMS = frozenset({"echo", "printf", "ls", "realpath", "find"})


class ParsedScript(msgspec.Struct, gc=False):
    commands: list[SimpleCommand]
    # `folder` is the working folder in which the script ends.
    folder: str
    # `is_fully_parsed` is false if the script has a syntax error, is too large, or is nested too deeply. Some
    # commands may then be missing.
    is_fully_parsed: bool = True


# This value marks a command that is in no pipeline and has no redirection. It is compared with `is`.
_DEFAULT_STREAMS = Streams()
_READS_PIPE = Streams(reads_pipe=True)
# This value marks the first command of a pipeline. Even an `echo` is not skipped there, because the next
# command may run what it prints.
_FEEDS_PIPE = Streams()


def parse_script(
    script: str,
    folder: str = WORKSPACE,
    *,
    arguments: Sequence[str] = (),
    budget: ParsingBudget | None = None,
) -> ParsedScript:
    """Returns a script's commands in their order. Several scripts may share one parsing budget."""
    walker = _Walker(folder, budget or ParsingBudget())
    walker.expander.arguments = list(arguments)
    try:
        walker.walk_script(script)
    except ParsingBudgetSpentError:
        return ParsedScript(commands=walker.commands, folder=folder, is_fully_parsed=False)
    return ParsedScript(
        commands=walker.commands, folder=walker.expander.folder, is_fully_parsed=walker.is_fully_parsed
    )


class _Walker:
    """Goes through a syntax tree in the order in which a shell would, and collects the commands."""

    def __init__(self, folder: str, budget: ParsingBudget) -> None:
        self.commands: list[SimpleCommand] = []
        self.is_fully_parsed = True
        # A weak reference avoids a cycle, which would keep each walker until the garbage collector ran.
        walker = weakref.proxy(self)
        # The expander also holds the state of the shell: its variables, arguments and working folder.
        self.expander = WordExpander(
            folder=folder, budget=budget, walk_substitution=lambda node: walker._walk_subshell(node)
        )
        self._budget = budget
        self._functions: dict[str, ShellFunction] = {}
        self._repeats = RepeatDetector(self.expander, self._functions, budget)
        self._wrappers: tuple[str, ...] = ()
        self._depth = 0
        # These variables have been used as the name of a program or in the text of a script, as `cmd` is in
        # `$cmd --help` and in `eval "$cmd"`.
        self._variables_run: set[str] = set()
        # This counts the loops and function calls that enclose the current node.
        self._enclosing_repeats = 0
        # This becomes true at the first command that shows an output file, such as `cat out.txt`.
        self._has_read_output = False

    def walk_script(self, script: str) -> None:
        root, script = syntax_tree(script, self._budget)
        if root.has_error:
            self.is_fully_parsed = False
        self._walk_node_of(script, root)

    def _walk_node_of(self, script: str, node: "Node") -> None:
        """Walks a node that belongs to `script`, which need not be the script that is being walked now."""
        outer_script = self.expander.script
        self.expander.script = script
        self._walk(node)
        self.expander.script = outer_script

    def _walk(self, node: "Node", streams: Streams = _DEFAULT_STREAMS) -> None:
        if self._depth >= MAX_DEPTH:
            self.is_fully_parsed = False
            return
        self._budget.spend(1)
        node_type = node.type
        # Parsing a script pays for one reading of its text, but a loop or a function reads that text again.
        if self._enclosing_repeats and node_type in _NODE_TYPES_CHARGED_BY_LENGTH:
            self._budget.spend((node.end_byte - node.start_byte) // CHARACTERS_PER_BUDGET_UNIT)
        text = ""
        if node_type in _STATEMENTS:
            text = self.expander.text_of(node)
            if node_type == "command" and self._is_idle(text, streams):
                return
            if (
                self._enclosing_repeats
                and streams is _DEFAULT_STREAMS
                and self._repeats.is_repeat(node, text)
            ):
                return
            # Looking for the name first spares most statements the slower pattern.
            probe = "/executable" in text and skipping.PROBE_WITH_OPTIONAL_PIPES.fullmatch(text)
            if probe:
                self._add_command([probe["program"]], text=probe["command"].rstrip(), streams=streams)
                return
        self._depth += 1
        match node_type:
            case "command":
                self._walk_command(node, text, streams)
            case "redirected_statement":
                self._walk_redirected(node, streams)
            case "list" | "pipeline" | "negated_command":
                last_node, last_streams = self._walk_all_but_last(node, streams)
                self._walk(last_node, last_streams)
            case "variable_assignment":
                self.expander.assign(node)
            case "for_statement":
                self._walk_loop(node)
            case "function_definition":
                self._define_function(node)
            case "subshell" | "command_substitution" | "process_substitution":
                self._walk_subshell(node)
            case "test_command" if not skipping.POSSIBLE_SUBSTITUTION.search(self.expander.text_of(node)):
                pass
            case _:
                for child in node.named_children:
                    self._walk(child)
        self._depth -= 1

    def _is_idle(self, command: str, streams: Streams) -> bool:
        """Returns whether a command can be skipped, because it only prints, waits or shows some output."""
        if streams is _DEFAULT_STREAMS and skipping.IDLE_COMMAND.match(command):
            return True
        if not skipping.OUTPUT_VIEWER.fullmatch(command):
            return False
        # A command such as `head` that only shows piped input is skipped. So is one such as `cat out.txt`,
        # except for the first, which may be all that the script does.
        had_read_output = self._has_read_output
        self._has_read_output |= not streams.reads_pipe
        return had_read_output or streams.reads_pipe

    def _walk_subshell(self, node: "Node") -> None:
        outer_state = self.expander.saved_state()
        for child in node.named_children:
            self._walk(child)
        self.expander.restore(outer_state)

    def _walk_all_but_last(self, node: "Node", streams: Streams) -> tuple["Node", Streams]:
        """Walks all but the last command of a chain, and returns the last command with its streams.

        It uses a stack instead of recursion, so that a long chain does not reach the limit on depth.
        """
        pending = [(node, streams)]
        while True:
            node, streams = pending.pop()
            links = node.named_children if node.type in _CHAINS else []
            if links:
                is_pipeline = node.type == "pipeline"
                pending += [
                    (link, _READS_PIPE if is_pipeline else _DEFAULT_STREAMS) for link in reversed(links[1:])
                ]
                pending.append(
                    (links[0], _FEEDS_PIPE if is_pipeline and streams is _DEFAULT_STREAMS else streams)
                )
            elif pending:
                self._walk(node, streams)
            else:
                return node, streams

    def _walk_redirected(self, node: "Node", streams: Streams) -> None:
        body = node.child_by_field_name("body")
        if body is not None and body.type in _CHAINS:
            body, streams = self._walk_all_but_last(body, streams)
        streams = Streams(reads_pipe=streams.reads_pipe)
        commands_after_heredoc = read_redirects_of(node, streams, self.expander)
        if body is not None and body.type == "command":
            self._walk_command(body, self.expander.text_of(body), streams)
        else:
            if body is not None:
                self._walk(body)
            # The redirections of a group or a loop are recorded on `:`, the shell's do-nothing command.
            self._add_command([":"], text=":", streams=streams)
        for next_command in commands_after_heredoc:
            self._walk(next_command, _READS_PIPE if next_command.type == "pipeline" else _DEFAULT_STREAMS)

    def _walk_loop(self, node: "Node") -> None:
        """Walks a loop's body for the loop's first value, and for each later value that may matter.

        A later value matters if the body runs it as a command, or if it matches `skipping.NOTABLE_PATH`.
        """
        variable = node.child_by_field_name("variable")
        body = node.child_by_field_name("body")
        if variable is None or body is None:
            return
        name = self.expander.text_of(variable)
        values = [
            word for value in node.children_by_field_name("value") for word in self.expander.expand(value)
        ]
        self._variables_run.discard(name)
        self._enclosing_repeats += 1
        for position, value in enumerate(skipping.without_later_probes(values) or [f"${name}"]):
            if position == 0 or name in self._variables_run or skipping.NOTABLE_PATH.search(value):
                self.expander.variables[name] = [value]
                self._walk(body)
        self._enclosing_repeats -= 1

    def _define_function(self, node: "Node") -> None:
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("body")
        if name is not None and body is not None:
            self._functions[self.expander.text_of(name)] = ShellFunction(body, self.expander.script)

    def _call_function(self, name: str, arguments: list[str]) -> None:
        # The definition is removed during the call, so that a recursive function is walked only once.
        function = self._functions.pop(name)
        outer_arguments = self.expander.arguments
        self.expander.arguments = arguments
        self._enclosing_repeats += 1
        self._walk_node_of(function.script, function.body)
        self._enclosing_repeats -= 1
        self.expander.arguments = outer_arguments
        self._functions[name] = function

    def _add_if_plain(self, text: str, streams: Streams) -> bool:
        """Adds a command straight from its text, if a shell has nothing to expand in it, as in `ls -l 'a b'`.

        Otherwise it adds nothing and returns False.
        """
        words = plain_words(text)
        if words is None:
            return False
        self._budget.spend(len(words))
        self._add_command(words + streams.arguments_after_redirect, text=text, streams=streams)
        return True

    def _walk_command(self, node: "Node", text: str, streams: Streams) -> None:
        if self._add_if_plain(text, streams):
            return
        self._budget.spend(node.child_count)
        words: list[str] = []
        for child in node.named_children:
            child_type = child.type
            if child_type in REDIRECT_NODE_TYPES:
                streams = msgspec.structs.replace(
                    streams, arguments_after_redirect=list(streams.arguments_after_redirect)
                )
                read_redirect(child, streams, self.expander)
            elif child_type == "variable_assignment":
                self.expander.assign(child)
            else:
                words += self.expander.expand(child)
        words += streams.arguments_after_redirect
        if words:
            self._add_command(words, text=text, streams=streams)

    def _add_command(self, words: list[str], *, text: str, streams: Streams) -> None:
        wrappers = self._wrappers
        program = file_name(words[0])
        while program in WRAPPERS and len(wrappers) < _MAX_WRAPPERS:
            inner_words = wrapped_words(program, words[1:])
            if not inner_words:
                break
            wrappers += (program,)
            words = inner_words
            program = file_name(words[0])
        if streams.reads_pipe and "xargs" in wrappers:
            words = words + self._piped_words()
        program_comes_from_variable = "$" in text and words[0] not in text
        if program_comes_from_variable:
            self._variables_run.update(skipping.VARIABLE_NAME.findall(text)[:1])
        command = SimpleCommand(
            program_as_written=words[0],
            program=program,
            arguments=words[1:],
            folder=self.expander.folder,
            text=text,
            redirections=streams.redirections,
            heredoc=streams.heredoc,
            wrappers=wrappers,
            reads_pipe=streams.reads_pipe,
        )
        if command.program_as_written in self._functions:
            if streams.redirections:
                self._add_command([":"], text=text, streams=streams)
            self._call_function(command.program_as_written, command.arguments)
            return
        piped_text = " ".join(self._piped_words()) if streams.reads_pipe and program in SHELLS else None
        self.commands.append(command)
        if program in _FOLLOWED_PROGRAMS:
            self._follow(command, piped_text)

    def _piped_words(self) -> list[str]:
        """Returns the words that the previous command prints into a pipe, as far as they can be known."""
        if not self.commands or self.commands[-1].program not in _LISTING_PROGRAMS:
            return []
        return [word for word in self.commands[-1].operands if not word.startswith("%s")]

    def _follow(self, command: SimpleCommand, piped_text: str | None) -> None:
        """Applies what a command changes in the shell, and adds the commands that it starts."""
        if command.program in ("cd", "pushd"):
            if command.program == "pushd":
                self.expander.pushed_folders.append(command.folder)
            self.expander.change_folder(command.arguments[-1] if command.arguments else "~")
        elif command.program == "popd":
            if self.expander.pushed_folders:
                self.expander.change_folder(self.expander.pushed_folders.pop())
        elif command.program == "shift":
            count = command.arguments[0] if command.arguments else "1"
            shifted_count = int(count) if count in list("123456789") else 1
            self.expander.arguments = self.expander.arguments[shifted_count:]
        elif command.program in SCRIPT_RUNNERS:
            script = inner_script(command.program, command.arguments, command.heredoc or piped_text)
            if script:
                self._walk_inner_script(script, runner=command)
        elif command.program == "find":
            words = words_run_by_find(command.arguments)
            if words and file_name(words[0]) != "find":
                self._add_command(
                    words + names_sought_by_find(command.arguments),
                    text=command.text,
                    streams=_DEFAULT_STREAMS,
                )

    def _walk_inner_script(self, script: str, *, runner: SimpleCommand) -> None:
        """Walks a script that `runner` is given as text, such as `ls` in `bash -c 'ls'`."""
        if not skipping.PROBE_WITHOUT_PIPES.fullmatch(runner.text):
            self._variables_run.update(skipping.VARIABLE_NAME.findall(runner.text))
        outer_state = self.expander.saved_state()
        outer_wrappers = self._wrappers
        if runner.program in SHELLS:
            self.expander.arguments = arguments_of_inner_script(runner.arguments)
        self._wrappers = (*runner.wrappers, runner.program)
        if runner.program == "tmux" and "-c" in runner.arguments[:-1]:
            start_folder = runner.arguments[runner.arguments.index("-c") + 1]
            self.expander.folder = absolute_path(start_folder, runner.folder)
        self._depth += 1
        if self._depth >= MAX_DEPTH or not self._add_if_plain(script, _DEFAULT_STREAMS):
            self.walk_script(script)
        self._depth -= 1
        self._wrappers = outer_wrappers
        if runner.program != "eval":
            self.expander.restore(outer_state)
