"""The commands, the forms and the API replay unless told not to, and the commands print what was found."""

import pytest

from scoring.actions import connection, running
from scoring.calls.replay import NoReplay, Replay
from scoring.models import Evaluation, TaskEvaluation
from tests.support import files, site, trials
from tests.support.forms import Tab
from tests.support.solutions import RPN, solution

pytestmark = pytest.mark.usefixtures("pack")


@pytest.fixture
def run_folder(tmp_path):
    """Returns the folder of a published run, which has its solution."""
    folder = solution(tmp_path / "run")
    files.write(folder / "_stats/score.json", {RPN: dict.fromkeys(trials.example_tests(RPN), True)})
    site.imported(folder, board="example")
    return folder


@pytest.fixture
def stored_results_for_an_engine(monkeypatch, tmp_path):
    def evaluate_task(lease, key):
        task = TaskEvaluation.objects.get(pk=key)
        replay = trials.REPLAYED if task.evaluation.replay else Replay(skipped=NoReplay.TURNED_OFF)
        trials.finish_task(task, tmp_path, replay=replay)

    monkeypatch.setattr(connection, "engine_problem", lambda: None)
    monkeypatch.setattr(running, "evaluate_task", evaluate_task)


def choices():
    return list(Evaluation.objects.order_by("pk").values_list("replay", flat=True))


@pytest.mark.usefixtures("stored_results_for_an_engine")
@pytest.mark.parametrize("command", ["evaluate", "verify"])
def test_the_commands(run_folder, command):
    subject = run_folder if command == "evaluate" else "run"
    output = site.command(command, subject)
    assert "The original program passes all 22 counted tests here." in output
    assert "19 of 20 recorded calls and 37 of 40 fresh calls" in output
    assert r"""A counterexample: ./executable 'first one', on the input "1 2 +\n" """.strip() in output
    assert r'The solution: Exit code 3. Output "wrong\n"' in output
    assert "Replay was turned off" in site.command(command, subject, "--no-replay")
    assert choices() == [True, False]


def test_the_api(run_folder, script):
    archive = files.packed(run_folder)
    for choice, expected in (({}, True), ({"replay": "false"}, False)):
        with archive.open("rb") as file:
            for subject in ({"file": file}, {"run": "run"}):
                assert script.post("/api/v1/evaluations/", subject | choice).json()["replay"] is expected
    assert choices() == [True, True, False, False]


@pytest.mark.usefixtures("stored_results_for_an_engine")
def test_the_forms(run_folder, admin_client, monkeypatch):
    monkeypatch.setattr("scoring.web.evaluations.engine_problem", lambda: None)
    archive = files.packed(run_folder)
    for ticked in (None, "on"):
        Tab.open(admin_client, "/manage/runs/run/verify/").click("Verify", no_replay=ticked)
        form = Tab.open(admin_client, "/evaluations/")
        assert "Skip the replay" in form.text
        with archive.open("rb") as file:
            started = form.click("Evaluate", file=file, no_replay=ticked)
        assert ("no replay" in started.text) is bool(ticked)
    assert choices() == [True, True, False, False]
