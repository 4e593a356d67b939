import os
import subprocess
import sys

from tests.support.real import ROOT

SLOW_PACKAGES = {"celery", "docker", "plotly", "programbench", "pygments", "scipy", "tree_sitter"}
# This runs in a process of its own, because the tests have loaded those packages in theirs.
PRINT_MODULES = """
import sys, django
django.setup()
import leaderboard.management.commands.import_results
print(*sys.modules)
"""


def test_starting_an_import_loads_no_slow_package_that_it_does_not_need():
    variables = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    modules = subprocess.check_output(
        [sys.executable, "-c", PRINT_MODULES], cwd=ROOT, env=variables, text=True
    )
    assert SLOW_PACKAGES & set(modules.split()) == set()
