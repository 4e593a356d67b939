"""Challenges on a real engine, partly posted by the tester's loop that the docs give."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from django.test import Client

from leaderboard.actions.tokens import create_token
from scoring.actions import cleanup
from scoring.actions.connection import connect
from scoring.actions.task_sandbox import TaskSandbox
from scoring.models import Challenge, KeptImage
from tests.support import files, site, solutions
from tests.support.real import ROOT
from tests.support.solutions import RPN, WRAP

COMMIT = "a" * 40
REPOSITORY_ARCHIVE = f"/lab/run/archive/{COMMIT}.tar.gz"
ORIGINAL = """#!/bin/sh
case $1 in
  host) cat /etc/hostname ;;
  slow) sleep 60 ;;
  number) echo 10 ;;
  *) find . -type f; cat - "$@"; touch left-behind ;;
esac
"""
SOLUTION = ORIGINAL.replace("echo 10", "echo 010").replace("sleep 60", "true")
# This stands in for a model. It chooses its next call by how many outcomes the prompt has told it.
AGENT = """
import os, sys
calls = [
    'not JSON',
    '{"args": ["a b/c"], "stdin": "in ", "files": {"a b/c": "file"}}',
    '{"args": ["number"]}',
]
assert "TOKEN" not in os.environ
print(calls[sys.stdin.read().count("The outcome:")])
"""


@pytest.fixture
def run_with_original(engine, tasks_without_originals, origin, tmp_path):
    """Gives RPN an original. The run names a repository, which has an address for the solution."""
    tasks = shutil.copytree(tasks_without_originals, tmp_path / "tasks")
    files.write(tasks / RPN / "reference/program", ORIGINAL)
    files.write(tasks / RPN / "reference/compile.sh", "#!/bin/sh\ninstall program executable\n")
    site.command("load_tasks", tasks, "--board=example")
    repository = solutions.solution(tmp_path / "repository", extra={"rpn.sh": SOLUTION})
    archive = repository / RPN / "submission.tar.gz"
    origin.answers["/solution"] = archive.read_bytes()
    archive.unlink()
    files.write(archive.with_name("submission.tar.gz.url"), f"{origin.url}/solution")
    packed_repository = Path(shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, repository.name))
    origin.answers[REPOSITORY_ARCHIVE] = packed_repository.read_bytes()
    entry = files.run_folder(tmp_path / "run", score={RPN: 1.0, WRAP: 1.0})
    files.write(entry / "pointer.yaml", {"source": f"{origin.url}/lab/run", "commit": COMMIT})
    site.imported(entry, board="example")


class SiteWithWorker(BaseHTTPRequestHandler):
    """Hands each request to the site inside the test's transaction, and then runs the waiting jobs."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: self.headers[name] for name in ("Authorization", "Host")}
        response = Client().generic(
            self.command, self.path, body, self.headers["Content-Type"], headers=headers
        )
        site.work()
        self.send_response(response.status_code)
        self.end_headers()
        self.wfile.write(response.content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


def run_documented_loop(tmp_path):
    """Returns the lines that the loop in the docs prints, with AGENT as its tester."""
    [loop] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/challenges.md").read_text(), re.DOTALL)
    command = [
        sys.executable,
        files.write(tmp_path / "tester.py", loop),
        "run",
        RPN,
        sys.executable,
        "-c",
        AGENT,
    ]
    _, token = create_token("admin")
    with HTTPServer(("127.0.0.1", 0), SiteWithWorker) as server:
        server.timeout = 0.05
        variables = os.environ | {"SITE": f"http://127.0.0.1:{server.server_port}", "TOKEN": token}
        with subprocess.Popen(
            command, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as tester:
            while tester.poll() is None:
                server.handle_request()
            assert tester.returncode == 0
            return tester.stdout.read().splitlines()


def test_challenges_get_their_verdicts_from_one_build_of_each_program(
    run_with_original, origin, script, identity, settings, monkeypatch, tmp_path
):
    def challenge(task, *args):
        address = f"/api/v1/runs/run/results/{task}/challenges/"
        posted = script.post(address, json.dumps({"args": args}), content_type="application/json")
        site.work()
        return script.get(posted["Location"]).json()

    built_programs = []
    build = TaskSandbox.build

    def counting_build(sandbox, program, *, label):
        built_programs.append(label)
        return build(sandbox, program, label=label)

    monkeypatch.setattr(TaskSandbox, "build", counting_build)

    assert [line.split()[0] for line in run_documented_loop(tmp_path)] == ["JSON", "same", "different"]
    different, same = Challenge.objects.all()
    assert same.judgement.solution.stdout == b"./a b/c\nin file"
    assert (different.judgement.original.stdout, different.judgement.solution.stdout) == (b"10\n", b"010\n")

    assert challenge(RPN, "host")["verdict"] == "unstable"
    settings.LEADERBOARD_CHALLENGE_SECONDS = 0.2
    slow = challenge(RPN, "slow")
    assert slow["verdict"] == "unstable"
    assert slow["original"]["problem"] == "It was stopped after 0.2 seconds."
    assert built_programs == ["The solution", "The original"]
    assert origin.asked == [REPOSITORY_ARCHIVE, "/solution"]

    without_original = challenge(WRAP)
    assert (without_original["state"], without_original["verdict"]) == ("failed", None)
    assert "has no original program" in without_original["errors"][0]

    # A worker that is killed leaves its container, and its challenge marked for a sweep.
    kept_builds = list(KeptImage.objects.filter(name__contains="/built:").values_list("name", flat=True))
    assert len(kept_builds) == 2
    engine = connect(lease_token="of-a-dead-worker")
    engine.api.create_container(kept_builds[0], ["true"], labels=engine.labels())
    Challenge.objects.filter(pk=same.pk).update(needs_sweep=True)
    cleanup.sweep()
    assert solutions.leftovers(identity) == []
    assert not Challenge.objects.filter(needs_sweep=True).exists()
    assert [engine.remove_image(name) for name in kept_builds] == [True, True]
    engine.close()
