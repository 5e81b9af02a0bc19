"""The audit trail. Each entry's link is a hash of the entry and of the link before it.

An entry's patient and detail enter the link through a salted digest, so that erasing a patient can
blank them and leave the chain whole.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from math import inf

from sqlite_utils import Database

VIEWED, ERASED, MERGED, MOVED = "viewed", "erased a patient", "merged in", "moved an import"
# Actions that leave the records as they were, beside exports. Any other counts as a change, so
# that a new action is backed up without being listed anywhere.
_READS = (
    *(VIEWED, "printed", "recomputed days", "saved a PDF", "saved a backup"),
    *("saved a model's results", "saved a plot", "saved a table"),
)
_IN_SPAN = "(patient_id = ? COLLATE NOCASE AND id > ? AND id < ?)"


@dataclass(frozen=True)
class AuditCheck:
    entries: int
    seal: str  # the last link
    fault: str = ""


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _head(db: Database) -> tuple[int, str]:
    return db.execute("SELECT entries, link FROM audit_head").fetchone() or (0, "")


def append(
    db: Database, at: str, user: str, action: str, patient_id: str | None, detail: str
) -> None:
    """Adds an entry to the end of the chain."""
    append_each(db, at, user, action, [patient_id], detail)


def append_each(
    db: Database, at: str, user: str, action: str, patient_ids: Iterable[str | None], detail: str
) -> None:
    """Adds an entry for each of these patients to the end of the chain."""
    (count, link), rows = _head(db), []
    number = max(count, db.execute("SELECT ifnull(max(id), 0) FROM audit").fetchone()[0])
    for patient_id in patient_ids:
        digest = _hash(salt := secrets.token_hex(8), patient_id, detail)
        link = _hash(link, number := number + 1, at, user, action, digest)
        rows.append([number, at, user, action, patient_id, detail, salt, digest, link])
    if rows:
        db.conn.executemany("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.execute("INSERT OR REPLACE INTO audit_head VALUES (1, ?, ?)", [number, link])


def last_change(db: Database) -> str:
    """Returns the link of the last entry that changed a record."""
    if "audit_head" not in db.table_names():  # a clinic that is about to be upgraded
        return ""
    query = f"""SELECT link FROM audit WHERE action NOT IN ({", ".join("?" * len(_READS))})
        AND action NOT LIKE 'exported%' ORDER BY id DESC LIMIT 1"""
    return (db.execute(query, _READS).fetchone() or [""])[0]


def last_erasure(db: Database) -> int:
    """Returns the number of the last entry that erased a patient, or 0."""
    if "audit" not in db.table_names():
        return 0
    return db.execute("SELECT max(id) FROM audit WHERE action = ?", [ERASED]).fetchone()[0] or 0


def verify(db: Database) -> AuditCheck:
    """Checks every link, and returns the first fault if there is one."""
    (count, seal), before, expected, blanked, accounted = _head(db), "", 1, 0, 0
    for number, at, user, action, patient_id, detail, salt, digest, link in db.execute(
        "SELECT * FROM audit ORDER BY id"
    ):
        if number != expected:
            return AuditCheck(count, seal, f"Entry {expected:,} is missing.")
        is_blank = (patient_id, detail, salt) == (None, "", "")
        whole = is_blank or digest == _hash(salt, patient_id, detail)
        if not whole or link != _hash(before, number, at, user, action, digest):
            return AuditCheck(count, seal, f"Entry {number:,} was changed.")
        blanked += is_blank
        accounted += int(detail.split()[0]) if action == ERASED and detail else 0
        before, expected = link, expected + 1
    if not count or (expected - 1, before) != (count, seal):
        return AuditCheck(count, seal, f"Entries after {expected - 1:,} are missing.")
    if blanked != accounted:
        return AuditCheck(count, seal, "Entries were blanked without a patient being erased.")
    return AuditCheck(count, seal)


def _spans(db: Database, patient_id: str, before: float = inf) -> Iterator[tuple[str, int, float]]:
    """Each ID that the patient has had, and the entries between which it was theirs. An ID that
    was merged away may since have been given to someone else."""
    merges = "FROM audit WHERE action = ? AND id < ?"
    (after,) = db.execute(
        f"SELECT ifnull(max(id), 0) {merges} AND detail = ? COLLATE NOCASE",
        [MERGED, before, patient_id],
    ).fetchone()
    yield patient_id, after, before
    query = f"SELECT detail, id {merges} AND id > ? AND patient_id = ? COLLATE NOCASE"
    for former, number in db.execute(query, [MERGED, before, after, patient_id]).fetchall():
        yield from _spans(db, former, number)


def about(db: Database, patient_id: str) -> list[dict[str, str]]:
    """Returns the entries about a patient, under every ID that they have had."""
    query = f"SELECT * FROM audit WHERE {_IN_SPAN} ORDER BY id"
    return [entry for span in _spans(db, patient_id) for entry in db.query(query, span)]


def blank(db: Database, patient_id: str) -> int:
    """Removes a patient from their entries, and returns how many there were. Who did what and when
    stays. The entry for a moved import names both its patients."""
    statement = """UPDATE audit SET patient_id = NULL, detail = '', salt = ''
        WHERE id > ?2 AND id < ?3 AND (patient_id = ?1 COLLATE NOCASE OR (action = ?4 AND
        (instr(detail, ' from ' || ?1 || ' to ')
        OR substr(detail, -length(?1) - 4) = ' to ' || ?1)))"""
    spans = list(_spans(db, patient_id))
    return sum(db.execute(statement, [*span, MOVED]).rowcount for span in spans)


def entries(
    db: Database, most: int, words: str = "", patient_id: str = "", first: str = "", last: str = "9"
) -> list[dict[str, str]]:
    """Returns the matching entries, newest first. Each word must be in the user, action or detail.
    The times are ISO 8601, in UTC."""
    found = words.lower().split()
    spans = [(patient_id, 0, inf), *_spans(db, patient_id)] if patient_id else []
    where = ["at >= ?", "at < ?", f"({' OR '.join([_IN_SPAN] * len(spans)) or 1})"]
    where += ["instr(lower(user || ' ' || action || ' ' || detail), ?)"] * len(found)
    if spans:  # the spans say as much, but only this makes SQLite use its index
        where.append(f"patient_id COLLATE NOCASE IN ({', '.join('?' * len(spans))})")
    query = (
        f"SELECT id, at, user, action, patient_id, detail FROM audit WHERE {' AND '.join(where)}"
    )
    values = [first, last, *(each for span in spans for each in span), *found]
    values += [*(span[0] for span in spans), most]
    return list(db.query(f"{query} ORDER BY id DESC LIMIT ?", values))


def last_done(db: Database, patient_id: str, detail: str) -> datetime | None:
    """Returns when a patient last had an entry with this detail."""
    query = "SELECT at FROM audit WHERE patient_id = ? AND detail = ? ORDER BY id DESC LIMIT 1"
    found = db.execute(query, [patient_id, detail]).fetchone()
    return datetime.fromisoformat(found[0]) if found else None


def viewed_by(db: Database, user: str) -> list[str]:
    """Returns the IDs of the patients whose pages a user has lately opened, the latest first."""
    query = """SELECT patient_id FROM audit WHERE user = ? AND action = ? AND patient_id NOTNULL
        ORDER BY id DESC LIMIT 200"""
    return list(dict.fromkeys(row[0] for row in db.execute(query, [user, VIEWED])))
