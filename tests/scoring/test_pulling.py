"""Pulling from a stand-in registry that asks for a login and has a rate limit."""

import base64
import gzip
import hashlib
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock
from uuid import uuid4

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.task_files import write_tar_gz
from scoring.actions import rate_limits
from scoring.actions.connection import connect
from scoring.models import KeptImage
from scoring.sandbox import images
from scoring.sandbox.engine import EngineError, docker_failure
from tests.support import files, site, solutions
from tests.support.solutions import RPN, solution

LOGIN = base64.b64encode(b"reader:password").decode()
MANIFEST_TYPE = "application/vnd.docker.distribution.manifest.v2+json"
REFUSAL = {"errors": [{"code": "TOOMANYREQUESTS", "message": "You have reached your pull rate limit."}]}


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def tiny_image(folder):
    """Returns the manifest of an image that holds one file, and the image's blobs by their digests."""
    file = files.write(folder / "file", uuid4().hex)
    layer = write_tar_gz({"file": file}, folder / "layer.tar.gz").read_bytes()
    root = {"type": "layers", "diff_ids": [digest_of(gzip.decompress(layer))]}
    config = json.dumps({"os": "linux", "architecture": "amd64", "config": {}, "rootfs": root}).encode()

    def describe(blob, kind):
        return {"mediaType": f"application/vnd.docker.{kind}", "size": len(blob), "digest": digest_of(blob)}

    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST_TYPE,
        "config": describe(config, "container.image.v1+json"),
        "layers": [describe(layer, "image.rootfs.diff.tar.gzip")],
    }
    return json.dumps(manifest).encode(), {digest_of(blob): blob for blob in (config, layer)}


@pytest.fixture
def registry(tmp_path):
    """Yields a registry with an `address`. It serves one image to those who log in, unless `is_limited`."""
    manifest, blobs = tiny_image(tmp_path)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Basic {LOGIN}":
                self.answer(401, b"{}", "application/json")
            elif self.server.is_limited:
                self.answer(429, json.dumps(REFUSAL).encode(), "application/json")
            elif "/manifests/" in self.path:
                self.answer(200, manifest, MANIFEST_TYPE)
            else:
                self.answer(200, blobs.get(self.path.rpartition("/")[2], b""), "application/octet-stream")

        def do_HEAD(self):
            self.do_GET()

        def answer(self, status, body, content_type):
            self.send_response(status)
            self.send_header("WWW-Authenticate", 'Basic realm="stand-in"')
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address = f"127.0.0.1:{server.server_port}"
        server.is_limited = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_a_pull_uses_the_login_and_outlasts_a_rate_limit_in_one_attempt(
    engine, evaluate, registry, monkeypatch, tmp_path
):
    image = f"{registry.address}/task:1"
    tasks = solutions.copy_tasks_without_originals(tmp_path / "tasks")
    files.write(tasks / RPN / "task.yaml", {"image": image})
    site.command("load_tasks", tasks)
    files.write(tmp_path / "docker/config.json", {"auths": {registry.address: {"auth": LOGIN}}})
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    pauses = []

    def pass_time(seconds, raise_if_cancelled):
        pauses.append(seconds)
        registry.is_limited = len(pauses) < 5

    monkeypatch.setattr(rate_limits, "wait", pass_time)
    # The tiny image can run nothing, so the job is ended as soon as it has the image.
    monkeypatch.setattr(
        "scoring.actions.task_images.prepare_image", Mock(side_effect=LeaderboardError("Pulled."))
    )
    [task] = evaluate(solution(tmp_path / "run")).tasks
    with closing(connect()) as connection:
        was_pulled = connection.image_id(image) is not None
        connection.remove_image(image)
    assert (task.problems, task.job.attempts, was_pulled) == (["Pulled."], 1, True)
    assert pauses == [60, 120, 240, 480, 900]
    assert KeptImage.objects.get().name == image


@pytest.mark.filterwarnings("ignore:docker-credential-absent not installed")
def test_a_login_that_cannot_be_read_is_named(engine, registry, monkeypatch, tmp_path):
    files.write(tmp_path / "docker/config.json", {"credsStore": "absent"})
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    with closing(connect()) as connection, pytest.raises(EngineError, match="login could not be read"):
        images.pull(connection, f"{registry.address}/task:1", platform=None, watcher=Mock())


def test_a_rate_limit_that_never_ends_is_an_error_after_a_day(monkeypatch):
    pauses = []
    monkeypatch.setattr(rate_limits, "wait", lambda seconds, raise_if_cancelled: pauses.append(seconds))
    refused = Mock(side_effect=docker_failure("pulling", "unexpected status: 429 Too Many Requests"))
    watcher = Mock()
    with pytest.raises(LeaderboardError, match=r"for 24 hours.*docker login"):
        rate_limits.outlast_rate_limit(refused, stage="Pulling", watcher=watcher)
    assert sum(pauses) // 3600 == 24
    assert "docker login" in watcher.show_output.call_args.args[0]
