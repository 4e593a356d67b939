"""Runs the code of any release as its users do: by commands, and over HTTP."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from html.parser import HTMLParser
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parents[2]
_TIMEOUT_SECONDS = 180
_INHERITED_VARIABLES = ("PATH", "LANG", "LD_LIBRARY_PATH", "TMPDIR")


class SiteError(Exception):
    """A command, a request or a job did not do what was asked of it."""


def wait_until(condition, what, seconds=_TIMEOUT_SECONDS):
    """Returns the first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        value = condition()
        if value:
            return value
        time.sleep(0.1)
    raise SiteError(f"Waited {seconds} seconds for {what}.")


class Site:
    """The checkout in `code`, with its home folder and its logs in `folder`."""

    def __init__(self, code, folder, **settings):
        self.code = code
        self.folder = folder
        self.home = folder / "home"
        inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        self.environment = {
            **inherited,
            "HOME": str(folder),
            # This checkout must come before the one that is installed.
            "PYTHONPATH": str(code),
            "LEADERBOARD_HOME": str(self.home),
            "LEADERBOARD_API_RATE": "0",
            # The site reaches no engine, registry or origin unless `settings` names one.
            "DOCKER_HOST": f"unix://{folder}/no-engine.sock",
            "HF_HUB_OFFLINE": "1",
            "LEADERBOARD_FETCH_ORIGINS": "http://127.0.0.1:1",
            "LEADERBOARD_REGISTRY": str(folder / "no-registry"),
            **settings,
        }

    def run(self, *arguments):
        """Runs one of the site's commands, and returns what it printed."""
        return self.run_python(self.code / "manage.py", *arguments)

    def run_python(self, script, *arguments):
        """Runs a script in the site's environment, and returns what it printed."""
        process = subprocess.run(
            [sys.executable, "-P", script, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        if process.returncode != 0:
            raise SiteError(f"{script.name} {arguments} failed:\n{process.stdout}{process.stderr}")
        return process.stdout

    @contextmanager
    def serving(self):
        """Serves the site without a worker, so that jobs wait. Gives its address."""
        with self._running("serve", "--bind", "127.0.0.1:0", "--no-worker") as (process, log):

            def printed_address():
                if process.poll() is not None:
                    raise SiteError(f"The server stopped:\n{log.read_text()}")
                return re.search(r"http://127\.0\.0\.1:[1-9]\d*(?=\D)", log.read_text())

            yield wait_until(printed_address, "the server to start").group()

    @contextmanager
    def working(self):
        """Runs a worker. Gives the path of its log."""
        with self._running("worker") as (_process, log):
            yield log

    @contextmanager
    def _running(self, command, *flags):
        log = self.folder / f"{command}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, self.code / "manage.py", command, *flags],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield process, log
        finally:
            _stop(process)


def _stop(process):
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    # The process leads a group of its own, so this ends only what it started.
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Client:
    """A visitor of a running site, who is anonymous unless given a token or logged in."""

    def __init__(self, url, token=None):
        self.url = url
        self._session = requests.Session()
        # A proxy in the environment must not come between the client and the loopback address.
        self._session.trust_env = False
        # A connection that is kept open adds a delayed acknowledgement to each answer.
        self._session.headers["Connection"] = "close"
        if token:
            self._session.headers["Authorization"] = f"Token {token}"

    def get(self, address):
        return self._request("GET", address)

    def get_json(self, address):
        return _expect(self.get(address), 200).json()

    def post(self, address, file=None, **fields):
        """Posts a form to the API, and returns its answer."""
        files = {"file": (file.name, file.read_bytes())} if file else None
        response = self._request("POST", address, data=fields, files=files)
        return _expect(response, 200, 202).json()

    def post_json(self, address, body):
        return _expect(self._request("POST", address, json=body), 200, 202).json()

    def create(self, collection, **fields):
        """Posts to a collection of the API, and returns the address of the new item."""
        return f"{collection}{self.post(collection, **fields)['id']}/"

    def wait_for(self, address, *states):
        """Returns what the address answers once its `state` is one of these."""

        def settled_answer():
            answer = self.get_json(address)
            return None if answer["state"] in ("queued", "checking", "running") else answer

        answer = wait_until(settled_answer, f"{address} to be {' or '.join(states)}")
        if answer["state"] not in states:
            raise SiteError(f"{address} is {answer['state']}, and not {' or '.join(states)}:\n{answer}")
        return answer

    def submit(self, address, fields, status=302):
        """Submits a page's form. The site redirects once it has accepted one."""
        self.get(address)
        fields = {**fields, "csrfmiddlewaretoken": self._session.cookies["csrftoken"]}
        return _expect(self._request("POST", address, data=fields), status)

    def submit_with_hidden_fields(self, address, fields):
        """Submits a form as a browser does, with the page's hidden fields and so with its one-time token."""
        page = _HiddenFields()
        page.feed(_expect(self.get(address), 200).text)
        return self.submit(address, page.fields | fields)

    def log_in(self, username, password):
        self.submit("/login/", {"username": username, "password": password})

    def _request(self, method, address, **options):
        return self._session.request(
            method, self.url + address, allow_redirects=False, timeout=_TIMEOUT_SECONDS, **options
        )


class _HiddenFields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.fields = {}

    def handle_starttag(self, tag, attributes):
        element = dict(attributes)
        if tag == "input" and element.get("type") == "hidden":
            self.fields[element["name"]] = element.get("value", "")


def _expect(response, *statuses):
    if response.status_code not in statuses:
        request = response.request
        raise SiteError(f"{request.method} {request.path_url} gave {response.status_code}:\n{response.text}")
    return response
