"""A draft is a whole run to those who may see it."""

import io
import zipfile

import pytest
from bs4 import BeautifulSoup

from leaderboard.actions import runs
from leaderboard.conduct.findings import Rule
from leaderboard.importing.uploads import preview_parts
from leaderboard.models import ConductVerdict, Run, UploadPart
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_run
from tests.support import files, site
from tests.support.drafts import draft_of, full_run_folder, link_id_of, publish
from tests.support.real import GRON, SEQTK
from tests.support.teams import browser_of, script_of, submitter

pytestmark = pytest.mark.django_db

TYPED_ROW = {"model": "Typed", "resolved": 50, "almost": 60, "source": "A paper", "date": "2026-01-01"}


def scored(tmp_path, name, score, **options):
    return files.scored_folder(tmp_path / name, score, files.manifest(name, name.title()), **options)


@pytest.fixture
def owner(tmp_path):
    """A submitter, on a site whose only public runs are a strong one and a weak one."""
    Run.objects.update(withdrawn=True)
    site.imported(scored(tmp_path, "strong", 0.8))
    site.imported(scored(tmp_path, "weak", 0.2))
    return submitter()


def ranking(client, route, **query):
    """Returns the model and the rank of each row, with a star for a draft."""
    rows = client.get(f"/api/v1/boards/official/{route}/", query).json()["results"]
    return [(row["model"] + "*" * row["draft"], row["rank"]) for row in rows]


@pytest.mark.parametrize("route", ["standings", "selection"])
def test_each_draft_has_the_rank_that_it_alone_would_take_and_public_rows_keep_theirs(owner, tmp_path, route):
    draft_ids = [
        draft_of(owner, scored(tmp_path, name, score)).run_id_as_draft
        for name, score in (("best", 0.9), ("middle", 0.5))
    ]
    script = script_of(owner)
    expected = [("Best*", 1), ("Strong", 1), ("Middle*", 2), ("Weak", 2)]
    assert ranking(script, route, draft=draft_ids) == expected
    assert ranking(script, route) == [("Strong", 1), ("Weak", 2)]


def test_staff_who_ask_for_the_plain_board_see_what_everyone_sees(owner, tmp_path, admin_client, client):
    draft_of(None, scored(tmp_path, "best", 0.9))
    assert ranking(admin_client, "standings") == ranking(client, "standings")
    assert "Best" not in admin_client.get("/").text


@pytest.mark.parametrize(
    ("score", "options", "rank"),
    [(0.5, {}, 2), (0.5, {"id": "strong", "replace": True}, 1), (0.1, {"configuration": "strong"}, 1)],
)
def test_the_rank_is_that_of_the_preview_and_of_the_published_run(
    owner, tmp_path, script, score, options, rank
):
    part = draft_of(None, scored(tmp_path, "new", score), model="Strong", **options)
    assert script.get(f"/api/v1/runs/{part.run_id_as_draft}/").json()["rank"] == rank
    assert preview_parts([part])[0].rank == rank
    publish(part)
    assert script.get(f"/api/v1/runs/{part.run_id_as_draft}/", follow=True).json()["rank"] == rank


def test_a_draft_has_the_disqualifications_that_publishing_gives_it(tmp_path, script):
    evals = {GRON: files.records(failing=1), SEQTK: files.records(task=SEQTK)}
    site.board("pair", [GRON, SEQTK])
    site.imported(files.run_folder(tmp_path / "other", {GRON: files.records(failing=9)}), board="pair")
    site.imported(files.run_folder(tmp_path / "run", {SEQTK: files.records(2, SEQTK)}), board="pair")
    runs.disqualify(Run.objects.get(pk="run"), SEQTK, "It copied the source.")
    part = draft_of(None, files.run_folder(tmp_path / "again", evals), id="run", replace=True)

    def answers(run_id):
        run = script.get(f"/api/v1/runs/{run_id}/").json()
        results = script.get(f"/api/v1/runs/{run_id}/results/").json()["results"]
        comparison = script.get("/api/v1/compare/", {"a": run_id, "b": "other"}).json()
        return (
            [run[name] for name in ("resolved", "pass_rate", "flags")],
            [(result["score"], result["passed"], result["flags"]) for result in results],
            [comparison[name] for name in ("tasks", "modules")],
        )

    as_draft = answers(part.run_id_as_draft)
    assert as_draft[0][0] == 0
    publish(part)
    assert answers("run") == as_draft


