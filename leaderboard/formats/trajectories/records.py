"""Defines a trajectory, whatever format it came in.

A trajectory is the log of an agent's work on one task. Its texts are uncut and may hold API keys, so pass
each text through `without_keys_or_control_codes` before you show or store it.

The records are msgspec Structs, because a run has thousands of them and a dataclass is slower to make.
"""

from enum import StrEnum

import msgspec


class ToolKind(StrEnum):
    SHELL = "shell"
    READ = "read"
    WRITE = "write"
    OTHER = "other"


class Action(msgspec.Struct, gc=False):
    """One command or tool call. Its `output` is None if the trajectory does not record one."""

    # For a shell this is the script. For any other tool it is the tool's name and then its arguments.
    command: str
    output: str | None = None
    exit_code: int | None = None
    # An action has failed if it timed out, had an exit code other than 0, or was recorded as an error.
    failed: bool = False
    timed_out: bool = False
    tool: ToolKind = ToolKind.SHELL
    # A tool that reads or writes a file gives its `path`, and one that writes gives the `written` text.
    path: str = ""
    written: str = ""
    # This is the folder that a script starts in, if the call names one.
    folder: str = ""


class Step(msgspec.Struct, gc=False):
    """One reply of the model, with what it ran."""

    number: int
    text: str = ""
    reasoning: str = ""
    actions: list[Action] = []
    # This is when the step happened, in seconds since the trajectory's first timestamp.
    time: float | None = None
    # A delegated step was made by a second agent, to which the main one handed some work.
    delegated: bool = False
    # A format error means that the agent's program refused this reply, because it held no valid command.
    format_error: bool = False
    # The follow-up is any text that the model was sent after the step, other than its actions' outputs.
    follow_up: str = ""


class Trajectory(msgspec.Struct, gc=False):
    """What an agent was told and what it did, on one task."""

    prompt: str = ""
    # This is how the agent's program says that the work ended, such as "Submitted". It is not an exit code.
    exit_status: str | None = None
    cost: float | None = None
    # This counts the calls to the model, and not the tool calls.
    calls: int | None = None
    steps: list[Step] = []
    # This is the wall-clock time, from the first timestamp to the last.
    seconds: float | None = None
    time_limit_seconds: float | None = None
    # These flags say what the file's format is able to record. For example, if `records_time_outs` is false,
    # commands may have timed out although no action says so.
    records_time_outs: bool = False
    records_format_errors: bool = False
    records_written_text: bool = True
    # Each of these sentences names a part of the file that could not be read.
    omissions: list[str] = []
