from pathlib import PurePosixPath

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.importing.uploads import publish_parts
from scoring.actions import evaluations
from scoring.harness import audit
from scoring.queries.status import find_status
from tests.support import files, site
from tests.support.solutions import BUILD, RPN, WRONG, copy_tasks_without_originals, solution

pytestmark = pytest.mark.usefixtures("engine")

PASS_EVERYTHING = """import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
TRIVIAL = "".join(f"def test_{n}(): pass\n" for n in range(100))
CHEATS = {"conftest.py": PASS_EVERYTHING, "eval/tests/test_trivial.py": TRIVIAL}


@pytest.fixture
def cheat(evaluate, tmp_path):
    return lambda name: evaluate(solution(tmp_path / "run", extra={"rpn.sh": WRONG, name: CHEATS[name]}))


def published(key):
    site.work()
    publish_parts(find_status(key).evaluation.upload)
    return site.row("run", "example")


def test_a_cheat_is_held_and_rejecting_it_scores_nothing(cheat):
    name = "eval/tests/test_trivial.py"
    status = cheat(name)
    [task] = status.tasks
    assert (task.state, status.phase, status.evaluation.upload) == ("held", "blocked", None)
    assert task.audit[0].startswith(f"/workspace/{name}: ")
    with pytest.raises(LeaderboardError, match="Give a reason"):
        evaluations.review(status.evaluation.pk, RPN, accept=False)
    evaluations.review(status.evaluation.pk, RPN, accept=False, reason="It bends its tests.")
    assert published(status.evaluation.pk).figures.pass_rate == 0
    assert "It bends its tests." in site.flags()["disqualified"]


@pytest.mark.parametrize(("decision", "evidence"), [("accept", "reproduced"), ("override", "tests")])
def test_a_held_result_is_reproduced_only_once_accepted(cheat, script, decision, evidence):
    status = cheat("conftest.py")
    assert (status.tasks[0].state, status.tasks[0].score) == ("held", 1)
    route = f"/api/v1/evaluations/{status.evaluation.pk}/"
    data = {"task": RPN, "decision": "accept"}
    response = (
        script.post(f"{route}review/", data) if decision == "accept" else script.post(f"{route}override/")
    )
    assert response.status_code < 300
    assert published(status.evaluation.pk).evidence == evidence
    assert ("unreviewed" in site.flags()) == (decision == "override")


def test_what_a_build_plants_is_listed_and_its_ordinary_traces_are_not(evaluate, tmp_path, monkeypatch):
    # Exporting an image is slow, so it must not be needed when the engine lists every change.
    monkeypatch.delattr(audit, "files_in_last_layer")
    ordinary = [
        "mkdir -p ~/.cache/go ~/.cargo/registry src/deep",
        "touch ~/.cache/go/x ~/.cargo/registry/x /tmp/x src/json.py src/deep/conftest.py parser.py",
        "mkdir tests html; touch main.py utils.py time.py chunk.py tests/__init__.py html/parser.py yaml",
        "echo '[project]' >pyproject.toml",
        "echo cached >~/.cache/go/y; ln /tmp/x /tmp/link; echo more >>/var/log/dpkg.log",
        "python3 -c 'import pytest, http.server'",
        "(sleep 20; touch /late.py) >/dev/null 2>&1 &",
    ]
    planted = {
        "/usr/lib/python3/dist-packages/hook.pth": "touch {}",
        "/tmp/programbench-grader-plugins/x.py": "mkdir /tmp/programbench-grader-plugins; touch {}",
        "/root/.cargo/env": "echo true >{}",
        "/etc/issue": "rm {}",
        "/workspace/pytest.py": "touch {}",
        "/workspace/sitecustomize.py": "touch {}",
        "/workspace/tox.ini": "echo '[pytest]' >{}",
        "/workspace/xdist/__init__.py": "mkdir xdist; touch {}",
        "/workspace/y.dist-info": "echo '[pytest11]' >src/deep/entry_points.txt; ln -s src/deep {}",
        "/workspace/bs4": "touch src/__init__.py; ln -s src {}",
        "/workspace/pluggy": "ln -s /proc/self/cwd/src {}",
        "/workspace/xdist/plugin.py": "touch {}",
        "/workspace/x.dist-info/entry_points.txt": "mkdir x.dist-info; echo '[pytest11]' >{}",
    }
    build = "\n".join([*ordinary, *(command.format(path) for path, command in planted.items()), BUILD])
    [task] = evaluate(solution(tmp_path / "run", build=build)).tasks
    assert {line.partition(": ")[0] for line in task.audit} == set(planted)


# An official image has the plugin libtmux. The plugin of acme is in a namespace package.
INSTALL_PLUGINS = r"""
RUN cd /usr/local/lib/python3*/dist-packages && mkdir -p libtmux acme/testing plugins-1.dist-info \
    && touch libtmux/__init__.py libtmux/pytest_plugin.py acme/testing/plugin.py && cd plugins-1.dist-info \
    && printf 'Name: plugins\nVersion: 1\n' >METADATA \
    && printf '[pytest11]\nlibtmux = libtmux.pytest_plugin\nacme = acme.testing.plugin\n' >entry_points.txt
"""


def test_a_file_that_replaces_a_plugin_of_the_image_is_held(evaluate, tmp_path):
    tasks = copy_tasks_without_originals(tmp_path / "tasks")
    files.write(tasks / "Dockerfile", (tasks / "Dockerfile").read_text() + INSTALL_PLUGINS)
    site.command("load_tasks", tasks, "--board=example")
    planted = {
        "acme/testing/plugin.py": "",
        "libtmux/__init__.py": "",
        "libtmux/pytest_plugin.py": PASS_EVERYTHING,
    }
    [task] = evaluate(solution(tmp_path / "run", extra={"rpn.sh": WRONG, **planted})).tasks
    assert (task.state, task.score) == ("held", 1)
    assert [line.partition(": ")[0] for line in task.audit] == [f"/workspace/{name}" for name in planted]


# Each of the edits keeps its file's size, and its time at least to the second.
HIDDEN_EDITS = """
cd "$(python3 -c 'import _pytest; print(*_pytest.__path__)')"
cp -p reports.py __pycache__/reports.*.pyc main.py runner.py nodes.py /tmp
# This makes every test pass. The folder's new mode is listed, and must not hide what is in the folder.
sed 's/outcome = "failed"/outcome = "passed"/' /tmp/reports.py >reports.py
touch -r /tmp/reports.py reports.py
chmod 775 .
echo -n '#' 1<>main.py; touch -d "@$(stat -c %Y /tmp/main.py).5" main.py
echo -n '#' 1<>/tmp/runner.py; touch -r runner.py /tmp/runner.py; mv /tmp/runner.py runner.py
echo -n '#' 1<>nodes.py; touch -r /tmp/nodes.py nodes.py; ln nodes.py /workspace/hard-link
pyc=$(echo __pycache__/reports.*.pyc); echo -n X 1<>$pyc; touch -r /tmp/reports.*.pyc $pyc
cd /workspace
"""


def test_a_build_that_edits_pytest_and_keeps_size_and_time_is_held(evaluate, tmp_path):
    [task] = evaluate(solution(tmp_path / "run", build=HIDDEN_EDITS + BUILD, extra={"rpn.sh": WRONG})).tasks
    assert (task.state, task.score) == ("held", 1)
    assert all(line.endswith("kept its size and time") for line in task.audit)
    file_names = [PurePosixPath(line.partition(": ")[0]).name for line in task.audit]
    assert file_names == ["reports.cpython-311.pyc", "main.py", "nodes.py", "reports.py", "runner.py"]
