"""Makes the records that the control and the replay store, so that tests of pages need no engine."""

import hashlib

from scoring.calls.in_container.make_calls import KEPT_OUTPUT_BYTES
from scoring.calls.records import Answer


def answer(stdout, exit_code=0, stderr=b""):
    """Returns the Answer that is stored for a program which printed these bytes."""
    return Answer(
        exit_code=exit_code,
        stdout_sha256=hashlib.sha256(stdout).hexdigest(),
        stdout_bytes=len(stdout),
        stdout=stdout[:KEPT_OUTPUT_BYTES],
        stderr=stderr[:KEPT_OUTPUT_BYTES],
    )
