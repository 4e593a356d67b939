"""Makes a call that differs from another in one digit or one letter."""

import re
import string
from random import Random

from msgspec.structs import replace

from scoring.calls.records import Call

_CHANGEABLE_BYTE = re.compile(rb"[0-9A-Za-z]")
_ALPHABETS = [string.digits.encode(), string.ascii_lowercase.encode(), string.ascii_uppercase.encode()]


def near_copies(call: Call, count: int, random: Random) -> list[Call]:
    """Returns up to `count` calls, each with one change in an argument, the standard input or a file."""
    # Each round changes every part of the call once, so that a long file does not crowd out the arguments.
    copies: list[Call] = []
    while len(copies) < count:
        one_for_each_part = _change_each_part(call, random)
        if not one_for_each_part:
            break
        random.shuffle(one_for_each_part)
        copies += one_for_each_part
    return copies[:count]


def _change_each_part(call: Call, random: Random) -> list[Call]:
    copies = []
    for position, argument in enumerate(call.args):
        args = call.args.copy()
        args[position] = _change_one_byte(argument.encode(), random).decode()
        copies.append(replace(call, args=args))
    copies.append(replace(call, stdin=_change_one_byte(call.stdin, random)))
    for path, content in call.files.items():
        copies.append(replace(call, files=call.files | {path: _change_one_byte(content, random)}))
    return [copy for copy in copies if copy != call]


def _change_one_byte(text: bytes, random: Random) -> bytes:
    """Replaces a digit by a digit, or a letter by a letter. A text with neither is returned as it is."""
    positions = [match.start() for match in _CHANGEABLE_BYTE.finditer(text)]
    if not positions:
        return text
    position = random.choice(positions)
    alphabet = next(alphabet for alphabet in _ALPHABETS if text[position] in alphabet)
    replacement = random.choice([byte for byte in alphabet if byte != text[position]])
    return text[:position] + bytes([replacement]) + text[position + 1 :]
