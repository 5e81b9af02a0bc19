"""Imports sqlite-utils without pandas."""

import sys


def load_sql_library() -> None:
    """Imports sqlite-utils, which would import pandas only to learn the name of one of its types.

    Call it before the rest of the store is imported, and while no other thread is importing.
    """
    if "pandas" not in sys.modules and "sqlite_utils" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]  # so that importing it fails
        try:
            import sqlite_utils  # noqa: F401
        finally:
            del sys.modules["pandas"]
