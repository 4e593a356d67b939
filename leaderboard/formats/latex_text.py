"""Escapes any text for LaTeX, so that pdfLaTeX, XeLaTeX and LuaLaTeX all compile it without a package."""

import re
import unicodedata

from leaderboard.core.names import one_line

# pdfLaTeX fails on a character that its fonts lack. So this command prints the character's code point, such
# as [U+4E2D], under pdfLaTeX, and prints the character itself under the other engines.
UNICODE_COMMAND_DEFINITION = (
    r"\providecommand{\unicodeor}[2]{\ifdefined\Umathchar#1\else[U+#2]\allowbreak\fi}"
)

_COMMANDS = {
    **{character: "\\" + character for character in "{}&%$#_"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # The default font encoding has a straight quote only in its typewriter font.
    '"': r"\texttt{\char34}",
    # At the start of a line of a table, these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
    # LuaLaTeX takes this character for a sign of a damaged file, and stops.
    "\N{REPLACEMENT CHARACTER}": "?",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": r"\textquoteleft{}",
    "’": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    "…": r"\dots{}",
    "·": r"\textperiodcentered{}",
    "×": r"$\times$",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "ı": r"\i{}",
}
_ACCENT_COMMANDS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}
# TeX's fonts would join `--` into one dash, and `''` or `,,` into one quotation mark. This matches the first
# character of such a pair, so that `{}` can be put between the two.
_FIRST_OF_LIGATURE = re.compile(r"([-',])(?=\1)")


def escape_latex(text: str) -> str:
    """Returns the text as one line of LaTeX, which may need UNICODE_COMMAND_DEFINITION before it."""
    composed = unicodedata.normalize("NFC", one_line(text))
    escaped = "".join(map(_escape_character, composed))
    return _FIRST_OF_LIGATURE.sub(r"\1{}", escaped)


def _escape_character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isascii():
        return character
    decomposed = unicodedata.normalize("NFD", character)
    letter = decomposed[0]
    accents = decomposed[1:]
    if letter.isascii() and letter.isalpha() and accents in _ACCENT_COMMANDS:
        return "\\" + _ACCENT_COMMANDS[accents] + "{" + letter + "}"
    return r"\unicodeor{" + character + "}{" + f"{ord(character):04X}" + "}"
