import json
import tarfile
from contextlib import suppress
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.trajectories import Action, Step, builder, read_trajectory
from tests.formats.trajectories.test_atif import ATIF
from tests.formats.trajectories.test_codex import EXEC, ROLLOUT
from tests.support.real import GRON, SEQTK

INFO = {
    "exit_status": "Submitted",
    "model_stats": {"instance_cost": 1.5, "api_calls": 1},
    "config": {"key": "SECRET"},
}
ANSWER = "<returncode>2</returncode>\n<output>\nNo such file\n</output>"
CALL = {"name": "bash", "arguments": '{"command": "ls x"}'}
PROMPT = {"role": "user", "content": "Rebuild it."}
SHAPES = {
    "tools": [
        {"role": "assistant", "content": "Looking.", "tool_calls": [{"id": "1", "function": CALL}]},
        {"role": "tool", "tool_call_id": "1", "content": ANSWER},
    ],
    "responses": [
        {
            "output": [
                {"type": "message", "content": [{"text": "Looking."}]},
                {"type": "function_call", "call_id": "1", **CALL},
            ]
        },
        {"type": "function_call_output", "call_id": "1", "output": ANSWER},
    ],
    "actions": [
        {"role": "assistant", "content": [{"text": "Looking."}], "extra": {"actions": [{"command": "ls x"}]}},
        {"role": "user", "content": ANSWER},
    ],
}
CLAUDE = [
    {"type": "system", "subtype": "init", "apiKeySource": "SECRET"},
    {"type": "assistant", "message": {"id": "m", "content": [{"type": "text", "text": "Looking."}]}},
    {
        "type": "assistant",
        "message": {"id": "m", "content": [{"type": "tool_use", "id": "1", "input": {"command": "ls x"}}]},
    },
    {
        "type": "user",
        "message": {
            "content": [
                {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": "No such file"}
            ]
        },
    },
    {"type": "result", "subtype": "success", "total_cost_usd": 1.5, "num_turns": 1},
]


def mini(messages):
    return read_trajectory(json.dumps({"info": INFO, "messages": [PROMPT, *messages]}).encode())


@pytest.mark.parametrize("shape", SHAPES)
def test_mini_swe_agents_shapes(shape):
    found = mini(SHAPES[shape])
    assert found.steps == [Step(1, "Looking.", "", [Action("ls x", "No such file", 2, True)])]
    assert (found.prompt, found.exit_status, found.cost, found.calls) == ("Rebuild it.", "Submitted", 1.5, 1)
    assert "SECRET" not in repr(found)


def test_a_fenced_command():
    reply = {"role": "assistant", "content": "THOUGHT\n```bash\necho `env`\n```"}
    [step] = mini([reply, {"role": "user", "content": "A=1"}]).steps
    assert step.actions == [Action("echo `env`", "A=1")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_claude_codes_lines_even_if_cut_off(encoding):
    found = read_trajectory(("\r\n".join(map(json.dumps, CLAUDE)) + '\r\n{"type": "ass').encode(encoding))
    assert found.steps == [Step(1, "Looking.", "", [Action("ls x", "No such file", None, True)])]
    assert (found.exit_status, found.cost, "SECRET" in repr(found)) == ("success", 1.5, False)


def test_a_run_that_died_before_its_first_reply_keeps_its_exit_status():
    assert mini([None]).exit_status == "Submitted"


KEYS = [
    "role",
    "type",
    "content",
    "output",
    "message",
    "id",
    "call_id",
    "tool_calls",
    "function",
    "arguments",
    "input",
    "extra",
    "actions",
    "text",
    "command",
]
WORDS = st.sampled_from(["assistant", "user", "tool_use", "tool_result", "function_call", "result"])
anything = st.recursive(
    st.none() | st.floats() | st.text(max_size=3) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)


@given(st.sampled_from(KEYS), anything, st.sampled_from([*SHAPES["tools"], *SHAPES["responses"], *CLAUDE]))
def test_any_value_anywhere_is_read_or_passed_over(key, value, message):
    assert mini([*SHAPES["tools"], message | {key: value}]).steps
    assert read_trajectory("\n".join(map(json.dumps, [*CLAUDE, message | {key: value}])).encode()).steps


def test_the_official_runs_trajectory(unpacked):
    found = read_trajectory((unpacked / SEQTK / f"{SEQTK}.traj.json").read_bytes())
    assert (len(found.steps), found.calls, found.exit_status) == (46, 46, "Submitted")
    assert all(step.actions[0].output is not None for step in found.steps[:-1])


def with_value_changed(document, value, choose):
    """Returns a copy of a JSON document in which one value, at any depth, is replaced."""
    if not document or not isinstance(document, dict | list) or choose(st.integers(0, 5)) == 5:
        return value
    changed = document.copy()
    key = choose(st.sampled_from(list(document) if isinstance(document, dict) else range(len(document))))
    changed[key] = with_value_changed(document[key], value, choose)
    return changed


@given(st.sampled_from([EXEC, ROLLOUT, [ATIF]]), anything, st.data())
def test_a_changed_value_in_the_other_formats_is_read_or_refused(lines, value, choices):
    index = choices.draw(st.integers(0, len(lines) - 1))
    changed = [*lines[:index], with_value_changed(lines[index], value, choices.draw), *lines[index + 1 :]]
    with suppress(LeaderboardError):
        steps = read_trajectory("\n".join(map(json.dumps, changed)).encode()).steps
        assert [step.number for step in steps] == list(range(1, len(steps) + 1))


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "is empty"), (b'{"messages": [{"role"', "is cut off"), (b'{"a": 1}\n{"a": 2}', "does not read")],
)
def test_an_unreadable_file_says_why(content, reason):
    with pytest.raises(LeaderboardError, match=reason):
        read_trajectory(content)


