"""Talks to the Docker engine, and labels what this site makes there so that it can remove it again."""

import hashlib
import re
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import docker
from docker.credentials.errors import StoreError
from docker.errors import APIError, DockerException, NotFound
from docker.utils.socket import SocketError
from urllib3.exceptions import HTTPError

from leaderboard.core.display import shortened
from leaderboard.core.errors import RetryableError
from leaderboard.core.names import one_line

# An upgraded site finds its containers and images by SITE_LABEL and LEASE_LABEL, so they must not change.
# This label holds the site's random id (`SiteState.identity`), because several sites may share an engine.
SITE_LABEL = "programbench-leaderboard.site"
# This label holds the lease token of the job that made the container or image. It is blank on an image that
# must outlive its job.
LEASE_LABEL = "programbench-leaderboard.lease"

# The Docker SDK does not wrap the errors of the HTTP libraries under it. Those of requests are OSErrors.
_CONNECTION_ERRORS = (DockerException, OSError, HTTPError, SocketError)
# A request to the Docker engine times out after this long, unless the connection has its own timeout.
_SLOWEST_REQUEST_SECONDS = 1800
_MAX_CAUSE_LENGTH_IN_ERROR = 400
# An engine words a rate limit in one of these two ways, depending on whether it keeps its images in Docker's
# own store or in containerd's.
_RATE_LIMIT_MESSAGE = re.compile(r"toomanyrequests|429 Too Many Requests", re.IGNORECASE)

# `Engine.identity` starts with this prefix if the engine has no lasting id of its own, as with Podman.
DERIVED_IDENTITY_PREFIX = "derived:"
# An id is known to be stable once an engine has given it twice. Asking is slow, so such ids are remembered.
_stable_engine_ids: set[str] = set()


class EngineError(RetryableError):
    """A fault of the site, such as in Docker or an image. The solution is not to blame, and is not scored."""


class RateLimitError(EngineError):
    """An image registry, such as Docker Hub, refuses to serve more images for the time being."""


def docker_failure(activity: str, cause: str) -> EngineError:
    """Returns the error for a failure that the engine itself has reported."""
    error_class = RateLimitError if _RATE_LIMIT_MESSAGE.search(cause) else EngineError
    return error_class(
        f"Docker failed while {activity}: {shortened(one_line(cause), _MAX_CAUSE_LENGTH_IN_ERROR)}"
    )


@contextmanager
def reporting_engine_faults(activity: str) -> Iterator[None]:
    """Raises the Docker SDK's errors as an EngineError that names the activity, such as "saving an image"."""
    try:
        yield
    except APIError as error:
        raise docker_failure(activity, str(error.explanation or error)) from None
    except (StoreError, *_CONNECTION_ERRORS) as error:
        # A StoreError means that Docker's credential helper failed. While building an image the SDK raises it
        # directly, and while pulling one it raises another error with the StoreError as its `__cause__`.
        if isinstance(error.__cause__ or error, StoreError):
            raise EngineError(
                f"The Docker login could not be read while {activity}. The worker must be able to run "
                "the credential helper that Docker's config.json names."
            ) from None
        raise EngineError(
            f"No Docker engine answered while {activity} ({type(error).__name__}). "
            "Start one, or set DOCKER_HOST, and make sure that this user may use it."
        ) from None


class Engine:
    """A connection to the Docker engine on behalf of one site and, if a lease is given, one job."""

    def __init__(self, site_identity: str, lease_token: str = "", timeout: int | None = None) -> None:
        self.site_identity = site_identity
        self.lease_token = lease_token
        with reporting_engine_faults("connecting"):
            self.api: Any = docker.from_env(timeout=timeout or _SLOWEST_REQUEST_SECONDS).api

    def close(self) -> None:
        self.api.close()

    @cached_property
    def info(self) -> dict[str, Any]:
        """The engine's description of itself, as `docker info` gives it."""
        with reporting_engine_faults("asking about it"):
            return dict(self.api.info())

    @cached_property
    def identity(self) -> str:
        """A name for the engine that is the same on every connection.

        It is the engine's own id if that is stable. Podman makes up a new id each time that it is asked, so
        there the name is derived from the engine's host name and the folder of its images.
        """
        engine_id: str = self.info["ID"]
        with reporting_engine_faults("asking about it"):
            if engine_id in _stable_engine_ids or engine_id == self.api.info()["ID"]:
                _stable_engine_ids.add(engine_id)
                return engine_id
        location = f"{self.info['Name']}:{self.info['DockerRootDir']}"
        return DERIVED_IDENTITY_PREFIX + hashlib.sha256(location.encode()).hexdigest()

    def labels(self, *, outlives_job: bool = False) -> dict[str, str]:
        """Returns the labels for a new container or image."""
        return {SITE_LABEL: self.site_identity, LEASE_LABEL: "" if outlives_job else self.lease_token}

    def image_id(self, name: str) -> str | None:
        """Returns the image's id, or None if the engine does not have the image."""
        with reporting_engine_faults("looking for an image"), suppress(NotFound):
            return str(self.api.inspect_image(name)["Id"])
        return None

    def image_digest(self, name: str) -> str:
        """Returns the digest by which anyone can pull the image, or its local id if it has no such digest."""
        with reporting_engine_faults("looking at an image"):
            image = self.api.inspect_image(name)
        registry_references = image.get("RepoDigests")
        if not registry_references:
            return str(image["Id"])
        _repository, _, digest = registry_references[0].rpartition("@")
        return str(digest)

    def image_has_path(self, name: str, path: str) -> bool:
        """Returns whether the image has a file or a folder at the path. Nothing in the image is run."""
        with reporting_engine_faults("looking into an image"):
            container = self.api.create_container(
                name, ["true"], labels=self.labels(), use_config_proxy=False
            )
            try:
                chunks, _stat = self.api.get_archive(container, path)
                chunks.close()
            except NotFound:
                return False
            finally:
                self.api.remove_container(container, v=True)
        return True

    def remove_image(self, name: str) -> bool:
        """Removes the image unless a container or another image uses it. Returns whether it is gone."""
        with reporting_engine_faults("removing an image"):
            try:
                self.api.remove_image(name)
            except NotFound:
                return True
            except APIError:
                return False
        return True

    def sweep(self, get_live_leases: Callable[[], Set[str]]) -> None:
        """Removes the containers and images that this site made under leases which have ended."""
        made_by_this_site = {"label": f"{SITE_LABEL}={self.site_identity}"}
        with reporting_engine_faults("cleaning up"):
            containers = self.api.containers(all=True, filters=made_by_this_site)
            images = self.api.images(filters=made_by_this_site)
            # The leases are read after the containers are listed. In the other order, a job that began in
            # between would have a container in the list but no lease, and would lose the container.
            live_leases = get_live_leases()
            for container in containers:
                if _is_abandoned(container, live_leases):
                    # Another worker may be removing the same container.
                    with suppress(APIError):
                        self.api.remove_container(container["Id"], force=True, v=True)
        for image in images:
            if _is_abandoned(image, live_leases):
                self.remove_image(image["Id"])


def _is_abandoned(container_or_image: dict[str, Any], live_leases: Set[str]) -> bool:
    labels = container_or_image["Labels"] or {}
    lease_token = labels.get(LEASE_LABEL, "")
    return lease_token != "" and lease_token not in live_leases
