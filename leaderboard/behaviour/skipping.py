"""Recognises the parts of a script that no class or rule depends on. Skipping them halves the work."""

import re

VARIABLE_NAME = re.compile(r"\$\{?(\w+|[@*])")
# Such a command only prints or waits, and has no substitution that could run another.
IDLE_COMMAND = re.compile(rb"(?:echo|printf|set|sleep|true|mkdir|wait|kill)\b(?![^`(]*+[`(])")
# Such a command shows its input, or a file with a name like `out` or `/tmp/a.err`.
OUTPUT_VIEWER = re.compile(
    rb"""(?:cat|head|tail|wc|sort|sed)(?:\ -?\d++|\ -(?!i)\w++|\ '[\d,]*+[pl]'
    |\ "?(?:/tmp/|\$\w++/)?(?:\w++[.]|std)?(?:out|err)(?:\.txt)?"?)*+""",
    re.VERBOSE,
)
# The arguments of such a command go to the program under test.
PLAIN_PROBE = re.compile(
    r"""(?:timeout [\w.]++ |eval "?|(?:ba)?sh -l?c ")*+(?:\.|/workspace)/executable [^|;&`(\n]*+(?:&1)?"""
)
NOTABLE_PATH = re.compile(r"^(?:~|\$HOME|/(?!tmp/))|executable")

_CHANGES_SHELL = re.compile(r"(?:cd|shift|pushd|popd)\b")


def variables_that_matter(statement: str) -> list[str] | None:
    """Returns the variables that can change what a statement means here, or None if it changes the shell."""
    if _CHANGES_SHELL.match(statement):
        return None
    return [] if PLAIN_PROBE.fullmatch(statement) else VARIABLE_NAME.findall(statement)


def without_later_probes(values: list[str]) -> list[str]:
    """Returns a loop's values, with only the first of those that are plain calls of the executable."""
    later_probes = set([value for value in values if PLAIN_PROBE.fullmatch(value)][1:])
    return values[:1] + [value for value in values[1:] if value not in later_probes]
