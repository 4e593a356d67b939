import pytest
from django.core.files.storage import default_storage

from leaderboard.models import Revision, Run, Strike, Upload
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

ROUTE = "/api/v1/uploads/"


@pytest.fixture
def upload(script):
    def send(path, **options):
        with path.open("rb") as file:
            response = script.post(ROUTE, {"file": file, **options})
        assert (response.status_code, response.json()["state"]) == (202, "queued")
        site.work()
        return script.get(response["Location"]).json()

    return send


@pytest.fixture
def publish(script):
    def post(found, code=200, **options):
        response = script.post(f"{ROUTE}{found['id']}/publish/", options, "application/json")
        assert response.status_code == code, response.text
        return response.json()

    return post


def packed(path, failing=1, **about):
    return files.packed(files.run_folder(path, {GRON: files.records(failing)[1:]}, files.manifest(**about)))


def test_an_upload_is_a_draft_until_it_is_published(upload, publish, api, tmp_path):
    found = upload(packed(tmp_path / "a"), provider="Given")
    assert (found["state"], found["run"], found["errors"]) == ("ready", "run", [])
    assert found["previews"][0]["pass_rate"] == pytest.approx(100 * 223 / 224 / 200)
    api("runs/run/", 404)
    for _ in range(2):
        done = publish(found, effort="low")
        assert (done["state"], done["run"], done["warnings"]) == ("published", "run", found["warnings"])
    assert [api("runs/run/")[key] for key in ("provider", "effort")] == ["Given", "low"]


def test_the_command_and_the_api_give_one_report(upload, tmp_path):
    path = packed(tmp_path / "a")
    [warning] = upload(path)["warnings"]
    assert f"Warning: {warning}" in site.command("import_results", path, "--dry-run")


def test_publishing_in_one_step(upload, tmp_path):
    assert upload(packed(tmp_path / "a"), publish="true")["state"] == "published"
    assert upload(packed(tmp_path / "b", 2), publish="true")["state"] == "ready"


def test_todo_is_never_published_as_a_model(upload, publish, tmp_path):
    found = upload(packed(tmp_path / "a", model="TODO", run_id=""))
    assert (found["state"], found["run"], found["previews"][0]["tasks_attempted"]) == ("ready", None, 1)
    assert "which model" in found["warnings"][0]
    assert "which model" in publish(found, 400)["detail"]
    assert publish(found, model="Named")["run"] == "named"


def test_the_same_content_makes_no_second_run_and_other_content_needs_replace(upload, publish, tmp_path):
    first, same, other = (
        upload(packed(tmp_path / name, failing)) for name, failing in (("a", 1), ("b", 1), ("c", 5))
    )
    publish(first)
    assert "already there" in publish(same)["warnings"][0]
    assert "replace" in publish(other, 400)["detail"]
    publish(other, replace=True)
    assert (Run.objects.count(), Revision.objects.count(), site.result().passed) == (31, 32, 219)


@pytest.mark.parametrize(("option", "run"), [("dry_run", "run"), ("draft", "renamed")])
def test_a_dry_run_or_a_draft_publishes_nothing(upload, publish, tmp_path, option, run):
    found = upload(packed(tmp_path / "a"))
    assert publish(found, id="renamed", **{option: True})["state"] == "ready"
    assert Run.objects.count() == 30
    assert publish(found)["run"] == run


def test_a_failed_upload_keeps_its_reasons_can_be_retried_and_blocks_nothing(
    upload, publish, script, tmp_path, settings
):
    limits = settings.LEADERBOARD_LIMITS
    settings.LEADERBOARD_LIMITS = type(limits)(members=1)
    found = upload(packed(tmp_path / "a"))
    assert (found["state"], Revision.objects.count()) == ("failed", 30)
    assert "LEADERBOARD_MAX_MEMBERS" in script.get(ROUTE).json()["results"][0]["errors"][0]
    assert "failed" in publish(found, 400)["detail"]
    settings.LEADERBOARD_LIMITS = limits
    assert upload(packed(tmp_path / "a"))["state"] == "ready"
    assert script.post(f"{ROUTE}{found['id']}/retry/").json()["state"] == "queued"
    site.work()
    assert publish(found)["errors"] == []
    assert script.post(f"{ROUTE}{found['id']}/retry/").status_code == 400


def test_discarding_removes_the_draft_and_only_its_own_files(
    upload, publish, script, tmp_path, django_capture_on_commit_callbacks
):
    def stored(result):
        return default_storage.exists(f"blobs/{result.eval_blob[:2]}/{result.eval_blob}.zst")

    publish(upload(packed(tmp_path / "a", 7)))
    sharing, own = (
        upload(packed(tmp_path / "b", 7, run_id="b")),
        upload(packed(tmp_path / "c", 8, run_id="c")),
    )
    discarded = Upload.objects.get(pk=own["id"]).parts.get().draft.results.get()
    with django_capture_on_commit_callbacks(execute=True):
        assert [script.delete(f"{ROUTE}{found['id']}/").status_code for found in (sharing, own)] == [204, 204]
    assert (stored(site.result()), stored(discarded), Revision.objects.count()) == (True, False, 31)


def test_a_table_of_several_runs(upload, publish, tmp_path):
    found = upload(files.write(tmp_path / "runs.csv", f"task,score,model\n{GRON},0.5,A\n{GRON},0.7,B\n"))
    assert "holds 2 runs" in publish(found, 400, id="one")["detail"]
    assert publish(found)["runs"] == ["a", "b"]


def test_bad_requests_are_named(script, tmp_path, settings):
    assert "file" in script.post(ROUTE).json()["errors"]
    with packed(tmp_path / "a").open("rb") as file:
        assert (
            "no such option" in script.post(ROUTE, {"file": file, "modle": "x"}).json()["errors"]["modle"][0]
        )
    assert script.post(f"{ROUTE}{10**30}/publish/").status_code == 404
    assert script.generic("POST", ROUTE, headers={"Transfer-Encoding": "chunked"}).status_code == 411
    assert script.generic("POST", ROUTE, "x", headers={"Transfer-Encoding": "chunked"}).status_code == 411
    too_large = script.generic("POST", ROUTE, CONTENT_LENGTH=str(3 * 2**30))
    assert (too_large.status_code, "LEADERBOARD_MAX_UPLOAD_BYTES" in too_large.json()["detail"]) == (
        413,
        True,
    )
    assert script.generic("POST", "/admin/login/", CONTENT_LENGTH=str(2**30)).status_code == 413
    assert not Upload.objects.exists()


def test_an_earlier_revision_is_not_called_published_without_replace(upload, publish, tmp_path):
    publish(upload(packed(tmp_path / "a")))
    publish(upload(packed(tmp_path / "b", 5)), replace=True)
    again = upload(packed(tmp_path / "a"))
    assert "earlier revision" in publish(again, 400)["detail"]
    publish(again, replace=True)
    assert site.result().passed == 223


@pytest.mark.parametrize(("board", "options"), [("official", {"publish": "true"}), ("private", {})])
def test_an_uploads_strikes_are_not_made_unseen_or_for_a_hidden_run(
    upload, publish, tmp_path, board, options
):
    site.board("private", [GRON], public=False)
    folder = files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)})
    files.write(folder / "corrections.json", {"strikes": {GRON: {files.counted()[0]: "Mine."}}})
    found = upload(files.packed(folder), board=board, **options)
    assert (found if options else publish(found))["state"] == ("ready" if options else "published")
    assert not Strike.objects.exists()
