"""A clinic's own translations, and who has checked each language."""

from dataclasses import astuple, dataclass

from sqlite_utils import Database

from core.store.clinic import Change


@dataclass(frozen=True)
class OwnCatalogue:
    catalogue: str = ""  # the entries that differ from the shipped ones, as a .po file
    checked_by: str = ""
    checked_on: str = ""
    checked_digest: str = ""  # of the translations that the checker saw


def languages(db: Database) -> list[str]:
    """Returns the codes of the languages that the clinic has corrected, added or checked."""
    return [row[0] for row in db.execute("SELECT language FROM translations")]


def get(db: Database, code: str) -> OwnCatalogue:
    """Returns what the clinic holds for a language, which may be nothing."""
    row = db.execute("SELECT * FROM translations WHERE language = ?", [code]).fetchone()
    return OwnCatalogue(*row[1:]) if row else OwnCatalogue()


def save(change: Change, code: str, own: OwnCatalogue) -> None:
    """Replaces what the clinic holds for a language."""
    change.db.execute("DELETE FROM translations WHERE language = ?", [code])
    if own != OwnCatalogue():
        change.db.execute("INSERT INTO translations VALUES (?, ?, ?, ?, ?)", [code, *astuple(own)])
