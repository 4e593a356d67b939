"""The proxy and the compose file, as docs/deployment.md gives them."""

import grp
import json
import os
import re
import subprocess

import pytest
import requests

from tests.support import files, servers, services
from tests.support.processes import PASSWORD, Site, wait_for
from tests.support.real import GRON, ROOT

DOC = (ROOT / "docs/deployment.md").read_text()
CLIENT = "127.0.0.2"
# In one process, which ignores the user but still wants one that exists.
ALONE = f"daemon off; master_process off; pid pid; user nobody {grp.getgrgid(os.getgid()).gr_name};"


def nginx(folder, port, upstream):
    subprocess.run(
        [
            *(
                services.program("openssl"),
                "req",
                "-x509",
                "-nodes",
                "-newkey",
                "rsa:2048",
                "-subj",
                "/CN=test",
            ),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "certificate.pem"),
        ],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    block = re.search(r"```nginx\n(.*?)```", DOC, re.S)[1].replace("/etc/ssl/leaderboard", str(folder))
    block = block.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
    paths = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    text = f"{ALONE} events {{}} http {{ access_log off; {paths} {block} }}"
    config = files.write(folder / "nginx.conf", text)
    return servers.Service([services.program("nginx"), "-p", folder, "-e", "stderr", "-c", config], port)


class FromElsewhere(requests.adapters.HTTPAdapter):
    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, source_address=(CLIENT, 0), **options)


def test_behind_a_tls_proxy_links_cookies_and_addresses_are_right(make_site, tmp_path):
    services.program("nginx")
    url = f"https://127.0.0.1:{(port := servers.free_port())}"
    site = make_site(LEADERBOARD_URL=url, LEADERBOARD_ADMIN_PASSWORD=PASSWORD, LEADERBOARD_LOG_LEVEL="info")
    site.run("import_results", files.run_folder(tmp_path / "run", score={GRON: 0.5}))
    token = site.run("create_token", "admin").stdout.strip()
    with (
        site.serving("--no-sample", "--no-worker", "--processes=2") as server,
        nginx(tmp_path, port, server.url),
        requests.Session() as visitor,
    ):
        visitor.trust_env, visitor.verify = False, str(tmp_path / "certificate.pem")
        visitor.mount("https://", FromElsewhere())
        visitor.headers.update({"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "http", "Origin": url})
        assert (
            visitor.get(f"{url}/api/v1/tasks/?page_size=1").json()["next"].startswith(f"{url}/api/v1/tasks/?")
        )
        assert f"({url}/runs/run/badge.svg)" in visitor.get(f"{url}/runs/run/").text

        asked = visitor.get(f"{url}/manage/status/")
        form = {
            "username": "admin",
            "password": PASSWORD,
            "csrfmiddlewaretoken": visitor.cookies["csrftoken"],
        }
        landed = visitor.post(asked.url, form)
        assert (landed.url, "Queues" in landed.text) == (f"{url}/manage/status/", True)
        assert "max-age=" in landed.headers["Strict-Transport-Security"]
        assert {cookie.name: cookie.secure for cookie in visitor.cookies} == {
            "csrftoken": True,
            "sessionid": True,
        }

        upload = {"files": {"file": bytes(3 * 2**20)}, "headers": {"Authorization": f"Token {token}"}}
        assert visitor.post(f"{url}/api/v1/uploads/", **upload).json()["page"] == f"{url}/upload/1/"
        log = wait_for(lambda: "/api/v1/uploads/" in (text := server.log.read_text()) and text)
        secrets = [PASSWORD, token, visitor.cookies["sessionid"]]
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert {line["client"] for line in lines if line.get("path", "/healthz") != "/healthz"} == {CLIENT}
    assert site.query("SELECT ip_address FROM axes_accesslog") == [(CLIENT,)]
    assert [secret for secret in secrets if secret in log] == []


@pytest.fixture
def compose(tmp_path):
    def config(variables):
        given = ["--env-file", files.write(tmp_path / ".env", variables), "--profile", "evaluations"]
        return subprocess.run(
            [
                services.program("docker-compose"),
                "-f",
                ROOT / "compose.yaml",
                *given,
                "config",
                "--format=json",
            ],
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
            capture_output=True,
            text=True,
        )

    return config


def test_the_compose_file_is_valid_and_gives_the_site_what_it_takes(compose, tmp_path):
    services.program("openssl")
    subprocess.run(re.search(r"```sh\n(cat >.env.*?)```", DOC, re.S)[1], shell=True, cwd=tmp_path, check=True)
    done = compose((tmp_path / ".env").read_text())
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)["services"]
    assert [name for name, service in found.items() if "ports" in service] == ["proxy"]
    for name in ("web", "imports", "evaluations"):
        # The settings load and the flags parse, with nothing connected to.
        site = Site(tmp_path / name, **found[name]["environment"])
        usage = site.run(*found[name]["command"], "--help").stdout
        assert all(part in usage for part in found[name]["command"] if part.startswith("--"))


def test_compose_refuses_to_start_without_secrets(compose):
    assert "required variable" in compose("LEADERBOARD_URL=https://example.org").stderr
