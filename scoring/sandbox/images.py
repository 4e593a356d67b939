"""Getting a task's image, and making it ready for tests that have no network."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from leaderboard.formats.task_files import pack
from scoring.sandbox import wheels
from scoring.sandbox.box import WORKSPACE, Box, Watcher
from scoring.sandbox.engine import Engine, EngineError, talking
from scoring.sandbox.limits import SandboxLimits

# Upstream installs it after every build, and goes without retries of flaky tests if that fails.
_RERUNS = "pytest-rerunfailures==16.4"
# With no index, pip succeeds at once for what is installed, and fails at once for what is not.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_BREAK_SYSTEM_PACKAGES": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def own_name(engine: Engine, kind: str, *inputs: object) -> str:
    digest = hashlib.sha256(repr((engine.site, inputs)).encode()).hexdigest()
    return f"programbench-leaderboard/{kind}:{digest[:24]}"


def pull(engine: Engine, name: str, platform: str | None, watcher: Watcher) -> None:
    try:
        with talking(f"pulling the image {name}"):
            _follow(
                engine.api.pull(name, stream=True, decode=True, platform=platform),
                f"pulling {name}",
                watcher,
                [],
            )
    except EngineError as error:
        raise EngineError(
            f"{error} Let the engine reach its registry, or load the image with `docker load`."
        ) from None


def build(engine: Engine, name: str, context: Path, base_image: str, watcher: Watcher) -> None:
    """From an admin's Dockerfile, which may use the network. No submitted code is involved."""
    with context.open("rb") as file, talking("building the task's image"):
        steps = engine.api.build(
            fileobj=file,
            custom_context=True,
            encoding="gzip",
            tag=name,
            buildargs={"BASE_IMAGE": base_image} if base_image else {},
            labels=engine.labels(kept=True),
            forcerm=True,
            rm=True,
            decode=True,
        )
        advice = "building the task's image (LEADERBOARD_EVAL_BASE_IMAGE sets its base)"
        printed: list[str] = []
        try:
            _follow(steps, advice, watcher, printed)
        except EngineError:
            # Labels come last in a build, so no sweep could find the layers of one that failed.
            for layer in re.findall(r"intermediate container \w+\n ---> (\w+)\n", "".join(printed))[-1:]:
                engine.remove_image(layer)
            raise


def _follow(messages: Iterable[dict[str, Any]], doing: str, watcher: Watcher, printed: list[str]) -> None:
    for message in messages:
        if "error" in message:
            raise EngineError(f"Docker failed while {doing}: {shortened(one_line(message['error']), 400)}")
        if text := message.get("stream"):
            printed.append(text)
            watcher.output(text)
        watcher.tick()


def prepare(
    engine: Engine,
    image: str,
    name: str,
    packages: Sequence[str],
    local_wheels: str,
    scratch: Path,
    limits: SandboxLimits,
    watcher: Watcher,
) -> None:
    """Adds the packages that test branches install, before any submitted code runs."""
    wanted = [*packages, _RERUNS]
    box = Box(engine, image, limits, watcher, {}, network=False)

    def shell(command: str) -> tuple[int, str]:
        return box.run(["bash", "-lc", command], 900, OFFLINE_PIP)

    try:
        if shell(f"pip3 install -q {shlex.join(wanted)} 2>/dev/null")[0]:
            code, python = shell("python3 -c 'import os, sys; print(*sys.version_info[:2], os.uname()[4])'")
            if code:
                raise EngineError(
                    f"The image lacks bash or python3, which the tests need: {shortened(python, 200)}"
                )
            major, minor, machine = python.split()[:3]
            folder = Path(
                local_wheels or wheels.download(wanted, f"{major}.{minor}", machine, scratch / "wheels")
            )
            box.unpack(
                pack(
                    {f".wheels/{path.name}": path for path in folder.glob("*.whl")}, scratch / "wheels.tar.gz"
                )
            )
            staged = f"{WORKSPACE}/.wheels"
            code, output = shell(
                f"pip3 install -q --find-links {staged} {shlex.join(wanted)} && rm -r {staged}"
            )
            if code:
                raise EngineError(
                    f"The test packages could not be installed in the image: {one_line(output)[-300:]} "
                    "Check LEADERBOARD_EVAL_PACKAGES and LEADERBOARD_EVAL_WHEELS."
                )
        box.stop("Prepared.")
        box.commit(name, kept=True)
    finally:
        box.remove()
