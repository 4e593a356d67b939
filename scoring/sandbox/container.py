"""Starts a container with limited resources and privileges, and runs commands in it.

No folder of the host is mounted in the container.
"""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from queue import Empty
from typing import Any, NamedTuple

from docker.errors import APIError, NotFound

from leaderboard.core.display import size
from scoring.sandbox.disk_meter import DiskMeter
from scoring.sandbox.engine import LEASE_LABEL, Engine, EngineError, reporting_engine_faults
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.output import CommandOutput, Frame, FrameReader
from scoring.sandbox.watcher import Watcher
from scoring.sandbox.workspace import WORKSPACE

# Tar, package tools and tests that switch users need these Linux capabilities.
# None of them allows raw sockets, devices or chroot.
_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE"]
# Official tests also open raw sockets, make device files and give files capabilities. ProgramBench's own
# containers allow that.
_TEST_CAPABILITIES = [*_CAPABILITIES, "NET_RAW", "MKNOD", "SETFCAP"]
_NANO_CPUS_PER_CPU = 10**9
# A container ends by itself, in case no worker comes back to remove it. Its lifetime is the time limit of a
# build or of a test branch, whichever is longer, plus this.
_SPARE_LIFETIME_SECONDS = 2 * 3600

_OUTPUT_POLL_SECONDS = 0.25
# The engine can report a command as running for a moment after its output has ended.
_MAX_EXIT_CODE_POLLS = 500
_EXIT_CODE_POLL_SECONDS = 0.01
# The engine needs a moment to notice that a signal has ended a container.
_SIGNAL_DELAY_SECONDS = 0.3

_NO_EXIT_CODE = -1
# An exit code above 125 means that the command could not start, or that a signal ended it.
_ORDINARY_FAILURE_CODES = range(1, 126)


class CommandResult(NamedTuple):
    # The exit code is -1 if the container has ended.
    exit_code: int
    output: str

    @property
    def failed(self) -> bool:
        return self.exit_code != 0


