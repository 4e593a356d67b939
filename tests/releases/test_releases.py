"""Today's code opens what each release stored, and keeps what it offered. See docs/releases.md."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from scripts.record_release.answers import ask
from scripts.record_release.archives import unpack
from scripts.record_release.site import ROOT, Client, Site, SiteError, wait_until
from scripts.record_release.surface import surface_of
from tests.releases.comparing import differences, missing
from tests.releases.corrected import unexplained
from tests.releases.recordings import RECORDINGS

pytestmark = pytest.mark.xdist_group("releases")

_JOB_SECONDS = 60


@dataclass
class Upgraded:
    """Today's code, serving what a release stored."""

    site: Site
    api: Client
    inputs: Path
    # These two are taken at the start, so that no test depends on what another has changed.
    first_answers: dict
    spooled_messages: list[Path]


@pytest.fixture(scope="module", params=RECORDINGS, ids=lambda recording: recording.commit)
def recording(request):
    return request.param


@pytest.fixture(scope="module", params=["home", "backup"])
def stored_as(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(recording, stored_as, tmp_path_factory):
    facts = recording.facts
    folder = tmp_path_factory.mktemp(stored_as)
    inputs = folder / "inputs"
    unpack(recording.folder / "inputs.tar.gz", inputs)
    site = Site(ROOT, folder, LEADERBOARD_REGISTRY=str(inputs / facts["registry"]))
    if stored_as == "home":
        unpack(recording.folder / "home.tar.gz", site.home)
    else:
        site.run("restore", recording.folder / "backup.zip")
    spooled_messages = list(site.home.glob("spool/*.msg"))
    with site.serving() as url:
        yield Upgraded(
            site=site,
            api=Client(url, facts["token"]),
            inputs=inputs,
            first_answers=ask(url, recording.read_answers(), facts),
            spooled_messages=spooled_messages,
        )


def assert_none(problems):
    assert not problems, "\n".join([f"{len(problems)} problems:", *problems[:40]])


def test_the_first_release_is_recorded():
    assert "21b558a" in [recording.commit for recording in RECORDINGS]


def test_every_answer_still_holds(recording, upgraded):
    changed_answers = differences(recording.read_answers(), upgraded.first_answers)
    assert_none(unexplained(recording.commit, changed_answers))


def test_an_upgrade_only_adds_to_the_history(recording, upgraded):
    # Lists of different lengths are not compared item by item, so the older entries are compared here.
    question = "public /api/v1/history/"
    recorded_events = recording.read_answers()[question]["body"]["results"]
    events = upgraded.first_answers[question]["body"]["results"]
    assert_none(differences(recorded_events, events[-len(recorded_events) :]))


# What the code offers does not depend on where its data came from.
@pytest.mark.parametrize("stored_as", ["home"], indirect=True)
def test_every_route_field_command_flag_setting_and_migration_remains(recording, upgraded):
    assert_none(missing(recording.read_surface(), surface_of(upgraded.site, upgraded.api)))


def test_the_stored_files_still_give_the_stored_scores(upgraded):
    # The command also fails if it finds a difference.
    assert "0 differences" in upgraded.site.run("check_scores")


@pytest.mark.parametrize("form", ["archive", "table"])
def test_importing_the_same_files_again_changes_nothing(recording, upgraded, form):
    history = upgraded.api.get_json("/api/v1/history/")
    report = upgraded.site.run("import_results", upgraded.inputs / recording.facts["imported"][form])
    assert "nothing changes" in report.lower()
    assert upgraded.api.get_json("/api/v1/history/") == history


def test_a_copy_of_stored_results_is_flagged_as_a_duplicate(recording, upgraded):
    upgraded.site.run("import_results", upgraded.inputs / recording.facts["imported"]["archive"], "--id=copy")
    flags = upgraded.api.get_json("/api/v1/runs/copy/")["flags"]
    assert "duplicate" in [flag["code"] for flag in flags]


def test_the_drafts_can_be_published(recording, upgraded):
    drafts = [recording.facts["draft"]]
    # The first release had no teams.
    if "team" in recording.facts:
        drafts.append(recording.facts["team"]["draft"])
    for draft in drafts:
        assert upgraded.api.post(f"{draft['address']}publish/")["state"] == "published"
        run = Client(upgraded.api.url).get_json(f"/api/v1/runs/{draft['run']}/")
        assert_none(differences(draft["figures"], run))


def test_a_worker_takes_the_spooled_messages_and_does_every_kind_of_waiting_job(
    recording, stored_as, upgraded
):
    jobs = recording.facts["waiting_jobs"]

    def unfinished(kind):
        return differences(jobs[kind]["answer"], upgraded.api.get(jobs[kind]["address"]).json(), kind)

    assert [kind for kind in jobs if unfinished(kind)] == list(jobs)
    # A backup holds no messages. There, the worker's sweep has to find the jobs.
    kinds_with_messages = [kind for kind in jobs if jobs[kind].get("has_message", True)]
    assert len(upgraded.spooled_messages) == (len(kinds_with_messages) if stored_as == "home" else 0)

    # After a timeout, the assertions below say which job is at fault.
    with upgraded.site.working() as log, suppress(SiteError):
        wait_until(lambda: not any(map(unfinished, jobs)), "the jobs", _JOB_SECONDS)

    # The sweep would make up for a message that Celery refused, so only the log shows a renamed task.
    assert "unregistered task" not in log.read_text()
    assert "Traceback" not in log.read_text()
    assert [message for message in upgraded.spooled_messages if message.exists()] == []
    for kind in jobs:
        assert_none(unfinished(kind))
