import pytest
from django.core.management import CommandError

from leaderboard.importing.uploads import publish_parts
from leaderboard.models import Revision, Run, SiteState, Upload
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    return files.run_folder(tmp_path / "run", {GRON: files.records(failing=24)[4:]}, cost={GRON: 200})


def test_the_summary_has_the_figures_and_the_warnings(folder):
    output = " ".join(site.command("import_results", folder).split())
    assert output.startswith("Published run: Model, on the board official.")
    assert "Pass rate 0.4% Attempted 1 of 200 tasks Cost $1.00 a task Evidence tests" in output
    assert f"Warning: {GRON}: Some expected tests are absent" in output


def test_flags_take_the_place_of_the_manifest(folder, api):
    site.command(
        "import_results", folder, "--id=x.1", "--model=M", "--provider=P", "--agent=A", "--effort=low"
    )
    run = api("runs/x.1/")
    assert [run[key] for key in ("model", "provider", "agent", "effort")] == ["M", "P", "A", "low"]


def test_a_dry_run_reports_and_stores_nothing(folder, settings):
    def state():
        return (
            SiteState.current_data_version(),
            Revision.objects.count(),
            sorted(settings.LEADERBOARD_HOME.rglob("*")),
        )

    before = state()
    assert "Would publish run" in site.command("import_results", folder, "--dry-run")
    assert state() == before


def test_a_draft_is_stored_but_changes_nothing_public(folder, api):
    version = SiteState.current_data_version()
    for _ in range(2):
        assert "A draft of mine: Named" in site.command(
            "import_results", folder, "--draft", "--id=mine", "--model=Named"
        )
    assert Revision.objects.get(run=None).results.count() == 1
    assert SiteState.current_data_version() == version
    api("runs/mine/", 404)
    publish_parts(Upload.objects.get())
    assert api("runs/mine/")["model"] == "Named"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--board=nowhere", "no board 'nowhere'. The boards are: official"),
        ("--board=invented", "for simulated runs only"),
        ("--board=elsewhere", "None of the tasks"),
        ("--id=../x", "not usable"),
        ("--configuration=a b", "not usable"),
        ("--model=" + "x" * 201, "over 200 characters"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_stored(folder, option, message):
    site.board("invented", [GRON], simulated=True)
    site.board("elsewhere", files.all_tasks()[:1])
    with pytest.raises(CommandError, match=message):
        site.command("import_results", folder, option)
    assert (Run.objects.count(), Revision.objects.count()) == (30, 30)


def test_a_disk_that_refuses_the_files_leaves_no_run(folder, settings, tmp_path):
    blocked = files.write(tmp_path / "not-a-folder", "")
    settings.STORAGES = settings.STORAGES | {
        "default": settings.STORAGES["default"] | {"OPTIONS": {"location": blocked}}
    }
    with pytest.raises(CommandError, match="could not be stored"):
        site.command("import_results", folder)
    assert Revision.objects.count() == 30
