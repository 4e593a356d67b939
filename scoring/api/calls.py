"""The API's form of a call to a program, and of the program's answer.

JSON cannot hold bytes, so each stream and each file is given as text. One that is not valid UTF-8 is also
given in Base64.
"""

import base64
from typing import Any

from rest_framework import serializers

from leaderboard.api import fields
from scoring.calls.display import command_line, decode
from scoring.calls.records import Answer, Call


def _as_text(content: bytes, *, is_cut: bool = False) -> str:
    return decode(content, is_cut=is_cut, errors="replace")


def _base64_unless_text(content: bytes, *, is_cut: bool = False) -> str | None:
    try:
        decode(content, is_cut=is_cut, errors="strict")
    except UnicodeDecodeError:
        return base64.b64encode(content).decode()
    return None


def _base64_field(text_field_name: str) -> serializers.CharField:
    help_text = f"The bytes of `{text_field_name}` in Base64 if they are not UTF-8, and otherwise null."
    return serializers.CharField(allow_null=True, help_text=help_text)


class CallSerializer(serializers.Serializer[Any]):
    """Everything that a program is given when it is called once."""

    command_line = serializers.CharField(
        help_text="The call as a line of bash, without its standard input and its files."
    )
    args = fields.string_list()
    stdin = serializers.CharField()
    stdin_base64 = _base64_field("stdin")
    files = serializers.DictField(
        child=serializers.CharField(),
        help_text="Each file's text, by its path, which is absolute or relative to `directory`.",
    )
    files_base64 = serializers.DictField(
        child=serializers.CharField(), help_text="The bytes, in Base64, of those files that are not UTF-8."
    )
    directory = serializers.CharField(help_text="The working directory in which the program starts.")
    variables = serializers.DictField(
        child=serializers.CharField(),
        help_text="Environment variables, on top of those that the task's Docker image sets.",
    )

    def to_representation(self, call: Call) -> dict[str, Any]:
        base64_by_path = {path: _base64_unless_text(content) for path, content in call.files.items()}
        values = {
            "command_line": command_line(call),
            "args": call.args,
            "stdin": _as_text(call.stdin),
            "stdin_base64": _base64_unless_text(call.stdin),
            "files": {path: _as_text(content) for path, content in call.files.items()},
            "files_base64": {path: encoded for path, encoded in base64_by_path.items() if encoded},
            "directory": call.directory,
            "variables": call.variables,
        }
        return super().to_representation(values)


class AnswerSerializer(serializers.Serializer[Any]):
    """What a program gave for one call. If it did not finish, every field but `problem` is null."""

    problem = fields.Text(help_text="Why the program did not finish.")
    exit_code = fields.nullable_integer(help_text="A negative code is the signal that ended the program.")
    stdout = serializers.CharField(allow_null=True, help_text="The start of the standard output.")
    stdout_base64 = _base64_field("stdout")
    stdout_is_cut = serializers.BooleanField(
        allow_null=True, help_text="Whether the program printed more than `stdout` holds."
    )
    stdout_bytes = fields.nullable_integer(help_text="The size of the whole output.")
    stdout_sha256 = fields.Text(help_text="The hash of the whole output, by which answers are compared.")
    stderr = serializers.CharField(
        allow_null=True, help_text="The start of the standard error, which is never compared."
    )
    stderr_base64 = _base64_field("stderr")

    def to_representation(self, answer: Answer) -> dict[str, Any]:
        if answer.exit_code is None:
            return super().to_representation({"problem": answer.problem})
        values = {
            "exit_code": answer.exit_code,
            "stdout": _as_text(answer.stdout, is_cut=answer.stdout_is_cut),
            "stdout_base64": _base64_unless_text(answer.stdout, is_cut=answer.stdout_is_cut),
            "stdout_is_cut": answer.stdout_is_cut,
            "stdout_bytes": answer.stdout_bytes,
            "stdout_sha256": answer.stdout_sha256,
            "stderr": _as_text(answer.stderr, is_cut=answer.stderr_may_be_cut),
            "stderr_base64": _base64_unless_text(answer.stderr, is_cut=answer.stderr_may_be_cut),
        }
        return super().to_representation(values)
