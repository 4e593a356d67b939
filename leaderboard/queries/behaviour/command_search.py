"""Searches all the commands that a run's agent gave, as its trajectories record them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django import forms
from django.db.models import F, QuerySet

from leaderboard.behaviour.classes import CommandClass
from leaderboard.models import Board, FileAnalysis, Run, StoredCommand
from leaderboard.queries.behaviour.analysed_files import public_analyses
from leaderboard.queries.filtering import OneOf, Parameters

_MAX_SEARCH_LENGTH = 200
# Of a longer command, the search shows only this many characters, around the first match.
_EXCERPT_LENGTH = 400
_CHARACTERS_BEFORE_MATCH = 100


class CommandSearch(Parameters):
    q = forms.CharField(
        required=False,
        max_length=_MAX_SEARCH_LENGTH,
        help_text="Text that a command must contain, in any letter case.",
    )
    action = OneOf(CommandClass, "What a command must mainly be for, such as reading or writing.")


@dataclass(frozen=True)
class FoundCommand:
    """A command that a search found, or an excerpt of it if it is long.

    Its text is split into `before`, `match` and `after`, so that a page can highlight the match.
    """

    task_id: str
    step: int
    command_class: CommandClass
    before: str
    match: str
    after: str

    @property
    def excerpt(self) -> str:
        return self.before + self.match + self.after


def commands_of(run: Run, board: Board) -> QuerySet[StoredCommand]:
    analyses = public_analyses(run.revision, board, FileAnalysis.Kind.TRAJECTORY)
    return StoredCommand.objects.filter(analysis__in=analyses)


def matching_commands(run: Run, board: Board, search: CommandSearch) -> QuerySet[StoredCommand]:
    """Returns the commands that match the search, sorted by task and then in the order in which they ran."""
    commands = commands_of(run, board)
    if search.cleaned_data["action"]:
        commands = commands.filter(command_class=search.cleaned_data["action"])
    text = search.cleaned_data["q"]
    if not text.isascii():
        commands = commands.filter(text__regex="".join(map(_in_either_case, text)))
    elif text:
        commands = commands.filter(text__icontains=text)
    return commands.annotate(task_id=F("analysis__task")).order_by("analysis__task", "id")


def _in_either_case(character: str) -> str:
    """Returns a regular expression that matches the character in upper or lower case.

    `icontains` is not enough: SQLite, and PostgreSQL in some locales, ignore the case of ASCII letters only.
    """
    forms_of_character = sorted({character, character.lower(), character.upper()})
    return f"(?:{'|'.join(map(re.escape, forms_of_character))})"


def with_excerpts(commands: Iterable[StoredCommand], search: CommandSearch) -> list[FoundCommand]:
    """Returns each command with an excerpt around its match. `commands` come from `matching_commands`."""
    pattern = re.compile(re.escape(search.cleaned_data["q"]), re.IGNORECASE)
    return [_with_excerpt(command, pattern) for command in commands]


def _with_excerpt(command: StoredCommand, pattern: re.Pattern[str]) -> FoundCommand:
    text = command.text
    match = pattern.search(text)
    match_start, match_end = match.span() if match else (0, 0)
    start = 0 if match_end <= _EXCERPT_LENGTH else match_start - _CHARACTERS_BEFORE_MATCH
    end = start + _EXCERPT_LENGTH
    return FoundCommand(
        task_id=command.task_id,  # type: ignore[attr-defined]
        step=command.step,
        command_class=CommandClass(command.command_class),
        before=("…" if start else "") + text[start:match_start],
        match=text[match_start:match_end],
        after=text[match_end:end] + ("…" if end < len(text) or command.is_cut else ""),
    )
