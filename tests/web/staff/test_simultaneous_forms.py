"""Requests that reach a real server at the same instant neither repeat a form nor pass a limit."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import requests
from bs4 import BeautifulSoup

from tests.support import files, servers
from tests.support.processes import PASSWORD, Site
from tests.support.real import GRON

COPIES = 6
TYPED_ROW = {"model": "Typed", "resolved": 50, "almost": 60, "source": "A paper", "date": "2026-02-01"}


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, make_site, tmp_path):
    if request.param == "sqlite":
        yield make_site()
        return
    with servers.postgresql() as database:
        yield Site(tmp_path / "home", DATABASE_URL=database.url, LEADERBOARD_ADMIN_PASSWORD=PASSWORD)


def hidden_values(page):
    form = BeautifulSoup(page.text, "html.parser").select("form[method=post]")[-1]
    return {field["name"]: field.get("value", "") for field in form.select("input[type=hidden]")}


def new_session(cookies=()):
    session = requests.Session()
    session.trust_env = False
    session.cookies.update(cookies)
    return session


def post_at_once(browser, url, **options):
    """Sends COPIES of one request at the same instant, with the browser's login. Returns the responses."""
    all_are_ready = Barrier(COPIES)

    def send(_copy_number):
        with new_session(browser.cookies) as session:
            all_are_ready.wait()
            return session.post(url, allow_redirects=False, **options)

    with ThreadPoolExecutor(COPIES) as pool:
        return list(pool.map(send, range(COPIES)))


def test_copies_of_a_form_make_one_upload_and_challenges_keep_their_limit(site, tmp_path):
    files.write(tmp_path / "run" / GRON / "submission.tar.gz", "a solution")
    site.run("import_results", files.run_folder(tmp_path / "run", score={GRON: 1}))
    site.environment["LEADERBOARD_CHALLENGES_PER_HOUR"] = "2"
    with site.serving("--no-sample", "--no-worker") as server, new_session() as browser:
        login_page = browser.get(f"{server.url}/upload/headline/")
        login = hidden_values(login_page) | {"username": "admin", "password": PASSWORD}
        form_page = browser.post(login_page.url, login)
        responses = post_at_once(browser, form_page.url, data=hidden_values(form_page) | TYPED_ROW)
        assert {response.headers.get("Location") for response in responses} == {"/upload/1/"}
        assert browser.get(f"{server.url}/api/v1/uploads/").json()["count"] == 1

        responses = post_at_once(
            browser,
            f"{server.url}/api/v1/runs/run/results/{GRON}/challenges/",
            json={},
            headers={"X-CSRFToken": browser.cookies["csrftoken"]},
        )
        assert sorted(response.status_code for response in responses) == [202] * 2 + [429] * (COPIES - 2)
