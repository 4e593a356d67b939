"""Stores a set of a task's tests as one integer.

Bit i stands for the i-th test of the task's suite. New tests are appended, so a test's bit never moves.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def from_bytes(data: bytes) -> int:
    return int.from_bytes(data, "little")


def to_bytes(bits: int) -> bytes:
    byte_count = (bits.bit_length() + 7) // 8
    return bits.to_bytes(byte_count, "little")


def from_array(is_member: NDArray[np.bool_]) -> int:
    return from_bytes(np.packbits(is_member, bitorder="little").tobytes())


def to_array(bits: int, size: int) -> NDArray[np.bool_]:
    """Returns the first `size` bits as booleans."""
    byte_count = max(size, bits.bit_length()) // 8 + 1
    packed = np.frombuffer(bits.to_bytes(byte_count, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").astype(np.bool_)


def from_positions(positions: Iterable[int]) -> int:
    position_array = np.fromiter(positions, np.intp)
    is_member = np.zeros(position_array.max(initial=0) + 1, np.bool_)
    is_member[position_array] = True
    return from_array(is_member)


def to_positions(bits: int) -> list[int]:
    """Returns the positions of the bits that are set, in ascending order."""
    positions: list[int] = np.flatnonzero(to_array(bits, bits.bit_length())).tolist()
    return positions


def union(bitsets: Iterable[int]) -> int:
    combined = 0
    for bits in bitsets:
        combined |= bits
    return combined
