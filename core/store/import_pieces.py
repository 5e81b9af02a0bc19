"""Imports' samples and daily totals, cut at fixed UTC dates into pieces that imports share.

A patient has each piece once, under the digest of its content, for as long as any import needs it.
Patients never share one, so that erasing one of them leaves nothing of theirs.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from core.lifelog import clock
from core.lifelog.blocks import utc_midnight
from core.store import arrays

if TYPE_CHECKING:
    from sqlite_utils import Database

SLOT_MINUTES = 16 * clock.DAY  # part of the stored format
DAILY = 0  # in place of a series, for the pieces that hold an import's totals and starts of days
_TYPES = ("<i4", "<f4", "<i2")
ByDate = dict[str, Any]


class ImportPiece(NamedTuple):
    slot: int  # which stretch of `SLOT_MINUTES` since 1970
    digest: bytes
    content: bytes


def pack_samples(starts: np.ndarray, values: np.ndarray, grain: np.ndarray | None) -> bytes:
    """Returns a series' columns as one blob."""
    gaps = np.diff(starts, prepend=starts.dtype.type(0))  # nearly all alike, so they compress well
    columns = [gaps, values] if grain is None else [gaps, values, grain]
    return arrays.pack([each.astype(_TYPES[at], copy=False) for at, each in enumerate(columns)])


def unpack_samples(
    contents: Iterable[bytes], has_grain: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Returns the starts, values and any grain of consecutive blobs."""
    parts = [arrays.unpack(each, _TYPES[: 2 + has_grain]) for each in contents]
    for part in parts:
        part[0] = np.cumsum(part[0], dtype=np.int32)
    starts, values, *grain = map(np.concatenate, zip(*parts, strict=True))
    return starts, values, grain[0] if grain else None


def of_samples(
    starts: np.ndarray, values: np.ndarray, grain: np.ndarray | None
) -> Iterator[ImportPiece]:
    """Yields the pieces of a series."""
    slots = range(int(starts[0]) // SLOT_MINUTES, int(starts[-1]) // SLOT_MINUTES + 2)
    cuts = starts.searchsorted(np.array(slots, starts.dtype) * SLOT_MINUTES).tolist()
    for slot, (first, end) in zip(slots, pairwise(cuts), strict=False):
        if first < end:
            own = slice(first, end)
            content = pack_samples(starts[own], values[own], None if grain is None else grain[own])
            yield _piece(slot, content)


def of_days(totals: Mapping[str, Any], day_starts: Mapping[str, int]) -> Iterator[ImportPiece]:
    """Yields the pieces of daily totals and starts of days, which are both by ISO date."""
    dates = sorted({*totals, *day_starts})
    for slot, days in groupby(dates, lambda d: utc_midnight(date.fromisoformat(d)) // SLOT_MINUTES):
        own = list(days)
        both = [{day: given[day] for day in own if day in given} for given in (totals, day_starts)]
        yield _piece(slot, json.dumps(both, sort_keys=True).encode())


def unpack_days(contents: Iterable[bytes]) -> tuple[ByDate, ByDate]:
    """Returns the daily totals and the starts of days that some pieces hold."""
    totals, day_starts = ByDate(), ByDate()
    for own_totals, own_starts in map(json.loads, contents):
        totals |= own_totals
        day_starts |= own_starts
    return totals, day_starts


def _piece(slot: int, content: bytes) -> ImportPiece:
    return ImportPiece(slot, hashlib.sha256(content).digest()[:16], content)


def add(
    db: "Database", patient_id: str, number: int, series: int, new: Iterable[ImportPiece]
) -> None:
    """Gives pieces to one series of an import, and saves those that the patient does not have."""
    run = db.conn.execute
    for slot, digest, content in new:
        run("INSERT OR IGNORE INTO pieces VALUES (?, ?, ?)", [patient_id, digest, content])
        run("INSERT INTO import_pieces VALUES (?, ?, ?, ?)", [number, slot, series, digest])


def copy(db: "Database", giver: str, taker: str, number: int) -> None:
    """Gives another patient the pieces of one import."""
    db.execute(
        """INSERT OR IGNORE INTO pieces SELECT ?, digest, content FROM pieces WHERE patient_id = ?
        AND digest IN (SELECT digest FROM import_pieces WHERE import_id = ?)""",
        [taker, giver, number],
    )


def remove_unused(db: "Database", patient_id: str) -> None:
    """Deletes the patient's pieces that none of their imports needs."""
    db.execute(
        """DELETE FROM pieces WHERE patient_id = :id AND digest NOT IN (
            SELECT import_pieces.digest FROM imports JOIN import_pieces ON import_id = imports.id
            WHERE patient_id = :id)""",
        {"id": patient_id},
    )


def contents(db: "Database", patient_id: str, digests: Iterable[bytes]) -> dict[bytes, bytes]:
    """Returns the content of each of these pieces."""
    query = "SELECT content FROM pieces WHERE patient_id = ? AND digest = ?"
    return {each: db.execute(query, [patient_id, each]).fetchone()[0] for each in set(digests)}
