"""Defines the ids by which an address names a draft. No id of a published run has a colon."""

import re

# This prefix and the number of an upload's part name a draft for its team and for staff.
DRAFT_PREFIX = "draft:"
# This prefix and a share link's secret name a draft for whoever has the address.
LINK_PREFIX = "link:"

# A longer number would not fit the database's integers.
_DRAFT_ID = re.compile(rf"{DRAFT_PREFIX}[1-9][0-9]{{0,8}}")
_LINK_ID = re.compile(rf"{LINK_PREFIX}[0-9a-f]{{1,64}}")
_WHOLE_SECRET_IN_TEXT = re.compile(r"(link(?::|%3A))[0-9a-f]{32}")


def is_draft_id(text: str) -> bool:
    """Returns whether the text has either form of a draft's id."""
    return is_link_id(text) or _DRAFT_ID.fullmatch(text) is not None


def is_link_id(text: str) -> bool:
    return _LINK_ID.fullmatch(text) is not None


def without_link_secrets(text: str) -> str:
    """Hides the secrets of share links, so that passing a download on does not pass the link on too."""
    return _WHOLE_SECRET_IN_TEXT.sub(r"\1hidden", text)
