"""Loads a task with programbench's own loader, for tests that compare our scores with its scores."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from programbench.constants import TASKS_DIR
from programbench.utils.load_data import load_all_instances


@cache
def upstream_instance(task):
    # The loader reads every task in a folder, and all 200 would take seconds.
    with TemporaryDirectory() as folder:
        Path(folder, task).symlink_to(TASKS_DIR / task)
        [instance] = load_all_instances(Path(folder))
    return instance
