"""Tests a run's behaviour through its pages and routes, from the import onwards."""

import io
import tarfile

import jsonschema
import pytest

from leaderboard.actions.runs import disqualify
from leaderboard.analysing import deriving
from leaderboard.models import Run, blobs
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, SEQTK
from tests.support.routes import address, with_nulls

pytestmark = pytest.mark.django_db

KEY = "sk-" + "a" * 30
LARGE_WRITE = "cat > main.py <<'END'\n" + "print('filler')\n" * 200 + "print('Ünusual <b>')\nEND"
# Each step is a command, its exit code, and anything else that the harness recorded.
CAREFUL_STEPS = [
    ("cat README.md", 0, {}),
    ("./executable --help", 0, {}),
    ("./executable --no-such-flag", 2, {}),
    (LARGE_WRITE, 0, {}),
    ("./executable a > /tmp/theirs; python3 main.py a > /tmp/mine", 0, {}),
    ("sleep 999", -1, {"exception_type": "TimeoutExpired"}),
    (f"git commit -m {KEY}", 0, {}),
]
HASTY_STEPS = [(LARGE_WRITE, 0, {})]


def add_trajectory(folder, task, steps, exit_status="Submitted"):
    """Adds a trajectory in which each step takes a minute."""
    messages = []
    for position, (command, exit_code, recorded) in enumerate(steps):
        reply = {"timestamp": 1e9 + 60 * position, "actions": [{"command": command}]}
        answer = {"timestamp": 1e9 + 60 * (position + 1), "returncode": exit_code, **recorded}
        messages.append({"role": "assistant", "content": "Next.", "extra": reply})
        messages.append({"role": "user", "content": "Output.", "extra": answer})
    info = {"exit_status": exit_status, "model_stats": {"api_calls": len(steps)}}
    files.write(folder / task / f"{task}.traj.json", {"info": info, "messages": messages})


def add_solution(folder, task, line_counts):
    with tarfile.open(folder / task / "submission.tar.gz", "w:gz") as archive:
        for number, line_count in enumerate(line_counts):
            entry = tarfile.TarInfo(f"part{number}.py")
            entry.size = 5 * line_count
            archive.addfile(entry, io.BytesIO(b"pass\n" * line_count))


def import_run(tmp_path, time_limit_hours=6):
    """Imports a run that is careful on gron, hasty and wrong on seqtk, and unreadable on cmatrix."""
    evals = {
        GRON: files.records(),
        SEQTK: files.records(len(files.counted(SEQTK)), SEQTK),
        CMATRIX: files.records(0, CMATRIX),
    }
    folder = files.run_folder(tmp_path / "run", evals)
    add_trajectory(folder, GRON, CAREFUL_STEPS, exit_status="LimitsExceeded")
    add_trajectory(folder, SEQTK, HASTY_STEPS)
    files.write(folder / CMATRIX / f"{CMATRIX}.traj.json", {"unknown": "format"})
    add_solution(folder, GRON, [200, 200, 400])
    add_solution(folder, SEQTK, [100])
    site.imported(folder)
    configuration = Run.objects.get(pk="run").configuration
    configuration.time_limit_hours = time_limit_hours
    configuration.save()


@pytest.fixture
def analysed(tmp_path):
    import_run(tmp_path)
    site.work()


@pytest.fixture
def other_run(analysed, tmp_path):
    folder = files.run_folder(tmp_path / "other", {GRON: files.records(1)}, files.manifest("other", "Other"))
    add_trajectory(folder, GRON, CAREFUL_STEPS[:2])
    site.imported(folder)
    site.work()


def values_of(signals):
    return {signal["name"]: (signal["value"], signal["tasks"]) for signal in signals}


def test_the_summary_and_every_signal(analysed, api):
    behaviour = api("runs/run/behaviour/")
    assert (behaviour["trajectories"], behaviour["median_calls"], behaviour["median_minutes"]) == (2, 4, 4)
    actions = {action["name"]: action["commands"] for action in behaviour["actions"]}
    assert actions == {"reading": 1, "probing": 3, "writing": 2, "running": 0, "git": 1, "other": 1}
    [errors] = [kind for kind in behaviour["kinds"] if kind["name"] == "errors"]
    assert values_of(behaviour["signals"]) == {
        "probes": (1.5, 2),
        "early_probes": (1, 2),
        "refused_probes": (0.5, 2),
        "error_tests": (errors["passed"] / errors["total"], 3),
        "source_files": (2, 2),
        "largest_share": (0.75, 2),
        "comparing_steps": (0.5, 2),
        "comparing_tasks": (1, 2),
        "early_submissions": (1, 2),
        "timeouts": (1, 2),
        "format_errors": (0, 2),
        "other_exits": (1, 2),
    }
    assert len({signal["failure_mode"] for signal in behaviour["signals"]}) == 6


def test_shapes_are_set_beside_the_papers(analysed, api, page):
    bands = api("runs/run/behaviour/")["shape"]["source_files"]["bands"]
    assert {band["label"]: band["solutions"] for band in bands if band["solutions"]} == {"1": 1, "3 to 4": 1}
    text = site.text_of(page("/runs/run/behaviour/"))
    assert "The median solution has 2 source files and 450 lines." in text
    assert "medians of 3 files for agents’ solutions and 15 for the original programs" in text


