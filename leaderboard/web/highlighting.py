"""Colours source code with Pygments, a line at a time and within limits."""

import posixpath
import time

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

# Some of Pygments' patterns take very long on large or odd input, which is therefore shown without colours.
MAX_COLOURED_CHARACTERS = 400_000
MAX_COLOURED_LINE_LENGTH = 5000
# Colouring stops after this much processor time. Clock time would cut it shorter on a busy server.
_MAX_SECONDS = 1

# These classes have their colours in solution.css. A token gets the class of the first entry that is its
# type, or a parent of its type.
_CSS_CLASSES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment.PreprocFile, "string"),
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Tag, "name"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)


def highlighted(lines: list[str], path: str, language: str | None) -> list[SafeString]:
    """Returns the HTML of each line. Lines that cannot be coloured within the limits are only escaped.

    `language` is given as a file extension, such as `py`.
    """
    is_too_large = sum(map(len, lines)) > MAX_COLOURED_CHARACTERS
    has_long_line = any(len(line) > MAX_COLOURED_LINE_LENGTH for line in lines)
    lexer = None if is_too_large or has_long_line else _lexer_for(path, language)
    coloured_lines = _coloured(lines, lexer) if lexer and lines else []
    return coloured_lines + [escape(line) for line in lines[len(coloured_lines) :]]


def _lexer_for(path: str, language: str | None) -> Lexer | None:
    # Pygments picks a lexer by a file's name. `language` is the language's usual extension, such as "py", so
    # the made-up name "file.py" finds the lexer even for a script whose own name has no extension.
    file_name = f"file.{language}" if language else posixpath.basename(path)
    try:
        return get_lexer_for_filename(file_name, stripnl=False)
    except ClassNotFound:
        return None


def _coloured(lines: list[str], lexer: Lexer) -> list[SafeString]:
    """Returns coloured HTML for each line, or only for the first lines if the time runs out."""
    deadline = time.thread_time() + _MAX_SECONDS
    html_lines: list[SafeString] = []
    # These are the CSS class and the text of each token so far on the current line.
    pieces: list[tuple[str, str]] = []
    for token_type, token in lexer.get_tokens("\n".join(lines) + "\n"):
        css_class = _css_class_of(token_type)
        *texts_before_newlines, rest = token.split("\n")
        for text_before_newline in texts_before_newlines:
            pieces.append((css_class, text_before_newline))
            # Colouring stops if the lexer dropped or changed text, because the file must be shown as it is.
            if "".join(text for _, text in pieces) != lines[len(html_lines)]:
                return html_lines
            html_lines.append(_line_html(pieces))
            pieces = []
            if len(html_lines) == len(lines):
                return html_lines
        pieces.append((css_class, rest))
        if time.thread_time() > deadline:
            break
    return html_lines


def _css_class_of(token_type: _TokenType) -> str:
    for parent_type, css_class in _CSS_CLASSES:
        if is_token_subtype(token_type, parent_type):
            return css_class
    return ""


def _line_html(pieces: list[tuple[str, str]]) -> SafeString:
    html = []
    for css_class, text in pieces:
        if css_class and text:
            html.append(f'<span class="{css_class}">{escape(text)}</span>')
        else:
            html.append(escape(text))
    return mark_safe("".join(html))
