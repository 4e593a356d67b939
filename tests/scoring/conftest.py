import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import SiteState
from scoring.actions import starting
from scoring.queries.status import find_status
from tests.support import services, site, solutions


@pytest.fixture(scope="session")
def identity(django_db_setup, django_db_blocker):
    services.docker_engine()
    with django_db_blocker.unblock():
        found = SiteState.objects.get().identity
    yield found
    solutions.remove_images(found)


@pytest.fixture
def pack(db, tasks_without_originals):
    """Loads the example tasks without their originals. A test that needs those calls `load_example`."""
    site.command("load_tasks", tasks_without_originals, "--board=example")


@pytest.fixture
def engine(identity, pack, settings):
    """A real engine. Whatever a test does, it must leave nothing behind."""
    given = services.docker_engine()
    settings.LEADERBOARD_EVAL_BASE_IMAGE = given["LEADERBOARD_EVAL_BASE_IMAGE"]
    settings.LEADERBOARD_EVAL_WHEELS = given["LEADERBOARD_EVAL_WHEELS"]
    settings.LEADERBOARD_EVAL_PACKAGES = given["LEADERBOARD_EVAL_PACKAGES"].split()
    settings.LEADERBOARD_EVAL_FREE_BYTES = 2**30
    settings.LEADERBOARD_SANDBOX = dict(settings.LEADERBOARD_SANDBOX)
    yield
    assert solutions.leftovers(identity) == []


@pytest.fixture
def evaluate(pack):
    def run(folder, network=False, **options):
        key = starting.evaluate_path(folder, ImportOptions.from_values(options), network, no_progress).pk
        site.work()
        return find_status(key)

    return run


@pytest.fixture
def origins():
    """Starts local servers, each with `url`, the paths `asked`, and `answers`: bytes, or an address.

    `refusals` maps a path to a list of (status, Retry-After), which are given in turn before its answer.
    """
    servers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            if self.server.refusals.get(self.path):
                status, retry_after = self.server.refusals[self.path].pop(0)
                self.send_response(status)
                if retry_after:
                    self.send_header("Retry-After", retry_after)
                self.end_headers()
                return
            answer = self.server.answers.get(self.path)
            self.send_response(404 if answer is None else 302 if isinstance(answer, str) else 200)
            if isinstance(answer, str):
                self.send_header("Location", answer)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else b"")

        def log_message(self, *arguments):
            pass

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.url, server.asked, server.answers = f"http://127.0.0.1:{server.server_port}", [], {}
        server.refusals = {}
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def origin(origins, settings):
    server = origins()
    settings.LEADERBOARD_FETCH_ORIGINS = [server.url]
    return server
