"""Imports sqlite-utils without pandas."""

from core.hidden_pandas import pandas_hidden


def load_sql_library() -> None:
    """Imports sqlite-utils, which would import pandas only to learn the name of one of its types.

    Call it before the rest of the store is imported, and while no other thread is importing.
    """
    with pandas_hidden():
        import sqlite_utils  # noqa: F401
