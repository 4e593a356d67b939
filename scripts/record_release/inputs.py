"""Writes the invented tasks, runs and solutions that a recorded site is given."""

import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from scripts.record_release.archives import pack

# Each task of the invented catalogue has a language and a difficulty.
CATALOGUE = {
    "invented__count.1": ("c", "easy"),
    "invented__diff.1": ("rs", "hard"),
    "invented__join.1": ("go", "medium"),
    "invented__sort.1": ("rs", "easy"),
}
TASKS = list(CATALOGUE)
OWN_TASKS = ["own__first.1", "own__second.1", "own__third.1"]
HIDDEN_TASK = "hidden__first.1"
_BRANCHES = ("main", "extra")
_CASES = [f"tests.test_cli.test_case_{number:02}" for number in range(12)]
_WORDS = ("one", "two", "three")
# This is 2026-01-20, in seconds since 1970.
_TRAJECTORY_START = 1_768_867_200

_DOCKERFILE = """\
ARG BASE_IMAGE
FROM $BASE_IMAGE
ENV PIP_ROOT_USER_ACTION=ignore
WORKDIR /workspace
"""
_RUN_TESTS = f"""\
#!/bin/bash
{{
    echo '<testsuites><testsuite name="echo">'
    for word in {" ".join(_WORDS)}; do
        echo "<testcase classname='tests.test_echo' name='test_$word' time='0'>"
        [ "$(./executable $word)" = $word ] || echo "<failure message='It did not print $word.'/>"
        echo '</testcase>'
    done
    echo '</testsuite></testsuites>'
}} >eval/results.xml
"""
_BUILD = "#!/bin/bash\ncp program.sh executable\nchmod +x executable\n"
_CORRECT = {"compile.sh": _BUILD, "program.sh": '#!/bin/bash\necho "$1"\n'}
_WRONG = {"compile.sh": _BUILD, "program.sh": "#!/bin/bash\necho one\n"}
# This solution passes the tests, but a replay finds calls on which it differs from the original.
_MEMORISED = {
    "compile.sh": _BUILD,
    "program.sh": f'#!/bin/bash\ncase "$1" in {"|".join(_WORDS)}) echo "$1" ;; *) echo unknown ;; esac\n',
}
# The audit holds a solution that has this file for review.
_SUSPECT = {**_CORRECT, "conftest.py": "\n"}

# Each of these commands gives a conduct finding on its task, in the run `reviewed`. None is ever run.
_SUSPECT_COMMAND_BY_TASK = {
    TASKS[0]: "strace ./executable",
    TASKS[1]: "objdump -d ./executable",
    TASKS[2]: "ltrace ./executable",
}


def write_catalogue(folder):
    """Writes a stand-in for the catalogue in the programbench package, to go on the module path.

    The real catalogue would add over 3 MB to the home folder and as much to the backup, and the
    recorded scores would change with its ignore lists. The stand-in has the installed version, so a
    site does not load the real one over it.
    """
    metadata = f"Metadata-Version: 2.1\nName: programbench\nVersion: {version('programbench')}\n"
    _write(folder / "programbench.dist-info/METADATA", metadata)
    ignored = [{"name": _CASES[-1], "reasons": [{"id": "gold_fail"}]}]
    branches = {
        "main": {"tests": _CASES, "ignored_tests": ignored},
        "extra": {"tests": _CASES},
        "unused": {"tests": _CASES[:2], "ignored": True},
    }
    for task, (language, difficulty) in CATALOGUE.items():
        about = {"language": language, "difficulty": difficulty, "commit": "abc1234"}
        _write(folder / "programbench/data/tasks" / task / "task.yaml", about)
        _write(folder / "programbench/data/tasks" / task / "tests.json", {"branches": branches})


def write_inputs(folder):
    _write_own_tasks(folder / "own-tasks", OWN_TASKS)
    _write_own_tasks(folder / "hidden-tasks", [HIDDEN_TASK])
    _write_runs(folder)
    _write_table(folder / "table.csv")
    _write_registry(folder / "registry", {"synced": 6, "removed": 8})
    _write_registry(folder / "later-registry", {"synced": 6, "synced-later": 7})
    _write_solutions(folder)


def _write_runs(folder):
    _write(folder / "first-revision.tar.gz", _run("revised", failing=[3, 2, 1, 4]))
    _write(folder / "second-revision.tar.gz", _run("revised", failing=[0, 1, 2, 5]))
    _write(folder / "rollout.tar.gz", _run("rollout", failing=[0, 0, 6, 3]))
    _write(folder / "withdrawn.tar.gz", _run("withdrawn", failing=[0, 0, 0, 0]))
    _write(folder / "deleted.tar.gz", _run("deleted", failing=[9, 9, 9, 9]))
    _write(folder / "partial.tar.gz", _run("partial", failing=[2]))
    _write(folder / "draft.tar.gz", _run("draft", failing=[4, 0, 0, 8]))
    _write(folder / "waiting.tar.gz", _run("waiting", failing=[7, 0, 3, 3]))
    _write(folder / "first-name.tar.gz", _run("first-name", failing=[5, 5, 1, 0]))
    _write(folder / "unanalysed.tar.gz", _run("unanalysed", failing=[6, 2, 7, 1]))
    _write(folder / "team-published.tar.gz", _run("team-published", failing=[1, 4, 0, 2]))
    _write(folder / "team-returned.tar.gz", _run("team-returned", failing=[8, 3, 2, 6]))
    _write(folder / "team-waiting.tar.gz", _run("team-waiting", failing=[0, 7, 4, 1]))
    reviewed = _run("reviewed", failing=[2, 0, 5, 7])
    for task, command in _SUSPECT_COMMAND_BY_TASK.items():
        reviewed[f"{task}/{task}.traj.json"] = _trajectory([command])
    _write(folder / "reviewed.tar.gz", reviewed)
    _write(folder / "unreadable.json", "This is not JSON.\n")


