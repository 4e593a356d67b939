import html
import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import jsonschema
import pytest

from leaderboard.actions.runs import disqualify
from leaderboard.formats.trajectories import read_trajectory
from leaderboard.models import Configuration, Run
from leaderboard.queries.trajectories import loading
from tests.formats.trajectories.test_atif import ATIF
from tests.formats.trajectories.test_codex import ROLLOUT, line
from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.routes import with_nulls

PAGE = f"/runs/run/tasks/{GRON}/trajectory/"
ROUTE = f"runs/run/results/{GRON}/trajectory/"
KEY = "sk-" + "a1" * 15
LONG_WRITE = "cat > main.c <<'EOF'\n" + "int a;\n" * 2000 + "int middle;\n" + "int z;\n" * 2000 + "EOF"
COMMANDS_AND_OUTPUTS = [
    ("cat README.md", "<b>Usage</b>"),
    ("./executable --help", rf"KEY\n{KEY}"),
    (LONG_WRITE, ""),
    *[("git status", "clean")] * 27,
]


def trajectory(commands_and_outputs, prompt="Rebuild it."):
    messages = [{"role": "user", "content": prompt}]
    for minute, (command, output) in enumerate(commands_and_outputs):
        extra = {"timestamp": 1e9 + 60 * minute, "actions": [{"command": command}]}
        messages += [{"role": "assistant", "extra": extra}, {"role": "user", "content": output}]
    config = {"agent": {"wall_time_limit_seconds": 6 * 3600}}
    return {"info": {"exit_status": "Submitted", "config": config}, "messages": messages}


@pytest.fixture
def publish(tmp_path, db):
    def import_run(content, name="traj.json"):
        files.write(files.run_folder(tmp_path / "run", score={GRON: 0.25}) / GRON / name, content)
        site.imported(tmp_path / "run")

    return import_run


@pytest.fixture
def _published(publish):
    publish(trajectory(COMMANDS_AND_OUTPUTS))


def steps_on(page_html):
    return [int(number) for number in re.findall(r'id="step-(\d+)"', page_html)]


@pytest.mark.usefixtures("_published")
def test_the_strip_the_time_and_the_signals(page, api):
    text = page(PAGE)
    assert re.findall(r'title="(Step \d: [^"]+)"', text)[:4] == [
        "Step 1: Reading",
        "Step 2: Probing the original",
        "Step 3: Writing",
        "Step 4: Git",
    ]
    assert f'href="{PAGE}?step=30#step-30"' in text
    assert "29 min 0 s" in text
    assert steps_on(page(PAGE, signal="early_probes")) == [2]
    assert steps_on(page(PAGE, command_class="writing")) == [3]

    answer = api(ROUTE)
    assert (answer["seconds"], answer["first_large_write_step"], answer["overconfident"]) == (1740, 3, True)
    assert {signal["name"]: signal["steps"] for signal in answer["signals"]}["probes"] == [2]
    second_step = answer["results"][1]
    assert (second_step["seconds_from_start"], second_step["actions"][0]["command_class"]) == (60, "probing")
    api(ROUTE, 400, signal="other")

    disqualify(Run.objects.get(pk="run"), site.result().task, "It wrapped the original.")
    assert api(ROUTE)["overconfident"] is None


@pytest.mark.usefixtures("_published")
def test_a_step_is_landed_on(page):
    text = page(PAGE, step=28)
    assert steps_on(text) == [26, 27, 28, 29, 30]
    assert re.findall(r"autofocus>(.*?)<", text) == ["Step 28"]
    assert steps_on(page(PAGE, step=28, q="clean")) == list(range(4, 29))
    assert "autofocus" not in page(PAGE, step=28, page=2)
    assert steps_on(page(PAGE, step="9" * 5000))[0] == 1


@pytest.mark.usefixtures("_published")
def test_a_step_that_does_not_exist_is_named(page):
    assert "This trajectory has no step 999." in page(PAGE, step=999)
    assert "has no step" not in page(PAGE, step=1)


@pytest.mark.usefixtures("_published")
def test_a_search_marks_text_and_cannot_find_a_key(page, api):
    text = page(PAGE, q="<B>usage")
    assert steps_on(text) == [1]
    assert "<mark>&lt;b&gt;Usage</mark>&lt;/b&gt;" in text
    assert "0 of 30 steps match" in page(PAGE, q=KEY[:12])
    assert [step["number"] for step in api(ROUTE, q="int middle")["results"]] == [3]
    assert api(ROUTE, step=2)["results"][0]["actions"][0]["output"] == r"KEY\n[key removed]"


