"""The limits within which a solution is built and tested."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SandboxLimits:
    """Each result stores these fields, and the API shows them, so their names must not change."""

    memory_bytes: int
    cpus: int
    processes: int
    build_seconds: int
    branch_seconds: int
    # This is the most that one command may print.
    output_bytes: int
    # This is the largest size of one branch's results.xml.
    results_bytes: int
    # This names a container runtime, such as gVisor's runsc. If it is blank, the engine uses its default.
    runtime: str = ""
