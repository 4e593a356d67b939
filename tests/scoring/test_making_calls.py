"""How calls are recorded and made. The scripts run in this process, and a stand-in plays the container."""

import base64
import json
from unittest.mock import Mock

import msgspec
import pytest

from scoring.calls import caller
from scoring.calls.challenge_calls import checked_call
from scoring.calls.in_container import make_calls, stand_in
from scoring.calls.recorder import Recorder
from scoring.calls.records import Call
from scoring.sandbox.container import CommandResult
from scoring.sandbox.engine import EngineError
from tests.support import files

ANSWER_LINE = '{"exit_code": 0}'


@pytest.fixture
def container(monkeypatch):
    container = Mock(end_reason="")
    monkeypatch.setattr(caller, "Container", Mock(return_value=container))
    return container


@pytest.fixture
def answers_with(container, monkeypatch, tmp_path):
    """Returns the answers to calls, for each of which the script writes the call's argument as its line."""

    def read_answers_file(path, max_bytes):
        calls = json.loads((tmp_path / "calls.json").read_bytes())
        return "\n".join(call["args"][0] for call in calls).encode()

    monkeypatch.setattr(caller, "ContainerFiles", Mock(return_value=Mock(read=read_answers_file)))
    program = caller.Caller(
        built_image="built",
        seconds_per_call=10,
        engine=Mock(),
        limits=Mock(branch_seconds=5),
        watcher=Mock(),
        scratch=tmp_path,
    )
    return lambda lines: program.answers_to([Call(args=[line]) for line in lines])


@pytest.mark.parametrize(
    "spoilt_line",
    ["", '{"x":' + "[" * 5000 + "]" * 5000 + "}", '{"exit_code": 256}', '{"stdout_bytes": -1}'],
    ids=["missing", "nested", "exit code", "size"],
)
def test_a_call_that_leaves_no_answer_fails_alone(answers_with, spoilt_line):
    answers = answers_with([ANSWER_LINE, spoilt_line, ANSWER_LINE])
    assert [answer.exit_code for answer in answers] == [0, None, 0]
    assert answers[1].problem == "It gave no answer."


def test_a_program_that_never_answers_gets_only_a_few_containers(answers_with, container):
    assert [answer.could_not_run for answer in answers_with([""] * 50)] == [True] * 50
    assert container.remove.call_count == 4


def test_every_call_has_its_time_however_short_a_branchs_limit_is(answers_with, container):
    answers_with([ANSWER_LINE] * 400)
    container.run.assert_called_once()
    assert container.run.call_args.kwargs["timeout"] > 400 * 10


def test_a_stand_in_that_cannot_be_installed_is_an_error():
    container = Mock()
    container.run.return_value = CommandResult(exit_code=1, output="No space left on device")
    with pytest.raises(EngineError, match="branch b could not be recorded: No space left"):
        Recorder().recording(container, "b").__enter__()


def test_a_script_sees_the_name_that_a_compiled_original_sees(monkeypatch, tmp_path):
    script = files.write(tmp_path / "executable", '#!/bin/sh\nprintf %s "$0"\n')
    script.chmod(0o755)
    assert checked_call(args=[], stdin=b"", files={}).program_name == str(make_calls.EXECUTABLE)
    monkeypatch.setattr(make_calls, "EXECUTABLE", script)

    def name_seen(program_name, directory):
        call = Call(program_name=program_name, directory=str(directory))
        return base64.b64decode(make_calls.answer_to(msgspec.to_builtins(call), 30)["stdout"]).decode()

    assert name_seen("./executable", tmp_path) == "./executable"
    assert name_seen("../executable", tmp_path / "eval") == "../executable"
    assert name_seen("./a-link-that-a-test-made", tmp_path) == str(script)


def test_a_tests_copy_of_the_stand_in_is_not_recorded_as_a_file(monkeypatch, tmp_path):
    paths = [files.write(tmp_path / name, "text") for name in ("executable", "input.txt")]
    monkeypatch.setattr(stand_in, "files_of_call", lambda: paths)
    assert list(stand_in.read_files_of_call()) == [str(tmp_path / "input.txt")]
