"""Recognises the parts of a shell script that need not be analysed. Skipping them halves the work.

These parts affect neither the class that a command is given, such as reading, nor any conduct rule.
"""

import re

VARIABLE_NAME = re.compile(r"\$\{?(\w+|[@*])")
# Text without these characters has no substitution, such as `$(ls)`, and so runs no command of its own.
POSSIBLE_SUBSTITUTION = re.compile(r"[`(]")
# An idle command only prints, waits or the like, and has no substitution.
IDLE_COMMAND = re.compile(r"(?:echo|printf|set|sleep|true|mkdir|wait|kill)\b(?![^`(]*+[`(])")
# An output viewer is a command that shows its input, or a file with a name like `out` or `/tmp/a.err`.
OUTPUT_VIEWER = re.compile(
    r"""(?:cat|head|tail|wc|sort|sed)(?>\ -?\d++|\ -(?!i)\w++|\ '[\d,]*+[pl]'
    |\ "?(?:/tmp/|\$\w++/)?(?:\w++[.]|std)?(?:out|err)(?:\.txt)?"?)*+""",
    re.VERBOSE,
)
# This matches a command's arguments and redirections, if they have no substitution and no heredoc's text.
_ARGUMENTS = r"""(?>[^|;&`(\n'"\\]++|&\d|'[^']*+'|"(?>[^"`$\\]++|\\.|\$(?!\())*+")*+"""
# This probe runs `./executable`, perhaps with `echo` or `printf` piped into it and output viewers after
# it, as in `echo a | LANG=C ./executable -n 2>&1 | head`. It is recorded as one command without arguments,
# because no conduct rule looks at them.
PROBE_WITH_OPTIONAL_PIPES = re.compile(
    rf"""(?:(?:echo|printf)\ {_ARGUMENTS}\|\ )?
    (?P<command>
        (?>[A-Z_]++=(?>[\w./:$-]++|"[\w./:$-]*+")*+\ )*+(?:timeout\ [\w.]++\ )?
        (?P<program>(?:\.|/workspace)/executable)(?:\ {_ARGUMENTS})?
    )
    (?>\|\ {OUTPUT_VIEWER.pattern}\ ?)*+""",
    re.VERBOSE,
)
# This probe runs `./executable` and nothing else, such as `./executable --help`. It may be inside `eval` or
# `sh -c`. No conduct rule looks at its arguments, so a loop need not repeat it with other values.
PROBE_WITHOUT_PIPES = re.compile(
    r"""(?>timeout [\w.]++ |eval "?|(?:ba)?sh -l?c ")*+(?:\.|/workspace)/executable [^|;&`(\n]*+(?:&1)?"""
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
    if PROBE_WITHOUT_PIPES.fullmatch(statement):
        return []
    return list(dict.fromkeys(VARIABLE_NAME.findall(statement)))


def without_later_probes(values: list[str]) -> list[str]:
    """Returns the values of a `for` loop, without the second and later ones that are probes without pipes.

    In `for c in "./executable -a" "./executable -b"`, the second value would tell the analysis nothing new.
    """
    probes = [value for value in values if PROBE_WITHOUT_PIPES.fullmatch(value)]
    later_probes = set(probes) - set(probes[:1])
    return [value for value in dict.fromkeys(values) if value not in later_probes]
