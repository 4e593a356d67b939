"""Asks the kernel whether a container has reached its memory limit or its process limit."""

from leaderboard.core.display import size
from scoring.sandbox.container import Container

# Versions 1 and 2 of cgroups keep the same counters in different files.
_COUNTER_FILES = "/sys/fs/cgroup/{memory.events,memory/memory.oom_control,pids.events,pids/pids.events}"
# The script prints lines of "<file name> <counter> <value>". It uses only the shell's builtins, because the
# container may be at its process limit, and so unable to start a program such as cat.
_PRINT_ONE_FILE_SCRIPT = 'while read -r line; do echo "${file##*/} $line"; done <$file'
_PRINT_COUNTERS_SCRIPT = (
    f"for file in {_COUNTER_FILES}; do [ -r $file ] && {_PRINT_ONE_FILE_SCRIPT}; done; true"
)
_TIMEOUT_SECONDS = 10


def describe_reached_limit(container: Container) -> str:
    """Returns a sentence that names the limit which a running container has reached, or "" if there is none.

    The sentence only explains a failure. It never changes a score.
    """
    result = container.run(["bash", "-c", _PRINT_COUNTERS_SCRIPT], timeout=_TIMEOUT_SECONDS)
    nonzero_lines = [line.split() for line in result.output.splitlines() if not line.endswith(" 0")]
    if any(words[1:2] == ["oom_kill"] for words in nonzero_lines):
        return f"It reached the memory limit of {size(container.limits.memory_bytes)}."
    fork_was_refused = any(words[:2] == ["pids.events", "max"] for words in nonzero_lines)
    # The script ends with `true`, so it fails only if bash could not start. In a container that is still
    # running, that is taken to mean that the process limit left no room for bash.
    shell_could_not_start = result.failed and not container.end_reason
    if fork_was_refused or shell_could_not_start:
        return f"It reached the limit of {container.limits.processes:,} processes."
    return ""
