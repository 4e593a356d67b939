import pytest

from leaderboard.models import Run, Upload
from tests.support import files, site
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db


@pytest.fixture
def submit(admin_client):
    """Sends an upload's form as a browser would, with some fields changed."""

    def post(upload, action="publish", query="", **changes):
        path = upload.get_absolute_url() + query
        shown = {field.name: field.value() for field in admin_client.get(path).context["form"]}
        data = {name: value for name, value in (shown | changes).items() if value not in (None, False)}
        return site.text_of(admin_client.post(path, data | {"action": action}, follow=True).text)

    return post


def test_the_form_works_without_scripts_and_the_page_waits(admin_client, tmp_path):
    with files.packed(files.scored_folder(tmp_path / "run", 0.96)).open("rb") as file:
        assert "Waiting for a worker" in admin_client.post("/upload/", {"file": file}, follow=True).text
    site.work()
    text = site.text_of(admin_client.get(Upload.objects.get().get_absolute_url()).text)
    assert "Rank 14 that it would take Resolved 0.0%" in text
    assert "This field is required" in admin_client.post("/upload/", follow=True).text


def test_an_admin_completes_and_corrects_the_configuration(submit, tmp_path):
    site.board("small", [GRON])
    upload = site.uploaded(
        files.packed(files.run_folder(tmp_path / "a", about=files.manifest("", "TODO"), score={GRON: 1}))
    )
    assert "Before you can publish The files do not say which model" in submit(upload)
    assert "Preview: Named on small" in submit(upload, "preview", model="Named", provider="", board="small")
    assert "Use letters, digits" in submit(upload, id="a b")
    assert "Published as named" in submit(upload, internet="true")
    run = Run.objects.get(pk="named")
    assert (run.board_id, run.configuration.provider, run.configuration.departures) == (
        "small",
        "",
        ["internet access"],
    )


def test_the_form_states_only_what_the_admin_chooses(submit, tmp_path):
    about = files.manifest() | {"setup": {"attempts": 1, "test_feedback": True}}
    upload = site.uploaded(files.packed(files.run_folder(tmp_path / "run", about=about, score={GRON: 1})))
    submit(upload, internet="false", test_feedback="unknown")
    configuration = Run.objects.get(pk="run").configuration
    assert (configuration.stated_set_up_fields, configuration.internet) == (["attempts", "internet"], False)


def test_an_admin_picks_an_existing_configuration(submit, tmp_path):
    submit(site.uploaded(files.write(tmp_path / "score.json", {GRON: 1})), id="second", configuration=RUN)
    assert Run.objects.get(pk="second").configuration_id == RUN


def test_replacing_shows_what_changes_and_must_be_asked_for(submit, tmp_path):
    site.imported(files.scored_folder(tmp_path / "a", 0.5, files.manifest()))
    upload = site.uploaded(
        files.packed(files.scored_folder(tmp_path / "b", 1.0, files.manifest(), tasks=190))
    )
    text = submit(upload)
    assert "After 1 95.0% 95.0% 95.0%" in text
    assert f"{files.all_tasks()[0]}: 50.0% → 100.0%" in text
    assert site.row("run").figures.resolved == 0
    submit(upload, replace="on")
    assert site.row("run").figures.resolved == 95


def test_a_tables_runs_are_published_one_by_one(submit, tmp_path):
    upload = site.uploaded(
        files.write(tmp_path / "runs.csv", f"task,score,model\n{GRON},0.5,A\n{GRON},0.7,B\n")
    )
    submit(upload, query=f"?part={upload.parts.last().pk}")
    assert (site.row("a"), site.row("b").run_ids, upload.state) == (None, ["b"], "ready")


def test_a_failed_upload_lists_every_problem(admin_client, tmp_path):
    upload = site.uploaded(files.write(tmp_path / "<b>.csv", f"task,score\n{GRON},NaN\n{GRON},2x\n"))
    html = admin_client.get(upload.get_absolute_url()).text
    assert all(part in html for part in ("&lt;b&gt;.csv, line 2", "line 3", "Check again"))


def test_a_typed_in_row(admin_client, submit, api):
    typed = {"model": "Typed", "resolved": 50, "almost": 60, "source": "A paper", "date": "2026-11-01"}
    mistakes = {
        "cannot be lower": {"almost": 5},
        "too low": {"pass_rate": 0.9},
        "https://": {"source_url": "javascript:x"},
    }
    for message, wrong in mistakes.items():
        assert message in admin_client.post("/upload/headline/", typed | wrong).text
    admin_client.post("/upload/headline/", typed)
    submit(Upload.objects.get())
    run = api("runs/typed/")
    assert (run["rank"], run["evidence"], run["pass_rate"], run["published"]["source"]) == (
        1,
        "headline",
        None,
        "A paper",
    )


def test_the_button_syncs_the_registry_once(admin_client, settings, tmp_path):
    files.run_folder(tmp_path / "submissions/run", score={GRON: 0.5})
    settings.LEADERBOARD_REGISTRY = str(tmp_path)
    for _ in range(2):
        admin_client.post("/manage/sync/")
    site.work()
    assert "1 imported, 0 unchanged" in admin_client.get("/manage/sync/").text


def test_staff_download_a_raw_file_as_it_came(admin_client, tmp_path):
    files.write(files.run_folder(tmp_path / "run", score={GRON: 1}) / "é page.html", "<script>")
    revision = site.imported(tmp_path / "run").run.revision
    response = admin_client.get(f"/manage/revisions/{revision.pk}/files/", {"name": "é page.html"})
    assert (response.getvalue(), response["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert response["Content-Disposition"].startswith("attachment")
