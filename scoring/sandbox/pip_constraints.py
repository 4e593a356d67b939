"""Keeps tests that have the network from replacing the image's pytest.

Some official branches run `pip install --upgrade pytest`, and a newer pytest cannot load the image's plugins.
"""

from scoring.sandbox.container import Container

_CONSTRAINTS_FILE = "/opt/programbench-pip-constraints.txt"
# These variables let pip download packages, but only in versions that the constraints file allows. With them
# set, pip fails until `pin_pytest` has written that file.
ONLINE_PIP_VARIABLES = {"PIP_NO_INDEX": "0", "PIP_CONSTRAINT": _CONSTRAINTS_FILE}

# The script starts with `cd /`, because in the workspace Python would import the solution's files.
# If the image has no pytest, the file is empty and constrains nothing.
_WRITE_CONSTRAINTS_SCRIPT = f"""
cd /
python3 -c 'from importlib.metadata import version; print("pytest==" + version("pytest"))' \\
    >{_CONSTRAINTS_FILE}
"""
_TIMEOUT_SECONDS = 60


def pin_pytest(container: Container) -> None:
    """Constrains pip to the installed pytest, in a container that was started with ONLINE_PIP_VARIABLES."""
    container.run(["bash", "-lc", _WRITE_CONSTRAINTS_SCRIPT], timeout=_TIMEOUT_SECONDS)
