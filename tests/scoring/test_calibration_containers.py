"""A calibration that fails or is interrupted on a real engine says why, and leaves nothing behind."""

import shutil
import signal
from contextlib import closing

import pytest
from django.core.management import CommandError

from leaderboard.models import Job, Task
from scoring.actions import example
from scoring.actions.cleanup import live_leases
from scoring.actions.connection import connect
from scoring.harness.environment import ConfinedEnvironment
from tests.support import files, site, solutions

TASK = "own__task.1"
# An evaluation would refuse this many results from a branch of which it expects no test.
WRITE_MANY_RESULTS = """#!/bin/bash
cd eval
echo "<testsuites><testsuite>" '<testcase name="t'{0..10000}'"/>' "</testsuite></testsuites>" >results.xml
"""


@pytest.fixture
def task(tmp_path):
    """A task with the example tasks' image, whose original builds and whose run.sh writes no JUnit XML."""
    folder = tmp_path / "own" / TASK
    files.write(folder / "task.yaml", {"language": "bash"})
    files.write(folder / "reference/compile.sh", "#!/bin/sh\ncp /bin/true executable\n")
    files.write(folder / "tests/silent/eval/run.sh", "#!/bin/sh\necho 3 passed\n")
    shutil.copy(example.FOLDER / "tasks/Dockerfile", folder.parent)
    yield folder
    assert not (folder / "tests.json").exists()
    assert not Task.objects.filter(pk=TASK).exists()
    assert not Job.objects.exists()


def test_a_run_sh_without_junit_xml_is_told_what_to_add(engine, task):
    files.write(task / "tests/large/eval/run.sh", WRITE_MANY_RESULTS)
    with pytest.raises(CommandError) as raised:
        site.command("load_tasks", task.parent, "--calibrate")
    message = str(raised.value)
    assert message.startswith(f"{TASK}: The branch silent left no JUnit XML in eval/results.xml.")
    assert "add --junitxml=eval/results.xml" in message
    assert message.endswith("3 passed")


def test_a_sweep_spares_the_containers_and_sigterm_removes_them(engine, identity, task, monkeypatch):
    left_by_sweep = []

    def sweep_and_terminate(environment, command, **options):
        with closing(connect()) as workers_engine:
            workers_engine.sweep(live_leases)
        left_by_sweep.extend(container["State"] for container in solutions.leftovers(identity))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(ConfinedEnvironment, "execute", sweep_and_terminate)
    with pytest.raises(KeyboardInterrupt):
        site.command("load_tasks", task.parent, "--calibrate")
    assert left_by_sweep == ["running"]
