"""Passes arrays between Arrow and numpy.

Arrow's own `to_numpy` and `array` import pandas, which takes as long as reading a million rows.
"""

import numpy as np
import pyarrow as pa


def as_numpy(values: pa.Array) -> np.ndarray:
    """Returns numbers or flags, of which none is null, as a read-only numpy array."""
    if values.type == pa.bool_():
        return as_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def as_arrow(numbers: np.ndarray) -> pa.Array:
    """Returns a contiguous array of numbers as Arrow's."""
    kind = pa.from_numpy_dtype(numbers.dtype)
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(numbers)])


def letters_of(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each text starts and the last one ends, and a copy of all their bytes.

    Some zeros follow the bytes, so that looking a little past any text's end is safe.
    """
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    letters = np.frombuffer(data, np.uint8)[edges[0] : edges[-1]]
    return edges - edges[0], np.append(letters, np.zeros(8, np.uint8))


def texts_of(edges: np.ndarray, letters: np.ndarray) -> pa.StringArray:
    """Returns the texts that `letters_of` would take apart into these."""
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(letters)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)
