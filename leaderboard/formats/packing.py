"""Packs values for the database's binary columns, as compressed MessagePack.

The values are a task's suite, a result's outcomes, and the tests of a task that each pattern of a lens
matches. A set of tests is held as a bitset: an integer in which bit i stands for the suite's test i.

Existing databases and backups hold these bytes, so any change to the format must still read them.
"""

import threading

import msgspec
import zstandard

from leaderboard.core import bitset
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Suite


class _StoredSuite(msgspec.Struct):
    names: list[str]
    listed: bytes
    ignored: dict[str, bytes]
    branches: list[str]
    ignored_branches: list[str]


class _StoredOutcomes(msgspec.Struct, gc=False):
    bits: dict[Status, bytes]
    unlisted: dict[str, Status]


class _StoredUnlistedTests(msgspec.Struct, gc=False):
    """Stored outcomes, without the bitsets that take most of the time to decode."""

    unlisted: dict[str, Status]


class _ThisThread(threading.local):
    """Keeps one decompressor for each thread, because threads cannot share one.

    It is reused because making a decompressor takes longer than using it on one result.
    """

    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_this_thread = _ThisThread()
_OUTCOMES_DECODER = msgspec.msgpack.Decoder(_StoredOutcomes)
_UNLISTED_TESTS_DECODER = msgspec.msgpack.Decoder(_StoredUnlistedTests)


def pack_suite(suite: Suite) -> bytes:
    stored = _StoredSuite(
        names=suite.names,
        listed=bitset.to_bytes(suite.listed),
        ignored={reason: bitset.to_bytes(bits) for reason, bits in suite.ignored.items()},
        branches=sorted(suite.branches),
        ignored_branches=sorted(suite.ignored_branches),
    )
    return _pack(stored)


def unpack_suite(data: bytes | memoryview) -> Suite:
    stored = msgspec.msgpack.decode(zstandard.decompress(data), type=_StoredSuite)
    return Suite(
        names=stored.names,
        listed=bitset.from_bytes(stored.listed),
        ignored={reason: bitset.from_bytes(bits) for reason, bits in stored.ignored.items()},
        branches=frozenset(stored.branches),
        ignored_branches=frozenset(stored.ignored_branches),
    )


def pack_outcomes(outcomes: Outcomes) -> bytes:
    """Packs the outcomes in a fixed order, so that equal outcomes give equal bytes."""
    used_statuses = [status for status in Status if outcomes.bits.get(status)]
    stored = _StoredOutcomes(
        bits={status: bitset.to_bytes(outcomes.bits[status]) for status in used_statuses},
        unlisted=dict(sorted(outcomes.unlisted.items())),
    )
    return _pack(stored)


def unpack_outcomes(data: bytes | memoryview) -> Outcomes:
    stored = _OUTCOMES_DECODER.decode(_this_thread.decompressor.decompress(data))
    return Outcomes(
        bits={status: int.from_bytes(bits, "little") for status, bits in stored.bits.items()},
        unlisted=stored.unlisted,
    )


def unpack_unlisted_tests(data: bytes | memoryview) -> list[str]:
    """Returns only the names of a result's unlisted tests, which is quicker than `unpack_outcomes`."""
    return list(_UNLISTED_TESTS_DECODER.decode(_this_thread.decompressor.decompress(data)).unlisted)


def pack_matches(bits_by_pattern: dict[str, int]) -> bytes:
    return _pack({pattern: bitset.to_bytes(bits) for pattern, bits in sorted(bits_by_pattern.items())})


def unpack_matches(data: bytes | memoryview) -> dict[str, int]:
    stored = msgspec.msgpack.decode(zstandard.decompress(data), type=dict[str, bytes])
    return {pattern: bitset.from_bytes(bits) for pattern, bits in stored.items()}


def _pack(stored: object) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(stored))
