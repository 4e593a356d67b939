import json

import msgspec
import pytest

from leaderboard.behaviour.classes import classify_commands
from leaderboard.behaviour.summary import TrajectorySummary, summarise
from leaderboard.formats.trajectories import Action, Step, read_trajectory
from tests.support.trajectories_of_scripts import trajectory_of, writing


def summary_of(trajectory):
    return summarise(trajectory, classify_commands(trajectory))


def test_each_measure_has_its_steps():
    trajectory = trajectory_of(
        "./executable --help",
        writing("compile.sh", "cp main.py executable"),
        Action(command="./executable --bad; echo rc=$?", output="rc=2\n"),
        writing("main.py", "pass\n" * 400),
        "diff <(./executable) <(python3 main.py)",
        Action(command="./executable", failed=True, timed_out=True),
        "if then",
        records_time_outs=True,
        records_format_errors=True,
    )
    trajectory.steps.append(Step(number=8, format_error=True))
    summary = summary_of(trajectory)
    assert summary.probe_steps == [1, 3, 5, 6]
    assert (summary.first_large_write_step, summary.early_probe_steps) == (4, [1, 3])
    assert (summary.refused_probe_steps, summary.comparing_steps) == ([3], [5])
    assert (summary.timed_out_steps, summary.format_error_steps) == ([6], [8])
    assert summary.partly_parsed_steps == [7]
    assert sum(summary.commands_by_class.values()) == summary.command_count == 7
    assert msgspec.json.decode(msgspec.json.encode(summary), type=TrajectorySummary) == summary


def test_without_a_large_write_the_early_probes_are_unknown():
    assert summary_of(trajectory_of("./executable")).early_probe_steps is None


def summary_of_file(*documents):
    return summary_of(read_trajectory("\n".join(map(json.dumps, documents)).encode()))


def atif_by(agent_name):
    return {"schema_version": "ATIF-v1.7", "agent": {"name": agent_name}, "steps": [{"source": "agent"}]}


def codex_item(**item):
    return {"type": "item.completed", "item": item}


@pytest.mark.parametrize(
    ("document", "time_outs", "format_errors"),
    [
        ({"messages": [{"role": "assistant", "content": "Done."}]}, [], []),
        ({"type": "assistant", "message": {"content": "Done."}}, [], None),
        ({"type": "response_item", "payload": {"type": "message", "role": "assistant"}}, [], None),
        (codex_item(type="agent_message", text="Done."), [], None),
        (atif_by("codex"), [], None),
        (atif_by("terminus-2"), None, None),
    ],
)
def test_trouble_that_a_format_does_not_record_is_unknown(document, time_outs, format_errors):
    summary = summary_of_file(document)
    assert (summary.timed_out_steps, summary.format_error_steps) == (time_outs, format_errors)


@pytest.mark.parametrize(("patched_path", "early_probe_steps"), [("main.py", None), ("/tmp/input", [1])])
def test_a_patch_of_unknown_size_may_be_the_first_large_write(patched_path, early_probe_steps):
    summary = summary_of_file(
        codex_item(id="1", type="command_execution", command="./executable"),
        codex_item(id="2", type="file_change", changes=[{"path": patched_path, "kind": "add"}]),
        codex_item(id="3", type="command_execution", command=writing("more.py", "pass\n" * 400)),
    )
    assert summary.early_probe_steps == early_probe_steps


@pytest.mark.parametrize(
    ("script", "output", "failed", "is_refused"),
    [
        ("./executable -x", "", True, True),
        ("./executable | grep x", "", True, False),
        ("./executable", "EXIT:1", False, True),
        ("./executable", "rc=0\nstatus=124\nsrc=1\nstatus: 200\nunicode 1", False, False),
    ],
)
def test_a_refusal(script, output, failed, is_refused):
    summary = summary_of(trajectory_of(Action(command=script, output=output, failed=failed)))
    assert bool(summary.refused_probe_steps) is is_refused


@pytest.mark.parametrize(
    ("exit_status", "seconds", "limit", "score", "expected"),
    [
        ("Submitted", 49, 100, 0.49, True),
        ("Submitted", 50, 100, 0.49, False),
        ("Submitted", 49, 100, 0.5, False),
        ("LimitsExceeded", 49, 100, 0.1, False),
        ("Submitted", 49, None, 0.1, None),
        ("Submitted", 49, None, 0.9, None),
        ("Submitted", None, 100, 0.1, None),
        (None, 49, 100, 0.1, None),
    ],
)
def test_overconfidence(exit_status, seconds, limit, score, expected):
    trajectory = trajectory_of(exit_status=exit_status, seconds=seconds, time_limit_seconds=limit)
    assert summary_of(trajectory).is_overconfident(score) is expected
