"""PostgreSQL, Redis and S3, with two web processes and two workers that share no disk."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.support import files, servers
from tests.support.processes import Script, Site
from tests.support.real import GRON
from tests.support.routes import READS, address


def test_a_site_moves_from_sqlite_scales_out_and_outlives_redis(make_site, tmp_path):
    def run(name, failing):
        content = files.evaluation(files.records(failing), {"text": f"The traceback of {name}"})
        return files.packed(files.add_trajectory(files.run_folder(tmp_path / name, {GRON: content})))

    def everything(server):
        return {name: server.get(address(name)).replace(server.url, "") for name in READS if "api" in name}

    with ExitStack() as stack:
        _, redis, shared = stack.enter_context(servers.scaled_out(tmp_path / "s3"))
        small = make_site("small")
        hosts = [Site(tmp_path / f"host-{n}", **shared) for n in range(4)]
        small.run("import_results", run("run", 1))
        small.run("backup", tmp_path / "backup.zip")
        hosts[0].run("restore", tmp_path / "backup.zip")
        first, second = (
            stack.enter_context(host.serving("--no-sample", "--no-worker")) for host in hosts[:2]
        )
        with small.serving("--no-sample", "--no-worker") as original:
            assert everything(first) == everything(second) == everything(original)
        # The workers start only now, because they analyse the run's trajectory, which changes some answers.
        for host in hosts[2:]:
            stack.enter_context(host.start("worker"))

        script = Script(hosts[0], first)

        def publish(name, failing):
            key = script.start(run(name, failing))
            script.until(key, "ready", "failed")
            return script.curl(f"{key}/publish/", "-X", "POST")["state"]

        with ThreadPoolExecutor() as pool:
            assert set(pool.map(publish, "abc", (2, 3, 4))) == {"published"}
        assert "The traceback of b" in second.get(f"/runs/b/tasks/{GRON}/")

        redis.stop(signal.SIGKILL)
        assert len(second.api("boards/official/standings/")["partial"]) == 4
        accepted = script.start(run("d", 5))
        redis.start()
        assert script.until(accepted, "ready", "failed")["state"] == "ready"
    assert not any((host.home / "files").exists() for host in hosts)
