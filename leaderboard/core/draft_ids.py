"""Defines the ids that stand for a draft in a URL, in the place where a published run's id would be.

A draft's id has a colon, and no published run's id does, so the two kinds never clash.
"""

import re

# Staff and the draft's team use an id such as `draft:12`, where 12 is the number of the upload's part.
DRAFT_PREFIX = "draft:"
# A share link uses the id `link:<secret>`, which works for anyone who has the URL.
LINK_PREFIX = "link:"

# The number has at most nine digits, because a longer one might not fit the database's integers.
_DRAFT_ID = re.compile(rf"{DRAFT_PREFIX}[1-9][0-9]{{0,8}}")
_LINK_ID = re.compile(rf"{LINK_PREFIX}[0-9a-f]{{1,64}}")
_WHOLE_SECRET_IN_TEXT = re.compile(r"(link(?::|%3A))[0-9a-f]{32}")


def is_draft_id(text: str) -> bool:
    """Returns whether the text has either form of a draft's id."""
    return is_link_id(text) or _DRAFT_ID.fullmatch(text) is not None


def is_link_id(text: str) -> bool:
    return _LINK_ID.fullmatch(text) is not None


def without_link_secrets(text: str) -> str:
    """Hides the secrets of share links in a text, so that a downloaded file gives no access to a draft."""
    return _WHOLE_SECRET_IN_TEXT.sub(r"\1hidden", text)