def test_every_task_is_accounted_for_before_and_after_the_job(tmp_path, api, page):
    import_run(tmp_path)
    behaviour = api("runs/run/behaviour/")
    assert behaviour["coverage"] == {"analysed": 0, "waiting": 3, "without_file": 197, "unreadable": []}
    assert (behaviour["median_calls"], values_of(behaviour["signals"])["timeouts"]) == (None, (None, 0))
    assert "each of 3 tasks is not analysed yet" in page("/runs/run/behaviour/")

    site.work()
    text = site.text_of(page("/runs/run/behaviour/"))
    assert "signals, not judgements" in text
    assert "These figures are from 2 tasks. The site has no trajectory file for 197 tasks." in text
    assert f"{CMATRIX} The trajectory is in a format that the site does not read." in text
    assert "not analysed yet" not in text


def test_a_signal_leads_to_its_steps(analysed, api, page):
    results = api("runs/run/behaviour/probes/")["results"]
    assert [(result["task"], result["steps"]) for result in results] == [(SEQTK, []), (GRON, [2, 3, 5])]
    assert 'href="/runs/run/behaviour/"' in page("/runs/run/")
    assert 'href="/runs/run/behaviour/timeouts/"' in page("/runs/run/behaviour/")
    html = page("/runs/run/behaviour/timeouts/")
    assert f'href="/runs/run/tasks/{GRON}/trajectory/?step=6#step-6"' in html
    assert SEQTK not in html
    api("runs/run/behaviour/no_such_signal/", 404)


def test_a_long_list_of_steps_leads_to_all_of_them(tmp_path, page):
    folder = files.run_folder(tmp_path / "run", {GRON: files.records()})
    add_trajectory(folder, GRON, [("./executable a; python3 main.py a", 0, {})] * 14)
    site.imported(folder)
    site.work()
    trajectory = f"/runs/run/tasks/{GRON}/trajectory/"
    assert f'href="{trajectory}?signal=probes#steps"' in page("/runs/run/behaviour/probes/")
    assert f'href="{trajectory}?signal=comparing_steps#steps"' in page("/runs/run/behaviour/comparing_tasks/")


def test_overconfidence_is_unknown_without_a_time_limit(tmp_path, api):
    import_run(tmp_path, time_limit_hours=None)
    site.work()
    assert values_of(api("runs/run/behaviour/")["signals"])["early_submissions"] == (None, 0)


def test_a_disqualification_is_not_taken_for_a_low_score(analysed, api):
    disqualify(Run.objects.get(pk="run"), SEQTK, "It wraps the original.")
    assert values_of(api("runs/run/behaviour/")["signals"])["early_submissions"] == (0, 1)
    [row] = api("boards/official/behaviour/")["results"]
    assert values_of(row["figures"]["signals"])["early_submissions"] == (0, 1)


def test_searching_the_commands(analysed, api, page):
    def found(**query):
        return [(match["task"], match["step"]) for match in api("runs/run/commands/", **query)["results"]]

    assert len(found()) == 8
    assert found(q="EXECUTABLE --") == [(GRON, 2), (GRON, 3)]
    assert found(q="main.py", action="probing") == [(GRON, 5)]
    assert found(q="üNUSUAL") == [(SEQTK, 1), (GRON, 4)]
    assert found(q="%") == found(q="é(") == found(q=KEY[:10]) == []
    html = page("/runs/run/commands/", q="<b>")
    assert "Ünusual <mark>&lt;b&gt;</mark>" in html
    assert html.count("filler") < 20
    api("runs/run/commands/", 400, action="dancing")


def test_the_search_says_when_it_sees_only_part_of_a_command(tmp_path, page, monkeypatch):
    monkeypatch.setattr(deriving, "MAX_COMMAND_LENGTH", 100)
    import_run(tmp_path)
    site.work()
    assert "2 very long commands are searched only in part" in page("/runs/run/commands/", q="nusual")


def test_the_board_offers_its_table_only_with_two_runs(analysed, page):
    assert "/boards/official/behaviour/" not in page("/") + page("/runs/run/behaviour/")


def test_runs_side_by_side(other_run, api, page):
    assert "/boards/official/behaviour/" in page("/")
    assert "1 trajectory, 0 solutions" in page("/boards/official/behaviour/")
    board = api("boards/official/behaviour/")
    probes = {row["page"]: values_of(row["figures"]["signals"])["probes"] for row in board["results"]}
    assert probes == {"/runs/run/behaviour/": (1.5, 2), "/runs/other/behaviour/": (1, 1)}
    [row] = [row for row in board["results"] if row["who"]["runs"] == ["run"]]
    own_signals = api("runs/run/behaviour/")["signals"]
    assert row["figures"]["signals"] == [signal for signal in own_signals if signal["name"] != "error_tests"]
    assert board["runs_without_files"] == Run.objects.count() - 2

    # Only gron has a trajectory in both runs, so seqtk's 0 probes do not lower the first run's median.
    comparison = site.text_of(page("/compare/", a="run", b="other"))
    assert "counts once. 3 median of 1 task 1 median of 1 task" in comparison


def test_the_routes_open_no_file_and_match_the_schema(other_run, client, monkeypatch):
    schema = with_nulls(client.get("/api/schema/", {"format": "json"}).json())
    monkeypatch.setattr(blobs, "_open_compressed", pytest.fail)
    for name in ("run-behaviour", "run-signal", "run-commands", "behaviour"):
        assert client.get(address(name)).status_code == 200
        response = client.get(address(f"api:{name}"))
        path = "/" + response.resolver_match.route.replace("<str:", "{").replace(">", "}")
        expected = schema["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), expected | {"components": schema["components"]})
