"""The Docker engine, and the labels by which we know what is ours."""

import shutil
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.utils.socket import SocketError
from urllib3.exceptions import HTTPError

from leaderboard.core.display import shortened
from leaderboard.core.errors import RetryableError
from leaderboard.core.names import one_line

SITE = "programbench-leaderboard.site"
# On what lives only as long as one job's lease. It is empty on the images that are kept.
LEASE = "programbench-leaderboard.lease"

# The SDK lets its transports' errors through. Those of requests are OSErrors.
_FAULTS = (DockerException, OSError, HTTPError, SocketError)
_SLOWEST_CALL_SECONDS = 1800


class EngineError(RetryableError):
    """Our fault, never the submission's. It must not become a score."""


@contextmanager
def talking(doing: str) -> Iterator[None]:
    try:
        yield
    except APIError as error:
        cause = shortened(one_line(str(error.explanation or error)), 400)
        raise EngineError(f"Docker failed while {doing}: {cause}") from None
    except _FAULTS as error:
        raise EngineError(
            f"No Docker engine answered while {doing} ({type(error).__name__}). "
            "Start one, or set DOCKER_HOST, and make sure that this user may use it."
        ) from None


class Engine:
    def __init__(self, site: str, lease: str = "", timeout: int = _SLOWEST_CALL_SECONDS) -> None:
        self.site, self.lease = site, lease
        with talking("connecting"):
            self.api: Any = docker.from_env(timeout=timeout).api

    def close(self) -> None:
        self.api.close()

    @cached_property
    def info(self) -> dict[str, Any]:
        with talking("asking about it"):
            return dict(self.api.info())

    def labels(self, kept: bool = False) -> dict[str, str]:
        return {SITE: self.site, LEASE: "" if kept else self.lease}

    def free_bytes(self) -> int | None:
        """None where the engine's disk is not one of this machine's."""
        if not self.api.base_url.startswith("http+docker://localhost"):
            return None
        try:
            return shutil.disk_usage(self.info["DockerRootDir"]).free
        except OSError:
            return None

    def image_id(self, name: str) -> str | None:
        with talking("looking for an image"), suppress(NotFound):
            return str(self.api.inspect_image(name)["Id"])
        return None

    def image_digest(self, name: str) -> str:
        """The registry's, by which anyone can pull it, or else the engine's own."""
        with talking("looking at an image"):
            image = self.api.inspect_image(name)
        return str(next(iter(image.get("RepoDigests") or ()), image["Id"])).rpartition("@")[2]

    def remove_image(self, name: str) -> bool:
        """Never by force: an image that a container uses, or that another builds on, stays."""
        with talking("removing an image"):
            try:
                self.api.remove_image(name)
            except APIError as error:
                return isinstance(error, NotFound)
        return True

    def sweep(self, live_leases: Callable[[], Set[str]]) -> None:
        """Removes what this site made under leases that have ended."""
        ours = {"label": f"{SITE}={self.site}"}
        with talking("cleaning up"):
            containers, images = self.api.containers(all=True, filters=ours), self.api.images(filters=ours)
            # Asked after listing: whatever was listed had its lease by then.
            spared = {"", *live_leases()}
            for container in containers:
                if container["Labels"].get(LEASE, "") not in spared:
                    # Another worker may be removing it too.
                    with suppress(APIError):
                        self.api.remove_container(container["Id"], force=True, v=True)
        for image in images:
            if (image["Labels"] or {}).get(LEASE, "") not in spared:
                self.remove_image(image["Id"])
