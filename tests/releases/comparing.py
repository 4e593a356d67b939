"""Compares a recording with today's site. Today's may have more keys, routes and flags, but no fewer."""

import math

_TOLERANCE = 1e-9


def differences(recorded, today, place=""):
    """Returns a line for each recorded value that no longer holds."""
    if isinstance(recorded, dict) and isinstance(today, dict):
        return _differences_of_objects(recorded, today, place)
    if isinstance(recorded, list) and isinstance(today, list):
        return _differences_of_lists(recorded, today, place)
    if _is_same_value(recorded, today):
        return []
    return [f"{place} was {recorded!r}, and is {today!r}"]


def _differences_of_objects(recorded, today, place):
    lines = []
    for key, value in recorded.items():
        if key in today:
            lines += differences(value, today[key], f"{place}[{key}]")
        else:
            lines.append(f"{place}[{key}] is gone")
    return lines


def _differences_of_lists(recorded, today, place):
    # A longer list is a change too: the new row may be a run that was withdrawn.
    if len(recorded) != len(today):
        return [f"{place} had {len(recorded)} items, and has {len(today)}"]
    lines = []
    for index, item in enumerate(recorded):
        lines += differences(item, today[index], f"{place}[{index}]")
    return lines


def _is_same_value(recorded, today):
    if type(recorded) is float and type(today) in (float, int):
        return math.isclose(recorded, today, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    # To Python, True and 1.0 equal 1. To a typed client, they do not.
    return type(recorded) is type(today) and recorded == today


def missing(recorded, today):
    """Returns a line for each thing in the recorded surface that today's lacks."""
    lines = []
    for part, items in recorded.items():
        if part not in today:
            lines.append(f"{part} is gone")
            continue
        for item in items:
            if item not in today[part]:
                lines.append(f"{part}: {item} is gone")
    return lines
