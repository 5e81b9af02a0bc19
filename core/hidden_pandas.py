"""Keeps libraries from importing pandas only to learn the names of its types, which is slow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _NoPandas:
    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


@contextmanager
def pandas_hidden() -> Iterator[None]:
    """Makes importing pandas fail, unless it is loaded. No other thread may be importing."""
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def load_arrow() -> None:
    """Imports Arrow, which looks for pandas at its first array, and after that only if it is asked
    to make or read a data frame."""
    with pandas_hidden():
        import pyarrow as pa

        pa.array([])
