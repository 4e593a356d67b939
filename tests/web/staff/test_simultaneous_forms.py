"""Copies of one form that reach a real server at the same instant are carried out once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import requests
from bs4 import BeautifulSoup

from tests.support import servers
from tests.support.processes import PASSWORD, Site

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


def test_copies_of_a_form_all_lead_to_one_upload(site):
    with site.serving("--no-sample", "--no-worker") as server, new_session() as browser:
        login_page = browser.get(f"{server.url}/upload/headline/")
        login = hidden_values(login_page) | {"username": "admin", "password": PASSWORD}
        form_page = browser.post(login_page.url, login)
        values = hidden_values(form_page) | TYPED_ROW
        all_are_ready = Barrier(COPIES)

        def send(_copy_number):
            with new_session(browser.cookies) as session:
                all_are_ready.wait()
                response = session.post(form_page.url, values, allow_redirects=False)
                return response.headers.get("Location")

        with ThreadPoolExecutor(COPIES) as pool:
            assert set(pool.map(send, range(COPIES))) == {"/upload/1/"}
        assert browser.get(f"{server.url}/api/v1/uploads/").json()["count"] == 1
