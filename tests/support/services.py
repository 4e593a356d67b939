"""Finds the programs and the Docker engine that a test needs, and skips the test without them."""

import os
import shutil

import pytest


def _skip_or_fail(missing_service):
    # CI installs every service, so a skip there would hide a broken installation.
    if os.environ.get("REQUIRE_SERVICES"):
        pytest.fail(f"needs {missing_service}")
    pytest.skip(f"needs {missing_service}")


def program(name):
    """Returns the path of an installed program."""
    path = shutil.which(name)
    if path is None:
        _skip_or_fail(name)
    return path


def chromium():
    """Returns the path of Chromium. Its headless shell is preferred, because it loads pages faster."""
    return shutil.which("chromium-headless-shell") or program("chromium")


def bare_base_image():
    """Returns an image without pytest, to which a site has to add the test packages itself."""
    docker_engine()
    return os.environ["TEST_BASE_IMAGE"]


def docker_engine():
    """Returns the variables with which a site evaluates on the engine that `.ci/engine` starts."""
    if not all(map(os.environ.get, ["TEST_BASE_IMAGE", "TEST_QUICK_IMAGE", "TEST_WHEELS"])):
        _skip_or_fail("a Docker engine with a base image: see .ci/engine")
    return {
        "LEADERBOARD_EVAL_BASE_IMAGE": os.environ["TEST_QUICK_IMAGE"],
        "LEADERBOARD_EVAL_WHEELS": os.environ["TEST_WHEELS"],
        "LEADERBOARD_EVAL_PACKAGES": "pytest pytest-xdist pytest-timeout",
        "LEADERBOARD_EVAL_FREE_BYTES": "1G",
    }