class Container:
    """A Docker container that starts on construction, and idles between commands until it is stopped."""

    def __init__(
        self,
        engine: Engine,
        image: str,
        *,
        limits: SandboxLimits,
        watcher: Watcher,
        variables: Mapping[str, str],
        network: bool,
        runs_tests: bool = False,
    ) -> None:
        self.engine = engine
        self.image = image
        self.limits = limits
        self.watcher = watcher
        # Once the container has ended, this holds a sentence that says why.
        self.end_reason = ""
        # While this is set, whatever commands print is also shown to the watcher.
        self.shows_output = False
        # The disk limit is checked now and then. While this is set, it is checked after each command too.
        self.checks_disk_after_commands = False
        self._api = engine.api
        self._stopped_by_us = False
        self.id = self._start(image, variables, network=network, runs_tests=runs_tests)
        self._disk_meter = DiskMeter(self._api, self.id)

    def _start(self, image: str, variables: Mapping[str, str], *, network: bool, runs_tests: bool) -> str:
        """Creates and starts the container, and returns its id."""
        host_config = self._api.create_host_config(
            init=True,
            network_mode="default" if network else "none",
            mem_limit=self.limits.memory_bytes,
            memswap_limit=self.limits.memory_bytes,
            nano_cpus=self.limits.cpus * _NANO_CPUS_PER_CPU,
            pids_limit=self.limits.processes,
            cap_drop=["ALL"],
            cap_add=_TEST_CAPABILITIES if runs_tests else _CAPABILITIES,
            security_opt=["no-new-privileges"],
            log_config={"type": "none"},
            runtime=self.limits.runtime or None,
        )
        longest_step_seconds = max(self.limits.build_seconds, self.limits.branch_seconds)
        with reporting_engine_faults("starting a container"):
            # The SDK's `run` would create and start it in one call, but silently pulls a missing image.
            container_id: str = self._api.create_container(
                image,
                ["sleep", str(longest_step_seconds + _SPARE_LIFETIME_SECONDS)],
                working_dir=WORKSPACE,
                environment=dict(variables),
                labels=self.engine.labels(),
                host_config=host_config,
                # The host's proxy settings stay out, because a proxy's address can hold a password.
                use_config_proxy=False,
            )["Id"]
            self._api.start(container_id)
        return container_id

    def run(
        self, command: Sequence[str], *, timeout: float, variables: Mapping[str, str] | None = None
    ) -> CommandResult:
        """Runs the command in the workspace. Exceeding the time, output or disk limit stops the container."""
        if self.end_reason:
            return CommandResult(exit_code=_NO_EXIT_CODE, output=self.end_reason)
        output = CommandOutput()
        exit_code = _NO_EXIT_CODE
        with reporting_engine_faults("running a command"):
            try:
                execution = self._api.exec_create(
                    self.id, list(command), workdir=WORKSPACE, environment=variables
                )
                frames = self._api.exec_start(execution, stream=True, demux=True)
                self._collect_output(frames, output, timeout)
                if not self.end_reason:
                    exit_code = self._wait_for_exit_code(execution)
            except APIError:
                self._check_whether_ended(signal_suspected=True)
                if not self.end_reason:
                    raise
            if exit_code != 0 and not self.end_reason:
                self._check_whether_ended(signal_suspected=exit_code not in _ORDINARY_FAILURE_CODES)
            if self.checks_disk_after_commands and not self.end_reason:
                self._stop_if_over_disk_limit()
        if self.end_reason:
            return CommandResult(exit_code=_NO_EXIT_CODE, output=f"{output}\n{self.end_reason}")
        return CommandResult(exit_code=exit_code, output=str(output))

    def _collect_output(self, frames: Any, output: CommandOutput, timeout: float) -> None:
        """Adds the chunks that the command prints to `output`, until it finishes or exceeds a limit."""
        reader = FrameReader(frames, max_bytes=self.limits.output_bytes)
        deadline = time.monotonic() + timeout
        while not self.end_reason:
            with suppress(Empty):
                frame = reader.next_frame(timeout=_OUTPUT_POLL_SECONDS)
                if frame is None:
                    return
                output.add(frame)
                if self.shows_output:
                    self._show(frame)
            self.watcher.raise_if_cancelled()
            if output.total_bytes > self.limits.output_bytes:
                self.stop(f"Stopped: it printed over {size(self.limits.output_bytes)}, the output limit.")
            elif time.monotonic() > deadline:
                self.stop(f"Stopped: it ran for over {timeout:g} seconds, the time limit.")
            elif self._disk_meter.reading_is_due:
                self._stop_if_over_disk_limit()

    def _stop_if_over_disk_limit(self) -> None:
        if self._disk_meter.written_bytes() > self.limits.disk_bytes:
            self.stop(f"Stopped: it wrote over {size(self.limits.disk_bytes)}, the disk limit.")

    def _show(self, frame: Frame) -> None:
        for chunk in frame:
            if chunk:
                self.watcher.show_output(chunk.decode(errors="replace"))

    def _wait_for_exit_code(self, execution: Any) -> int:
        for _ in range(_MAX_EXIT_CODE_POLLS):
            state = self._api.exec_inspect(execution)
            if not state["Running"]:
                return _NO_EXIT_CODE if state["ExitCode"] is None else int(state["ExitCode"])
            time.sleep(_EXIT_CODE_POLL_SECONDS)
        raise EngineError("The connection to the Docker engine broke while a command was running.")

    def raise_if_disturbed(self) -> None:
        """Raises if the container is gone, or if anyone but the solution or this site has stopped it."""
        if not self._stopped_by_us:
            self._check_whether_ended(signal_suspected=False)
        # This call fails if the container has been removed since it was stopped.
        self._api.inspect_container(self.id)

    def _check_whether_ended(self, *, signal_suspected: bool) -> None:
        """Sets `end_reason` if the solution has ended the container, and raises if anything else has.

        A solution that ends its own container is scored as usual. Any other end is not the solution's fault,
        and must not become a score. `signal_suspected` says that a signal may just have ended the container,
        so the engine is given a moment to notice.
        """
        if signal_suspected:
            time.sleep(_SIGNAL_DELAY_SECONDS)
        try:
            is_running = self._api.inspect_container(self.id)["State"]["Running"]
        except NotFound:
            raise EngineError(
                "The container disappeared. Something else on this engine removed it."
            ) from None
        if is_running and not signal_suspected:
            return
        event_names = self._event_names()
        killed_from_outside = "kill" in event_names
        # An engine forgets its events when it restarts, so a stopped container then has no "die" event.
        engine_restarted = not is_running and "die" not in event_names
        if killed_from_outside or engine_restarted:
            raise EngineError("The container was stopped from outside, or the Docker engine restarted.")
        if not is_running:
            self.end_reason = "The solution ended its own container."

    def _event_names(self) -> set[str]:
        """Returns what the engine has recorded about the container so far, such as "start" and "kill"."""
        # Docker lists the events up to the time `until`, and waits if that time is still to come. So the time
        # is taken from the engine's clock, because this machine's clock may be ahead of it.
        # Both ends are Unix times, so `since=1` means from the beginning.
        engine_time = datetime.fromisoformat(self._api.info()["SystemTime"]).timestamp()
        events = self._api.events(
            since=1, until=f"{engine_time:.6f}", filters={"container": self.id}, decode=True
        )
        return {event["Action"] for event in events}

    def stop(self, reason: str) -> None:
        self.end_reason = reason
        self._stopped_by_us = True
        with reporting_engine_faults("stopping a container"):
            # The engine refuses to kill a container that has already stopped by itself.
            with suppress(APIError):
                self._api.kill(self.id)
            self._api.wait(self.id)

    def commit(self, image: str, *, outlives_job: bool = False, labels: dict[str, str] | None = None) -> None:
        """Saves the container as an image. A sweep removes it after the job, unless `outlives_job`."""
        repository, _, tag = image.rpartition(":")
        # A sweep finds a job's images by the label that holds its lease. The image inherits that label from
        # the container, so an image that must last has it blanked.
        changes = [f'LABEL {LEASE_LABEL}=""'] if outlives_job else None
        with reporting_engine_faults("saving an image"):
            self._api.commit(self.id, repository, tag, changes=changes, conf={"Labels": labels})

    def remove(self) -> None:
        """Removes the container with its volumes. A failure is ignored, because a sweep tries again later."""
        with suppress(EngineError), reporting_engine_faults("removing a container"):
            self._api.remove_container(self.id, force=True, v=True)
