import shutil

import pytest
from django.core.management import CommandError
from programbench.package import package_run
from programbench.verify import verify_tier0

from leaderboard.models import Run
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

CHEAT = "cheat__cheat.b8098dc"


def test_we_agree_with_upstreams_verify_on_a_really_packaged_run(unpacked, tmp_path, page):
    folder = tmp_path / "run"
    for task in (GRON, SEQTK):
        shutil.copytree(unpacked / task, folder / task)
    package_run(folder)
    assert verify_tier0(folder).ok
    with pytest.raises(CommandError, match="which model"):
        site.command("import_results", folder)
    assert site.imported(folder, id="run", model="Model").run.evidence == "consistent"

    scores = folder / "_stats/score.json"
    scores.write_text(scores.read_text().replace("false", "true", 1))
    assert not verify_tier0(folder).ok
    plan = site.imported(folder, id="run", replace=True)
    assert plan.run.evidence == "tests"
    assert plan.warnings[0].message.startswith(f"{SEQTK}: score.json says 295 of 429 passed, and eval.json")
    assert "They differ on 5d974fdda794/tests." in plan.warnings[0].message
    assert site.result(task=SEQTK).passed == 294
    assert "Scores disagree with raw results" in page("/runs/run/")
    assert "flagged" in page("/")


def test_branch_and_system_errors_are_flagged_in_public(tmp_path, page):
    branch = min(files.suite().branches)
    records = [*files.records(), (files.counted()[0], "system_error")]
    content = files.evaluation(
        records, test_branch_errors={branch: [{"error_code": "lost", "error_details": "No XML"}]}
    )
    site.imported(files.run_folder(tmp_path / "run", {GRON: content}))
    assert set(site.flags()) == {"branch_error", "system_error"}
    assert all(
        part in page(f"/runs/run/tasks/{GRON}/") for part in (f"{branch} (lost)", "No XML", "could not read")
    )


@pytest.mark.parametrize("path", ["", f"{CHEAT}/eval.json"], ids=["its folder", "alone"])
def test_a_file_with_an_unknown_key(data, path):
    site.imported(data / "third-party/extra-keys" / path, id="run", model="Model")
    assert (site.result(task=CHEAT).passed, site.result(task=CHEAT).total) == (136, 297)


def test_a_trimmed_file_is_not_silently_zero(data):
    assert (
        "Most expected tests are absent"
        in site.import_warnings(data / "third-party/trimmed", model="Model")[0]
    )


def test_a_real_rollout_table(data):
    plan = site.imported(data / "third-party/rollout-a.csv")
    figures = plan.figures
    assert (figures.tasks_attempted, figures.resolved, figures.almost) == (199, 0, 4.5)
    assert figures.pass_rate == pytest.approx(59.952, abs=5e-4)
    assert (plan.run.evidence, str(plan.run.configuration)) == (
        "task_scores",
        "gpt-5.5 (xhigh)",
    )
    assert plan.warnings[0].message.startswith("46 totals differ from the catalogue's")
    assert "build_failed" in site.flags(plan.run.id)


def test_real_entries_with_a_byte_order_mark_and_crlf(data):
    plans = [site.imported(folder) for folder in sorted((data / "partial").iterdir())]
    assert sorted(plan.figures.tasks_attempted for plan in plans) == [1, 2, 4]


def test_a_table_of_several_runs_is_all_or_nothing(tmp_path):
    table = files.write(tmp_path / "runs.csv", f"task,score,run_id\n{GRON},0.5,new\n{GRON},0.7,taken\n")
    site.imported(files.run_folder(tmp_path / "taken", score={GRON: 0.1}))
    for flags, message in (([], "taken already has"), (["--id", RUN], "holds 2 runs")):
        with pytest.raises(CommandError, match=message):
            site.command("import_results", table, *flags)
    assert Run.objects.count() == 31
    site.command("import_results", table, "--replace")
    assert [site.result(run).score for run in ("new", "taken")] == [0.5, 0.7]
