"""Puts a call and its answers into text that a person can read, without hiding any byte."""

import codecs
import shlex
from dataclasses import dataclass
from itertools import takewhile

from leaderboard.core.display import plural, shortened, size
from scoring.calls.in_container.make_calls import KEPT_OUTPUT_BYTES
from scoring.calls.records import Answer, Call
from scoring.sandbox.workspace import WORKSPACE

# `describe_briefly` shortens each command line, standard input and output to this length.
_MAX_BRIEF_LENGTH = 100
_SHORT_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_WHITE_SPACE_MARKS = str.maketrans({" ": "·", "\t": "→\t", "\n": "↵\n"})


@dataclass(frozen=True, kw_only=True)
class ShownBytes:
    """A standard input, a file or an output as a page shows it."""

    text: str
    # Each note says how the text departs from the bytes, such as by being only their start.
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class ShownAnswer:
    # This sentence gives the exit code, or says why there is none.
    ending: str
    # Both streams are None if the program did not finish, because nothing that it printed is kept then.
    stdout: ShownBytes | None
    stderr: ShownBytes | None


@dataclass(frozen=True, kw_only=True)
class ShownTrial:
    """One call and the answers of both programs, as a page shows them."""

    command_line: str
    stdin: ShownBytes
    # Each pair is a file's path, quoted for bash, and its content.
    files: list[tuple[str, ShownBytes]]
    original: ShownAnswer
    solution: ShownAnswer
    # These sentences say how the answers differ, or that they do not.
    comparison: str


def show_trial(call: Call, original: Answer, solution: Answer) -> ShownTrial:
    marks_white_space = _differ_only_in_white_space(original.stdout, solution.stdout)
    return ShownTrial(
        command_line=command_line(call),
        stdin=_show_bytes(call.stdin),
        files=[(_quoted(path), _show_bytes(content)) for path, content in call.files.items()],
        original=_show_answer(original, marks_white_space=marks_white_space),
        solution=_show_answer(solution, marks_white_space=marks_white_space),
        comparison=describe_difference(original, solution),
    )


def command_line(call: Call) -> str:
    """Returns the call as one line of bash, without its standard input and its files."""
    words = [f"{_quoted(name)}={_quoted(value)}" for name, value in call.variables.items()]
    words.append(program_and_arguments(call))
    if call.directory != WORKSPACE:
        words = ["cd", _quoted(call.directory), "&&", *words]
    return " ".join(words)


def program_and_arguments(call: Call) -> str:
    return " ".join(_quoted(word) for word in (call.program_name, *call.args))


def describe_briefly(call: Call, original: Answer, solution: Answer) -> list[str]:
    """Returns a few short lines for a terminal: the call, both answers, and how they differ."""
    call_line = shortened(command_line(call), _MAX_BRIEF_LENGTH)
    if call.files:
        call_line += f", with {plural(len(call.files), 'file')}"
    if call.stdin:
        call_line += f", on the input {_in_one_line(call.stdin)}"
    return [
        call_line,
        f"The original: {_answer_in_one_line(original)}",
        f"The solution: {_answer_in_one_line(solution)}",
        describe_difference(original, solution),
    ]


def describe_difference(original: Answer, solution: Answer) -> str:
    """Returns sentences on how the exit codes and the standard outputs differ, or that they do not."""
    if original.exit_code is None:
        return "The original did not finish, so there is nothing to compare with."
    if solution.exit_code is None:
        return "The solution did not finish."
    if original.matches(solution):
        return "The exit code and the output are the same."
    if original.stdout_sha256 == solution.stdout_sha256:
        return "The exit codes differ, and the output is the same."
    output_difference = _describe_output_difference(original, solution)
    if original.exit_code == solution.exit_code:
        return output_difference
    return f"The exit codes differ. {output_difference}"


