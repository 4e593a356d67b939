"""Publish carries out only the plan that its page showed."""

import pytest

from leaderboard.models import Run, Upload
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

NOT_YET = "Nothing was published yet."
PUBLISH_ALL = "Publish all its runs"


@pytest.fixture
def publish(tmp_path):
    """Returns a function that publishes a run with one score, in place of any run with that id."""

    def publish_score(run_id, score):
        folder = files.run_folder(tmp_path / f"{run_id}-{score}", score={GRON: score})
        site.imported(folder, id=run_id, replace=True)

    return publish_score


@pytest.fixture
def open_upload(admin_client, tmp_path):
    """Returns a function that uploads a table with a score for each run id, and opens its page."""

    def upload_and_open(**score_by_run):
        rows = [f"{GRON},{score},{run_id},Model {run_id}" for run_id, score in score_by_run.items()]
        table = files.write(tmp_path / "runs.csv", "\n".join(["task,score,run_id,model", *rows]))
        return Tab.open(admin_client, site.uploaded(table).get_absolute_url())

    return upload_and_open


def scores():
    return {run.id: site.result(run.id).score for run in Run.objects.filter(pk__in=["a", "b", "c"])}


def test_the_preview_shows_the_id_and_a_plain_edit_takes_one_click(open_upload):
    tab = open_upload(a=0.5)
    assert "It will be a new run, with the id a ." in tab.text
    assert "Published as a" in tab.click("Publish", provider="Acme").text
    assert Run.objects.get(pk="a").configuration.provider == "Acme"


def test_the_preview_shows_the_rows_mark_and_the_run_says_what_is_not_stated(open_upload, admin_client):
    tab = open_upload(a=0.5)
    assert "this mark" not in tab.text
    tab = tab.click("Update the preview", time_limit_hours=48)
    assert "its row will have this mark: 48-hour limit" in tab.text
    tab.click("Publish")
    assert "Provider Not stated" in Tab.open(admin_client, "/runs/a/").text


@pytest.mark.parametrize("label", ["Publish", PUBLISH_ALL])
def test_a_warning_that_an_edit_brings_is_shown_first(open_upload, label):
    new_preview = open_upload(a=0.5, b=0.6).click(label, release_date="2999-01-01")
    assert NOT_YET in new_preview.text
    assert "2999-01-01, is in the future" in new_preview.text
    assert scores() == {}
    new_preview.click(label)
    assert scores()["a"] == 0.5


def test_a_rival_row_that_another_tab_published_is_shown_first(open_upload):
    tab = open_upload(a=0.5)
    open_upload(b=0.6).click("Publish", model="Model a")
    assert "already has a row for Model a" in tab.click("Publish").text
    assert scores() == {"b": 0.6}


def test_mending_the_cause_of_a_warning_takes_one_click(open_upload):
    tab = open_upload(a=0.5).click("Update the preview", release_date="2999-01-01")
    assert "Published as a" in tab.click("Publish", release_date="2020-01-01").text


@pytest.mark.parametrize("edit", [{"id": "b"}, {"board": "small"}])
def test_another_id_or_board_is_previewed_first(open_upload, edit):
    site.board("small", [GRON])
    new_preview = open_upload(a=0.5).click("Publish", provider="Acme", **edit)
    assert NOT_YET in new_preview.text
    assert scores() == {}
    new_preview.click("Publish")
    run = Run.objects.get(pk=edit.get("id", "a"))
    assert (run.board_id, run.configuration.provider) == (edit.get("board", "official"), "Acme")


def test_a_second_tab_does_not_publish_the_next_run(open_upload, publish):
    publish("a", 0.1)
    first_tab = open_upload(a=0.5, b=0.7)
    second_tab = Tab.open(first_tab.client, first_tab.address)
    first_tab.click("Publish", replace="on")
    for label in ("Publish", PUBLISH_ALL):
        assert "This run is already published" in second_tab.click(label, replace="on").text
    assert scores() == {"a": 0.5}


@pytest.mark.parametrize("label", ["Publish", "Update the preview", PUBLISH_ALL])
def test_a_tick_on_replace_does_not_carry_over_to_another_run(open_upload, publish, label):
    publish("a", 0.1)
    publish("b", 0.2)
    new_preview = open_upload(a=0.5, c=0.7).click(label, replace="on", id="b")
    assert "What changes in b" in new_preview.text
    assert "replace" not in new_preview.values("Publish")
    assert scores() == {"a": 0.1, "b": 0.2}
    new_preview.click("Publish", replace="on")
    assert scores() == {"a": 0.1, "b": 0.5}


