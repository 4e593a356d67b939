from xml.etree import ElementTree

import pytest

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.actions.strikes import strike
from leaderboard.models import Configuration, Event, Run
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture
def add_run(tmp_path):
    """Publishes a run on the board `small`, which has one task."""
    site.board("small", [GRON])

    def add(name, score, board="small", **options):
        folder = files.run_folder(
            tmp_path / name, about=files.manifest(name, name.title()), score={GRON: score}
        )
        site.imported(folder, board=board, **options)
        return Run.objects.get(pk=name)

    return add


def entries(client, field):
    """Returns one field of each entry, newest first."""
    response = client.get("/feed.atom")
    assert response["Content-Type"] == "application/atom+xml; charset=utf-8"
    feed = ElementTree.fromstring(response.content)
    return [entry.findtext(ATOM + field) for entry in feed.iter(f"{ATOM}entry")]


def test_an_entry_keeps_the_figures_and_the_rank_of_its_time(client, add_run):
    add_run("alpha", 0.96)
    add_run("beta", 1)
    assert entries(client, "title")[:2] == [
        "Published: Beta, 100.0% resolved, rank 1 on small at the time",
        "Published: Alpha, 0.0% resolved, rank 1 on small at the time",
    ]
    assert "Resolved 0.0%, Almost 100.0%, pass rate 96.0%. Rank 1 of 1." in entries(client, "summary")[1]


def test_an_event_without_a_recorded_rank_gives_todays_and_says_so(client, add_run):
    add_run("alpha", 0.96)
    Event.objects.update(standing_data=None)
    add_run("beta", 1)
    assert entries(client, "title")[1].endswith("rank 2 on small now")
    assert "Now, and not at the time" in entries(client, "summary")[1]


def test_a_mean_and_a_partial_run_say_what_they_are(client, add_run):
    add_run("alpha", 0.5)
    add_run("again", 1, configuration="alpha")
    add_run("few", 1, board="official")
    partial, mean = entries(client, "summary")[:2]
    assert "No rank, as it attempted only 1 of 200 tasks." in partial
    assert "pass rate 100.0%. Rank 1 of 1, for the mean of 2 runs." in mean


def test_corrections_are_entries_and_ids_stay(client, add_run):
    run = add_run("alpha", 1)
    first_ids = entries(client, "id")
    run = change_run_id(run, "other", "Clearer.")
    runs.disqualify(run, GRON, "It wrapped the original.")
    strike({GRON: files.counted()[:1]}, "Unfair.")

    ids = entries(client, "id")
    assert ids[3:] == first_ids
    assert len(set(ids)) == len(ids)
    struck, disqualified = entries(client, "summary")[:2]
    assert "Reason: Unfair." in struck
    assert "pass rate 0.0%" in disqualified


def test_it_names_no_withdrawn_run_and_no_staff_board(client, add_run):
    runs.withdraw(add_run("secret", 1), "Doubtful.")
    site.board("private", [GRON], public=False)
    moved = add_run("moved", 0.5, board="private")
    runs.move(moved, site.table("small").board, moved.configuration)
    text = client.get("/feed.atom").text.lower()
    assert "secret" not in text
    assert "private" not in text
    assert "Withdrawn: a run that is no longer shown" in entries(client, "title")


def test_any_name_gives_valid_xml_and_stays_text(client, add_run):
    run = add_run("alpha", 1)
    Configuration.objects.filter(pk="alpha").update(model="<b>&]]>\x0b\x01\uffff")
    runs.disqualify(run, GRON, "<script>alert(1)</script>\ufffe")
    assert entries(client, "title")[0].startswith("Disqualified: <b>&]]> \ufffd\ufffd on ")
    assert "&lt;script&gt;" in entries(client, "summary")[0]


def test_pages_lead_to_it(client):
    assert '<link rel="alternate" href="/feed.atom" type="application/atom+xml"' in client.get("/").text
    assert '<a href="/feed.atom">' in client.get("/history/").text
