"""Writes many clock times as text at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def iso_times(wall: np.ndarray) -> pa.Array:
    """Returns datetime64 times as in 2024-05-13T14:00:00. Arrow is far quicker than numpy."""
    text = pa.array(wall.astype("datetime64[s]")).cast(pa.string())
    return pc.binary_replace_slice(text, len("2024-05-13"), len("2024-05-13 "), "T")
