"""Skims a script in Python, Perl, Ruby or JavaScript for the programs that it starts and the files it writes.

The script's string literals are first taken out of its code, so a script that only edits a program is not
credited with what that program does.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from leaderboard.behaviour.commands import SimpleCommand

INTERPRETER = re.compile(r"python[\d.]*|perl|ruby|node")
_CODE_OPTION = re.compile(r"-[a-zA-Z]{0,3}[ce]|--eval")

# A literal that is never closed runs to the end of its line or of the script, so no text is scanned twice.
_LITERAL_OR_COMMENT = re.compile(
    r"""'''(?>[^'\\]++|\\.|'(?!''))*+(?:''')?
    |\"\"\"(?>[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
    |'(?>[^'\\\n]++|\\.)*+'?
    |"(?>[^"\\\n]++|\\.)*+"?
    |\#[^\n]*+""",
    re.VERBOSE | re.DOTALL,
)
# In `InlineCode.code`, each string literal is replaced with its index in `InlineCode.literals`, between
# backticks. So `open('a.txt')` becomes open(`0`).
_PLACEHOLDER = re.compile(r"`(\d++)`")
_LITERAL_OR_LIST = r"(?:[\w.]{1,16}\()?[rbf]{0,2}`\d++`|\[[^\[\]]{0,300}+\]"
_ASSIGNMENT = re.compile(rf"\b(\w++) ?= ?({_LITERAL_OR_LIST})")
# A script is assumed to start programs if its code has one of these words.
_PROCESS_WORDS = ("subprocess", "system", "popen", "exec", "spawn", "libtmux")
_PROCESS_CALL = re.compile(
    r"\b(?:run|call|check_call|check_output|getoutput|[Pp]open|system|exec\w{0,8}|spawn\w{0,4})\s?\(\s*+"
    rf"(?:shlex\.split\()?({_LITERAL_OR_LIST}|\w++)"
)
_WRITING_CALL = re.compile(r"\.write(?:_text|_bytes|lines|FileSync)?\(")
_READING_CALL = re.compile(
    rf"\b(?:open|ELF|readFileSync|binread)\(({_LITERAL_OR_LIST}|\w++)|\b(?:Path\((`\d++`|\w++)\)|(\w++))\.read_bytes"
)
# This matches an import at the start of a line. It uses `\n`, which is much quicker to search for than `^`.
_IMPORT = re.compile(r"\n(?:from|import) ([\w.]++)")
_FORMAT_FIELD = re.compile(r"\{(\w++)\}")
_MAX_FIELDS_FILLED_IN = 5
_MAX_FIELD_VALUE_LENGTH = 200


@dataclass(frozen=True)
class InlineCode:
    """A script's code, and the string literals that were taken out of it."""

    code: str
    literals: list[str]

    @cached_property
    def starts_programs(self) -> bool:
        return any(word in self.code for word in _PROCESS_WORDS)

    @cached_property
    def writes_files(self) -> bool:
        return _WRITING_CALL.search(self.code) is not None

    @cached_property
    def reads_files(self) -> bool:
        return "open(" in self.code or ".read_" in self.code

    @property
    def imported_modules(self) -> list[str]:
        """The modules that a Python script imports, each as a path without its extension."""
        return [name.replace(".", "/") for name in _IMPORT.findall("\n" + self.code)]

    @property
    def paths_read(self) -> list[str]:
        """The files that the script opens by a literal path, given directly or through a variable."""
        value_by_name = dict(_ASSIGNMENT.findall(self.code))
        arguments = ["".join(groups) for groups in _READING_CALL.findall(self.code)]
        return [self._text_of(value_by_name.get(argument, argument)) for argument in arguments]

    @cached_property
    def started_commands(self) -> list[list[str]]:
        """The commands that the script starts, each as a list of words, if it gives them as literals.

        `run(["ls", "-l"])` gives `["ls", "-l"]`. A string is not split, so `system("ls -l")` gives
        `["ls -l"]`.
        """
        if not self.starts_programs:
            return []
        value_by_name = dict(_ASSIGNMENT.findall(self.code))
        commands = []
        for argument in dict.fromkeys(_PROCESS_CALL.findall(self.code)):
            items = value_by_name.get(argument, argument).split(",")
            words = [self._text_of(value_by_name.get(item.strip("[] \n"), item)) for item in items]
            if words[0]:
                commands.append([self._filled_in(word, value_by_name) for word in words if word])
        return commands

    def _text_of(self, expression: str) -> str:
        """Returns the first literal in an expression, or "" if it has none."""
        placeholder = _PLACEHOLDER.search(expression)
        return self.literals[int(placeholder[1])] if placeholder else ""

    def _filled_in(self, word: str, value_by_name: dict[str, str]) -> str:
        """Replaces f-string fields such as `{path}` with the variables' values, where those are known."""

        def value_of(field: re.Match[str]) -> str:
            return self._text_of(value_by_name.get(field[1], ""))[:_MAX_FIELD_VALUE_LENGTH] or field[0]

        return _FORMAT_FIELD.sub(value_of, word, count=_MAX_FIELDS_FILLED_IN)


def skim_script(script: str) -> InlineCode:
    """Separates a script's string literals from its code, and drops its comments."""
    literals: list[str] = []

    def take_out(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "#":
            return ""
        literals.append(text.strip(text[0]))
        return f"`{len(literals) - 1}`"

    code = _LITERAL_OR_COMMENT.sub(take_out, script.replace("`", " "))
    return InlineCode(code=code, literals=literals)


def code_given_to(interpreter: SimpleCommand) -> str | None:
    """Returns the code that an interpreter gets as an argument or in a heredoc, and not from a file."""
    for option, value in pairwise(interpreter.arguments):
        if _CODE_OPTION.fullmatch(option):
            return value
        if not option.startswith("-") or option == "-":
            break
    if "-" in interpreter.arguments[:2] or not interpreter.operands:
        return interpreter.heredoc
    return None