def decode(content: bytes, *, is_cut: bool, errors: str) -> str:
    """Decodes UTF-8. If the content was cut, a character that the cut split is dropped, and is no error."""
    return codecs.getincrementaldecoder("utf-8")(errors).decode(content, final=not is_cut)


def _describe_output_difference(original: Answer, solution: Answer) -> str:
    if original.stdout == solution.stdout:
        return "The outputs differ only past the part that is shown."
    line_number = _first_differing_line(original.stdout, solution.stdout)
    if not _differ_only_in_white_space(original.stdout, solution.stdout):
        return f"The outputs first differ on line {line_number:,}."
    subject = "The parts shown" if original.stdout_is_cut or solution.stdout_is_cut else "The outputs"
    return f"{subject} differ only in white space, first on line {line_number:,}."


def _first_differing_line(first: bytes, second: bytes) -> int:
    equal_pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    common_start = bytes(byte for byte, _ in equal_pairs)
    return common_start.count(b"\n") + 1


def _differ_only_in_white_space(first: bytes, second: bytes) -> bool:
    return first != second and b"".join(first.split()) == b"".join(second.split())


def _show_answer(answer: Answer, *, marks_white_space: bool) -> ShownAnswer:
    if answer.exit_code is None:
        return ShownAnswer(ending=answer.problem, stdout=None, stderr=None)
    stdout_cut_note = ""
    if answer.stdout_is_cut:
        stdout_cut_note = f"This is the first {size(len(answer.stdout))} of {answer.stdout_bytes:,} bytes."
    stderr_cut_note = ""
    if answer.stderr_may_be_cut:
        stderr_cut_note = f"Only the first {size(KEPT_OUTPUT_BYTES)} are kept."
    return ShownAnswer(
        ending=_describe_exit(answer.exit_code),
        stdout=_show_bytes(answer.stdout, cut_note=stdout_cut_note, marks_white_space=marks_white_space),
        stderr=_show_bytes(answer.stderr, cut_note=stderr_cut_note),
    )


def _describe_exit(exit_code: int) -> str:
    return f"Ended by signal {-exit_code}." if exit_code < 0 else f"Exit code {exit_code}."


def _answer_in_one_line(answer: Answer) -> str:
    if answer.exit_code is None:
        return answer.problem
    return f"{_describe_exit(answer.exit_code)} Output {_in_one_line(answer.stdout)}"


def _in_one_line(content: bytes) -> str:
    escaped_text = _escaped(content.decode(errors="surrogateescape"), keep="")
    return f'"{shortened(escaped_text, _MAX_BRIEF_LENGTH)}"'


def _show_bytes(content: bytes, *, cut_note: str = "", marks_white_space: bool = False) -> ShownBytes:
    """Returns the content as text. Pass a `cut_note` only if the content is the start of a longer stream."""
    notes = [cut_note] if cut_note else []
    text = decode(content, is_cut=bool(cut_note), errors="surrogateescape")
    if not text.replace("\n", "").replace("\t", "").isprintable():
        text = _escaped(text, keep="\n\t")
        notes.append(r"Bytes that are not visible text are written like \xff or \r, and a backslash as \\.")
    if marks_white_space and text:
        text = text.translate(_WHITE_SPACE_MARKS)
        notes.append("A space is marked ·, a tab → and a line’s end ↵.")
    return ShownBytes(text=text, notes=notes)


def _quoted(word: str) -> str:
    """Quotes a word for bash, as $'…' if it holds characters that cannot be seen."""
    if word.isprintable():
        return shlex.quote(word)
    escaped_word = _escaped(word, keep="").replace("'", "\\'")
    return f"$'{escaped_word}'"


def _escaped(text: str, *, keep: str) -> str:
    """Writes backslashes and invisible characters, other than those in `keep`, as bash's escapes."""
    return "".join(character if character in keep else _escape_of(character) for character in text)


def _escape_of(character: str) -> str:
    if character in _SHORT_ESCAPES:
        return _SHORT_ESCAPES[character]
    if character.isprintable():
        return character
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))
