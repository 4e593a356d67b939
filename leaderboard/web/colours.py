"""Gives each provider one colour on every page: a mid tone, legible in both the light and dark themes."""

import re
import zlib

_COLOUR_BY_PROVIDER = {
    "anthropic": "#d4703f",
    "openai": "#139c7b",
    "google": "#3f87e8",
    "meta": "#8a68e0",
    "z.ai": "#d4559b",
    # The simulated sample has these four invented providers.
    "fictive": "#b38a10",
    "imaginary": "#1f9cb5",
    "notional": "#b45fc9",
    "pretend": "#6f9c22",
}
_COLOURS_FOR_OTHER_PROVIDERS = (
    "#b38a10",
    "#1f9cb5",
    "#d9534f",
    "#6f9c22",
    "#a5714f",
    "#b45fc9",
    "#5c74c4",
    "#4f9e5f",
    "#c9708a",
)
_COLOUR_FOR_NO_PROVIDER = "#858b95"


def provider_colour(provider: str | None) -> str:
    if not provider:
        return _COLOUR_FOR_NO_PROVIDER
    name = provider.casefold()
    # Only the first word is looked up, so that "Google DeepMind" gets Google's colour.
    first_word = re.split(r"[ (]", name)[0]
    if first_word in _COLOUR_BY_PROVIDER:
        return _COLOUR_BY_PROVIDER[first_word]
    # Any other provider's colour is picked by a checksum of its name, as hash() differs between processes.
    checksum = zlib.crc32(name.encode())
    return _COLOURS_FOR_OTHER_PROVIDERS[checksum % len(_COLOURS_FOR_OTHER_PROVIDERS)]
