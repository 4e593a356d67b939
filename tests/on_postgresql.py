"""Starts a PostgreSQL server, and runs on it the tests that tests/conftest.py picks for a repeat."""

import os
import subprocess
import sys

from tests.support.servers import postgresql

if __name__ == "__main__":
    with postgresql() as server:
        command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        environment = os.environ | {"TEST_DATABASE_URL": server.url}
        sys.exit(subprocess.run(command, env=environment).returncode)
