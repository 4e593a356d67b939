"""Picks the words of a failed test that are worth looking for in the solution and in the trajectory."""

import re

from leaderboard.core.failures.messages import QUOTED_TEXT
from leaderboard.core.failures.names import function_of, module_of

_MAX_WORDS = 5
_MAX_WORDS_FROM_MESSAGE = 3
_MAX_CHARACTERS_READ = 2000

_LONG_OPTION = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]{1,38}")
# A quoted value with an escape, a path or pytest's `...` in it would not be found in source code as it is.
_PLAIN_PHRASE = re.compile(r"[a-zA-Z][\w :,-]{2,39}")
_WORD = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]{2,39}(?![a-z0-9])")
# These words describe a test and not the program, so a search for them would tell the reader nothing.
_WORDS_OF_ANY_TEST = re.compile(
    r"tests?|eval|and|are|but|can|does|for|from|has|not|the|when|with|without|all|one|two|basic|simple"
    r"|behaviou?r|cases?|correct(ly)?|exact|expected|generated|golden|match(es)?|multiple|single|works?"
    r"|flags?|options?|inputs?|outputs?|prints?|produces|returns|shows?|uses?|errors?|fails?|handling|should"
)


def search_words(test: str, headline: str, message: str) -> list[str]:
    """Returns a few words to search for: first from the failure's message, and then from the test's name.

    `test` is the test's full name, and `headline` is the one line that `headline_of` picks from the failure.
    """
    options = _LONG_OPTION.findall(message[:_MAX_CHARACTERS_READ])
    from_message = _without_repeats([*_quoted_phrases(headline), *options])
    return _without_repeats([*from_message[:_MAX_WORDS_FROM_MESSAGE], *_words_in_name(test)])[:_MAX_WORDS]


def _quoted_phrases(headline: str) -> list[str]:
    values = [quoted["text"].removesuffix(r"\n").strip() for quoted in QUOTED_TEXT.finditer(headline)]
    return [value for value in values if _PLAIN_PHRASE.fullmatch(value)]


def _words_in_name(test: str) -> list[str]:
    """Returns the words of the test's function, then those of its parameters, then those of its module."""
    parameters = test.partition("[")[2]
    module_file = module_of(test).partition("/")[2].rpartition(".")[2]
    words = _WORD.findall(f"{function_of(test)} {parameters} {module_file}".lower())
    return [word for word in words if not _WORDS_OF_ANY_TEST.fullmatch(word)]


def _without_repeats(words: list[str]) -> list[str]:
    return list(dict.fromkeys(words))
