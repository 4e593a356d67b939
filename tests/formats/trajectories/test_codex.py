"""The lines here follow the types in Codex CLI's `exec_events.rs` and `protocol/src/models.rs`."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.formats.trajectories import Action, ToolKind, read_trajectory
from leaderboard.formats.trajectories.tools import script_of_command_line

TIME_OUT = "command timed out after 9000 milliseconds"
PATCH = "*** Begin Patch\n*** Add File: main.c\n+int main;\n*** Update File: a.h\n@@\n-1\n+2\n*** End Patch"


def completed(item_id, item_type, **fields):
    return {"type": "item.completed", "item": {"id": item_id, "type": item_type, **fields}}


def started(item_id, command):
    item = {"id": item_id, "type": "command_execution", "command": command, "status": "in_progress"}
    return {"type": "item.started", "item": item | {"aggregated_output": "", "exit_code": None}}


def ended(item_id, command, output, exit_code):
    fields = {"command": command, "aggregated_output": output, "exit_code": exit_code}
    return completed(item_id, "command_execution", status="failed" if exit_code else "completed", **fields)


EXEC = [
    {"type": "thread.started", "thread_id": "t"},
    {"type": "turn.started"},
    completed("item_0", "reasoning", text="Probe first."),
    started("item_1", "/bin/bash -lc './executable -x'"),
    started("item_2", "bash -lc ls"),
    ended("item_2", "bash -lc ls", "README\n", 0),
    ended("item_1", "/bin/bash -lc './executable -x'", "bad flag\n", 2),
    completed(
        "item_3", "file_change", changes=[{"path": "/workspace/a.c", "kind": "add"}], status="completed"
    ),
    completed("item_4", "todo_list", items=[]),
    completed("item_5", "agent_message", text="Done."),
    {"type": "turn.completed", "usage": {"input_tokens": 9, "cached_input_tokens": 0, "output_tokens": 3}},
]


def line(second, line_type, **payload):
    return {"timestamp": f"2026-05-01T10:00:{second:02}.000Z", "type": line_type, "payload": payload}


def item(second, **payload):
    return line(second, "response_item", **payload)


def call(second, name, **arguments):
    return item(second, type="function_call", name=name, arguments=json.dumps(arguments), call_id="c")


def answer(second, output):
    return item(second, type="function_call_output", call_id="c", output=output)


ROLLOUT = [
    line(0, "session_meta", id="t", cwd="/workspace", source="exec", git={"repository_url": "SECRET"}),
    item(1, type="message", role="user", content=[{"type": "input_text", "text": "Rebuild it."}]),
    line(1, "event_msg", type="user_message", message="Rebuild it."),
    item(
        5, type="reasoning", summary=[{"type": "summary_text", "text": "Probe."}], encrypted_content="SECRET"
    ),
    call(6, "shell", command=["bash", "-lc", "./executable -x"], workdir="/workspace"),
    answer(7, "Exit code: 2\nWall time: 0.1 seconds\nOutput:\nbad flag\n"),
    item(20, type="custom_tool_call", name="apply_patch", input=PATCH, call_id="p"),
    item(21, type="custom_tool_call_output", call_id="p", output="Success."),
    line(30, "event_msg", type="agent_message", message="Done."),
    item(30, type="message", role="assistant", content=[{"type": "output_text", "text": "Done."}]),
    line(31, "event_msg", type="task_complete", last_agent_message="Done."),
]


def read(lines, encoding="utf-8"):
    return read_trajectory("\r\n \r\n".join(map(json.dumps, lines)).encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exec_gives_each_command_once_and_no_figure_that_it_lacks(encoding):
    trajectory = read(EXEC, encoding)
    probe, write, last = trajectory.steps
    assert probe.reasoning == "Probe first."
    assert probe.actions == [Action("./executable -x", "bad flag", 2, True), Action("ls", "README", 0)]
    assert [(action.tool, action.path) for action in write.actions] == [(ToolKind.WRITE, "/workspace/a.c")]
    assert (last.text, trajectory.exit_status) == ("Done.", "completed")
    assert (trajectory.cost, trajectory.calls, trajectory.seconds) == (None, None, None)
    assert trajectory.omissions == []


def test_a_resumed_exec_reuses_ids_and_may_be_cut_off():
    resumed = [*EXEC[:2], ended("item_1", "pwd", "/", 0), started("item_2", "sleep 99")]
    trajectory = read(EXEC + resumed)
    assert [step.actions for step in trajectory.steps[3:]] == [[Action("pwd", "/", 0)], [Action("sleep 99")]]
    assert trajectory.exit_status is None


def test_exec_may_start_with_a_warning_and_fail():
    lines = [*EXEC[:2], {"type": "turn.failed", "error": {"message": "No quota."}}]
    text = "Reading prompt from stdin...\n" + "\n".join(map(json.dumps, lines))
    assert read_trajectory(text.encode()).exit_status == "failed"


@given(st.text(min_size=1))
def test_a_quoted_script_comes_back_as_it_was(script):
    assert script_of_command_line(shlex.join(["/bin/bash", "-lc", script])) == script


@pytest.mark.parametrize(
    ("command_line", "script"),
    [
        (r'''bash -lc "echo \"\$A\" 'b\n'"''', r"""echo "$A" 'b\n'"""),
        ("bash -lc 'never closed", "bash -lc 'never closed"),
        ("sh -c 'echo $0' name", "sh -c 'echo $0' name"),
    ],
)
def test_other_command_lines(command_line, script):
    assert script_of_command_line(command_line) == script


def test_a_rollout():
    trajectory = read(ROLLOUT)
    probe, write, last = trajectory.steps
    assert (trajectory.prompt, trajectory.seconds, trajectory.exit_status) == ("Rebuild it.", 31, "completed")
    assert (probe.reasoning, probe.time, last.text) == ("Probe.", 5, "Done.")
    assert probe.actions == [Action("./executable -x", "bad flag", 2, True, folder="/workspace")]
    assert [(edit.path, edit.written) for edit in write.actions] == [("main.c", "int main;"), ("a.h", "2")]
    assert "SECRET" not in repr(trajectory)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"output":"no\\n","metadata":{"exit_code":1,"duration_seconds":0.1}}', ("no", 1, False)),
        ("Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 3\nOutput:\nno", ("no", 3, False)),
        (
            "Chunk ID: a1\nWall time: 9 seconds\nProcess running with session ID 4\nOutput:\n",
            ("", None, False),
        ),
        ("Exit code: 124\nWall time: 9 seconds\nOutput:\n" + TIME_OUT, (TIME_OUT, 124, True)),
        ([{"type": "input_text", "text": "Exit code: 7"}], ("Exit code: 7", None, False)),
    ],
)
def test_each_form_of_a_tools_answer(output, expected):
    [step] = read([call(1, "exec_command", cmd="make"), answer(2, output)]).steps
    [action] = step.actions
    assert (action.command, action.output, action.exit_code, action.timed_out) == ("make", *expected)


def test_a_patch_may_be_given_as_a_command():
    [step] = read([call(1, "shell", command=["apply_patch", PATCH]), answer(2, "Success.")]).steps
    assert [action.path for action in step.actions] == ["main.c", "a.h"]


def test_a_later_message_is_no_command_and_a_subagents_session_is_delegated():
    reminder = item(40, type="message", role="user", content=[{"type": "input_text", "text": "Go on."}])
    session = line(41, "session_meta", id="u", source={"subagent": "review"})
    *_, last, delegated = read([*ROLLOUT, reminder, session, call(42, "shell_command", command="ls")]).steps
    assert (last.follow_up, last.actions, last.delegated, delegated.delegated) == ("Go on.", [], False, True)
