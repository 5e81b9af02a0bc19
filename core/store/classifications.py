"""What the clinic has said that unrecognised conditions and medicines mean."""

import json
from collections.abc import Collection

from sqlite_utils import Database

from core.clinical.entries import Meanings, fingerprint
from core.store.session import Change


def of_entries(db: Database, entries: Collection[tuple[str, str]]) -> Meanings:
    """Returns the clinic's classifications of these entries, each given as a field and its text."""
    if not entries or not db.execute("SELECT 1 FROM meanings LIMIT 1").fetchone():
        return {}
    wanted = [fingerprint(field, text) for field, text in entries]
    rows = db.execute(
        "SELECT * FROM meanings WHERE fingerprint IN (SELECT value FROM json_each(?))",
        [json.dumps(wanted)],
    )
    return {name: frozenset(json.loads(keys)) for name, keys in rows}


def of_clinic(db: Database) -> Meanings:
    """Returns all of the clinic's classifications."""
    return {name: frozenset(json.loads(keys)) for name, keys in everything(db)}


def everything(db: Database) -> list[tuple[str, str]]:
    """Returns every classification, as it is stored."""
    return db.execute("SELECT * FROM meanings ORDER BY fingerprint").fetchall()


def save(change: Change, field: str, text: str, keys: frozenset[str]) -> None:
    """Saves what an entry means, for every patient who has it."""
    change.db.execute(
        "INSERT OR REPLACE INTO meanings VALUES (?, ?)",
        [fingerprint(field, text), json.dumps(sorted(keys))],
    )
