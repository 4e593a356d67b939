"""Defines the old and new values that an entry in the history stores."""

import msgspec


class RecordedValue(msgspec.Struct, frozen=True):
    """One fact about a run, worded for readers.

    It names the board and the configuration that the run had, because it is public only while they are.
    """

    text: str
    board_slug: str
    configuration_slug: str


class RecordedChange(msgspec.Struct, frozen=True):
    # `field` is the fact's name in the API, such as `pass_rate`, and `label` is its name on pages.
    field: str
    label: str
    before: RecordedValue
    after: RecordedValue
