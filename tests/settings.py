"""The real settings, with a temporary home and none of the developer's own variables."""

import atexit
import os
import shutil
import tempfile

import environ

for name in list(os.environ):
    if name.startswith("LEADERBOARD_") or name in ("DATABASE_URL", "CELERY_BROKER_URL"):
        del os.environ[name]

_home = tempfile.mkdtemp(prefix="leaderboard-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["LEADERBOARD_HOME"] = _home

# No test reaches an engine, a data set or an origin but those that it is given.
os.environ.setdefault("DOCKER_HOST", f"unix://{_home}/no-engine.sock")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["LEADERBOARD_FETCH_ORIGINS"] = "http://127.0.0.1:1"
os.environ["NO_PROXY"] = "127.0.0.1"

from leaderboard.project.settings import *  # noqa: E402, F403

# This database is for the tests inside this process. A site that a test starts has its own.
if os.environ.get("TEST_DATABASE_URL"):
    DATABASES = {"default": environ.Env.db_url_config(os.environ["TEST_DATABASE_URL"])}

# The real hasher is slow on purpose.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
