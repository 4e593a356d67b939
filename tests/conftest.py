"""The fixtures that tests in several folders use, and the choice and order of the tests in a run."""

import gc
import os
import tarfile

import hypothesis
import pytest
from django.test import Client

from leaderboard.actions.tokens import create_token
from leaderboard.maintenance.setup import bring_site_up_to_date
from tests.support import real, services, solutions
from tests.support.prepared import PreparedSites
from tests.support.site import clear_caches

# Hypothesis tries the same examples in every run, and a busy machine fails none of them.
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

# Workers take the test files in this order, so that no worker is left alone with a long file at the end.
_SLOWEST_FIRST = (
    "tests/browser/test_accessibility.py",
    "tests/scoring/",
    "tests/browser/",
    "tests/jobs/",
    "tests/releases/",
    "tests/maintenance/",
    "tests/management/",
    "tests/project/",
    "tests/importing/",
    "tests/web/",
)
# Most tests of pages check templates, and the API's tests run the same queries. So PostgreSQL gets only the
# tests that are about locks or rollbacks, and those that visit every route once.
_PAGE_TESTS_FOR_POSTGRESQL = (
    "tests/web/staff/test_access.py::test_every_route_for_every_visitor[admin]",
    "tests/web/staff/test_repeated_forms.py",
    "tests/web/staff/test_simultaneous_forms.py",
    "tests/web/staff/test_strike_lock.py",
    "tests/web/test_every_route.py::test_every_answer_matches_the_schema",
    "tests/web/test_every_route_with_drafts.py::test_every_route_shows_a_draft_to_exactly_those_who_may_see_it[owner]",
)
# The tests parse the catalogue again and again, so they collect garbage less often than even the site does.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def _is_worth_repeating_on_postgresql(test):
    uses_test_database = test.get_closest_marker("django_db") or "db" in test.fixturenames
    uses_docker = not {"engine", "evaluating_site"}.isdisjoint(test.fixturenames)
    if test.nodeid.startswith("tests/web/") and not test.nodeid.startswith(_PAGE_TESTS_FOR_POSTGRESQL):
        return False
    return uses_test_database and not uses_docker and not test.get_closest_marker("sqlite_only")


def _place_in_run(test):
    for place, prefix in enumerate(_SLOWEST_FIRST):
        if test.nodeid.startswith(prefix):
            return place
    return len(_SLOWEST_FIRST)


def pytest_collection_modifyitems(items):
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = filter(_is_worth_repeating_on_postgresql, items)
    items.sort(key=_place_in_run)


def pytest_collection_finish():
    # What has been imported lives to the end, so the garbage collector need not walk it again and again.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Returns how many worker processes run the tests."""
    # Workers start slowly and swallow what is printed, so tests that are picked by name run without them.
    if config.option.keyword or config.option.file_or_dir:
        return 0
    # Many tests wait for a container or a server, and a spare worker keeps the cores busy meanwhile.
    return (os.cpu_count() or 1) + 1


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Gives the test database what a new site has: the catalogue and the published rows."""
    with django_db_blocker.unblock():
        bring_site_up_to_date()


@pytest.fixture(autouse=True)
def _start_with_empty_caches():
    clear_caches()


@pytest.fixture(autouse=True)
def _never_renew_leases(monkeypatch):
    """The thread that renews a lease cannot see a job inside a test's transaction.

    The tests with real workers cover the renewals.
    """
    monkeypatch.setattr("leaderboard.jobs.leases._HEARTBEAT_SECONDS", 3600)


@pytest.fixture(scope="session")
def data():
    """Returns the folder of the real results, and skips the test where it is absent."""
    if not real.DATA.is_dir():
        pytest.skip("needs the real results in ../shared/data")
    return real.DATA


@pytest.fixture(scope="session")
def archive(data):
    """Returns the path of the official run's archive."""
    return data / f"{real.RUN}.tar.gz"


@pytest.fixture(scope="session")
def unpacked(archive, tmp_path_factory):
    """Returns the official run as a folder."""
    target = tmp_path_factory.mktemp("official")
    with tarfile.open(archive) as file:
        file.extractall(target, filter="data")
    return target / real.RUN


@pytest.fixture
def api(client, db):
    """Returns a function that gets an API route as a visitor, checks the status and returns the JSON."""

    def get(route, expected_status=200, /, **query):
        response = client.get(f"/api/v1/{route}", query)
        assert response.status_code == expected_status, response.content
        return response.json()

    return get


@pytest.fixture
def page(client, db):
    """Returns a function that gets a page as a visitor, checks the status and returns the HTML."""

    def get(path, expected_status=200, /, **query):
        response = client.get(path, query)
        assert response.status_code == expected_status
        # The places where a long name may wrap are left out, so that a test can look for the name.
        return response.text.replace("<wbr>", "")

    return get


@pytest.fixture
def script(admin_user):
    """Returns a client that calls the API as an admin's script does: with a token, under CSRF checks."""
    _, token = create_token("admin")
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {token}"})


@pytest.fixture(scope="session")
def prepared_sites(tmp_path_factory):
    folder_of_this_run = tmp_path_factory.getbasetemp()
    # Each xdist worker has a temporary folder of its own, inside that of the run.
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder_of_this_run = folder_of_this_run.parent
    folder = folder_of_this_run / "prepared-sites"
    folder.mkdir(exist_ok=True)
    return PreparedSites(folder)


@pytest.fixture
def make_site(prepared_sites, tmp_path):
    """Returns a function that makes a Site for real processes, already set up without the sample.

    Its keywords are the site's environment variables. A test of the first start builds a Site itself.
    """

    def make(name="home", **environment):
        return prepared_sites.copy_plain_site(tmp_path / name, **environment)

    return make


@pytest.fixture(scope="session")
def tasks_without_originals(tmp_path_factory):
    return solutions.copy_tasks_without_originals(tmp_path_factory.mktemp("tasks") / "example")


@pytest.fixture
def evaluating_site(make_site, tasks_without_originals):
    """Yields a Site with the example tasks and a real engine, on which the test must leave nothing."""
    site = make_site(**services.docker_engine(), LEADERBOARD_LEASE_SECONDS="3")
    site.run("load_tasks", tasks_without_originals, "--board=example")
    yield site
    assert solutions.leftovers(site.identity) == []
    solutions.remove_images(site.identity)
