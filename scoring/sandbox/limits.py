"""The limits within which a solution is built and tested."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SandboxLimits:
    """The resources that one container may use.

    Each evaluated task stores these fields in `TaskEvaluation.environment`, and the API shows them, so their
    names must not change. A task that was evaluated before `disk_bytes` existed has no value stored for it.
    """

    memory_bytes: int
    # The files that one container adds to its image, or changes in it, may be this large together.
    disk_bytes: int
    cpus: int
    processes: int
    # The build, and the tests of one branch, may each run for this long.
    build_seconds: int
    branch_seconds: int
    # One command may print this much.
    output_bytes: int
    # One branch's results.xml may be this large.
    results_bytes: int
    # Containers use this runtime, such as gVisor's runsc. If it is blank, the engine uses its default.
    runtime: str = ""
