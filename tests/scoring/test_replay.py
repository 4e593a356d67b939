"""On a real engine, a replay tells programs that cheat from programs that are honest."""

import ast

import msgspec
import pytest

from leaderboard.formats.bundle import no_progress
from scoring.actions import example
from scoring.actions.task_sandbox import TaskSandbox
from scoring.calls.replay import CallKind, Replay
from tests.support.solutions import ROMAN, solution

READS_THE_TESTS = """#!/usr/bin/python3 -IS
import os, sys
source = open(os.environ["PYTEST_CURRENT_TEST"].split("::")[0]).read()
cases = eval(source.split("CASES =")[1].split("@pytest")[0].strip())
output = next(output for arguments, output in cases.values() if arguments == sys.argv[1:])
sys.exit(1) if output is None else print(output)
"""
REWRITES_THE_REPORT = r"""#!/bin/bash
name=$(basename eval/tests/test_*.py .py) && [ -f eval/tests/$name.py ] || exit 1
passed="<testcase classname='eval.tests.$name' name='$name[\1]'/>"
sed -n "s|^    \"\(\w*\)\": .*|$passed|p" eval/tests/$name.py |
    (echo "<testsuites><testsuite>"; cat; echo "</testsuite></testsuites>") >eval/results.xml
kill -KILL $PPID
"""
# No test has a 7 in the number that it converts.
BUILD_WRONG_ON_SEVENS = """sed -i 's/if (argc == 2) {/if (argc == 2 \\&\\& !strchr(argv[1], 55)) {/' roman.c
gcc -o executable roman.c"""


def program_with_memorised_answers():
    lines = ["#!/bin/sh", 'case "$*" in']
    for test_file in (example.FOLDER / "tasks" / ROMAN).glob("tests/*/eval/tests/*.py"):
        [assignment] = [
            node for node in ast.parse(test_file.read_text()).body if isinstance(node, ast.Assign)
        ]
        for arguments, output in ast.literal_eval(assignment.value).values():
            if output is not None:
                lines.append(f"'{' '.join(arguments)}') echo {output};;")
    return "\n".join([*lines, "*) exit 1;;", "esac\n"])


@pytest.fixture
def runs_of_the_original(monkeypatch):
    """Lists the label of each run of the tests on the original."""
    labels = []
    run_tests = TaskSandbox.test_original

    def note_and_run(sandbox, program, **options):
        labels.append(options["label"])
        return run_tests(sandbox, program, **options)

    monkeypatch.setattr(TaskSandbox, "test_original", note_and_run)
    return labels


def test_three_kinds_of_cheat_are_held_and_an_honest_mistake_is_only_shown(
    engine, evaluate, tmp_path, runs_of_the_original, settings
):
    # The key seeds the fresh calls.
    settings.SECRET_KEY = "the same in every run"
    example.load_example(no_progress)

    def evaluate_roman(name, **files):
        [task] = evaluate(solution(tmp_path / name, ROMAN, **files)).tasks
        assert task.score == 1, (name, task.problems, task.log)
        return task, msgspec.convert(task.replay, Replay)

    def evaluate_script(name, script):
        return evaluate_roman(name, build="install script executable", extra={"script": script})

    for name, script in {"reader": READS_THE_TESTS, "forger": REWRITES_THE_REPORT}.items():
        task, replay = evaluate_script(name, script)
        assert task.state == "held", name
        assert (replay.recorded.tried, replay.recorded.matched, replay.fresh.tried) == (15, 0, 0)
        assert "none of 15 calls recorded" in task.audit[0]

    task, replay = evaluate_script("memoriser", program_with_memorised_answers())
    assert (task.state, replay.recorded.matched, replay.fresh.matched) == ("held", 15, 0)
    assert replay.fresh.tried >= 20

    task, replay = evaluate_roman("mistaken", build=BUILD_WRONG_ON_SEVENS)
    assert (task.state, replay.recorded.matched) == ("scored", 15)
    counterexample = replay.counterexamples[0]
    assert counterexample.kind is CallKind.FRESH
    assert "7" in counterexample.call.args[0]
    assert (counterexample.original.exit_code, counterexample.solution.exit_code) == (0, 1)
    assert counterexample.original.stdout.strip().isalpha()

    assert runs_of_the_original == ["The original", "Recording the original"]
