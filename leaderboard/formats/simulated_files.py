"""Writes invented work as the files of a real run: a submission.tar.gz, and mini-SWE-agent's traj.json."""

import gzip
import io
import tarfile
from typing import Any

import msgspec

from leaderboard.core.simulated_work import SimulatedWork
from leaderboard.core.standard_set_up import STANDARD_TIME_LIMIT_HOURS

_PROMPT = "Simulated: no model made this trajectory, and none of its commands was run."
# The site shows only the time between steps, so the start can be any moment.
_START_TIMESTAMP = 1_750_000_000
_SECONDS_PER_STEP = 20
_SECONDS_PER_HOUR = 3600
_SETTINGS = {"agent": {"wall_time_limit_seconds": STANDARD_TIME_LIMIT_HOURS * _SECONDS_PER_HOUR}}


def solution_file(work: SimulatedWork) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in sorted(work.text_by_path.items()):
            content = text.encode()
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    # The time is left out of gzip's header, so that the same work always gives the same file.
    return gzip.compress(buffer.getvalue(), mtime=0)


def trajectory_file(work: SimulatedWork, cost: float) -> bytes:
    messages: list[dict[str, Any]] = [{"role": "user", "content": _PROMPT}]
    for number, call in enumerate(work.calls):
        timestamp = _START_TIMESTAMP + number * _SECONDS_PER_STEP
        reply_details = {"actions": [{"command": call.command}], "timestamp": timestamp}
        messages.append({"role": "assistant", "content": call.text, "extra": reply_details})
        answer = f"<returncode>{call.exit_code}</returncode>\n<output>\n{call.output}</output>"
        messages.append({"role": "user", "content": answer, "extra": {"timestamp": timestamp + 1}})
    totals = {"instance_cost": cost, "api_calls": len(work.calls)}
    info = {"exit_status": "Submitted", "model_stats": totals, "config": _SETTINGS}
    return msgspec.json.encode({"info": info, "messages": messages})
