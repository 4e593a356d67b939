"""Writes a citation as an entry for BibTeX."""

import re

from leaderboard.core.names import one_line

_TEX_SPECIAL_CHARACTER = re.compile(r"[\\~^{}&%$#_]")
# TeX's special characters that are not listed here are escaped with a backslash. Braces become parentheses,
# because BibTeX needs even escaped braces to be balanced.
_TEX_REPLACEMENTS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "{": "(",
    "}": ")",
}


def write_bibtex(key: str, *, title: str, author: str, year: int, note: str, url: str) -> str:
    """Returns a `@misc` entry. The title, the author and the note are plain text, which is escaped here."""
    fields = {
        # Doubled braces keep BibTeX from changing the title's case and from splitting the author's name.
        "title": _in_braces(_escape_tex(title)),
        "author": _in_braces(_escape_tex(author)),
        "year": str(year),
        "note": _escape_tex(note),
        "url": url,
    }
    field_lines = "".join(f"  {name} = {_in_braces(value)},\n" for name, value in fields.items())
    return "@misc" + _in_braces(f"{key},\n{field_lines}")


def _in_braces(text: str) -> str:
    return "{" + text + "}"


def _escape_tex(text: str) -> str:
    def escape_character(match: re.Match[str]) -> str:
        character = match[0]
        return _TEX_REPLACEMENTS.get(character, "\\" + character)

    return _TEX_SPECIAL_CHARACTER.sub(escape_character, one_line(text))