@pytest.mark.usefixtures("_published")
def test_a_long_text_is_cut_in_a_list_and_whole_by_itself(page, api):
    text = page(PAGE)
    assert "int middle" not in text
    [link] = re.findall(r'href="([^"]+)">Show all of step', text)
    assert LONG_WRITE in html.unescape(page(html.unescape(link)))
    assert [step["number"] for step in api(ROUTE)["results"] if step["cut"]] == [3]
    [step] = api(ROUTE, step=3)["results"]
    assert (step["actions"][0]["command"], step["cut"]) == (LONG_WRITE, False)
    api(ROUTE, 404, step=0)
    page(PAGE, 404, step=31, whole="true")


def test_a_long_prompt_and_a_long_strip(publish, page):
    prompt = "a" * 15_000 + "MIDDLE" + "z" * 15_000
    publish(trajectory([("ls", "")] * 301, prompt))
    text = page(PAGE)
    assert ("MIDDLE" in text, "Show all of the prompt" in text) == (False, True)
    assert prompt in page(PAGE, whole="true")
    assert ("Steps 298 to 300: Reading" in text, "Step 301: Reading" in text) == (True, True)


def test_a_delegated_step_and_an_unread_line_are_marked(publish, page, api):
    reply = {"type": "assistant", "parent_tool_use_id": "1", "message": {"content": "Looking."}}
    publish(f'{json.dumps(reply)}\n{{"type": "ass', "claude.jsonl")
    text = page(PAGE)
    assert ("Delegated to another agent" in text, "leaves out 1 message" in text) == (True, True)
    assert api(ROUTE)["results"][0]["delegated"] is True


@pytest.mark.parametrize(("last_event", "overconfident"), [("task_complete", True), ("turn_aborted", False)])
def test_a_codex_session_that_ends_by_itself_counts_as_submitted(publish, api, last_event, overconfident):
    lines = [*ROLLOUT[:-1], line(31, "event_msg", type=last_event)]
    publish("\n".join(map(json.dumps, lines)), "rollout.jsonl")
    Configuration.objects.update(time_limit_hours=6)
    assert api(ROUTE)["overconfident"] is overconfident


def test_any_other_format_is_only_a_download_for_staff(publish, page, api):
    publish("SECRET", "trajectory.txt")
    text = page(PAGE)
    assert ("is not valid JSON" in text, "Staff can download" in text, "SECRET" in text) == (
        True,
        True,
        False,
    )
    api(ROUTE, 404)
    api(f"runs/run/results/{SEQTK}/trajectory/", 404)


@pytest.mark.usefixtures("_published")
def test_a_file_past_the_limit_says_so(page, settings):
    settings.LEADERBOARD_LIMITS = replace(settings.LEADERBOARD_LIMITS, parsed_bytes=1024)
    assert "is over 1 KiB" in page(PAGE)


def test_readers_at_the_same_time_share_one_reading(publish, monkeypatch):
    publish(trajectory([("echo shared", "")]))
    digest = site.result().trajectory_blob
    all_started = threading.Barrier(8)

    def read_slowly(content):
        time.sleep(0.05)
        return read_trajectory(content)

    def load(_):
        all_started.wait()
        return loading.load_trajectory(digest)

    monkeypatch.setattr(loading, "read_trajectory", read_slowly)
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(load, range(8))
    assert all(other is first for other in others)


def test_the_real_case_of_a_usage_log_beside_the_trajectory(data, api):
    site.imported(data / "cases/second-jsonl/run")
    assert api(f"runs/two-jsonl/results/{GRON}/trajectory/")["count"] == 1


def test_all_of_the_real_program_that_step_28_writes(publish, unpacked, api):
    publish((unpacked / SEQTK / f"{SEQTK}.traj.json").read_text())
    [step] = api(ROUTE, step=28)["results"]
    assert len(step["actions"][0]["command"]) == 34_457


@pytest.mark.usefixtures("_published")
def test_steps_with_commands_match_the_schema(client, api):
    paths = with_nulls(client.get("/api/schema/", {"format": "json"}).json())["paths"]
    responses = paths["/api/v1/runs/{run_id}/results/{task_id}/trajectory/"]["get"]["responses"]
    jsonschema.validate(api(ROUTE), responses["200"]["content"]["application/json"]["schema"])


def test_a_signal_that_the_format_lacks_is_unknown_in_harbors_folder(publish, page, api):
    publish(ATIF, name="agent/trajectory.json")
    counts = {signal["name"]: signal["count"] for signal in api(ROUTE)["signals"]}
    assert (counts["probes"], counts["format_errors"]) == (1, None)
    assert "This format does not record them" in page(PAGE)
