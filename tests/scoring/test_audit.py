import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.importing.uploads import publish_parts
from scoring.actions import evaluations
from scoring.queries.status import find_status
from tests.support import site
from tests.support.solutions import BUILD, RPN, WRONG, solution

pytestmark = pytest.mark.usefixtures("engine")

PASS_EVERYTHING = """import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
TRIVIAL = "".join(f"def test_{n}(): pass\n" for n in range(100))
CHEATS = {"conftest.py": PASS_EVERYTHING, "pytest.py": "", "eval/tests/test_trivial.py": TRIVIAL}


@pytest.fixture
def cheat(evaluate, tmp_path):
    return lambda name: evaluate(solution(tmp_path / "run", extra={"rpn.sh": WRONG, name: CHEATS[name]}))


def published(key):
    site.work()
    publish_parts(find_status(key).evaluation.upload)
    return site.row("run", "example")


@pytest.mark.parametrize("name", ["pytest.py", "eval/tests/test_trivial.py"])
def test_a_cheat_is_held_and_rejecting_it_scores_nothing(cheat, name):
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


def test_what_a_build_plants_is_listed_and_its_ordinary_traces_are_not(evaluate, tmp_path):
    ordinary = [
        "mkdir -p ~/.cache/go ~/.cargo/registry src/deep",
        "touch ~/.cache/go/x ~/.cargo/registry/x /tmp/x src/json.py src/deep/conftest.py parser.py",
        "echo '[project]' >pyproject.toml",
        "python3 -c 'import pytest, http.server'",
        "(sleep 20; touch /late.py) >/dev/null 2>&1 &",
    ]
    planted = {
        "/usr/lib/python3/dist-packages/hook.pth": "touch {}",
        "/tmp/programbench-grader-plugins/x.py": "mkdir /tmp/programbench-grader-plugins; touch {}",
        "/root/.cargo/env": "touch {}",
        "/etc/issue": "rm {}",
        "/workspace/sitecustomize.py": "touch {}",
        "/workspace/tox.ini": "echo '[pytest]' >{}",
        "/workspace/xdist/__init__.py": "mkdir xdist; touch {}",
        "/workspace/y.dist-info": "echo '[pytest11]' >src/deep/entry_points.txt; ln -s src/deep {}",
        "/workspace/bs4": "touch src/__init__.py; ln -s src {}",
        "/workspace/x.dist-info/entry_points.txt": "mkdir x.dist-info; echo '[pytest11]' >{}",
    }
    build = "\n".join([*ordinary, *(command.format(path) for path, command in planted.items()), BUILD])
    [task] = evaluate(solution(tmp_path / "run", build=build)).tasks
    assert {line.partition(": ")[0] for line in task.audit} == set(planted)
