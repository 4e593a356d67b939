"""Recognises the parts of a shell script that need not be analysed. Skipping them halves the work.

These parts affect neither the class that a command is given, such as reading, nor any conduct rule.
"""

import re

VARIABLE_NAME = re.compile(r"\$\{?(\w+|[@*])")
# An idle command only prints, waits or the like, and has no substitution that could run another command.
IDLE_COMMAND = re.compile(rb"(?:echo|printf|set|sleep|true|mkdir|wait|kill)\b(?![^`(]*+[`(])")
# An output viewer is a command that shows its input, or a file with a name like `out` or `/tmp/a.err`.
OUTPUT_VIEWER = re.compile(
    rb"""(?:cat|head|tail|wc|sort|sed)(?:\ -?\d++|\ -(?!i)\w++|\ '[\d,]*+[pl]'
    |\ "?(?:/tmp/|\$\w++/)?(?:\w++[.]|std)?(?:out|err)(?:\.txt)?"?)*+""",
    re.VERBOSE,
)
# A plain probe is a command that runs `./executable` and nothing else, such as `./executable --help`. Its
# arguments all go to that program, so no conduct rule looks at them.
PLAIN_PROBE = re.compile(
    r"""(?:timeout [\w.]++ |eval "?|(?:ba)?sh -l?c ")*+(?:\.|/workspace)/executable [^|;&`(\n]*+(?:&1)?"""
)
# A notable path is one that a conduct rule may care about: the executable, or an absolute path outside /tmp.
NOTABLE_PATH = re.compile(r"^(?:~|\$HOME|/(?!tmp/))|executable")

_CHANGES_SHELL = re.compile(r"(?:cd|shift|pushd|popd)\b")


def variables_that_matter(statement: str) -> list[str] | None:
    """Returns the names of the variables whose values can change the analysis of a statement.

    It returns None for a statement such as `cd`, which changes the shell's state and must never be skipped.
    """
    if _CHANGES_SHELL.match(statement):
        return None
    return [] if PLAIN_PROBE.fullmatch(statement) else VARIABLE_NAME.findall(statement)


def without_later_probes(values: list[str]) -> list[str]:
    """Returns the values of a `for` loop, without the second and later ones that are plain probes.

    In `for c in "./executable -a" "./executable -b"`, the second value would tell the analysis nothing new.
    """
    probes = [value for value in values if PLAIN_PROBE.fullmatch(value)]
    later_probes = set(probes[1:])
    return values[:1] + [value for value in values[1:] if value not in later_probes]
