"""Kills each part of a scaled-out site while a worker checks one upload and another upload waits."""

import os
import signal
import time
from contextlib import ExitStack
from http import HTTPStatus

from scripts.survive.admin import SITE_VARIABLES, Admin, new_session
from scripts.survive.runs import full_size_results
from tests.support import servers
from tests.support.processes import Site, child_pids, wait_for

# A fault comes this long after the worker has claimed the job, so that it meets different stages of the job.
FAULT_DELAYS_IN_SECONDS = (0, 0.8, 1.6, 2.4)
# The final check downloads and parses every run again, which takes several seconds for each.
CHECK_TIMEOUT_SECONDS = 900
OUTAGE_SECONDS = 2


class ScaledOutSite:
    """A web host and a worker share PostgreSQL, Redis and S3. Each fault kills a part and brings it back."""

    def __init__(self, scratch, exit_stack):
        self._exit_stack = exit_stack
        services = exit_stack.enter_context(servers.scaled_out(scratch / "s3"))
        self._database, self._redis, service_variables = services
        self.web_host = Site(scratch / "web", **SITE_VARIABLES, **service_variables)
        self._worker_host = Site(scratch / "worker", **service_variables)
        # The port is fixed, so that a web host that starts again has the same address.
        self._port = servers.free_port()
        self._start_web_host()
        self._start_worker()

    def kill_web_process(self):
        [granian_pid] = child_pids(self.server.process.pid)
        for web_process_pid in child_pids(granian_pid):
            os.kill(web_process_pid, signal.SIGKILL)
        wait_for(self._is_healthy)

    def kill_web_host(self):
        os.killpg(self.server.process.pid, signal.SIGKILL)
        self.server.process.wait()
        self._start_web_host()

    def kill_worker(self):
        self._worker_process.kill()
        self._start_worker()

    def kill_redis(self):
        self._redis.stop(signal.SIGKILL)
        for path in ("/", "/api/v1/runs/"):
            assert self._status_of(path) == HTTPStatus.OK, path
        time.sleep(OUTAGE_SECONDS)
        self._redis.start()

    def crash_postgresql(self):
        # SIGQUIT stops PostgreSQL as a crash would, so its next start has to recover from its log.
        self._database.stop(signal.SIGQUIT)
        for path in ("/", "/api/v1/runs/", "/healthz"):
            assert self._status_of(path) == HTTPStatus.SERVICE_UNAVAILABLE, path
        time.sleep(OUTAGE_SECONDS)
        self._database.start()

    def _start_web_host(self):
        serving = self.web_host.serving("--no-sample", "--no-worker", f"--bind=127.0.0.1:{self._port}")
        self.server = self._exit_stack.enter_context(serving)

    def _start_worker(self):
        working = self._worker_host.start("worker", "--concurrency=1")
        self._worker_process, _log = self._exit_stack.enter_context(working)

    def _status_of(self, path):
        return new_session().get(self.server.url + path).status_code

    def _is_healthy(self):
        try:
            return self._status_of("/healthz") == HTTPStatus.OK
        except OSError:
            return False


def upload_through_fault(admin, cause_fault):
    """Causes the fault once for each delay, beside two uploads, and returns the ids of the published runs."""
    fault_name = cause_fault.__name__
    ended_uploads = []
    faults_during_a_job = 0
    for delay in FAULT_DELAYS_IN_SECONDS:
        upload_ids = [admin.upload(f"{fault_name}-{delay}-{number}") for number in range(2)]
        admin.wait_for_state(upload_ids[0], "checking", "published")
        time.sleep(delay)
        if any(upload["state"] == "checking" for upload in admin.get("uploads/")["results"]):
            faults_during_a_job += 1
        cause_fault()
        # The session's open connections may lead to a process that was killed.
        admin.api_session.close()
        ended_uploads += [admin.wait_for_end(upload_id) for upload_id in upload_ids]
    assert faults_during_a_job, "no fault met a running job"

    failures = [upload["errors"] for upload in ended_uploads if upload["state"] != "published"]
    assert not failures, (fault_name, failures)
    print(
        f"{fault_name}, {faults_during_a_job} of {len(FAULT_DELAYS_IN_SECONDS)} times during a job:",
        f"all {len(ended_uploads)} uploads were published.",
    )
    return [upload["run"] for upload in ended_uploads]


def main(scratch):
    with ExitStack() as exit_stack:
        site = ScaledOutSite(scratch, exit_stack)
        admin = Admin(site.web_host, site.server.url, full_size_results(scratch))
        admin.wait_for_end(admin.upload("first"))
        published_run_ids = ["first"]
        undisturbed_pass_rate = admin.pass_rates()["first"]
        for cause_fault in (
            site.kill_web_process,
            site.kill_web_host,
            site.kill_worker,
            site.kill_redis,
            site.crash_postgresql,
        ):
            published_run_ids += upload_through_fault(admin, cause_fault)
            admin.assert_published_once(published_run_ids)
            assert set(admin.pass_rates().values()) == {undisturbed_pass_rate}
        print(site.web_host.run("check_scores", timeout=CHECK_TIMEOUT_SECONDS).stdout.strip())
