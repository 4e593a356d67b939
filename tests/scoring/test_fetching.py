import hashlib
import shutil

import pytest
from programbench.submission import split_eval_json

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Run, Upload
from scoring.fetch.download import download, is_allowed
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

COMMIT = "abc1234"
LOG = f"{GRON}/{GRON}.eval.log.json"


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://github.com/a/b", True),
        ("https://GitHub.com:443/a", True),
        ("https://cas-bridge.xethub.hf.co/x?y", True),
        ("http://github.com/a", False),
        ("https://github.com:8443/a", False),
        ("https://github.com.example.org/a", False),
        ("https://github.com@example.org/a", False),
        ("https://github.com\\@example.org/a", False),
        ("https://nothf.co/a", False),
        ("file:///etc/hostname", False),
    ],
)
def test_which_addresses_are_allowed(url, allowed):
    assert is_allowed(url, ["https://github.com", "https://*.hf.co"]) is allowed
    assert is_allowed(url, ["https://github.com:443/", "https://*.hf.co:443"]) is allowed


def test_every_redirect_is_checked_and_the_size_is_capped(origin, origins, tmp_path):
    other = origins()
    origin.answers |= {"/a": "/b", "/b": b"content", "/away": f"{other.url}/b", "/loop": "/loop"}

    def get(path, limit=99):
        return download(
            origin.url + path,
            tmp_path / "file",
            allowed_origins=[origin.url],
            max_bytes=limit,
            raise_if_cancelled=lambda: None,
        )

    assert get("/a") == hashlib.sha256(b"content").hexdigest()
    for arguments, message in (
        (["/away"], "ORIGINS"),
        (["/loop"], "redirects"),
        (["/b", 3], "over 3 bytes"),
        (["/x"], "404"),
    ):
        with pytest.raises(LeaderboardError, match=message):
            get(*arguments)
    assert other.asked == []


@pytest.fixture
def entry(origin, tmp_path):
    """A registry entry whose repository has the eval.json, and whose log is behind a stub."""

    def make(claimed_failures=2, log_hash=None, lfs_pointers=(), has_log_address=True):
        content = files.evaluation(files.records(failing=2), {"text": "The traceback"}, log=[])
        repository = files.run_folder(
            tmp_path / f"repository-{COMMIT}", {GRON: content}, files.manifest("run")
        )
        split_eval_json(repository / GRON, GRON)
        settings = {"agent": {"wall_time_limit_seconds": 172_800}}
        files.write(repository / GRON / f"{GRON}.traj.json", {"info": {"config": settings}, "messages": []})
        origin.answers["/log"] = (repository / LOG).read_bytes()
        (repository / LOG).unlink()
        files.write(repository / f"{LOG}.url", f"{origin.url}/log\r\n")
        files.write(
            repository / f"{LOG}.sha256", log_hash or hashlib.sha256(origin.answers["/log"]).hexdigest()
        )
        if not has_log_address:
            (repository / f"{LOG}.url").unlink()
        for file_name in lfs_pointers:
            files.write(repository / file_name, "version https://git-lfs.github.com/spec/v1\nsize 12\n")
        packed = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, repository.name)
        origin.answers[f"/lab/run/archive/{COMMIT}.tar.gz"] = (tmp_path / packed).read_bytes()
        passes = {test: status == "passed" for test, status in files.records(claimed_failures)}
        folder = files.run_folder(tmp_path / "run", score={GRON: passes})
        files.write(folder / "pointer.yaml", {"source": f"{origin.url}/lab/run", "commit": COMMIT})
        publishing = site.uploaded(files.packed(folder))
        assert (publishing.state, origin.asked) == ("ready", [])
        site.imported(folder)

    return make


def fetch(script):
    assert script.post("/api/v1/runs/run/fetch/").status_code == 202
    site.work()
    return script.get("/api/v1/runs/run/fetch/").json()


def test_details_bring_failure_text_and_stronger_evidence(entry, script, page):
    entry()
    assert "now the run's revision" in fetch(script)["output"][0]
    assert Run.objects.get(pk="run").evidence == "consistent"
    assert "The traceback" in page(f"/runs/run/tasks/{GRON}/")
    assert "nothing more to fetch" in fetch(script)["output"][0]


def test_details_bring_the_time_limit_that_the_trajectories_state(entry, script):
    entry()
    fetch(script)
    assert Run.objects.get(pk="run").configuration.departures == ["48-hour limit"]


def test_lfs_pointers_in_the_repository_only_give_a_warning(entry, script):
    entry(lfs_pointers=[LOG, f"{GRON}/submission.tar.gz"], has_log_address=False)
    outcome, warning = fetch(script)["output"]
    assert "now the run's revision" in outcome
    assert "Git LFS pointers" in warning
    assert Run.objects.get(pk="run").evidence == "consistent"


def test_a_log_that_is_an_lfs_pointer_is_fetched_from_its_address(entry, script, page):
    entry(lfs_pointers=[LOG])
    assert len(fetch(script)["output"]) == 1
    assert "The traceback" in page(f"/runs/run/tasks/{GRON}/")


def test_details_that_contradict_the_claim_wait_for_an_admin(entry, script):
    entry(claimed_failures=0)
    assert "as a draft" in fetch(script)["output"][0]
    assert (site.result().score, Upload.objects.first().state) == (1, "ready")


def test_a_log_that_does_not_match_its_hash_is_left_out(entry, script, page):
    entry(log_hash="0" * 64)
    assert "does not match its .sha256" in fetch(script)["output"][2]
    assert "The traceback" not in page(f"/runs/run/tasks/{GRON}/")


def test_a_failed_log_keeps_the_rest_and_comes_with_the_next_fetch(entry, origin, script, page):
    entry()
    log = origin.answers.pop("/log")
    outcome, summary, cause = fetch(script)["output"]
    assert "now the run's revision" in outcome
    assert summary.startswith("1 log could not be fetched.")
    assert cause == f"{LOG}: {origin.url}/log answered 404."
    assert Run.objects.get(pk="run").evidence == "consistent"

    assert fetch(script)["errors"] == [summary, cause]
    assert Run.objects.get(pk="run").revisions.count() == 2

    origin.answers["/log"] = log
    assert len(fetch(script)["output"]) == 1
    assert "The traceback" in page(f"/runs/run/tasks/{GRON}/")
