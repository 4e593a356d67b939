"""Costly work waits for its turn, and is done once."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.cache import cache

from leaderboard.project.gateway.turns import TURN_STATE, TurnNeeded, TurnState, Work
from leaderboard.queries import caching
from leaderboard.web import exports, known_parameters, response_cache
from tests.support import files, site
from tests.support.real import GRON, ROOT
from tests.support.routes import GENERAL, READS, address

pytestmark = pytest.mark.django_db

WITHOUT_TURN = {TURN_STATE: TurnState.NOT_ASKED}


@pytest.fixture
def run(tmp_path):
    return site.imported(files.add_trajectory(files.run_folder(tmp_path / "run", {GRON: files.records()})))


def needs_turn(client, path):
    try:
        client.get(path, **WITHOUT_TURN)
    except TurnNeeded:
        return True
    return False


def test_every_public_route_that_does_any_work_waits_for_a_turn(client, admin_client, run):
    for visitor in (client, admin_client):
        at_once = [name for name in (*READS, *GENERAL) if not needs_turn(visitor, address(name))]
        assert at_once == ["healthz", "api:index", "api:docs"]


@pytest.mark.parametrize("path", ["/", "/api/v1/runs/", "/runs/run/export.zip", "/runs/run/tests.csv.gz"])
def test_what_has_been_made_needs_no_turn_whatever_is_added_to_its_address(client, run, path):
    content = site.content_of(client.get(f"{path}?utm_source=first"))
    assert "utm_source" not in content
    assert site.content_of(client.get(f"{path}?x=1&%FF", **WITHOUT_TURN)) == content


@pytest.mark.parametrize("path", ["/login/", "/admin/login/"])
def test_a_password_is_checked_in_a_queue_of_its_own(client, path):
    assert client.get(path, **WITHOUT_TURN).status_code == 200
    with pytest.raises(TurnNeeded) as raised:
        client.post(path, {"username": "someone", "password": "wrong"}, **WITHOUT_TURN)
    assert raised.value.work is Work.LOGIN


@pytest.mark.parametrize(
    ("state", "status"), [(TurnState.CLIENT_IS_BUSY, 429), (TurnState.SITE_IS_BUSY, 503)]
)
@pytest.mark.parametrize("path", ["/tasks/", "/api/v1/tasks/", "/boards/official/results.csv"])
def test_a_refusal_says_when_to_ask_again_and_is_not_kept(client, path, state, status):
    refusal = client.get(path, **{TURN_STATE: state})
    assert (refusal.status_code, refusal["Retry-After"]) == (status, "10")
    assert (refusal["Content-Type"] == "application/json") is path.startswith("/api/")
    assert client.get(path).status_code == 200


def test_an_export_is_built_again_only_after_a_change(client, run, tmp_path, settings, monkeypatch):
    builds = []
    monkeypatch.setattr(exports, "zip_files", lambda *arguments: builds.append(1) or b"%d" % len(builds))

    def download(query):
        return b"".join(client.get(f"/runs/run/export.zip?{query}").streaming_content)

    assert [download("x=1"), download("search=2")] == [b"1", b"1"]
    site.imported(files.run_folder(tmp_path / "other", score={GRON: 0.5}))
    assert download("x=1") == b"2"
    assert len(list((settings.LEADERBOARD_HOME / "tmp").glob("download-*"))) == 1


def test_threads_that_need_one_answer_compute_it_once(monkeypatch):
    all_have_started = threading.Barrier(8)
    computations = []

    def compute():
        computations.append(1)
        time.sleep(0.2)
        return "answer"

    def ask(_):
        all_have_started.wait()
        return caching.cached("key", compute)

    monkeypatch.setattr(caching, "cache_stamp", lambda: "stamp")
    monkeypatch.setattr(caching, "consistent_read", threading.Lock)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(ask, range(8))) == {"answer"}
    assert computations == [1]


def test_a_failed_computation_leaves_no_lock():
    with pytest.raises(ZeroDivisionError):
        caching.cached("key", lambda: 1 / 0)
    assert cache._cache == {}


def test_a_process_takes_a_response_that_another_has_just_made(client, settings, django_assert_num_queries):
    settings.CACHE_IS_SHARED = True
    first = client.get("/tasks/")
    response_cache.entries.clear()
    with django_assert_num_queries(1):
        second = client.get("/tasks/")
    assert (second.content, second["ETag"]) == (first.content, first["ETag"])


def test_every_parameter_that_a_public_view_reads_is_known(client):
    client.get("/about/")
    sources = [path for app in ("leaderboard", "scoring") for path in (ROOT / app).rglob("*.py")]
    public_sources = [path for path in sources if re.search("public_page|View", path.read_text())]
    names = set()
    for path in public_sources:
        if "staff" not in str(path.relative_to(ROOT)) and "staff_page" not in path.read_text():
            names.update(
                re.findall(r'(?:GET|query_params)(?:\.get\(|\.getlist\(|\[)"(\w+)"', path.read_text())
            )
    for path in (ROOT / "templates").rglob("*.html"):
        if "staff" not in path.parts:
            names.update(re.findall(r"request\.GET\.(?!urlencode|items|lists)(\w+)", path.read_text()))
    assert {"board", "left_out"} < names
    assert {name for name in names if not known_parameters.is_known(name)} == set()
