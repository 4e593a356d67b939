"""Going back to a revision, or moving a run, never ranks figures where they do not hold."""

import pytest

from leaderboard.actions import runs
from leaderboard.actions.boards import delete_board
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Configuration, Run
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

HEADLINE = {"resolved": 10, "almost": 20, "source": "A paper", "date": "2026-01-01"}


@pytest.fixture
def headline_folder(tmp_path):
    folder = files.run_folder(tmp_path / "headline", about=files.manifest())
    files.write(folder / "headline.json", HEADLINE)
    return folder


@pytest.fixture
def headline_revision(headline_folder, tmp_path):
    """Returns the first revision of a run that was published as headline figures, and has task scores now."""
    revision = site.imported(headline_folder).run.revision
    site.imported(files.scored_folder(tmp_path / "run", 1.0))
    return revision


@pytest.fixture
def go_back(admin_client):
    """Returns a function that sends the staff page's form, and returns the text of the page that follows."""

    def post(revision, **fields):
        form = {"action": "go-back", "target": revision.pk, "reason": "A reason.", **fields}
        return site.text_of(admin_client.post(f"/manage/runs/{revision.run_id}/", form, follow=True).text)

    return post


def stored_run(run_id="run"):
    return Run.objects.get(pk=run_id)


def move(slug, run_id="run"):
    run = stored_run(run_id)
    runs.move(run, Board.objects.get(pk=slug), run.configuration)


def shown_warning(admin_client, run_id="run"):
    summaries = admin_client.get(f"/manage/runs/{run_id}/").context["revision_summaries"]
    return summaries[-1].warning


def test_going_back_past_a_disqualification_warns_and_then_flags(
    headline_revision, go_back, admin_client, api, page
):
    runs.disqualify(stored_run(), GRON, "It fetched the <b>source</b>.")
    assert "Nothing was done yet" in go_back(headline_revision)
    stale_warning = shown_warning(admin_client)
    runs.disqualify(stored_run(), SEQTK, "It wraps the original.")
    assert "Nothing was done yet" in go_back(headline_revision, accepted_warning=stale_warning)
    assert stored_run().revision != headline_revision

    go_back(headline_revision, accepted_warning=shown_warning(admin_client))
    [flag] = api("runs/run/")["flags"]
    assert flag["code"] == "disqualified"
    assert f"On {SEQTK}: It wraps the original. On {GRON}: It fetched the <b>source</b>." in flag["message"]
    for path in ("/", "/runs/run/"):
        assert "It fetched the &lt;b&gt;source" in page(path)

    runs.requalify(stored_run(), GRON, "It did not.")
    assert "It fetched" not in api("runs/run/")["flags"][0]["message"]
    runs.requalify(stored_run(), SEQTK, "It does not.")
    assert api("runs/run/")["flags"] == []


def test_the_official_run_is_flagged_when_its_solve_counts_again(unpacked, go_back, admin_client, api):
    headline_revision = stored_run(RUN).revision
    site.imported(unpacked)
    runs.disqualify(stored_run(RUN), CMATRIX, "It wraps the original.")
    assert api(f"runs/{RUN}/")["resolved"] == 0
    go_back(headline_revision, accepted_warning=shown_warning(admin_client, RUN))
    run = api(f"runs/{RUN}/")
    assert run["resolved"] == 0.5
    assert f"On {CMATRIX}: It wraps the original." in run["flags"][0]["message"]
    assert run["flags"][0]["message"].startswith("The run is disqualified on 1 task, but")


@pytest.mark.parametrize("resolved", [HEADLINE["resolved"], 15], ids=["earlier files", "new figures"])
def test_importing_headline_figures_past_a_disqualification_warns_and_then_flags(
    headline_revision, headline_folder, api, resolved
):
    runs.disqualify(stored_run(), GRON, "It cheated.")
    files.write(headline_folder / "headline.json", HEADLINE | {"resolved": resolved})
    warnings = site.import_warnings(headline_folder, replace=True)
    assert any(warning.startswith(f"The run is disqualified on {GRON}") for warning in warnings)
    assert "It cheated." in api("runs/run/")["flags"][0]["message"]


