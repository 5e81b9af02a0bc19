"""Parses stamps, numbers and stretches a column at a time, for exports with millions of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def stamps(texts: Sequence[str], pattern: str) -> np.ndarray:
    """Returns seconds since 1970, or NaN.

    In `pattern`, YMDhms are digits and ±HHII is an offset.
    """
    width = len(pattern)
    joined = "\n".join(texts).encode("ascii", "replace") + b"\n"
    if joined[width :: width + 1] != b"\n" * len(texts) or len(joined) != len(texts) * (width + 1):
        fitting = (text if len(text) == width else "?" * width for text in texts)
        joined = "".join(f"{text}\n" for text in fitting).encode("ascii", "replace")
    columns = np.frombuffer(joined, np.uint8).reshape(-1, width + 1).T.copy()
    good = np.ones(len(texts), bool)
    part = {letter: np.zeros(len(texts), np.int32) for letter in "YMDhmsHI"}
    east = np.ones(len(texts), np.int32)
    for letter, column in zip(pattern, columns, strict=False):
        if letter in part:
            digit = column - np.uint8(ord("0"))
            good &= digit < 10
            part[letter] = part[letter] * 10 + digit
        elif letter == "±":
            good &= (column == ord("+")) | (column == ord("-"))
            east[column == ord("-")] = -1
        else:
            good &= column == ord(letter)
    year, month, day, hour, minute, second, offset_hours, offset_minutes = part.values()
    if pattern.count("Y") == 2:
        year = year + np.where(year < 69, 2000, 1900)
    good &= (month >= 1) & (month <= 12) & (hour < 24) & (minute < 60) & (second < 60)
    months, which = np.unique(
        np.where(good, (year - 1970) * 12 + month - 1, 0), return_inverse=True
    )
    first, after = (
        (months + more).astype("M8[M]").astype("M8[D]").astype(np.int64)[which] for more in (0, 1)
    )
    good &= (day >= 1) & (day <= after - first) & (offset_hours <= 14) & (offset_minutes < 60)
    minutes = hour * 60 + minute - east * (offset_hours * 60 + offset_minutes)
    return np.where(good, (first + day - 1) * 86400 + minutes * 60 + second, np.nan)


def numbers(values: Sequence[Any]) -> np.ndarray:
    """Returns the values as numbers. Anything else becomes -1, and so is counted as impossible."""
    try:
        return np.fromiter(map(float, values), np.float64, len(values))
    except (ValueError, TypeError):
        return np.array([_number(value) for value in values])


def _number(value: Any) -> float:
    try:
        return float(value)
    except (ValueError, TypeError):
        return -1


def minutes_within(start: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Returns the minutes whose middle is in a stretch.

    Taking every minute that it touches would lengthen a night.
    """
    first, after = (np.ceil(edge / 60 - 0.5).astype(np.int64) for edge in (start, start + seconds))
    count = after - first
    return np.unique(np.repeat(first - np.cumsum(count) + count, count) + np.arange(count.sum()))


def join_spans(spans: np.ndarray, gap: int = 0) -> np.ndarray:
    """Returns starts and ends, with those that overlap or lie within `gap` made one."""
    if not spans.size:
        return spans
    start, end = spans[:, np.argsort(spans[0], kind="stable")]
    end = np.maximum.accumulate(end)
    apart = start[1:] > end[:-1] + gap
    return np.array([start[np.append(True, apart)], end[np.append(apart, True)]])


def overlap(spans: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Returns how many seconds of each stretch lie within the joined `spans`."""
    if not spans.size:
        return np.zeros(len(start))
    lengths = spans[1] - spans[0]
    before = np.cumsum(lengths) - lengths

    def until(moments: np.ndarray) -> np.ndarray:
        at = np.maximum(np.searchsorted(spans[0], moments, "right") - 1, 0)
        return before[at] + np.clip(moments - spans[0][at], 0, lengths[at])

    return until(end) - until(start)
