"""Reads a shell command's redirections and heredoc from its syntax tree."""

from typing import TYPE_CHECKING

import msgspec

from leaderboard.behaviour.commands import Redirection
from leaderboard.behaviour.plain_commands import plain_redirections
from leaderboard.behaviour.words import WordExpander

if TYPE_CHECKING:
    from tree_sitter import Node

REDIRECT_NODE_TYPES = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})

_DEFAULT_DESCRIPTORS = ("0", "1")


class Streams(msgspec.Struct, gc=False):
    """Where a command's input comes from, and where its output goes."""

    redirections: tuple[Redirection, ...] = ()
    heredoc: str | None = None
    reads_pipe: bool = False
    # Arguments may follow a redirection, as `b` does in `ls > a b`. tree-sitter puts them in the
    # redirection's node and not in the command's, so they are collected here.
    arguments_after_redirect: list[str] = []


def read_redirects_of(statement: "Node", streams: Streams, expander: WordExpander) -> list["Node"]:
    """Adds all the redirections of a statement such as `ls >out 2>err` to `streams`.

    Like `read_redirect`, it returns the commands that follow on a heredoc's line.
    """
    command = statement.child_by_field_name("body")
    # Text in which a shell has nothing to expand is "plain". Regular expressions read it without the tree,
    # which is quicker. For any other text, the result is None and the nodes are walked instead.
    plain_result = command and plain_redirections(expander.script[command.end_byte : statement.end_byte])
    if plain_result:
        streams.redirections, streams.heredoc = plain_result
        return []
    commands_after_heredoc = []
    for child in statement.named_children:
        if child.type in REDIRECT_NODE_TYPES:
            commands_after_heredoc += read_redirect(child, streams, expander)
    return commands_after_heredoc


def read_redirect(node: "Node", streams: Streams, expander: WordExpander) -> list["Node"]:
    """Adds a redirection to the streams, and returns the commands that follow on a heredoc's line.

    In `cat <<EOF && make`, tree-sitter puts `make` inside the heredoc's node, so the caller must walk it.
    """
    if node.type == "heredoc_redirect":
        return _read_heredoc(node, streams, expander)
    descriptor = ""
    operator = ""
    words: list[str] = []
    for child in node.children:
        if not child.is_named:
            operator = child.type
        elif child.type != "file_descriptor":
            words += expander.expand(child)
        elif expander.text_of(child) not in _DEFAULT_DESCRIPTORS:
            descriptor = expander.text_of(child)
    if words and operator == "<<<":
        streams.heredoc = words[0]
    elif words and operator not in (">&", "<&"):
        streams.redirections += (Redirection(descriptor + operator, words[0]),)
    streams.arguments_after_redirect += words[1:]
    return []


def _read_heredoc(node: "Node", streams: Streams, expander: WordExpander) -> list["Node"]:
    commands_after_heredoc = node.children_by_field_name("right")
    for argument in node.children_by_field_name("argument"):
        streams.arguments_after_redirect += expander.expand(argument)
    for child in node.named_children:
        if child.type == "heredoc_body":
            streams.heredoc = expander.heredoc_text(child)
        elif child.type == "pipeline" and child not in commands_after_heredoc:
            commands_after_heredoc.append(child)
        elif child.type in ("file_redirect", "herestring_redirect"):
            read_redirect(child, streams, expander)
    return commands_after_heredoc