def test_a_disqualification_on_a_task_of_another_board_is_not_flagged(headline_folder, tmp_path, api):
    site.board("small", [GRON])
    site.imported(files.scored_folder(tmp_path / "run", 1.0), board="small")
    runs.disqualify(stored_run(), SEQTK, "It cheated.")
    site.imported(headline_folder, replace=True)
    assert api("runs/run/")["flags"] == []


def test_headline_figures_do_not_come_back_on_another_board(headline_revision, headline_folder, go_back):
    move("easy")
    assert "were published for the board official" in go_back(headline_revision)
    with pytest.raises(LeaderboardError, match="were published for the board official"):
        site.imported(headline_folder, replace=True)
    site.imported(headline_folder)
    assert stored_run().revision.has_task_scores

    move("official")
    go_back(headline_revision)
    assert site.row("run").figures.resolved == 10


def test_a_headline_run_goes_only_to_a_board_with_the_same_tasks(headline_folder, admin_client, tmp_path):
    site.imported(headline_folder)
    form = {"configuration": "run", "board": "easy"}
    assert "cannot be ranked there" in admin_client.post("/admin/leaderboard/run/run/change/", form).text
    site.command("export_results", "run", "--output", tmp_path / "export")
    for folder in (headline_folder, tmp_path / "export"):
        with pytest.raises(LeaderboardError, match="cannot be ranked there"):
            site.imported(folder, board="easy", replace=True)
    warnings = site.import_warnings(tmp_path / "export", board="easy", id="copy")
    assert any("same headline figures for other tasks" in warning for warning in warnings)

    site.board("twin", files.all_tasks())
    move("twin")
    assert site.row("run", "twin").figures.resolved == 10


def test_headline_figures_of_a_deleted_board_do_not_come_back(headline_folder, tmp_path, go_back):
    board = site.board("small", [GRON])
    revision = site.imported(headline_folder, board="small").run.revision
    site.imported(files.scored_folder(tmp_path / "run", 1.0))
    move("official")
    delete_board(board)
    assert "published for a board that was deleted" in go_back(revision)


def test_a_revision_must_have_a_task_of_the_present_board(tmp_path, go_back):
    site.board("small", [GRON])
    revision = site.imported(files.run_folder(tmp_path / "run", score={SEQTK: 0.5})).run.revision
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.5}), replace=True, board="small")
    assert "None of the tasks" in go_back(revision)
    assert stored_run().revision != revision


@pytest.mark.parametrize("other_system", [{"model": "Other"}, {"model": "Model (low)"}, {"agent": "other"}])
def test_another_systems_revision_comes_back_only_by_an_import(tmp_path, go_back, other_system):
    first_manifest = files.manifest(model="Model (high)")
    first_folder = files.scored_folder(tmp_path / "first", 0.5, first_manifest)
    revision = site.imported(first_folder).run.revision
    second_manifest = files.manifest(**{"model": "Model (high)", **other_system})
    site.imported(files.scored_folder(tmp_path / "second", 0.7, second_manifest), replace=True)
    assert "This revision is of Model (high) in loop" in go_back(revision)
    assert stored_run().revision != revision

    site.imported(first_folder, replace=True)
    run = stored_run()
    assert (run.revision, str(run.configuration), run.configuration.agent) == (
        revision,
        "Model (high)",
        "loop",
    )


def test_a_revisions_departure_does_not_mark_a_shared_configuration(tmp_path, go_back):
    def folder(name, run_id, score, internet):
        manifest = files.manifest(run_id) | {"setup": {"internet": internet}}
        return files.run_folder(tmp_path / name, about=manifest, score={GRON: score})

    revision = site.imported(folder("first", "run", 0.5, internet=True)).run.revision
    site.imported(folder("second", "run", 0.6, internet=False), replace=True)
    site.imported(folder("other", "other", 0.7, internet=False), configuration="run")
    runs.withdraw(stored_run(), "Doubtful.")
    assert "This revision had internet access, and the other runs of run did not" in go_back(revision)
    assert stored_run().revision != revision
    assert stored_run("other").configuration.departures == []

    Configuration.objects.filter(pk="run").update(internet=True)
    go_back(revision)
    assert stored_run().revision == revision
