import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.formats.trajectories import Action, Step, read_trajectory
from tests.support import files, site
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


def test_any_other_format_is_only_a_download_for_staff(tmp_path, page, api):
    files.write(files.run_folder(tmp_path / "run", score={GRON: 1}) / GRON / "trajectory.txt", "SECRET")
    site.imported(tmp_path / "run")
    html = page(f"/runs/run/tasks/{GRON}/trajectory/")
    assert ("Staff can download it" in html, "SECRET" in html) == (True, False)
    api(f"runs/run/results/{SEQTK}/trajectory/", 404)
