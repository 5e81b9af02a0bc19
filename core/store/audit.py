"""The audit trail. Each entry's link is a hash of the entry and of the link before it.

An entry's patient and detail enter the link through a salted digest, so that erasing a patient can
blank them and leave the chain whole.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from sqlite_utils import Database

VIEWED, ERASED, MERGED, MOVED = "viewed", "erased a patient", "merged in", "moved an import"


@dataclass(frozen=True)
class Verdict:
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
    (count, before), salt = _head(db), secrets.token_hex(8)
    number = max(count, db.execute("SELECT ifnull(max(id), 0) FROM audit").fetchone()[0]) + 1
    digest = _hash(salt, patient_id, detail)
    link = _hash(before, number, at, user, action, digest)
    row = [number, at, user, action, patient_id, detail, salt, digest, link]
    db.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    db.execute("INSERT OR REPLACE INTO audit_head VALUES (1, ?, ?)", [number, link])


def verify(db: Database) -> Verdict:
    (count, seal), before, expected, blanked, accounted = _head(db), "", 1, 0, 0
    for number, at, user, action, patient_id, detail, salt, digest, link in db.execute(
        "SELECT * FROM audit ORDER BY id"
    ):
        if number != expected:
            return Verdict(count, seal, f"Entry {expected:,} is missing.")
        is_blank = (patient_id, detail, salt) == (None, "", "")
        whole = is_blank or digest == _hash(salt, patient_id, detail)
        if not whole or link != _hash(before, number, at, user, action, digest):
            return Verdict(count, seal, f"Entry {number:,} was changed.")
        blanked += is_blank
        accounted += int(detail.split()[0]) if action == ERASED and detail else 0
        before, expected = link, expected + 1
    if not count or (expected - 1, before) != (count, seal):
        return Verdict(count, seal, f"Entries after {expected - 1:,} are missing.")
    if blanked != accounted:
        return Verdict(count, seal, "Entries were blanked without a patient being erased.")
    return Verdict(count, seal)


def former_ids(db: Database, patient_id: str) -> set[str]:
    """With those of every record that was merged into this one."""
    ids, waiting = set[str](), [patient_id]
    query = "SELECT detail FROM audit WHERE action = ? AND patient_id = ? COLLATE NOCASE"
    while waiting:
        ids.add(each := waiting.pop())
        waiting += (row[0] for row in db.execute(query, [MERGED, each]) if row[0] not in ids)
    return ids


def blank(db: Database, patient_ids: Iterable[str]) -> int:
    """Who did what and when stays, but not to whom. A move names both its patients."""
    statement = """UPDATE audit SET patient_id = NULL, detail = '', salt = ''
        WHERE patient_id = :id COLLATE NOCASE OR (action = :moved AND
        (instr(detail, ' from ' || :id || ' to ')
        OR substr(detail, -length(:id) - 4) = ' to ' || :id))"""
    return sum(db.execute(statement, {"id": each, "moved": MOVED}).rowcount for each in patient_ids)


def entries(
    db: Database, most: int, words: str = "", patient_id: str = "", first: str = "", last: str = "9"
) -> list[dict[str, str]]:
    """Newest first. Each word must be in the user, action or detail. The times are ISO, in UTC."""
    found = words.lower().split()
    where = ["at >= ?", "at < ?", *["patient_id = ? COLLATE NOCASE"] * bool(patient_id)]
    where += ["instr(lower(user || ' ' || action || ' ' || detail), ?)"] * len(found)
    query = (
        f"SELECT id, at, user, action, patient_id, detail FROM audit WHERE {' AND '.join(where)}"
    )
    values = [first, last, *[patient_id] * bool(patient_id), *found, most]
    return list(db.query(f"{query} ORDER BY id DESC LIMIT ?", values))
