import pytest

from leaderboard.core.patterns import pattern_matcher
from leaderboard.models import Board, Configuration, Run, Strike
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

TEST = files.counted()[0]


@pytest.fixture(autouse=True)
def _run(db, tmp_path):
    site.board("small", [GRON])
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))


@pytest.fixture
def strike(admin_client):
    def post(confirm=True, **fields):
        data = {"reason": "Unfair.", **fields}
        preview = admin_client.post("/manage/strikes/", data)
        if confirm:
            assert (
                admin_client.post(
                    "/manage/strikes/", data | {"confirm": preview.context["fingerprint"]}
                ).status_code
                == 302
            )
        return site.text_of(preview.text)

    return post


@pytest.fixture
def correct(admin_client):
    def post(action, target="", reason="A reason."):
        return admin_client.post(
            "/manage/runs/run/", {"action": action, "target": target, "reason": reason}, follow=True
        ).text

    return post


def test_a_strike_is_previewed_then_right_on_every_board_then_undone(strike, api):
    one = {"task": GRON, "pattern": TEST, "exact": "on"}
    assert "Model ProgramBench – 0.0% → 0.5%" in strike(confirm=False, **one)
    assert not Strike.objects.exists()
    strike(**one)
    assert (site.row("run").figures.resolved, site.row("run", "small").figures.resolved) == (0.5, 100)
    strike(task=GRON, pattern="*", undo="on", reason="Fair after all.")
    assert site.row("run", "small").figures.resolved == 0
    events = [(event["kind"], event["task"], event["reason"]) for event in api("history/")["results"][:3]]
    assert events == [
        ("unstruck", GRON, "Fair after all."),
        ("struck", GRON, "Unfair."),
        ("published", None, None),
    ]


def test_a_pattern_strikes_what_matches_now(strike, unpacked):
    site.imported(unpacked / SEQTK / f"{SEQTK}.eval.json", id="real", model="Model")
    strike(task=SEQTK, pattern="HRUN")
    strike(task=SEQTK, pattern="*kfreq*")
    assert (site.result("real", SEQTK).passed, site.result("real", SEQTK).total) == (294, 387)


def test_only_what_was_previewed_is_struck(admin_client, strike):
    data = {"task": GRON, "pattern": TEST, "reason": "Unfair."}
    seen = admin_client.post("/manage/strikes/", data).context["fingerprint"]
    assert (
        "nothing was done yet"
        in admin_client.post("/manage/strikes/", data | {"pattern": "*", "confirm": seen}).text
    )
    assert "No test that counts matches" in strike(confirm=False, pattern="nothing like it")
    assert "required" in strike(confirm=False, task=GRON, pattern=TEST, reason=" ")
    assert not Strike.objects.exists()


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("B[1", True), ("t.a*", True), ("*b[1]", True), ("br/*", True), ("a*", False), ("t.a.b", False)],
)
def test_a_pattern_is_text_or_a_glob_but_never_a_regular_expression(pattern, matches):
    assert pattern_matcher(pattern)("br/t.a_b[1]") is matches


def test_a_disqualification_scores_nothing_says_why_and_outlasts_a_new_revision(correct, page, tmp_path):
    assert "Give a reason" in correct("disqualify", GRON, "")
    assert "has no score on" in correct("disqualify", SEQTK)
    correct("disqualify", GRON, "It fetched the <b>source</b>.")
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records()}), replace=True)
    assert site.row("run", "small").figures.pass_rate == 0
    for path in (f"/runs/run/tasks/{GRON}/", "/history/"):
        assert "It fetched the &lt;b&gt;source" in page(path)
    correct("requalify", GRON)
    assert (site.row("run", "small").figures.resolved, site.flags()) == (100, {})


def test_withdrawing_and_reinstating(correct, page):
    correct("withdraw", reason="Contaminated.")
    assert site.row("run", "small") is None
    assert "A run that is no longer shown Contaminated." in site.text_of(page("/history/"))
    correct("reinstate")
    assert site.row("run", "small").rank == 1


def test_going_back_to_an_earlier_revision(correct, tmp_path):
    first = Run.objects.get(pk="run").revision_id
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records()}), replace=True)
    assert "no such correction" in correct("go-back", Run.objects.get(pk=RUN).revision_id)
    correct("go-back", first)
    assert site.result().passed == 223


def test_the_admins_edits_go_through_the_actions(admin_client, api):
    def post(path, **data):
        return admin_client.post(f"/admin/leaderboard/{path}/", data)

    api("runs/run/")
    post("configuration/run/change", model="Renamed", attempts=1)
    assert api("boards/small/standings/")["results"][0]["model"] == "Renamed"

    assert (
        "Give a reason" in post("run/run/change", configuration="run", board="official", withdrawn="on").text
    )
    post("run/run/change", configuration=RUN, board="small")
    assert (site.row("run"), site.row("run", "small").configuration.slug) == (None, RUN)

    post("board/add", slug="new", name="New", public="on", listed=SEQTK)
    assert api("boards/new/")["tasks"] == [SEQTK]
    assert "None of the tasks" in post("run/run/change", configuration=RUN, board="new").text
    assert "stays public" in post("board/official/change", name="Hidden").text
    assert [event["kind"] for event in api("history/")["results"][:2]] == ["edited", "edited"]


def test_the_admins_deletions_go_through_the_actions(admin_client, strike, api):
    def delete(model, *keys):
        data = {"action": "delete_selected", "_selected_action": keys, "post": "yes"}
        return admin_client.post(f"/admin/leaderboard/{model}/", data)

    strike(task=GRON, pattern=TEST, exact="on")
    delete("strike", Strike.objects.get().pk)
    assert site.result().total == 224
    assert "cannot be deleted" in delete("board", "official", "small").text
    assert "has runs" in delete("configuration", "run").text
    delete("run", "run", RUN)
    delete("board", "small")
    assert (api("runs/")["count"], Configuration.objects.count(), Board.objects.count()) == (29, 29, 4)


def test_a_move_cannot_shed_the_marks_of_a_set_up(admin_client):
    Configuration.objects.filter(pk="run").update(internet=True)
    response = admin_client.post(
        "/admin/leaderboard/run/run/change/", {"configuration": RUN, "board": "official"}
    )
    assert "had internet access" in response.text


def test_deleting_a_withdrawn_run_keeps_its_reason_in_the_history(correct, admin_client, api):
    correct("withdraw", reason="Contaminated.")
    admin_client.post("/admin/leaderboard/run/run/delete/", {"post": "yes"})
    assert api("history/")["results"][0]["reason"] == "Contaminated."


def test_a_pattern_does_not_match_a_name_that_only_a_draft_has(strike, tmp_path):
    records = [*files.records(), (f"{min(files.suite().branches)}/secret_name", "passed")]
    site.uploaded(files.packed(files.run_folder(tmp_path / "draft", {GRON: records})))
    assert "No test that counts matches" in strike(confirm=False, task=GRON, pattern="secret_")
