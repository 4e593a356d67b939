"""Defines the old and new values that an entry in the history stores."""

import msgspec


class RecordedValue(msgspec.Struct, frozen=True):
    """The value that one fact about a run, such as its pass rate, had at one time, worded for readers.

    The slugs are those of the run's board and configuration at that time. The text is shown to the public
    only while both of those are public.
    """

    text: str
    board_slug: str
    configuration_slug: str


class RecordedChange(msgspec.Struct, frozen=True):
    """One fact about a run, with its values before and after an event in the site's public history."""

    # `field` is the fact's name in the API, such as `pass_rate`, and `label` is its name on pages.
    field: str
    label: str
    before: RecordedValue
    after: RecordedValue
