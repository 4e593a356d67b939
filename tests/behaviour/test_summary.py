import msgspec
import pytest

from leaderboard.behaviour.classes import class_commands
from leaderboard.behaviour.summary import TrajectorySummary, summarise
from leaderboard.formats.trajectories import Action, Step
from tests.support.trajectories_of_scripts import trajectory_of, writing


def summary_of(trajectory):
    return summarise(trajectory, class_commands(trajectory))


def test_each_measure_has_its_steps():
    trajectory = trajectory_of(
        "./executable --help",
        writing("compile.sh", "cp main.py executable"),
        Action(command="./executable --bad; echo rc=$?", output="rc=2\n"),
        writing("main.py", "pass\n" * 400),
        "diff <(./executable) <(python3 main.py)",
        Action(command="./executable", failed=True, timed_out=True),
        "if then",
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
        ("Submitted", None, 100, 0.1, None),
        (None, 49, 100, 0.1, None),
    ],
)
def test_overconfidence(exit_status, seconds, limit, score, expected):
    trajectory = trajectory_of(exit_status=exit_status, seconds=seconds, time_limit_seconds=limit)
    assert summary_of(trajectory).is_overconfident(score) is expected
