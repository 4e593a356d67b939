"""The trials upload runs and strike tests over HTTP, as an admin would."""

import re
from http import HTTPStatus

import requests

from scripts.survive.runs import pass_rates, with_manifest
from tests.support.processes import PASSWORD, wait_for

# A trial's site has a known password, and no limit on the API's rate.
SITE_VARIABLES = {"LEADERBOARD_ADMIN_PASSWORD": PASSWORD, "LEADERBOARD_API_RATE": "0"}
UPLOAD_TIMEOUT_SECONDS = 120


def new_session():
    """Returns a session that is not logged in, and that ignores any proxy in the environment."""
    session = requests.Session()
    session.trust_env = False
    return session


class Admin:
    """Uses the API with a token, and the staff's pages with a login."""

    def __init__(self, site, url, results_zip):
        self.url = url
        self.results_zip = results_zip
        self.page_session = new_session()
        self.api_session = new_session()
        token = site.run("create_token", "admin").stdout.strip()
        self.api_session.headers["Authorization"] = f"Token {token}"

    def get(self, route):
        response = self.api_session.get(f"{self.url}/api/v1/{route}")
        assert response.ok, response.text
        return response.json()

    def standings(self):
        return self.get("boards/official/standings/")

    def pass_rates(self):
        return pass_rates(self.standings())

    def try_upload(self, run_id):
        """Sends a run to be published, and returns the response, which may be a refusal."""
        file = (f"{run_id}.zip", with_manifest(self.results_zip, run_id))
        return self.api_session.post(
            f"{self.url}/api/v1/uploads/", data={"publish": True}, files={"file": file}
        )

    def upload(self, run_id):
        """Sends a run to be published, and returns the id of the upload."""
        response = self.try_upload(run_id)
        assert response.status_code == HTTPStatus.ACCEPTED, response.text
        return response.json()["id"]

    def retry_upload(self, upload_id):
        response = self.api_session.post(f"{self.url}/api/v1/uploads/{upload_id}/retry/")
        assert response.ok, response.text

    def wait_for_state(self, upload_id, *states):
        """Returns the upload once it is in one of the states."""

        def upload_if_in_state():
            upload = self.get(f"uploads/{upload_id}/")
            return upload if upload["state"] in states else None

        return wait_for(upload_if_in_state, seconds=UPLOAD_TIMEOUT_SECONDS)

    def wait_for_end(self, upload_id):
        """Returns the upload once its job has ended. It must be published, or else say why it is not."""
        upload = self.wait_for_state(upload_id, "published", "failed", "ready")
        if upload["state"] == "published":
            # A job that was done twice would have stored a second draft.
            assert len(upload["runs"]) == 1, upload
        else:
            assert upload["errors"], upload
            assert not upload["runs"], upload
        return upload

    def assert_published_once(self, run_ids):
        """Checks that the board has exactly these uploaded runs, and the history one event for each."""
        assert sorted(self.pass_rates()) == sorted(run_ids)
        event_run_ids = [event["run"] for event in self.get("history/?page_size=1000")["results"]]
        for run_id in run_ids:
            assert event_run_ids.count(run_id) == 1, run_id

    def strike(self, task_id, test):
        if "sessionid" not in self.page_session.cookies:
            self._submit_form("/admin/login/", username="admin", password=PASSWORD)
        form = {"task": task_id, "pattern": test, "exact": "on", "reason": "A trial."}
        preview_page = self._submit_form("/manage/strikes/", **form)
        confirmation = re.search(r'name="confirm" value="(\w+)"', preview_page)[1]
        assert "Struck 1 test" in self._submit_form("/manage/strikes/", **form, confirm=confirmation)

    def _submit_form(self, path, **form):
        # Opening the page sets the CSRF cookie.
        self.page_session.get(self.url + path)
        form["csrfmiddlewaretoken"] = self.page_session.cookies["csrftoken"]
        response = self.page_session.post(self.url + path, data=form)
        assert response.ok, response.status_code
        return response.text
