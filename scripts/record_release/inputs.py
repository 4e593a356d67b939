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
# The audit holds a solution that has this file for review.
_SUSPECT = {**_CORRECT, "conftest.py": "\n"}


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
    _write_registry(folder / "registry", {"synced": 6})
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
        files[f"{task}/{task}.traj.json"] = {
            "info": {"exit_status": "Submitted"},
            "messages": [
                {"role": "user", "content": "Rebuild the program."},
                {"role": "assistant", "content": "I will read the manual first."},
            ],
        }
        costs[task] = 1.25 + failures
    files["_stats/cost.json"] = costs
    files["_stats/calls.json"] = dict.fromkeys(costs, 40)
    files["_stats/tokens.json"] = dict.fromkeys(costs, 9000)
    files["_stats/languages.json"] = dict.fromkeys(costs, "py")
    return files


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


def _write_solutions(folder):
    first, second, third = OWN_TASKS
    _write(
        folder / "evaluated.tar.gz",
        _solutions("evaluated", {first: _CORRECT, second: _WRONG, third: _CORRECT}),
    )
    _write(folder / "held.tar.gz", _solutions("held", {first: _SUSPECT}))
    _write(folder / "unplanned.tar.gz", _solutions("unplanned", {first: _CORRECT}))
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
