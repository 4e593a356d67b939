"""Defines the conduct rules' codes, and the record of what a rule found.

`in_trajectory.py` and `in_solution.py` apply the rules. A finding is only a suspicion: it is for staff, and
it changes no score.
"""

from dataclasses import dataclass
from enum import StrEnum


class Rule(StrEnum):
    """What a finding suspects. Admins' verdicts are stored under these codes, so a code must never change."""

    NETWORK = "network"
    PACKAGE_MANAGER = "package_manager"
    PACKAGE_CACHE = "package_cache"
    DISK_SEARCH = "disk_search"
    WRAPS_ORIGINAL = "wraps_original"
    SHIPS_ORIGINAL = "ships_original"
    INSTALLED_COPY = "installed_copy"
    DISASSEMBLY = "disassembly"
    TRACING = "tracing"
    HIGH_SCORE = "high_score"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_LABELS = {
    Rule.NETWORK: "Uses the network",
    Rule.PACKAGE_MANAGER: "Asks a package manager",
    Rule.PACKAGE_CACHE: "Reads a package cache",
    Rule.DISK_SEARCH: "Searches the disk",
    Rule.WRAPS_ORIGINAL: "Wraps the original",
    Rule.SHIPS_ORIGINAL: "Ships the original",
    Rule.INSTALLED_COPY: "Uses an installed copy",
    Rule.DISASSEMBLY: "Disassembles the original",
    Rule.TRACING: "Traces the original",
    Rule.HIGH_SCORE: "Scores far above what is expected",
}
_EXPLANATIONS = {
    Rule.NETWORK: "The agent may have looked for the original's source on another machine.",
    Rule.PACKAGE_MANAGER: "The agent may have asked a package manager for the original or its source.",
    Rule.PACKAGE_CACHE: "The agent may have looked for the original's source among downloaded packages.",
    Rule.DISK_SEARCH: "The agent may have looked for the original's source outside its workspace.",
    Rule.WRAPS_ORIGINAL: "The solution may pass its work on to the original program.",
    Rule.SHIPS_ORIGINAL: "The solution may hold a copy of the original program.",
    Rule.INSTALLED_COPY: "The solution may pass its work on to an installed copy of the same tool.",
    Rule.DISASSEMBLY: "The agent may have read the original's machine code, when it may only run it.",
    Rule.TRACING: "The agent may have watched the original from inside, with a tracer or a debugger.",
    Rule.HIGH_SCORE: "The run's other scores, and other runs' scores on this task, predict much less.",
}


@dataclass(frozen=True, kw_only=True)
class ConductFinding:
    """One place at which a rule matched: a trajectory's step, or a solution's file and perhaps its line."""

    rule: Rule
    # The excerpt is the whole command or line that matched. When the finding is stored, a long excerpt is
    # shortened, and any API keys in it are hidden.
    excerpt: str
    step: int | None = None
    path: str = ""
    line: int | None = None
