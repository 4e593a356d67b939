import json

import pytest
from django.core.management import CommandError
from programbench.submission import test_results_map as upstream_passes

from leaderboard.actions import runs
from leaderboard.actions.strikes import strike, unstrike
from leaderboard.importing.registry import sync_registry
from leaderboard.importing.simulation import simulate
from leaderboard.models import Run, Strike, Upload
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, RUN, SEQTK
from tests.support.upstream import upstream_instance

pytestmark = pytest.mark.django_db

STRUCK = {GRON: files.counted()[2:5]}


@pytest.fixture
def corrected(tmp_path):
    """A run with every kind of result, a strike and a disqualification."""
    unlisted = (f"{min(files.suite().branches)}/unlisted", "passed")
    evals = {GRON: [*files.records(failing=9)[2:], unlisted], SEQTK: files.records(task=SEQTK)}
    evals[GRON] = files.evaluation(evals[GRON], error_code="stopped_early")
    about = files.manifest(model="Model (high)", release_date="2026-01-02") | {"setup": {"attempts": 3}}
    site.imported(
        files.run_folder(tmp_path / "run", evals, about, score={CMATRIX: 0.123456789}, cost={GRON: 2.5})
    )
    strike(STRUCK, "Unfair.")
    runs.disqualify(Run.objects.get(pk="run"), SEQTK, "It fetched the source.")


def test_a_new_site_gives_a_download_the_same_scores(corrected, make_site, client, tmp_path, api):
    download = files.write(tmp_path / "download.zip", client.get("/runs/run/export.zip").getvalue())
    new = make_site()
    assert "carry 3 strikes" in new.run("import_results", download).stdout
    assert json.loads(new.run("standings", "--format=json").stdout) == api("boards/official/standings/")


@pytest.mark.parametrize("name", ["entry", "entry.zip", "entry.tar.gz"])
def test_the_command_writes_a_folder_or_an_archive_but_never_over_one(corrected, tmp_path, name):
    site.command("export_results", "run", "--output", tmp_path / name)
    assert site.imported(tmp_path / name, id="again").figures == site.row("run").figures
    with pytest.raises(CommandError, match="already exists"):
        site.command("export_results", "run", "--output", tmp_path / name)


def test_an_exports_strikes_change_other_runs_only_when_asked(corrected, tmp_path):
    site.command("export_results", "run", "--output", tmp_path / "entry")
    unstrike(STRUCK, "Fair after all.")
    assert "--strikes apply" in site.import_warnings(tmp_path / "entry", id="again")[-1]
    assert not Strike.objects.active().exists()
    notice, warning = site.import_warnings(tmp_path / "entry", id="again", strikes="apply")
    assert notice == "These results are already there, as again. Only the corrections are new."
    assert "whole site" in warning
    assert Strike.objects.active().count() == 3


def test_a_draft_is_kept_if_only_its_strikes_are_new(corrected, tmp_path):
    site.command("export_results", "run", "--output", tmp_path / "entry")
    unstrike(STRUCK, "Fair after all.")
    site.imported(tmp_path / "entry", id="again")
    site.command("import_results", tmp_path / "entry", "--id=again", "--draft")
    assert not Upload.objects.exists()
    site.command("import_results", tmp_path / "entry", "--id=again", "--draft", "--strikes=apply")
    assert Upload.objects.count() == 1


def test_strikes_are_made_on_request_even_from_an_earlier_revisions_files(corrected, tmp_path):
    site.command("export_results", "run", "--output", tmp_path / "entry")
    unstrike(STRUCK, "Fair after all.")
    site.imported(tmp_path / "entry", id="again")
    newer = site.imported(tmp_path / "run", id="again", replace=True).run.revision
    site.imported(tmp_path / "entry", id="again", strikes="apply")
    assert (Strike.objects.active().count(), Run.objects.get(pk="again").revision) == (3, newer)


def test_the_scores_are_those_that_upstream_would_package(unpacked, tmp_path):
    path = unpacked / SEQTK / f"{SEQTK}.eval.json"
    site.imported(path, id="run", model="Model")
    site.command("export_results", "run", "--output", tmp_path / "entry")
    exported = json.loads((tmp_path / "entry/_stats/score.json").read_text())
    assert exported == {SEQTK: upstream_passes(path, upstream_instance(SEQTK))}


def test_a_headline_row_leaves_with_its_source(tmp_path, api):
    site.command("export_results", RUN, "--output", tmp_path / "entry")
    site.imported(tmp_path / "entry", id="again")
    assert api("runs/again/")["published"] == api(f"runs/{RUN}/")["published"]


def test_a_headline_run_leaves_with_its_disqualification(tmp_path, api):
    site.command("export_results", RUN, "--output", tmp_path / "totals")
    site.imported(files.run_folder(tmp_path / "scores", score={GRON: 1}), id="run")
    runs.disqualify(Run.objects.get(pk="run"), GRON, "It fetched the source.")
    site.imported(tmp_path / "totals", id="run", replace=True)

    site.command("export_results", "run", "--output", tmp_path / "entry")
    corrections = json.loads((tmp_path / "entry/corrections.json").read_text())
    assert corrections["disqualifications"] == {GRON: "It fetched the source."}
    assert f"The files disqualify this run on {GRON}." in site.import_warnings(tmp_path / "entry", id="again")
    [flag] = api("runs/again/")["flags"]
    assert flag["message"].endswith(f"may be too high. On {GRON}: It fetched the source.")


def test_a_simulated_run_cannot_come_back_as_a_real_one(tmp_path):
    site.board("invented", [GRON, SEQTK], simulated=True)
    site.command("export_results", *simulate(1, slug="invented"), "--output", tmp_path / "entry")
    with pytest.raises(CommandError, match="these results are simulated"):
        site.command("import_results", tmp_path / "entry", "--id=real")


def test_the_board_exports_as_the_registrys_compiler_writes_it(data, client):
    sync_registry(str(data / "registry"))
    expected = json.loads((data / "expected/registry-leaderboard.json").read_text())
    exported = json.loads(site.command("export_results", "--board=official"))
    assert exported.keys() == expected.keys()
    assert [entry for entry in exported["entries"] if entry["tokens"]] == expected["entries"]
    assert client.get("/boards/official/leaderboard.json").json() == exported