@pytest.mark.parametrize("typed", [{}, {"attempts": "many"}])
def test_a_tick_on_replace_does_not_carry_over_to_a_newer_revision(open_upload, publish, typed):
    publish("a", 0.1)
    tab = open_upload(a=0.5)
    publish("a", 0.2)
    assert "replace" not in tab.click("Publish", replace="on", **typed).values("Publish")
    assert scores() == {"a": 0.2}


def test_publish_all_keeps_the_edits_of_the_run_that_is_shown(open_upload):
    open_upload(a=0.5, b=0.7).click(PUBLISH_ALL, model="Edited")
    assert [Run.objects.get(pk=run_id).configuration.model for run_id in "ab"] == ["Edited", "Model b"]


def test_publish_all_keeps_the_edits_when_another_run_is_blocked(open_upload, publish):
    publish("b", 0.2)
    tab = open_upload(a=0.5, b=0.7)
    assert "once you tick Replace in its form" in tab.text
    refused = tab.click(PUBLISH_ALL, model="Edited")
    assert "b already has" in refused.text
    assert refused.values("Publish")["model"] == "Edited"
    assert scores() == {"b": 0.2}


def test_publish_all_replaces_no_run_that_the_page_did_not_name(open_upload, publish):
    tab = open_upload(a=0.5, b=0.7)
    part = Upload.objects.get().parts.last()
    part.import_options = part.import_options.edited({"replace": True})
    part.save()
    publish("b", 0.2)
    assert "The id b belongs to a published run" in tab.click(PUBLISH_ALL).text
    assert scores() == {"b": 0.2}


def test_publish_all_refuses_two_runs_with_one_id(open_upload):
    assert (
        "Several of these runs would take the id b"
        in open_upload(a=0.5, b=0.7).click(PUBLISH_ALL, id="b").text
    )
    assert scores() == {}


def test_the_rest_is_published_from_the_page_of_a_published_run(open_upload):
    open_upload(a=0.5, b=0.6, c=0.7).click("Publish").click(PUBLISH_ALL)
    assert scores() == {"a": 0.5, "b": 0.6, "c": 0.7}


def test_discarding_asks_first_and_again_if_a_run_was_published_since(open_upload):
    tab = open_upload(a=0.5, b=0.7)
    assert 'value="discard"' not in tab.html
    question = Tab.open(tab.client, f"{tab.address}?confirm=discard")
    assert "with its 2 drafts" in question.text
    tab.click("Publish")
    asked_again = question.click("Yes, discard it")
    assert "with its 1 draft," in asked_again.text
    assert "Discarded runs.csv." in asked_again.click("Yes, discard it").text
    assert not Upload.objects.exists()


@pytest.mark.parametrize("field", ["model", "agent"])
def test_an_edit_that_relabels_a_published_run_is_previewed_first(open_upload, field):
    open_upload(a=0.1).click("Publish", agent="loop")
    tab = open_upload(a=0.5)
    assert "you can go back to it" in tab.text
    new_preview = tab.click("Publish", replace="on", **{field: "Other"})
    assert NOT_YET in new_preview.text
    assert "and becomes one of" in new_preview.text
    assert "you can go back to it" not in new_preview.text
    assert scores() == {"a": 0.1}
    new_preview.click("Publish", replace="on")
    assert getattr(Run.objects.get(pk="a").configuration, field) == "Other"


def test_publish_all_notices_another_tabs_edit_to_a_run_that_is_not_shown(open_upload):
    tab = open_upload(a=0.5, b=0.7)
    other_address = f"{tab.address}?part={Upload.objects.get().parts.last().pk}"
    Tab.open(tab.client, other_address).click("Update the preview", model="Edited")
    refused = tab.click(PUBLISH_ALL)
    assert "The form of b was edited in the meantime." in refused.text
    assert scores() == {}
    refused.click(PUBLISH_ALL)
    assert Run.objects.get(pk="b").configuration.model == "Edited"


def test_publish_all_lists_the_warnings_of_the_runs_that_are_not_shown(open_upload, publish):
    publish("b", 0.2)
    text = open_upload(a=0.5, b=0.7).text
    assert "for b Warnings" in text
    assert "and becomes one of Model b" in text
