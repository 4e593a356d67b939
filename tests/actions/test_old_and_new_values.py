"""The history gives the old and new values of a change, unless they belong to something hidden."""

import pytest

from leaderboard.actions import runs
from leaderboard.actions.boards import save_board
from leaderboard.actions.configurations import save_configuration
from leaderboard.models import Board, Configuration, Run
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _run(db, tmp_path):
    site.board("pair", [GRON, SEQTK])
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 1.0, SEQTK: 0.5}), board="pair")


@pytest.fixture
def newest_changes(api):
    """Returns a function that gets the old and new value of each field in the history's newest entry."""

    def get():
        changes = api("history/")["results"][0]["changes"]
        return {change["field"]: (change["before"], change["after"]) for change in changes}

    return get


def move(board="pair", configuration="run"):
    runs.move(
        Run.objects.get(pk="run"), Board.objects.get(pk=board), Configuration.objects.get(pk=configuration)
    )


def edit(**values):
    configuration = Configuration.objects.get(pk="run")
    for name, value in values.items():
        setattr(configuration, name, value)
    save_configuration(configuration, list(values))


def test_an_edit(newest_changes, page):
    edit(model="<b>New</b>", provider="", open_weights=True, time_limit_hours=48.0)
    assert newest_changes() == {
        "model": ("Model", "<b>New</b>"),
        "provider": ("Acme", "not stated"),
        "open_weights": ("not stated", "yes"),
        "time_limit_hours": ("not stated", "48"),
    }
    assert "<b>New" not in page("/history/")
    assert "Model: Model → <b>New</b>" in site.text_of(page("/history/"))


def test_the_page_says_each_change_once(api, page, tmp_path):
    edit(provider="Other")
    assert api("history/")["results"][0]["detail"] == "Changed: provider."
    assert "Changed: provider." not in page("/history/")
    site.imported(files.run_folder(tmp_path / "run", score={GRON: {"b/t": True}}), replace=True)
    text = site.text_of(page("/history/"))
    assert "Imported by an admin. Evidence: task scores → tests" in text
    assert "Evidence: tests." not in text


def test_a_move(newest_changes):
    site.board("one", [GRON])
    move("one")
    changes = newest_changes()
    assert (changes["board"], changes["resolved"]) == (("pair", "one"), ("50.0%", "100.0%"))


def test_a_new_revision_and_going_back(newest_changes, tmp_path):
    assert newest_changes() == {}
    first_revision = Run.objects.get(pk="run").revision
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 1.0, SEQTK: 0.96}), replace=True)
    assert newest_changes() == {
        "resolved": ("50.0%", "50.0%"),
        "almost": ("50.0%", "100.0%"),
        "pass_rate": ("75.0%", "98.0%"),
    }
    runs.go_back_to(first_revision, "The second was wrong.")
    assert newest_changes()["pass_rate"] == ("98.0%", "75.0%")


def test_nothing_of_a_hidden_board_is_given_away(newest_changes, api, page):
    site.board("secret", [SEQTK], public=False)
    move("secret")
    edit(model="Secret name")
    edit(model="Model")
    move("pair")
    assert newest_changes()["board"] == ("not public", "pair")
    assert newest_changes()["pass_rate"] == ("not public", "75.0%")
    assert "secret" not in (str(api("history/")) + page("/history/")).lower()


def test_a_board_that_is_hidden_later_leaves_the_history(newest_changes):
    move("official")
    board = Board.objects.get(pk="pair")
    board.public = False
    save_board(board)
    assert newest_changes()["board"] == ("not public", "official")


def test_the_configuration_of_a_withdrawn_run_is_not_given_away(newest_changes, api, tmp_path):
    manifest = files.manifest("secret", model="Secret")
    site.imported(files.run_folder(tmp_path / "secret", about=manifest, score={GRON: 0.1}))
    move(configuration="secret")
    assert newest_changes() == {"configuration": ("run", "secret"), "model": ("Model", "Secret")}
    move(configuration="run")
    runs.withdraw(Run.objects.get(pk="secret"), "Doubtful.")
    assert "secret" not in str(api("history/")).lower()
