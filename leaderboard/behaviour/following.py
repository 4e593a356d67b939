"""Follows a trajectory's commands in their order, and works out what each of them ran and wrote.

To follow a command is to read its text and update a model of the agent's disk. Nothing is ever run.
"""

import posixpath
import re
import shlex
from collections.abc import Sequence

from leaderboard.behaviour.commands import (
    WORKSPACE,
    SimpleCommand,
    absolute_path,
    file_name,
    is_in_workspace,
)
from leaderboard.behaviour.disk import (
    BUILD_SCRIPT,
    EXECUTABLE,
    Disk,
    Program,
    is_scratch_path,
    is_solution_path,
)
from leaderboard.behaviour.effects import Copy, Effects, FileWrite
from leaderboard.behaviour.inline_code import INTERPRETER, InlineCode, code_given_to, skim_script
from leaderboard.behaviour.shell import ParsedScript, parse_script
from leaderboard.behaviour.syntax import CHARACTERS_PER_BUDGET_UNIT, ParsingBudget, ParsingBudgetSpentError
from leaderboard.behaviour.wrappers import SCRIPT_OPTION, SHELLS
from leaderboard.formats.trajectories import Action, ToolKind

_MAX_NESTED_SCRIPTS = 4
# Appending to a file makes a copy of its whole text. Charging for that limits the memory of such copies.
_CHARACTERS_COPIED_PER_BUDGET_UNIT = 100
_TEXT_WRITERS = frozenset({"cat", "tee", "echo", "printf"})
_COPIERS = frozenset({"cp", "mv", "install", "ln", "rsync"})
_COMPILERS = frozenset({"gcc", "g++", "cc", "c++", "clang", "clang++", "rustc", "ghc", "javac"})
_BUILD_TOOLS = frozenset({"make", "cmake", "ninja", "cargo", "go"})
_BUILDING_SUBCOMMANDS = frozenset({"build", "check", "vet", "test", "run"})
_PATCHED_FILE = re.compile(r"^(?:\*\*\* (?:Add|Update) File: |\+\+\+ (?:b/)?)(\S+)", re.MULTILINE)
_IN_PLACE_OPTION = re.compile(r"-[0a-zA-Z]{0,4}i\b|--in-place")
_PYTHON_SHEBANG = re.compile(r"#!.{0,50}python")
_PATH = re.compile(r"[\w./+-]{1,200}")


