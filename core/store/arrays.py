"""Numeric columns as one compressed blob: a row count, then zstd of each column in turn."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

_ZSTD = pa.Codec("zstd", 1)


def pack(columns: Sequence[np.ndarray]) -> bytes:
    """Returns columns of equal length as one compressed blob."""
    raw = b"".join(np.ascontiguousarray(column).data for column in columns)
    return len(columns[0]).to_bytes(4, "little") + bytes(_ZSTD.compress(raw, asbytes=True))


def unpack(blob: bytes, types: Sequence[DTypeLike]) -> list[np.ndarray]:
    """Returns the columns of a blob, given their types."""
    rows = int.from_bytes(blob[:4], "little")
    sizes = [np.dtype(each).itemsize * rows for each in types]
    raw = _ZSTD.decompress(blob[4:], sum(sizes), asbytes=True)
    return [np.frombuffer(raw, each, rows, sum(sizes[:at])) for at, each in enumerate(types)]
