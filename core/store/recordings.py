"""What was imported, kept as it was read so that any import can be undone."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date, datetime

from sqlite_utils import Database

from core.lifelog.blocks import DayBlock
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import ACCELERATION, Recording
from core.lifelog.wear_site import SITES
from core.lifelog.workouts import Workout
from core.store import events, import_pieces
from core.store.history import History, Link, SeriesRow, blocks_near_slots, slots_of
from core.store.import_pieces import ImportPiece
from core.store.session import Change


@dataclass(frozen=True)
class Import:
    number: int
    patient_id: str
    source: str
    files: list[str]
    first_day: date
    last_day: date
    imported_at: datetime
    imported_by: str


_SERIES_COLUMNS = ", ".join(SeriesRow._fields)


@dataclass(frozen=True)
class PackedRecording:
    """A recording made ready to store, which a worker can do."""

    source: str
    files: list[str]
    first_day: date
    last_day: date
    digest: str
    daily: list[ImportPiece]
    series: list[tuple[SeriesRow, list[ImportPiece]]]
    workouts: tuple[Workout, ...]
    readings: tuple[HomeReading, ...]

    def __str__(self) -> str:
        return f"{self.source}, {self.first_day} to {self.last_day}"

    @property
    def blocks(self) -> list[DayBlock]:
        """The blocks of days that it can change."""
        return blocks_near_slots(
            {p.slot for own in (self.daily, *(s for _, s in self.series)) for p in own}
        )


def packed(recording: Recording, files: list[str], dates: set[date]) -> PackedRecording:
    """Returns a recording in the form that is stored."""
    totals = {str(day): of for day, of in recording.totals.items()}
    daily = import_pieces.of_days(
        totals, {str(day): at for day, at in recording.day_starts.items()}
    )
    series = [
        (
            SeriesRow(
                *(s.signal.value, s.span, s.assumed_zone, s.grain is not None, s.from_phone),
                *(s.site, *s.whole),
            ),
            list(import_pieces.of_samples(s.starts, s.values, s.grain)),
        )
        for s in recording.series
    ]
    return PackedRecording(
        *(
            recording.source,
            files,
            min(dates),
            max(dates),
            import_digest(recording),
            [*daily],
            series,
        ),
        *(recording.workouts, recording.readings),
    )


def import_digest(recording: Recording) -> str:
    """Returns the digest by which an import is known. Clinics hold these, so it never changes."""
    totals = json.dumps({str(day): of for day, of in recording.totals.items()}, sort_keys=True)
    parts = sorted(
        hashlib.sha256(
            repr((s.signal.value, s.span, s.assumed_zone)).encode()
            + import_pieces.pack_samples(s.starts, s.values, s.grain)
        ).hexdigest()
        for s in recording.series
    )
    parts += sorted(map(repr, (*recording.workouts, *recording.readings)))
    return hashlib.sha256(repr((totals, parts)).encode()).hexdigest()


def holders(db: Database, digest: str) -> list[str]:
    """Returns the patients who have exactly this recording."""
    return [
        row[0] for row in db.execute("SELECT patient_id FROM imports WHERE digest = ?", [digest])
    ]


def add(
    change: Change,
    patient_id: str,
    new: PackedRecording,
    share_mark: str | None = None,
    replaces: bool = False,
) -> bool:
    """Saves a recording, and returns False if the patient already has exactly this one. If it
    `replaces`, its figures stand over those of earlier imports for as long as it is kept. The
    same data with another wear site takes the place of what was stored."""
    db, same = change.db, [share_mark, patient_id, new.digest]
    if replaces or changes_site(db, patient_id, new):
        query = "SELECT id FROM imports WHERE patient_id = ? AND digest = ?"
        for (earlier,) in db.execute(query, same[1:]).fetchall():
            remove(change, patient_id, earlier)
    again = (
        "UPDATE imports SET share_mark = ifnull(?, share_mark) WHERE patient_id = ? AND digest = ?"
    )
    if db.execute(again, same).rowcount:
        return False
    number = db.execute(
        """INSERT INTO imports (share_mark, patient_id, digest, source, files, first_day, last_day,
            imported_at, imported_by, replaces)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            *(*same, new.source, json.dumps(new.files), str(new.first_day), str(new.last_day)),
            *(change.at, change.user, replaces),
        ],
    ).lastrowid
    assert number is not None
    import_pieces.add(db, patient_id, number, import_pieces.DAILY, new.daily)
    insert = f"INSERT INTO series (import_id, {_SERIES_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    for row, own in new.series:
        series = db.execute(insert, [number, *row]).lastrowid
        assert series is not None
        import_pieces.add(db, patient_id, number, series, own)
    events.add(db, number, new.workouts, new.readings)
    return True