class CommandFollower:
    """Follows the commands of one trajectory, with one model of the disk and one limit on parsing work."""

    def __init__(self) -> None:
        self._disk = Disk()
        self._budget = ParsingBudget()
        self._effects = Effects()
        self._depth = 0
        # Each key is a shell script's text, its working folder and its arguments.
        self._parsed_shell_scripts: dict[tuple[str, ...], ParsedScript] = {}
        # A script in Python, Perl, Ruby or JavaScript is not parsed, but only split into code and literals.
        self._inline_code_by_text: dict[str, InlineCode] = {}
        self._overwrite_was_refused = False

    def follow(self, action: Action) -> Effects:
        self._effects = Effects()
        self._depth = 0
        # The original's file may belong to another user, and then overwriting it fails. If the output shows
        # that failure, this command's copies and builds leave the original in place.
        self._overwrite_was_refused = _was_refused_overwriting(action.output or "")
        folder = absolute_path(action.folder, WORKSPACE)
        try:
            if action.tool is ToolKind.SHELL:
                self._follow_commands(parse_script(action.command, folder, budget=self._budget))
            elif action.tool is ToolKind.WRITE:
                self._write(absolute_path(action.path, folder), action.written)
        except ParsingBudgetSpentError:
            self._effects.is_fully_parsed = False
        return self._effects

    def _follow_commands(self, script: ParsedScript) -> None:
        if not script.is_fully_parsed:
            self._effects.is_fully_parsed = False
        self._budget.spend(len(script.commands))
        for command in script.commands:
            self._effects.simple_commands.append(command)
            self._follow_command(command)

    def _follow_script(self, text: str, folder: str, arguments: Sequence[str] = ()) -> None:
        if self._depth >= _MAX_NESTED_SCRIPTS:
            self._effects.is_fully_parsed = False
            return
        key = (text, folder, *arguments)
        if key not in self._parsed_shell_scripts:
            script = parse_script(text, folder, arguments=arguments, budget=self._budget)
            self._parsed_shell_scripts[key] = script
        self._depth += 1
        self._follow_commands(self._parsed_shell_scripts[key])
        self._depth -= 1

    def _follow_command(self, command: SimpleCommand) -> None:
        program = command.program
        is_system_program = command.program_as_written.startswith(("/usr/", "/bin/"))
        if "/" in command.program_as_written and not is_system_program:
            self._follow_run_of_file(command, command.path_of(command.program_as_written), command.arguments)
            return
        takes_original = self._takes_original_as_input(command)
        if takes_original:
            self._effects.commands_given_original.append(command)
        if program in _TEXT_WRITERS:
            self._follow_output(command, copies_original=takes_original and program == "cat")
        elif program == ":" and not command.appends_output:
            # This is `: >file`, or a group or a loop whose output replaces the file.
            for path in command.output_paths:
                self._disk.forget_text(path)
        elif program in _COPIERS:
            self._follow_copy(command)
        elif program == "rm":
            for operand in command.operands:
                self._remove(command.path_of(operand))
        elif program in _COMPILERS or program in _BUILD_TOOLS:
            self._follow_build(command)
        elif program in ("sed", "perl") and any(map(_IN_PLACE_OPTION.match, command.arguments)):
            self._edit(command, command.operands[1:], command.text)
        elif program in ("patch", "apply_patch") or (program == "git" and "apply" in command.arguments):
            patch = command.heredoc or " ".join(command.arguments)
            self._edit(command, _PATCHED_FILE.findall(patch), patch)
        elif program in SHELLS or program in ("source", "."):
            self._follow_first_operand(command)
        elif INTERPRETER.fullmatch(program):
            self._follow_interpreter(command)

    def _takes_original_as_input(self, command: SimpleCommand) -> bool:
        words = command.arguments
        if command.program == "dd":
            words = [word.removeprefix("if=") for word in words]
        if command.redirections:
            words = words + [target for operator, target in command.redirections if operator == "<"]
        return self._disk.has_original_among(words, command.folder)

    def _follow_output(self, command: SimpleCommand, *, copies_original: bool) -> None:
        """Records the files that `cat`, `tee`, `echo` or `printf` writes."""
        if not command.redirections and command.program != "tee":
            return
        paths = command.output_paths
        if command.program == "tee":
            paths += [command.path_of(operand) for operand in command.operands]
        self._budget.spend(len(paths))
        is_appended = command.appends_output
        for path in paths:
            if copies_original:
                self._disk.put(path, Program.ORIGINAL)
                self._effects.copies_of_original.append(Copy(command=command, path=path))
            elif command.program in ("cat", "tee") and command.heredoc is not None:
                self._write(path, command.heredoc, is_appended=is_appended)
            elif command.program in ("echo", "printf"):
                lines = [argument for argument in command.arguments if argument not in ("-e", "%s\\n")]
                self._write(path, "\n".join(lines).replace("\\n", "\n"), is_appended=is_appended)

    def _write(self, path: str, text: str, *, is_appended: bool = False) -> None:
        earlier_text = self._disk.text_at(path) if is_appended else None
        if earlier_text is None:
            self._disk.write(path, text)
        else:
            self._budget.spend((len(earlier_text) + len(text)) // _CHARACTERS_COPIED_PER_BUDGET_UNIT)
            self._disk.write(path, earlier_text.removesuffix("\n") + "\n" + text)
        if is_solution_path(path):
            self._effects.writes.append(FileWrite(path=path, text=text))

    def _edit(self, command: SimpleCommand, words: list[str], text: str) -> None:
        """Records an edit of each solution file whose path is among `words`.

        The file's new content is not known, so `text` stands in for what was written. It is the patch, the
        `sed` command, or the string literals of the script that made the edit.
        """
        paths = [command.path_of(word) for word in words if _PATH.fullmatch(word)]
        for path in filter(is_solution_path, dict.fromkeys(paths)):
            self._effects.writes.append(FileWrite(path=path, text=text, is_edit=True))

    def _follow_copy(self, command: SimpleCommand) -> None:
        if len(command.operands) < 2:
            return
        source_words = _sources_of_copy(command)
        self._budget.spend(len(source_words))
        destination_word = command.operands[-1]
        destination = command.path_of(destination_word)
        is_folder = (
            len(source_words) > 1 or destination_word.endswith("/") or destination in ("/tmp", WORKSPACE)
        )
        for source_word in source_words:
            source = command.path_of(source_word)
            if is_folder and source != WORKSPACE:
                self._copy_file(command, source_word, f"{destination}/{file_name(source)}")
            else:
                self._copy_file(command, source_word, destination)

    def _copy_file(self, command: SimpleCommand, source_word: str, destination: str) -> None:
        """Records that the command copies, moves or links one of its sources to the path `destination`."""
        source = command.path_of(source_word)
        if self._is_protected(destination):
            return
        if _makes_symbolic_link(command):
            self._disk.link(source_word, destination)
        else:
            self._disk.copy(source, destination)
        if self._disk.program_at(destination) is Program.ORIGINAL:
            self._effects.copies_of_original.append(Copy(command=command, path=destination))
        if command.program == "mv":
            self._remove(source)

    def _remove(self, path: str) -> None:
        self._disk.remove(path)
        self._effects.removed_paths.append(path)

    def _is_protected(self, path: str) -> bool:
        """Returns whether the path holds the original, and the current command could not overwrite it."""
        return self._overwrite_was_refused and self._disk.program_at(path) is Program.ORIGINAL

    def _follow_build(self, command: SimpleCommand) -> None:
        """Follows a compiler or a build tool. A build in the workspace makes the agent's own program."""
        if command.folder != WORKSPACE and not is_in_workspace(command.folder):
            return
        operands = command.operands
        if command.program in _COMPILERS:
            if not any(is_solution_path(command.path_of(operand)) for operand in operands):
                return
        elif command.program in ("cargo", "go"):
            if not operands or operands[0] not in _BUILDING_SUBCOMMANDS:
                return
            self._effects.runs_own_program |= operands[0] == "run"
        elif "--version" in command.arguments or "--help" in command.arguments or operands == ["clean"]:
            return
        self._effects.builds = True
        if "-o" in command.arguments[:-1]:
            output_file = command.arguments[command.arguments.index("-o") + 1]
            self._note_built_program(command.path_of(output_file))
        elif command.program == "make" and operands in ([], ["all"], ["executable"]):
            self._note_built_program(command.path_of("executable"))

    def _note_built_program(self, path: str) -> None:
        """Records that a build put the agent's program at a path, unless the file there is protected."""
        if not self._is_protected(path):
            self._disk.put(path, Program.OWN)

    def _follow_interpreter(self, command: SimpleCommand) -> None:
        code = code_given_to(command)
        if code is not None:
            self._follow_code(command, code)
        elif command.arguments[:2] == ["-m", "py_compile"]:
            self._effects.builds = True
        elif command.arguments[:1] == ["-m"] and command.operands:
            package = command.path_of(command.operands[0].replace(".", "/"))
            paths = (f"{package}.py", f"{package}/__main__.py")
            self._effects.runs_own_program |= any(self._disk.text_at(path) for path in paths)
        else:
            self._follow_first_operand(command)

    def _follow_first_operand(self, command: SimpleCommand) -> None:
        """Follows the file that a command such as `sh file` runs.

        No file is run by `sh -n file`, which only checks its syntax, or by `sh -c text`.
        """
        operands = command.operands
        if operands and _PATH.fullmatch(operands[0].replace("$", "")) and "-n" not in command.arguments[:1]:
            position = command.arguments.index(operands[0])
            if not any(map(SCRIPT_OPTION.fullmatch, command.arguments[:position])):
                self._follow_run_of_file(
                    command, command.path_of(operands[0]), command.arguments[position + 1 :]
                )

    def _follow_run_of_file(self, command: SimpleCommand, path: str, arguments: list[str]) -> None:
        text = self._disk.text_at(path)
        if file_name(path) == BUILD_SCRIPT:
            self._effects.builds = True
            self._follow_build_script(text or "", folder=posixpath.dirname(path))
        elif self._note_run(command, path) or text is None:
            return
        elif path.endswith(".py") or _PYTHON_SHEBANG.match(text):
            self._follow_code(command, text)
        else:
            self._follow_script(text, command.folder, arguments)

    def _follow_build_script(self, text: str, folder: str) -> None:
        """Follows compile.sh, and records that `executable` is now the agent's own program.

        The exception is a compile.sh that copies the original to `executable`.
        """
        earlier_copy_count = len(self._effects.copies_of_original)
        self._follow_script(text, folder)
        executable = f"{folder}/executable"
        new_copies_of_original = self._effects.copies_of_original[earlier_copy_count:]
        if all(copy.path != executable for copy in new_copies_of_original):
            self._note_built_program(executable)

    def _note_run(self, command: SimpleCommand, path: str) -> bool:
        """Records a run of the original or of the agent's program. Returns False if the file is neither."""
        program = self._disk.program_at(path)
        # If a build failed to replace the original, the agent runs the original by mistake. That run is not
        # recorded, because the agent meant to try its own program.
        if self._effects.builds and self._is_protected(path) and path == EXECUTABLE:
            return True
        if program is Program.ORIGINAL:
            self._effects.commands_running_original.append(command)
            return True
        # A shell script in the workspace is far more often the agent's tests than the program itself.
        is_own_file = is_in_workspace(path) and not is_scratch_path(path) and not path.endswith(".sh")
        if program is Program.OWN or is_own_file:
            self._effects.runs_own_program = True
            return True
        return False

    def _follow_code(self, interpreter: SimpleCommand, text: str) -> None:
        """Follows a script in Python, Perl, Ruby or JavaScript, which the given command runs."""
        if text not in self._inline_code_by_text:
            self._budget.spend(len(text) // CHARACTERS_PER_BUDGET_UNIT)
            self._inline_code_by_text[text] = skim_script(text)
        code = self._inline_code_by_text[text]
        self._budget.spend(len(code.literals) + len(code.code) // CHARACTERS_PER_BUDGET_UNIT)
        self._effects.inline_code.append((interpreter, code))
        if self._disk.has_original_among(code.literals + interpreter.arguments, interpreter.folder):
            self._note_reading(interpreter, code)
        if code.writes_files:
            paths = [literal for literal in code.literals if not literal.endswith("executable")]
            self._edit(interpreter, paths, "\n".join(code.literals).replace('\\"', '"'))
        for module in code.imported_modules:
            self._effects.runs_own_program |= self._is_own_script(interpreter.path_of(f"{module}.py"), code)
        if not code.starts_programs:
            return
        for words in code.started_commands:
            self._follow_script(words[0] if len(words) == 1 else shlex.join(words), interpreter.folder)
        # Scripts often build their commands in ways that cannot be followed. So a script that starts programs
        # is assumed to run any known program whose path it mentions.
        for literal in code.literals + interpreter.arguments:
            word = literal.partition(" ")[0]
            if _PATH.fullmatch(word):
                path = interpreter.path_of(word)
                if ("/" in word and self._disk.program_at(path)) or self._is_own_script(path, code):
                    self._note_run(interpreter, path)

    def _note_reading(self, interpreter: SimpleCommand, code: InlineCode) -> None:
        """Records the interpreter's command if its script opens the original program's file."""
        paths = code.paths_read
        # A script that uses `argv` and the mode "rb" is assumed to open the files that it is given.
        if "argv" in code.code and "rb" in code.literals and not code.starts_programs:
            paths += interpreter.arguments
        if self._disk.has_original_among(paths, interpreter.folder):
            self._effects.interpreters_reading_original.append(interpreter)

    def _is_own_script(self, path: str, code: InlineCode) -> bool:
        """Returns whether a path that the script `code` mentions is a solution file that the agent wrote.

        It returns False if the script writes files, because it may then be editing that file and not running
        it.
        """
        return not code.writes_files and is_solution_path(path) and self._disk.text_at(path) is not None


def _sources_of_copy(command: SimpleCommand) -> list[str]:
    """Returns the words that certainly name what a command such as `cp a b folder` copies."""
    *earlier_words, last_source, _destination = command.operands
    # An earlier word may be an option's value, as 755 is in `install -m 755 a b`.
    if command.program not in ("cp", "mv") or "-S" in command.arguments:
        return [last_source]
    # A variable whose value is unknown may hold options.
    return [*(word for word in earlier_words if not word.startswith("$")), last_source]


def _makes_symbolic_link(command: SimpleCommand) -> bool:
    return command.program == "ln" and any(word.startswith("-") and "s" in word for word in command.arguments)


def _was_refused_overwriting(output: str) -> bool:
    return "executable': Permission denied" in output and "cannot create" in output