def test_only_staff_learn_of_a_verdict_on_a_draft(owner, tmp_path, script, client):
    part = draft_of(owner, full_run_folder(tmp_path / "mine", failing=0))
    digest = part.draft.results.get().trajectory_blob
    ConductVerdict.objects.create(
        task_id=GRON,
        digest=digest,
        kind=ConductVerdict.Kind.DISQUALIFIED,
        rule=Rule.NETWORK,
        reason="It copied the source.",
    )
    link_id = link_id_of(part)
    for viewer, run_id in ((script_of(owner), part.run_id_as_draft), (client, link_id)):
        run = viewer.get(f"/api/v1/runs/{run_id}/").json()
        assert (run["resolved"], run["review"]) == (0.5, None)
        assert viewer.get(f"/api/v1/runs/{run_id}/findings/").status_code in (401, 403)
    assert script.get(f"/api/v1/runs/{part.run_id_as_draft}/").json()["resolved"] == 0
    assert script.get(f"/api/v1/runs/{part.run_id_as_draft}/findings/").status_code == 200


def test_a_team_s_draft_takes_nothing_from_another_s_run_of_the_same_id(owner, tmp_path):
    runs.disqualify(Run.objects.get(pk="strong"), GRON, "A reason.")
    part = draft_of(owner, files.scored_folder(tmp_path / "mine", 0.5, files.manifest("strong")))
    run = script_of(owner).get(f"/api/v1/runs/{part.run_id_as_draft}/").json()
    assert (run["rank"], run["flags"], run["submitter"], run["draft"]) == (2, [], "Example Lab", True)


def test_a_comparison_offers_the_team_s_other_drafts_but_not_through_a_link(
    owner, tmp_path, client, admin_client
):
    first, second = (draft_of(owner, scored(tmp_path, name, 0.5)) for name in ("first", "second"))
    draft_of(submitter("rival", "Rival Lab"), scored(tmp_path, "theirs", 0.5))

    def offered(browser, run_id):
        page = BeautifulSoup(browser.get("/compare/", {"a": run_id}).text, "html.parser")
        return {option["value"] for option in page.select("#run-b option")} - {"", "strong", "weak"}

    own_ids = {first.run_id_as_draft, second.run_id_as_draft}
    assert offered(browser_of(owner), first.run_id_as_draft) == own_ids
    assert offered(admin_client, first.run_id_as_draft) == own_ids
    assert offered(browser_of(owner), "strong") == set()
    link_id = link_id_of(first)
    assert offered(client, link_id) == {link_id}
    pair = {"a": first.run_id_as_draft, "b": second.run_id_as_draft}
    assert script_of(owner).get("/api/v1/compare/", pair).json()["paired"] is True
    assert client.get("/api/v1/compare/", pair | {"a": link_id}).status_code == 404


def test_a_draft_of_headline_figures_is_ranked_and_compared_on_its_own_board_only(owner, admin_client):
    admin_client.post("/upload/headline/", TYPED_ROW)
    draft_id = UploadPart.objects.get().run_id_as_draft
    pages = [
        f"/runs/{draft_id}/",
        f"/compare/?a={draft_id}&b=weak",
        f"/boards/official/selection/?draft={draft_id}",
    ]
    for page in (*pages, f"/?draft={draft_id}", f"/?draft={draft_id}&metric=almost"):
        assert TYPED_ROW["model"] in admin_client.get(page).text, page
    assert admin_client.get(f"/runs/{draft_id}/export.zip").status_code == 200
    site.board("small", [GRON])
    assert admin_client.get(f"/runs/{draft_id}/?board=small").status_code == 404


def test_a_partial_draft_is_listed_and_ranked_on_the_tasks_that_it_attempted(owner, tmp_path):
    draft_id = draft_of(owner, scored(tmp_path, "few", 0.5, tasks=3)).run_id_as_draft
    script = script_of(owner)
    [row] = script.get("/api/v1/boards/official/standings/", {"draft": draft_id}).json()["partial"]
    assert (row["runs"], row["rank"]) == ([draft_id], None)
    assert ranking(script, "selection", attempted_by=draft_id) == [("Strong", 1), ("Few*", 2), ("Weak", 2)]


