"""Makes the text of a trajectory or a solution safe to publish."""

import re

from leaderboard.core.names import printable

# Text that looks like an API key is removed, because an agent may have printed its environment variables.
_API_KEY = re.compile(
    r"(?:\b|(?<=\\[nrt]))(sk-[\w-]{20,}|AIza[\w-]{30,}|(gh[opsu]|github_pat|hf)_\w{30,}|AKIA[A-Z0-9]{16})"
)
# Every API key contains one of these strings. Looking for them first is many times quicker than `_API_KEY`.
_PARTS_OF_KEYS = ("sk-", "AIza", "gho_", "ghp_", "ghs_", "ghu_", "github_pat_", "hf_", "AKIA")
# This matches a terminal's colour codes, and the carriage return of a Windows line end.
_TERMINAL_CONTROL = re.compile(r"\x1b\[[0-9;]*[mK]|\r(?=\n)")


def without_api_keys(text: str) -> str:
    if not any(part in text for part in _PARTS_OF_KEYS):
        return text
    return _API_KEY.sub("[key removed]", text)


def without_keys_or_control_codes(text: str) -> str:
    """Call this before shortening a text, because a key that is cut in half is no longer recognised."""
    if "\x1b" in text or "\r" in text:
        text = _TERMINAL_CONTROL.sub("", text)
    return printable(without_api_keys(text))
