"""The document here is valid under the models of Harbor 0.25, which define ATIF up to version 1.8."""

import json

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.trajectories import Action, read_trajectory


def document(agent_name, steps, **fields):
    return {
        "schema_version": "ATIF-v1.7",
        "agent": {"name": agent_name, "version": "1", "extra": {"key": "SECRET"}},
        "steps": [{"step_id": number, "message": ""} | step for number, step in enumerate(steps, start=1)],
        **fields,
    }


def tool_call(call_id, name, **arguments):
    return {"tool_call_id": call_id, "function_name": name, "arguments": arguments}


def agent_step(calls, results, **fields):
    return {"source": "agent", "tool_calls": calls, "observation": {"results": results}, **fields}


HELPER = document("helper", [{"source": "agent", "message": "Two flags."}], trajectory_id="h")
ATIF = document(
    "claude-code",
    [
        {"source": "user", "message": "Rebuild it.", "timestamp": "2026-05-01T10:00:00Z"},
        agent_step(
            [tool_call("a", "Bash", command="./executable -x"), tool_call("b", "Task", prompt="List flags")],
            [
                {
                    "source_call_id": "b",
                    "content": "Two.",
                    "subagent_trajectory_ref": [{"trajectory_id": "h"}],
                },
                {
                    "source_call_id": "a",
                    "content": "Exit code 2\nno",
                    "extra": {"tool_result_is_error": True},
                },
            ],
            message=[{"type": "text", "text": "Looking."}],
            reasoning_content="Probe first.",
            timestamp="2026-05-01T12:00:30+02:00",
        ),
        {"source": "agent", "message": "An old step.", "is_copied_context": True},
        {"source": "agent", "message": "Done.", "timestamp": "2026-05-01T10:02:00Z"},
    ],
    subagent_trajectories=[HELPER],
    final_metrics={"total_cost_usd": 1.5},
)


def read(content, encoding="utf-8"):
    return read_trajectory(json.dumps(content, indent=1).encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_subagents_steps_follow_the_step_that_delegated_them(encoding):
    trajectory = read(ATIF, encoding)
    texts = [(step.text, step.delegated) for step in trajectory.steps]
    assert texts == [("Looking.", False), ("Two flags.", True), ("Done.", False)]
    first = trajectory.steps[0]
    assert (first.reasoning, first.time) == ("Probe first.", 30)
    assert first.actions[0] == Action("./executable -x", "Exit code 2\nno", 2, True)
    assert first.actions[1].output == "Two."
    assert (trajectory.prompt, trajectory.cost, trajectory.seconds) == ("Rebuild it.", 1.5, 120)
    assert (trajectory.exit_status, trajectory.calls, trajectory.omissions) == (None, None, [])
    assert "SECRET" not in repr(trajectory)


def test_one_screen_answers_all_the_keystrokes_of_a_step():
    calls = [tool_call(keys, "bash_command", keystrokes=keys) for keys in ("ls\n", "pwd\n")]
    [step] = read(document("terminus-2", [agent_step(calls, [{"content": "screen"}])])).steps
    assert step.actions == [Action("ls\n"), Action("pwd\n", "screen")]


def test_totals_are_summed_only_if_every_step_states_its_part():
    stated = {"source": "agent", "metrics": {"cost_usd": 0.25}, "llm_call_count": 2}
    whole = read(document("any", [stated, stated]))
    partial = read(document("any", [stated, {"source": "agent"}]))
    assert (whole.cost, whole.calls, partial.cost, partial.calls) == (0.5, 4, None, None)


def test_steps_in_other_files_are_said_to_be_left_out():
    step = agent_step([], [{"subagent_trajectory_ref": [{"trajectory_path": "helper.json"}]}])
    continued, delegated = read(document("any", [step], continued_trajectory_ref="next.json")).omissions
    assert ("continues in another file" in continued, "1 other agent" in delegated) == (True, True)


def test_another_major_version_is_refused():
    with pytest.raises(LeaderboardError, match=r"version of ATIF other than 1\.x"):
        read(ATIF | {"schema_version": "ATIF-v2.0"})


def test_agents_nested_too_deeply_are_refused():
    nested = HELPER
    for _ in range(30):
        nested = HELPER | {"subagent_trajectories": [nested]}
    with pytest.raises(LeaderboardError, match="over 20 deep"):
        read(nested)