def changes_site(db: Database, patient_id: str, new: PackedRecording) -> bool:
    """Returns whether a recording is already stored, and now gives another wear site."""
    query = """SELECT site FROM series JOIN imports ON imports.id = import_id
        WHERE patient_id = ? AND digest = ?"""
    given = {row.site for row, _ in new.series} & SITES.keys()
    stored = {row[0] for row in db.execute(query, [patient_id, new.digest])}
    return bool(stored and given - stored)


def wear_sites(db: Database, study: str) -> set[str]:
    """Returns the site of each series of counts or ENMO in a study, with "" for any unknown."""
    query = """SELECT DISTINCT site FROM series JOIN imports ON imports.id = import_id
        JOIN patients USING (patient_id) WHERE study = ? AND signal IN (?, ?)"""
    return {row[0] if row[0] in SITES else "" for row in db.execute(query, [study, *ACCELERATION])}


def share_marks(db: Database, study: str) -> set[str]:
    """Returns the marks of the participants' files that a study has already taken."""
    query = "SELECT share_mark FROM imports JOIN patients USING (patient_id) WHERE study = ?"
    return {row[0] for row in db.execute(query, [study])}


def remove(change: Change, patient_id: str, number: int) -> None:
    """Deletes an import."""
    change.db.execute("DELETE FROM imports WHERE patient_id = ? AND id = ?", [patient_id, number])
    import_pieces.remove_unused(change.db, patient_id)


def move(change: Change, patient_id: str, to: str, number: int) -> None:
    """Gives an import to another patient."""
    update = "UPDATE imports SET patient_id = ? WHERE patient_id = ? AND id = ?"
    if change.db.execute(update, [to, patient_id, number]).rowcount:
        import_pieces.copy(change.db, patient_id, to, number)
        import_pieces.remove_unused(change.db, patient_id)


def blocks_reached(db: Database, patient_id: str, number: int | None = None) -> list[DayBlock]:
    """Returns the blocks of days that one of a patient's imports can change, or that any can."""
    query = """SELECT DISTINCT slot FROM imports JOIN import_pieces ON import_id = imports.id
        WHERE patient_id = ? AND imports.id = ifnull(?, imports.id)"""
    return blocks_near_slots({slot for (slot,) in db.execute(query, [patient_id, number])})


def listed(db: Database, patient_id: str | None = None) -> list[Import]:
    """Returns one patient's imports or everyone's, newest first."""
    where, values = ("WHERE patient_id = ?", [patient_id]) if patient_id else ("", [])
    rows = db.execute(
        f"""SELECT id, patient_id, source, files, first_day, last_day, imported_at, imported_by
        FROM imports {where} ORDER BY id DESC""",
        values,
    )
    day, moment = date.fromisoformat, datetime.fromisoformat
    return [
        Import(number, whose, source, json.loads(files), day(first), day(last), moment(at), by)
        for number, whose, source, files, first, last, at, by in rows
    ]


def history(
    db: Database, patient_id: str, first: date = date.min, last: date = date.max
) -> History:
    """Returns the pieces of a patient's imports that reach from one date to another."""
    rows = db.execute(
        f"""SELECT imports.id, series_id, slot, import_pieces.digest, {_SERIES_COLUMNS}
        FROM imports JOIN import_pieces ON import_pieces.import_id = imports.id
        LEFT JOIN series ON series.id = series_id
        WHERE patient_id = ? AND slot BETWEEN ? AND ? ORDER BY imports.id, series_id, slot""",
        [patient_id, *slots_of(first, last)],
    ).fetchall()
    links = [Link(*row[:4]) for row in rows]
    imports = db.execute(
        "SELECT id, source, replaces FROM imports WHERE patient_id = ?", [patient_id]
    )
    return History(
        {number: (source, bool(replaces)) for number, source, replaces in imports},
        {row[1]: SeriesRow(*row[4:]) for row in rows if row[1] != import_pieces.DAILY},
        links,
        import_pieces.contents(db, patient_id, (link.digest for link in links)),
    )


def load(
    db: Database, patient_id: str, first: date = date.min, last: date = date.max
) -> list[Recording]:
    """Returns a patient's recordings as `History.between` does. Their workouts and home readings
    are left to `events`."""
    return history(db, patient_id, first, last).between(first, last)


def daily_figures(db: Database, patient_id: str, number: int) -> dict[str, str]:
    """Returns an import's daily totals and starts of days as they were read, each as JSON."""
    query = "SELECT digest FROM import_pieces WHERE import_id = ? AND series_id = ?"
    digests = (row[0] for row in db.execute(query, [number, import_pieces.DAILY]))
    totals, starts = import_pieces.unpack_days(
        import_pieces.contents(db, patient_id, digests).values()
    )
    return {
        "totals": json.dumps(totals, sort_keys=True),
        "day_starts": json.dumps(starts, sort_keys=True),
    }
