"""A form whose subject has changed is shown again, with the present state and what was typed."""

import pytest
from django.contrib.auth.models import User

from leaderboard.actions import runs
from leaderboard.actions.lenses import save_lens
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Configuration, Disqualification, Lens, LensRule, Run
from leaderboard.web.staff.form_tokens import STALE_NOTE
from scoring.actions import evaluations
from scoring.actions.starting import evaluate_path
from scoring.models import Evaluation, TaskEvaluation
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db

SURE = "Yes, I’m sure"


@pytest.fixture
def replace_run(tmp_path):
    """Publishes a run, and returns a function that gives it another revision."""
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.5}))
    return lambda: site.imported(files.run_folder(tmp_path / "new", score={GRON: 1}), id="run", replace=True)


def test_a_correction_of_a_replaced_run(admin_client, replace_run):
    tab = Tab.open(admin_client, "/manage/runs/run/")
    replace_run()
    shown_again = tab.click("Disqualify", target=GRON, reason="It <b>cheated</b>.")
    assert STALE_NOTE in shown_again.text
    assert not Disqualification.objects.exists()
    assert shown_again.values("Withdraw")["reason"] == ""
    shown_again.click("Disqualify")
    assert Disqualification.objects.get(task=GRON).reason == "It <b>cheated</b>."


def test_a_change_of_an_id_that_another_tab_has_changed(admin_client, replace_run):
    tab = Tab.open(admin_client, "/manage/runs/run/")
    tab.click("Change the id", target="theirs", reason="A typo.")
    shown_again = tab.click("Change the id", target="mine", reason="A typo.")
    assert STALE_NOTE in shown_again.text
    assert Run.objects.filter(pk="theirs").exists()


def test_a_refused_correction_keeps_what_was_typed(admin_client, replace_run):
    tab = Tab.open(admin_client, "/manage/runs/run/")
    shown_again = tab.click("Change the id", target=RUN, reason="A long reason.")
    assert "is taken by another run" in shown_again.text
    assert shown_again.values("Change the id")["target"] == RUN
    assert "id is now free" in shown_again.click("Change the id", target="free").text


def test_a_verification_of_a_replaced_run(admin_client, replace_run):
    tab = Tab.open(admin_client, "/manage/runs/run/verify/")
    replace_run()
    shown_again = tab.click("Verify", sample=7)
    assert STALE_NOTE in shown_again.text
    assert not Evaluation.objects.exists()
    shown_again.click("Verify")
    assert Evaluation.objects.get().sample == 7


def test_two_admins_edit_one_configuration(admin_client, replace_run):
    address = "/admin/leaderboard/configuration/run/change/"
    tab = Tab.open(admin_client, address)
    Tab.open(admin_client, address).click("Save", provider="Theirs", agent="their agent", internet="true")
    shown_again = tab.click("Save", agent="my agent", submitter="Me")
    assert STALE_NOTE in shown_again.text
    assert "Agent is now: their agent" in shown_again.text
    assert "Internet is now: Yes" in shown_again.text
    assert Configuration.objects.get(pk="run").agent == "their agent"
    shown_again.click("Save")
    saved = Configuration.objects.get(pk="run")
    assert (saved.provider, saved.agent, saved.submitter) == ("Theirs", "my agent", "Me")


def test_an_old_page_does_not_reinstate_a_withdrawn_run(admin_client, replace_run):
    tab = Tab.open(admin_client, "/admin/leaderboard/run/run/change/")
    runs.withdraw(Run.objects.get(pk="run"), "It saw the tests.")
    assert "was changed successfully" in tab.click("Save").click("Save").text
    assert Run.objects.get(pk="run").withdrawn


def test_an_old_page_does_not_give_a_user_staff_status_again(admin_client):
    user = User.objects.create(username="helper", is_staff=True)
    tab = Tab.open(admin_client, f"/admin/auth/user/{user.pk}/change/")
    User.objects.filter(pk=user.pk).update(is_staff=False)
    tab.click("Save", first_name="Ada").click("Save")
    user.refresh_from_db()
    assert (user.first_name, user.is_staff) == ("Ada", False)


@pytest.mark.parametrize(("typed", "pattern"), [({}, "theirs"), ({"rules-0-pattern": "mine"}, "mine")])
def test_a_lens_whose_rules_were_edited_elsewhere(admin_client, typed, pattern):
    lens = Lens(slug="lens", name="Lens")
    save_lens(lens, [LensRule(pattern="first", weight=2)])
    tab = Tab.open(admin_client, "/admin/leaderboard/lens/lens/change/")
    save_lens(lens, [LensRule(pattern="theirs", weight=2)])
    shown_again = tab.click("Save", name="Renamed", **typed)
    assert STALE_NOTE in shown_again.text
    assert "theirs" in shown_again.html
    shown_again.click("Save")
    assert list(LensRule.objects.values_list("lens__name", "pattern")) == [("Renamed", pattern)]


@pytest.mark.parametrize("from_list", [False, True])
def test_deleting_a_replaced_run_asks_again(admin_client, replace_run, from_list):
    if from_list:
        run_list = Tab.open(admin_client, "/admin/leaderboard/run/")
        tab = run_list.click("Go", action="delete_selected", _selected_action="run")
    else:
        tab = Tab.open(admin_client, "/admin/leaderboard/run/run/delete/")
    replace_run()
    asked_again = tab.click(SURE)
    assert STALE_NOTE in asked_again.text
    assert Run.objects.filter(pk="run").exists()
    asked_again.click(SURE)
    assert not Run.objects.filter(pk="run").exists()


@pytest.fixture
def evaluation(tmp_path):
    files.write(tmp_path / f"solutions/{GRON}/submission.tar.gz", "")
    return evaluate_path(tmp_path / "solutions", ImportOptions(), False, no_progress)


def test_a_review_accepts_only_the_findings_that_were_shown(admin_client, evaluation):
    evaluations.cancel(evaluation.pk)
    TaskEvaluation.objects.update(audit=["It has a conftest.py."])
    tab = Tab.open(admin_client, evaluation.get_absolute_url())
    TaskEvaluation.objects.update(audit=["It replaces pytest."])
    shown_again = tab.click("Accept its score")
    assert STALE_NOTE in shown_again.text
    assert TaskEvaluation.objects.get().review == ""
    shown_again.click("Accept its score")
    assert TaskEvaluation.objects.get().review == "accepted"


def test_deleting_an_evaluation_asks_first(admin_client, evaluation):
    cancelled = Tab.open(admin_client, evaluation.get_absolute_url()).click("Cancel")
    assert 'value="delete"' not in cancelled.html
    assert "?confirm=delete" in cancelled.html
    question = Tab.open(admin_client, f"{evaluation.get_absolute_url()}?confirm=delete")
    assert Evaluation.objects.exists()
    question.click("Yes, delete it")
    assert not Evaluation.objects.exists()


def test_a_mangled_token_counts_as_stale(admin_client, replace_run):
    page = Tab.open(admin_client, "/manage/runs/run/").click("Withdraw", reason="Why.", form_token="é?&=%")
    assert STALE_NOTE in page.text


@pytest.mark.parametrize("list_address", ["/upload/", "/evaluations/"])
def test_an_old_tab_on_something_that_is_gone_leads_to_its_list(admin_client, list_address):
    response = admin_client.post(f"{list_address}999/", {"action": "retry"})
    assert response.status_code == 404
    assert f'. <a href="{list_address}">See the' in response.text
