"""Holds millions of stamps as their few hours, and the seconds that each lies past its hour."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.readers.arrow_arrays import as_arrow, as_numpy, letters_of, texts_of

_STAMPS_AT_ONCE = 65_536  # so that the work stays in the processor's cache


def by_hour(stamps: pa.StringArray) -> tuple[pa.DictionaryArray, NDArray[np.int16]]:
    """Returns the stamps with their minutes and seconds set to 00, and the seconds taken off each.
    Neighbours that are then the same share one text."""
    starts = range(0, len(stamps) or 1, _STAMPS_AT_ONCE)
    parts = (_runs_of_hours(stamps[at : at + _STAMPS_AT_ONCE]) for at in starts)
    hours, lengths, seconds = zip(*parts, strict=True)
    texts = pa.concat_arrays(hours)
    run = np.arange(len(texts), dtype=np.int32).repeat(np.concatenate(lengths))
    return pa.DictionaryArray.from_arrays(as_arrow(run), texts), np.concatenate(seconds)


def _runs_of_hours(stamps: pa.StringArray) -> tuple[pa.StringArray, np.ndarray, np.ndarray]:
    """Returns the hour of each run of stamps, the runs' lengths, and each stamp's seconds past."""
    edges, letters = letters_of(stamps)
    colon = as_numpy(pc.find_substring(stamps, ":"))
    at, room = (edges[:-1] + np.maximum(colon, 0)).astype(np.intp), np.diff(edges) - colon
    seconds, found = np.zeros(len(at), np.int16), colon >= 0
    for after, worth in ((0, 60), (3, 1)):
        places = letters[after + 1 :], letters[after + 2 :]
        tens, units = (each.take(at) - np.uint8(ord("0")) for each in places)
        found &= (letters[after:].take(at) == ord(":")) & (room > after + 2)
        found &= (tens < 6) & (units < 10)
        seconds += (10 * tens + units) * found * np.int16(worth)
        where = at if found.all() else at[found]
        places[0][where] = places[1][where] = ord("0")
    hours, differs = texts_of(edges, letters), np.ones(len(at), bool)
    differs[1:] = as_numpy(pc.not_equal(hours[1:], hours[:-1]))
    firsts = np.flatnonzero(differs)
    return hours.take(as_arrow(firsts)), np.diff(firsts, append=len(at)), seconds


def as_written(hour: str, seconds: int) -> str:
    """Returns the stamp that `by_hour` took these seconds off."""
    if not seconds:
        return hour
    digits = f":{seconds // 60:02}:{seconds % 60:02}".removesuffix(":00")
    at = hour.index(":")
    return hour[:at] + digits + hour[at + len(digits) :]
