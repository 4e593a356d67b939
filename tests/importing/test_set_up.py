"""A set-up that is not stated is never shown as standard, and one that is stated is never lost."""

import csv
import io

import pytest
import yaml
from programbench.register import build_plan

from leaderboard.actions.runs import go_back_to, move
from leaderboard.core.standard_set_up import SET_UP_FIELDS, STANDARD_SET_UP
from leaderboard.formats.official_table import published_set_ups
from leaderboard.importing.registry import sync_registry
from leaderboard.models import Configuration, Run
from tests.support import files, site
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db

OPUS = "20261005_mini-v2.4.5_opus-5.5-xhigh"


def folder(path, run_id="run", score=0.5, **set_up):
    return files.run_folder(path, about=files.manifest(run_id) | {"setup": set_up}, score={GRON: score})


def set_up_of(slug="run"):
    configuration = Configuration.objects.get(pk=slug)
    return {name: getattr(configuration, name) for name in configuration.stated_set_up_fields}


def exported_manifest(run_id, target):
    site.command("export_results", run_id, "--output", target)
    return yaml.safe_load((target / "submission.yaml").read_text())


def test_the_top_three_published_rows_are_marked_and_name_their_source(page, api):
    rows = api("boards/official/standings/")["results"]
    assert [row["departures"] for row in rows] == [["48-hour limit"]] * 3 + [[]] * 27
    assert [row["standard_setup"] for row in rows] == [False] * 3 + [None] * 27
    assert f'href="/runs/{OPUS}/#set-up"' in page("/")
    assert site.command("standings").count("[48-hour limit]") == 3
    html = page(f"/configurations/{OPUS}/")
    assert "48 hours a task 48 hours on 124 tasks and 6 on 71. Source: run README at" in site.text_of(html)
    assert f'href="https://github.com/ProgramBench/{OPUS}"' in html
    assert "run README at 000167a" in api(f"runs/{OPUS}/")["setup"]["time_limit_source"]
    assert "other set-up" in page(f"/runs/{OPUS}/badge.svg")
    assert "Set-up Partly stated Time limit 6 hours a task" in site.text_of(page(f"/runs/{RUN}/"))
    assert "Time limit Not stated" in site.text_of(page("/runs/20260429_mini-v2.2.6_gpt-5-4/"))


def test_the_shipped_limits_are_those_of_their_source(data):
    rows = list(csv.DictReader((data / "time-limits.csv").read_text().splitlines()))
    assert len(rows) == len(published_set_ups())
    for row in rows:
        run_id = row["submission_id"]
        assert set_up_of(run_id) == {"time_limit_hours": float(row["time_limit_hours"]), "internet": False}
        shipped = published_set_ups()[run_id]
        assert (shipped.note, shipped.file_and_commit) == (row["note"], row["source"])


def test_the_real_case_of_a_long_run(data, page):
    site.imported(data / "cases/time-limit/run")
    assert set_up_of("long-run") == {"time_limit_hours": 48}
    assert "Not standard 48-hour limit" in site.text_of(page("/runs/long-run/"))


def test_an_import_takes_a_trajectorys_limit_over_the_manifests(tmp_path):
    run = folder(tmp_path / "run", time_limit_hours=6)
    settings = {"agent": {"wall_time_limit_seconds": 172_800}}
    files.write(run / GRON / f"{GRON}.traj.json", {"info": {"config": settings}, "messages": []})
    assert "The 48-hour limit is taken" in site.import_warnings(run)[0]
    assert set_up_of() == {"time_limit_hours": 48}


def test_a_run_that_states_nothing(tmp_path, page, api):
    site.imported(folder(tmp_path / "run"))
    text = site.text_of(page("/runs/run/"))
    for label in ("Set-up", "Time limit", "Attempts", "Custom prompt", "Internet", "Test feedback"):
        assert f"{label} Not stated" in text
    assert "Standard" not in text
    assert "is made from the run’s original folder" in text
    assert "programbench submit" not in text
    assert "Set-up: not stated in full." in page("/runs/run/badge.svg")
    unknown = {"time_limit_hours": None, "stated": [], "time_limit_source": None}
    assert api("runs/run/")["setup"] == STANDARD_SET_UP | unknown
    *_, row = csv.DictReader(io.StringIO(page("/boards/official/standings.csv")))
    assert [row[name] for name in SET_UP_FIELDS] == [""] * 5
    assert "setup" not in exported_manifest("run", tmp_path / "entry")


def test_a_run_that_states_the_standard_set_up(tmp_path, page, api):
    site.imported(folder(tmp_path / "run", **STANDARD_SET_UP))
    assert "Set-up Standard" in site.text_of(page("/runs/run/"))
    answer = api("runs/run/")
    assert (answer["standard_setup"], answer["setup"]["stated"]) == (True, list(SET_UP_FIELDS))
    assert exported_manifest("run", tmp_path / "entry")["setup"] == STANDARD_SET_UP


