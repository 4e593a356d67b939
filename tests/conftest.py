import os
import tarfile
from uuid import UUID

import pytest
from django.test import Client
from hypothesis import HealthCheck, settings

from leaderboard.actions.tokens import create_token
from leaderboard.maintenance.setup import prepare
from scoring.actions import example
from tests.support import real, services, solutions
from tests.support.processes import PASSWORD, Site
from tests.support.site import clear_caches

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """On PostgreSQL the other tests would only repeat themselves."""
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = [
            item for item in items if item.get_closest_marker("django_db") or "db" in item.fixturenames
        ]


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Every test starts from a new site: the catalogue and the published rows."""
    with django_db_blocker.unblock():
        prepare()


@pytest.fixture(autouse=True)
def _empty_cache():
    clear_caches()


@pytest.fixture(autouse=True)
def _no_renewals(monkeypatch):
    """Their thread cannot see a job inside a test's transaction. The tests with real workers have them."""
    monkeypatch.setattr("leaderboard.jobs.leases._BEAT_SECONDS", 3600)


@pytest.fixture(scope="session")
def data():
    if not real.DATA.is_dir():
        pytest.skip("needs the real results in ../shared/data")
    return real.DATA


@pytest.fixture(scope="session")
def archive(data):
    return data / f"{real.RUN}.tar.gz"


@pytest.fixture(scope="session")
def unpacked(archive, tmp_path_factory):
    target = tmp_path_factory.mktemp("official")
    with tarfile.open(archive) as file:
        file.extractall(target, filter="data")
    return target / real.RUN


@pytest.fixture
def api(client, db):
    def get(route, code=200, /, **query):
        response = client.get(f"/api/v1/{route}", query)
        assert response.status_code == code, response.content
        return response.json()

    return get


@pytest.fixture
def script(admin_user):
    """A client with a staff token, and with CSRF checks on."""
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {create_token('admin')[1]}"})


@pytest.fixture
def page(client, db):
    def get(path, code=200, /, **query):
        response = client.get(path, query)
        assert response.status_code == code
        return response.text

    return get


@pytest.fixture
def evaluating_site(tmp_path):
    """A site for real processes, with the example tasks and a real engine."""
    given = services.docker_engine() | {
        "LEADERBOARD_ADMIN_PASSWORD": PASSWORD,
        "LEADERBOARD_LEASE_SECONDS": "3",
    }
    site = Site(tmp_path / "home", **given)
    site.run("load_tasks", example.FOLDER / "tasks", "--board=example")
    site.identity = UUID(site.query("SELECT identity FROM leaderboard_sitestate")[0][0])
    yield site
    assert solutions.leftovers(site.identity) == []
    solutions.remove_images(site.identity)