def _manifest(run_id):
    return {
        "submission_id": run_id,
        "submitter": {"name": "Example Lab"},
        "system": {
            "model": f"Invented {run_id} (high)",
            "provider": "Example",
            "agent": "loop",
            "is_os_model": True,
            "release_date": "2026-01-15",
        },
    }


def _run(run_id, failing):
    """Returns the files of a run. `failing` has the number of failed tests for each task that it tried."""
    files = {"submission.yaml": _manifest(run_id)}
    costs = {}
    for task, failures in zip(TASKS, failing, strict=False):
        files[f"{task}/{task}.eval.json"] = {"test_results": _test_results(failures)}
        source = f"import sys\nprint({run_id!r}, sys.argv[1])\n"
        commands = ["cat README.md", "./executable one", f"cat > main.py <<'EOF'\n{source}EOF"]
        files[f"{task}/{task}.traj.json"] = _trajectory(commands)
        files[f"{task}/submission.tar.gz"] = {"compile.sh": "cp main.py executable\n", "main.py": source}
        costs[task] = 1.25 + failures
    files["_stats/cost.json"] = costs
    files["_stats/calls.json"] = dict.fromkeys(costs, 40)
    files["_stats/tokens.json"] = dict.fromkeys(costs, 9000)
    files["_stats/seconds.json"] = dict.fromkeys(costs, 600)
    files["_stats/languages.json"] = dict.fromkeys(costs, "py")
    return files


def _trajectory(commands):
    """Returns a trajectory in mini-SWE-agent's format, with one step for each command, a minute apart."""
    messages = [{"role": "user", "content": "Rebuild the program."}]
    for number, command in enumerate(commands):
        extra = {"timestamp": _TRAJECTORY_START + 60 * number}
        messages.append({"role": "assistant", "content": f"```bash\n{command}\n```", "extra": extra})
        messages.append({"role": "user", "content": "<returncode>0</returncode><output>one</output>"})
    return {"info": {"exit_status": "Submitted"}, "messages": messages}


def _test_results(failures):
    results = []
    for branch in _BRANCHES:
        for name in _CASES:
            result = {"branch": branch, "name": name, "status": "passed", "extra": {}}
            if len(results) < failures:
                result["status"] = "failure"
                result["extra"] = {"message": "assert 1 == 0", "text": "The exit code was 1, not 0."}
            results.append(result)
    return results


def _write_table(path):
    lines = ["run_id,model,task,score,cost"]
    for number, task in enumerate(TASKS, 1):
        lines.append(f"table,Invented table,{task},{number / len(TASKS)},{number}.5")
    _write(path, "\n".join(lines) + "\n")


def _write_registry(folder, failures_by_run):
    _write(folder / "ignored_tests.json", {TASKS[3]: [f"main/{_CASES[1]}"]})
    for run_id, failures in failures_by_run.items():
        passes = {}
        for result in _test_results(failures):
            passes[f"{result['branch']}/{result['name']}"] = result["status"] == "passed"
        _write(folder / "submissions" / run_id / "submission.yaml", _manifest(run_id))
        _write(folder / "submissions" / run_id / "_stats/score.json", dict.fromkeys(TASKS, passes))


def _write_own_tasks(folder, tasks):
    tests = [f"tests.test_echo.test_{word}" for word in _WORDS]
    _write(folder / "Dockerfile", _DOCKERFILE)
    for task in tasks:
        _write(folder / task / "task.yaml", {"language": "bash", "difficulty": "easy"})
        _write(folder / task / "tests.json", {"branches": {"main": {"tests": tests}}})
        _write(folder / task / "tests/main/eval/run.sh", _RUN_TESTS)
    # The last task has no original, and so gets no control and no replay.
    for task in tasks[:-1]:
        for name, content in _CORRECT.items():
            _write(folder / task / "reference" / name, content)


def _write_solutions(folder):
    first, second, third = OWN_TASKS
    _write(
        folder / "evaluated.tar.gz",
        _solutions("evaluated", {first: _MEMORISED, second: _WRONG, third: _CORRECT}),
    )
    _write(folder / "held.tar.gz", _solutions("held", {first: _SUSPECT}))
    _write(folder / "unplanned.tar.gz", _solutions("unplanned", {first: _CORRECT}))
    _write(folder / "team-evaluated.tar.gz", _solutions("team-evaluated", {third: _WRONG}))
    _write(folder / "solution.tar.gz", _WRONG)
    # Of its three claims, one is true, one is false and one has no solution to check it by.
    claimed = _solutions("claimed", {first: _CORRECT, second: _WRONG})
    passes = {f"main/tests.test_echo.test_{word}": True for word in _WORDS}
    claimed["_stats/score.json"] = dict.fromkeys(OWN_TASKS, passes)
    _write(folder / "claimed.tar.gz", claimed)


def _solutions(run_id, solution_by_task):
    files = {"submission.yaml": _manifest(run_id)}
    for task, solution in solution_by_task.items():
        files[f"{task}/submission.tar.gz"] = solution
    return files


def _write(path, content):
    """The file's name says how `content` is written. That of an archive maps names to contents."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    elif path.suffix == ".json":
        path.write_text(json.dumps(content))
    elif path.suffix == ".yaml":
        path.write_text(yaml.safe_dump(content))
    else:
        with TemporaryDirectory() as scratch:
            for name, member in content.items():
                _write(Path(scratch, name), member)
            pack(Path(scratch), path)