def test_messages_past_the_limit_are_said_to_be_left_out(monkeypatch):
    monkeypatch.setattr(builder, "MAX_MESSAGES", 3)
    trajectory = mini(SHAPES["tools"] * 2)
    assert (len(trajectory.steps), trajectory.omissions) == (1, ["Only the first 3 messages were read."])


def test_the_time_is_unknown_if_the_last_messages_are_left_out(monkeypatch):
    messages = [{"role": "assistant", "extra": {"timestamp": timestamp}} for timestamp in (10, 20, 900)]
    assert mini(messages).seconds == 890
    monkeypatch.setattr(builder, "MAX_MESSAGES", 2)
    assert mini(messages).seconds is None


def test_a_time_out_fails_with_the_code_in_extra():
    extra = {"returncode": -1, "exception_type": "TimeoutExpired"}
    answer = {"role": "tool", "tool_call_id": "1", "content": "<exception>Slow</exception>", "extra": extra}
    [action] = mini([SHAPES["tools"][0], answer]).steps[0].actions
    assert (action.failed, action.timed_out, action.exit_code) == (True, True, -1)


def test_processes_in_one_log_add_up_but_a_running_total_does_not():
    results = [("a", 1.0), ("a", 3.0), ("b", 0.5)]
    lines = [CLAUDE[-1] | {"session_id": session, "total_cost_usd": cost} for session, cost in results]
    trajectory = read_trajectory("\n".join(map(json.dumps, lines)).encode())
    assert (trajectory.cost, trajectory.calls) == (3.5, 3)


def test_the_real_case_of_two_processes(data):
    trajectory = read_trajectory((data / "cases/two-processes/run" / GRON / "claude.jsonl").read_bytes())
    assert (trajectory.cost, trajectory.calls) == (9.5, 3)
    assert [step.number for step in trajectory.steps if step.delegated] == [2]


def test_all_the_official_runs_trajectories(data):
    by_task = {}
    with tarfile.open(data / "gpt-5-5-high-trajectories.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            by_task[member.name] = read_trajectory(archive.extractfile(member).read())
    actions = [(task, action) for task in by_task for step in by_task[task].steps for action in step.actions]
    assert (len(by_task), len(actions)) == (98, 4012)
    assert median(trajectory.calls for trajectory in by_task.values()) == 40.5
    assert round(median(trajectory.seconds for trajectory in by_task.values()) / 60, 2) == 8.62
    assert {trajectory.exit_status for trajectory in by_task.values()} == {"Submitted"}

    time_outs = [(task, action) for task, action in actions if action.timed_out]
    assert (len(time_outs), len(dict(time_outs))) == (48, 21)
    assert {(action.failed, action.exit_code) for _, action in time_outs} == {(True, -1)}
    [entr] = [trajectory for task, trajectory in by_task.items() if "__entr." in task]
    assert any(action.timed_out for action in entr.steps[7].actions)
