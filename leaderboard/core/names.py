"""Checks and cleans ids, slugs, model names and other text that comes from outside."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError

# An id or a name, such as a model's, may have this many characters.
MAX_LENGTH = 200
ID_PATTERN = rf"[A-Za-z0-9_][A-Za-z0-9._-]{{0,{MAX_LENGTH - 1}}}"
# These are the known reasoning efforts of models, from the lowest to the highest.
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

# A slug is a little shorter than an id may be, which leaves room for a suffix such as `-2`.
_MAX_SLUG_LENGTH = MAX_LENGTH - 10
_MAX_ID_LENGTH_IN_ERROR = 60
_MODEL_WITH_EFFORT = re.compile(
    rf"(?P<model>.*\S)\s*\((?P<effort>{'|'.join(EFFORTS)})(?: (?:reasoning|thinking))?(?: effort)?\)",
    re.IGNORECASE,
)
_AGENT_VERSION = re.compile(r"_mini-v(?P<version>\d+(?:\.\d+){1,3})_")
# This matches control characters other than tab and newline, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def is_id(text: str) -> bool:
    return re.fullmatch(ID_PATTERN, text) is not None


def is_web_address(text: str) -> bool:
    """Returns whether the text is safe to publish as a link: HTTP or HTTPS, with no user or password."""
    return re.fullmatch(r"https?://[\w.:-]+([/?#]\S*)?", text, re.IGNORECASE) is not None


def checked_id(text: str, label: str) -> str:
    """Returns the text if it is a valid id. If not, its error starts with `label`, such as "The task id"."""
    if not is_id(text):
        raise LeaderboardError(
            f"{label} {shortened(text, _MAX_ID_LENGTH_IN_ERROR)!r} is not usable: use up to {MAX_LENGTH} "
            "letters, digits and . _ -, starting with a letter, a digit or _."
        )
    return text


def slug(text: str) -> str:
    """Returns the text as a lower-case id. Dots stay, because GPT-5.5 and GPT-55 are different models."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    hyphenated = re.sub(r"[^a-z0-9._]+", "-", ascii_text.lower())
    return hyphenated[:_MAX_SLUG_LENGTH].strip("._-")


def split_effort(model: str) -> tuple[str, str]:
    """Splits `GPT-5.5 (high reasoning)` into the model `GPT-5.5` and the effort `high` ("" if none)."""
    match = _MODEL_WITH_EFFORT.fullmatch(model)
    if match is None:
        return model, ""
    return match["model"], match["effort"].lower()


def agent_version_in(run_id: str) -> str:
    """Returns mini-SWE-agent's version from an official id such as `20260507_mini-v2.2.6_gpt-5-5`, or ""."""
    match = _AGENT_VERSION.search(run_id)
    return match["version"] if match else ""


def most_similar_name(name: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Returns the candidate that is most like the name, in any letter case.

    If any candidates contain the name, the closest of those is returned. Otherwise a candidate needs a
    similarity of at least `cutoff`, on difflib's scale from 0 to 1, and None is returned if none has it.
    """
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    lower_name = name[:MAX_LENGTH].lower()
    containing_name = [candidate for candidate in by_lower_case if lower_name in candidate]
    if containing_name:
        matches = get_close_matches(lower_name, containing_name, n=1, cutoff=0)
    else:
        matches = get_close_matches(lower_name, list(by_lower_case), n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def printable(text: str) -> str:
    """Replaces characters that control a terminal, reverse the text's direction or cannot be stored."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    """Returns the text with unprintable characters replaced, and each stretch of white space as one space."""
    return printable(" ".join(text.split()))


def without_credentials(text: str) -> str:
    """Removes the user and the password from every URL in the text."""
    return re.sub(r"://[^/@\s]+@", "://", text)


def comparable_name(name: str) -> str:
    """Returns the name in lower case without spaces, hyphens or underscores, so GPT-5.5 equals GPT 5.5."""
    return "".join(name.casefold().split()).replace("-", "").replace("_", "")