def test_downloads_mark_a_draft_and_give_the_id_that_its_files_ask_for(owner, tmp_path, client):
    link_id = link_id_of(draft_of(owner, scored(tmp_path, "mine", 0.5)))
    table = client.get("/boards/official/standings.md", {"run": [link_id, "weak"]}).text
    assert "not published: it would take this rank" in table
    assert "Weak" in table
    assert "Strong" not in table
    response = client.get(f"/runs/{link_id}/export.zip")
    manifest = zipfile.ZipFile(io.BytesIO(response.getvalue())).read("mine/submission.yaml").decode()
    assert "submission_id: mine" in manifest
    assert "draft" not in manifest


def test_a_draft_stays_in_view_from_tab_to_tab(owner, tmp_path):
    draft_id = draft_of(owner, scored(tmp_path, "mine", 0.5)).run_id_as_draft
    browser = browser_of(owner)
    page = BeautifulSoup(browser.get("/", {"draft": draft_id}).text, "html.parser")
    assert page.select_one("tr.draft .rank").text == "(2)"
    tabs = {link.text: link["href"] for link in page.select("nav.tabs a")}
    for label in ("Ranking", "Compare", "Your tasks"):
        assert "Mine" in browser.get(tabs[label]).text, label


def test_a_draft_for_a_hidden_board_answers_as_one_for_a_board_that_does_not_exist(owner, tmp_path):
    site.board("hidden", [GRON], public=False)
    parts = [draft_of(owner, scored(tmp_path, slug, 0.5), board=slug) for slug in ("hidden", "absent")]
    first, second = (script_of(owner).get(f"/api/v1/runs/{part.run_id_as_draft}/") for part in parts)
    assert (first.status_code, first.json()) == (404, second.json())


@pytest.mark.parametrize(
    ("draft_ids", "status"),
    [
        (["strong"], 400),
        (["draft:" + "9" * 30], 400),
        (["link:\0"], 400),
        (["draft:999999"], 404),
        ([""], 200),
        ([f"draft:{number}" for number in range(1, 12)], 400),
    ],
)
def test_a_wrong_draft_parameter_is_refused(client, draft_ids, status):
    assert client.get("/api/v1/boards/official/standings/", {"draft": draft_ids}).status_code == status


def test_nothing_that_changes_a_run_takes_a_draft(owner, tmp_path, admin_client):
    draft_id = draft_of(None, scored(tmp_path, "mine", 0.5)).run_id_as_draft
    for path in (f"/manage/runs/{draft_id}/", f"/api/v1/runs/{draft_id}/fetch/"):
        response = admin_client.post(path)
        assert response.status_code == 404, path
        assert "There is no run" in response.text, path
    draft, _ = find_run(UNRESTRICTED_VIEWER, draft_id)
    with pytest.raises(TypeError, match="must not be saved"):
        draft.save()


def test_a_teams_token_downloads_its_draft(owner, tmp_path, client):
    draft_id = draft_of(owner, full_run_folder(tmp_path / "ours")).run_id_as_draft
    tables = ("standings.csv", "standings.md", "standings.tex", "selection.md", "selection.tex")
    addresses = [f"/boards/official/{table}?draft={draft_id}" for table in tables]
    addresses += [f"/runs/{draft_id}/export.zip", f"/runs/{draft_id}/tests.csv.gz"]
    script = script_of(owner)
    rival_script = script_of(submitter("rival", "Rival Lab"))
    for address in addresses:
        assert script.get(address).status_code == 200
        assert rival_script.get(address).status_code == 404
        assert client.get(address).status_code == 404
        assert client.get(address, headers={"Authorization": "Token wrong"}).status_code == 401


def test_the_address_of_a_draft_offers_a_login_that_leads_back(client):
    assert 'href="/login/?next=/runs/draft%3A7/"' in client.get("/runs/draft:7/").text
    assert "?next=" not in client.get(f"/runs/link:{'a' * 32}/").text
