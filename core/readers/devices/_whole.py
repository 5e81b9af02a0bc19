"""Reads files that can only be parsed whole, and refuses those that are too large."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from core.errors import UserError
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

LARGEST_TEXT = 256 << 20
LARGEST_DATABASE = (2 << 30) - 1024  # SQLite can allocate just under 2 GB


def text(file: ExportFile, stream: IO[bytes], collector: SampleCollector) -> bytes:
    """Returns all of a file's bytes."""
    return bytes(_read(file, stream, collector, LARGEST_TEXT, "256 MB"))


def load_json(file: ExportFile, stream: IO[bytes], collector: SampleCollector) -> Any:
    """Returns a file's JSON document."""
    return json.loads(text(file, stream, collector))


@contextmanager
def database(
    file: ExportFile, stream: IO[bytes], collector: SampleCollector
) -> Iterator[tuple[sqlite3.Connection, set[str]]]:
    """Yields a database and the names of its tables, in memory so that no copy reaches the disk.

    Query only those tables, since a view could compute rows for ever.
    """
    content = _read(file, stream, collector, LARGEST_DATABASE, "2 GB")
    content[18:20] = b"\1\1"  # a database in memory cannot have a write-ahead log
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(content)
        del content
        connection.execute("PRAGMA trusted_schema = OFF")
        listing = connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
        yield connection, {name for (name,) in listing}


def _read(
    file: ExportFile, stream: IO[bytes], collector: SampleCollector, limit: int, size: str
) -> bytearray:
    content = bytearray()
    while block := stream.read(1 << 22):
        content += block
        if max(len(content), file.size) > limit:
            raise UserError(f"{file.name} is over {size}. Export a shorter stretch of time.")
        collector.advance(len(block))
    return content
