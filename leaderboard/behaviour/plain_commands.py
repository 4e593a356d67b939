"""Splits plain shell text with regular expressions, which is much quicker than walking its syntax tree.

Text is plain if a shell would have nothing to expand in it, as in `sort -r 'a b' >out 2>&1`. Most of an
agent's commands are.
"""

import re

from leaderboard.behaviour.commands import Redirection

_BARE_WORD = r"[\w./:=,+@%*-]++"
_PLAIN_COMMAND = re.compile(rf"""[\w./-]++(?> ++(?:{_BARE_WORD}|'[^']*+'|"[^"$`\\]*+"))*+ *+""")
# This matches an assignment whose value is kept as it is written: a word without quotes, as in `n=5`, or the
# exit code `$?`, which cannot be known without running the script.
PLAIN_ASSIGNMENT = re.compile(rf"(?P<name>\w++)=(?P<value>{_BARE_WORD}|\$\?)")
_WORD = re.compile(rf"""({_BARE_WORD})|'([^']*+)'|"([^"]*+)\"""")
# The group `files` matches redirections such as `>out 2>&1`. A heredoc with a quoted marker may follow them.
_PLAIN_REDIRECTIONS = re.compile(
    rf"""(?P<files>(?>\ ++\d?(?:>&\d|(?:>>?|<)\ *+{_BARE_WORD}))*+)
    (?:\ ++<<\ ?'(?P<marker>\w++)'\n(?P<heredoc>.*\n)(?P=marker))?""",
    re.VERBOSE | re.DOTALL,
)
# The descriptors 0 and 1 are the defaults of `<` and `>`, so they are left out of the operator.
_FILE_REDIRECTION = re.compile(rf"([2-9]?(?:>>?|<)) *+({_BARE_WORD})")


def plain_words(command: str) -> list[str] | None:
    """Returns a command's words without their quotes, or None if the text is not one plain command."""
    if not _PLAIN_COMMAND.fullmatch(command):
        return None
    if "'" not in command and '"' not in command:
        return command.split()
    return [bare or single or double for bare, single, double in _WORD.findall(command)]


def plain_redirections(text: str) -> tuple[tuple[Redirection, ...], str | None] | None:
    """Reads what follows a command's words, such as ` >out 2>&1`.

    It returns the redirections to and from files, and the text of the heredoc if there is one. It returns
    None if the text is not plain.
    """
    match = _PLAIN_REDIRECTIONS.fullmatch(text)
    if match is None:
        return None
    return tuple(map(Redirection._make, _FILE_REDIRECTION.findall(match["files"]))), match["heredoc"]
