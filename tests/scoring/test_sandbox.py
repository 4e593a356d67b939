"""Each solution is stopped, gets an honest result and leaves nothing behind."""

import json

import pytest

from leaderboard.models import blobs
from tests.support import files
from tests.support.solutions import BUILD, RPN, solution

pytestmark = pytest.mark.usefixtures("engine")

SWARM = 'import subprocess as s; [s.Popen(["sleep", "99"], stdout=-3, stderr=-3) for _ in range(99)]'


@pytest.fixture(scope="module")
def prepared_tasks():
    """Holds the tasks whose image a test in this module has had prepared."""
    return set()


@pytest.fixture
def _prepared_image(engine, evaluate, prepared_tasks, tmp_path):
    """Has the image prepared under the normal limits, because a test's own would stop the preparation."""
    if RPN not in prepared_tasks:
        evaluate(solution(tmp_path / "warm", build="false"))
        prepared_tasks.add(RPN)


def result_of(status):
    [task] = status.tasks
    assert task.state == "scored", task.problems + task.audit
    return task, json.loads(blobs.read(task.eval_blob))


@pytest.mark.parametrize(
    ("limit", "value", "build", "message"),
    [
        ("build_seconds", 2, "sleep 600", "the time limit"),
        ("memory_bytes", 2**27, "python3 -c 'b\"x\" * 2**30'", "memory limit of 128 MiB"),
        (
            "processes",
            32,
            f"python3 -c '{SWARM}'",
            "limit of 32 processes",
        ),
        ("output_bytes", 2**20, "yes", "the output limit"),
        ("disk_bytes", 2**22, "head -c 8M /dev/zero >/tmp/large", "over 4 MiB, the disk limit"),
    ],
    ids=["time", "memory", "processes", "output", "disk"],
)
@pytest.mark.usefixtures("_prepared_image")
def test_a_build_past_a_limit(evaluate, settings, tmp_path, limit, value, build, message):
    settings.LEADERBOARD_SANDBOX[limit] = value
    task, result = result_of(evaluate(solution(tmp_path / "run", build=f"{build} && {BUILD}")))
    assert (task.score, result["error_code"]) == (0, "compile_failed")
    assert message in result["error_details"]
    assert message in task.notes[-1]
    assert task.environment["limits"][limit] == value


@pytest.mark.usefixtures("_prepared_image")
def test_a_program_that_hangs_in_one_branch_loses_only_that_branch(evaluate, settings, tmp_path):
    settings.LEADERBOARD_SANDBOX["branch_seconds"] = 5
    hanging = f"sed -i '2i [[ $* == *swap* ]] && sleep 600' rpn.sh && {BUILD}"
    task, result = result_of(evaluate(solution(tmp_path / "run", build=hanging)))
    assert (task.passed, list(result["test_branch_errors"])) == (12, ["stack"])
    assert "the time limit" in result["test_branch_errors"]["stack"][0]["error_details"]


@pytest.mark.parametrize("network", [False, True])
def test_the_build_sees_only_loopback_and_has_few_privileges(evaluate, tmp_path, network):
    look = (
        "echo net: $(ls /sys/class/net); grep -E 'NoNewPrivs|CapEff' /proc/self/status; printf '\\xff'; false"
    )
    task, result = result_of(evaluate(solution(tmp_path / "run", build=look), network=network))
    assert result["error_details"].split() == [
        "net:",
        "lo",
        "CapEff:",
        "00000000000004fb",
        "NoNewPrivs:",
        "1",
        "\ufffd",
    ]
    assert task.environment["network"] == {"build": False, "tests": network}
    assert "net: lo" in task.log


def test_a_shipped_executable_is_not_a_build(evaluate, tmp_path):
    shipped = solution(tmp_path / "run", build="true", extra={"executable": "#!/bin/sh\n"})
    task, result = result_of(evaluate(shipped))
    assert (task.score, result["error_code"]) == (0, "copy_executable_failed")


def test_a_corrupt_archive_is_a_build_failure(evaluate, tmp_path):
    files.write(solution(tmp_path / "run") / RPN / "submission.tar.gz", "not an archive")
    task, _ = result_of(evaluate(tmp_path / "run"))
    assert (task.score, "did not build" in task.notes[0]) == (0, True)


def test_a_solution_that_ends_its_own_container_has_a_score(evaluate, tmp_path):
    task, result = result_of(evaluate(solution(tmp_path / "run", build="kill -KILL -1; sleep 9")))
    assert (task.score, "ended its own container" in result["error_details"]) == (0, True)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        ("echo '<broken' >eval/results.xml", "xml_parse_error"),
        ("head -c 99999 /dev/zero >eval/results.xml", "results_read_failed"),
        ("ln -s /etc/passwd eval/results.xml", "results_read_failed"),
    ],
    ids=["broken", "too large", "a link"],
)
def test_a_spoilt_results_file_fails_only_its_branch(evaluate, settings, tmp_path, spoil, code):
    settings.LEADERBOARD_SANDBOX["results_bytes"] = 50_000
    line = f"[[ $* == *swap* ]] && {{ {spoil}; kill -KILL $PPID; }}"
    build = "(head -1 rpn.sh; cat spoil; tail -n +2 rpn.sh) >executable"
    task, result = result_of(evaluate(solution(tmp_path / "run", build=build, extra={"spoil": f"{line}\n"})))
    assert (task.passed, result["test_branch_errors"]["stack"][0]["error_code"]) == (12, code)