def test_an_export_suits_programbench_and_invents_no_provider(tmp_path):
    table = files.write(tmp_path / "table.csv", f"task,score\n{GRON},0.5\n")
    site.imported(table, id="run", model="Model")
    system = exported_manifest("run", tmp_path / "entry")["system"]
    assert system == {"model": "Model", "provider": "not stated", "agent": "not stated"}
    plan = build_plan(tmp_path / "entry", "registry", source="https://example.org/run", commit="abc")
    assert "Model" in plan.body
    again = site.imported(tmp_path / "entry", id="again").run.configuration
    assert (again.provider, again.agent, again.stated_set_up_fields) == ("", "", [])


def test_a_shared_configuration_is_standard_only_once_all_its_runs_state_that(tmp_path):
    site.imported(folder(tmp_path / "run"))
    second = folder(tmp_path / "second", "second", score=0.6, internet=False)
    assert "its other runs do not state False" in site.import_warnings(second, configuration="run")[-1]
    assert set_up_of() == {}
    assert "setup" not in exported_manifest("run", tmp_path / "first-entry")
    assert exported_manifest("second", tmp_path / "second-entry")["setup"] == {"internet": False}
    site.imported(folder(tmp_path / "again", score=0.7, internet=False), replace=True)
    assert set_up_of() == {"internet": False}


def test_a_run_that_joins_does_not_take_on_a_standard_set_up(tmp_path):
    site.imported(folder(tmp_path / "run", internet=False, attempts=1, time_limit_hours=48))
    second = folder(tmp_path / "second", "second", score=0.6, attempts=1)
    assert site.import_warnings(second, configuration="run")[-1].endswith("do not state them: internet.")
    assert set_up_of() == {"time_limit_hours": 48, "attempts": 1}
    site.imported(folder(tmp_path / "third", "third", score=0.7))
    third = Run.objects.get(pk="third")
    move(third, third.board, Configuration.objects.get(pk="run"))
    assert set_up_of() == {"time_limit_hours": 48}


def test_an_import_that_states_nothing_erases_nothing(tmp_path):
    site.imported(folder(tmp_path / "a", internet=True, attempts=1))
    site.imported(folder(tmp_path / "b", score=0.6), replace=True)
    assert set_up_of() == {"attempts": 1, "internet": True}


@pytest.mark.parametrize("stated", [{}, {"time_limit_hours": 6}])
def test_a_sync_keeps_an_official_rows_longer_limit(tmp_path, stated):
    about = files.manifest(OPUS, "Claude Opus 5.5 (xhigh)", "ProgramBench") | {"setup": stated}
    files.scored_folder(tmp_path / "submissions" / OPUS, 0.5, about)
    report = sync_registry(str(tmp_path))
    assert report.imported == [OPUS]
    assert set_up_of(OPUS) == {"time_limit_hours": 48, "internet": False}
    assert ("time limit hours (48.0, not 6.0)" in " ".join(report.warnings)) == bool(stated)


def test_going_back_to_a_revision_brings_back_its_departure(tmp_path):
    first_revision = site.imported(folder(tmp_path / "a", internet=True)).run.revision
    warnings = site.import_warnings(folder(tmp_path / "b", score=0.6, internet=False), replace=True)
    assert "run loses its mark: internet access" in warnings[-1]
    go_back_to(first_revision, "The first was right.")
    assert set_up_of() == {"internet": True}


def test_an_import_keeps_only_the_parts_that_an_admin_edited(tmp_path, admin_client):
    site.imported(folder(tmp_path / "a", internet=False))
    address = "/admin/leaderboard/configuration/run/change/"
    form = admin_client.get(address).context["adminform"].form
    assert '<option value="unknown" selected>Not stated' in str(form["custom_prompt"])
    shown = {field.name: field.value() for field in form if field.value() is not None}
    admin_client.post(address, shown | {"model": "Renamed", "internet": "unknown", "attempts": 2})
    assert set_up_of() == {"attempts": 2}
    assert exported_manifest("run", tmp_path / "entry")["setup"] == {"attempts": 2}

    newer = folder(tmp_path / "b", score=0.6, time_limit_hours=48, attempts=1, internet=True)
    assert "internet (left blank by an admin, not True)" in site.import_warnings(newer, replace=True)[-1]
    assert set_up_of() == {"time_limit_hours": 48, "attempts": 2}
    assert Run.objects.get(pk="run").configuration.model == "Renamed"


def test_a_changed_limit_does_not_cite_the_shipped_source(page):
    Configuration.objects.filter(pk=OPUS).update(time_limit_hours=12)
    assert "run README at" not in page(f"/runs/{OPUS}/")
