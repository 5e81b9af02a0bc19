"""Importing a table of patients: see what it changes, save it, and undo it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.clinical.chart import Chart, chart_on
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS, Answer
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.screening import Decision, screen
from core.clinical.worse import FINDING_LISTS, worse
from core.errors import UserError
from core.progress import Progress, silent
from core.readers.hints import NO_HINTS, Hints
from core.readers.patients import PatientTable, read_patients
from core.spelling import counted, long_date
from core.store import meanings, patients, records, table_imports
from core.store.clinic import Clinic, load_settings
from core.store.table_imports import TableImport
from core.workflows.columns import remembered, with_remembered
from core.workflows.patient_rows import PatientUpdate, save_update, updates_from
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database

MOST_NAMED = 20
_DETAILS = {"name": "Name", "birth_date": "Date of birth", "sex": "Sex", "timezone": "Time zone"}
_LABELS = _DETAILS | {"archived": "Archived", "study": "Study"}


@dataclass(frozen=True)
class Difference:
    """One way in which a table differs from a patient's record."""

    patient: Patient
    what: str
    was: str
    becomes: str
    note: str = ""
    notable: bool = False  # a finding goes, the person or the decision changes, or ours stands

    def __str__(self) -> str:
        change = f"{self.was or 'blank'} becomes {self.becomes}."
        change = f"stays {self.was or 'blank'}." if self.was == self.becomes else change
        return f"{self.patient.patient_id}, {self.what.lower()}: {change} {self.note}".strip()


@dataclass(frozen=True)
class TableChanges:
    added: list[Patient]
    known: int
    changed: int  # of those who are known
    differences: list[Difference]  # for those who are known, notable ones first
    unread_columns: list[str]
    left_out: list[str]  # a message for each sheet that was not read
    undated: bool  # some answers get today's date for want of their own
    number: int | None = None  # of the import, once it has saved anything

    def __str__(self) -> str:
        unread = ", ".join(self.unread_columns)
        counts = f"Patients added: {len(self.added):,}. Already known: {self.known:,}."
        return f"{counts} Columns not used: {unread}." if unread else counts


@open_to(CLINICIAN)
def doubtful_columns(clinic: Clinic, path: Path, hints: Hints) -> PatientTable | None:
    """The table, if it has columns that would be ignored or were renamed before."""
    table = read_patients(path, with_remembered(clinic, hints))
    return table if table.unread or remembered(clinic, table.top[0]) else None


@open_to(CLINICIAN)
def preview_patients(
    clinic: Clinic, path: Path, hints: Hints = NO_HINTS, progress: Progress = silent
) -> TableChanges:
    """What `import_patients` would do."""
    table = read_patients(path, with_remembered(clinic, hints))
    with clinic.reading() as db:
        return _changes(db, path, table, progress)[0]


@open_to(CLINICIAN)
def import_patients(
    clinic: Clinic, path: Path, hints: Hints = NO_HINTS, progress: Progress = silent
) -> TableChanges:
    """A blank cell leaves what is stored. If any row is refused, nothing is saved."""
    table = read_patients(path, with_remembered(clinic, hints))
    with clinic.changing() as change:
        found, updates = _changes(change.db, path, table, progress)
        if not any(each.changes_anything for each in updates):
            return found
        number = table_imports.begin(change, len(table.rows))
        for done, update in enumerate(updates):
            progress(done / len(updates), "Saving patients")
            save_update(change, update, number)
            table_imports.add(change, number, path.name, update.before, update.after)
    return replace(found, number=number)


def _changes(
    db: "Database", path: Path, table: PatientTable, progress: Progress
) -> tuple[TableChanges, list[PatientUpdate]]:
    if not table.rows:
        raise UserError(f"{path.name} has headings but no patients.")
    settings = load_settings(db)
    updates = updates_from(db, table.rows, settings.timezone, progress=progress)
    known = [each for each in updates if each.before]
    differences = [
        difference
        for update in known
        for difference in _differences(db, update, settings.limits, settings.us_units)
    ]
    undated = any("measured_on" not in r.values and r.values.keys() & FIELDS for r in table.rows)
    found = TableChanges(
        [each.after for each in updates if not each.before],
        len(known),
        sum(each.changes_anything for each in known),
        sorted(differences, key=lambda each: not each.notable),
        table.unread,
        table.left_out,
        undated and any(each.new for each in updates),
    )
    return found, updates


def _differences(
    db: "Database", update: PatientUpdate, limits: Limits, us_units: bool
) -> Iterator[Difference]:
    old, patient = update.before, update.after
    assert old is not None
    if not (update.changes_anything or update.passed_over):
        return

    words = partial(_words, us_units=us_units)
    for name, label in _DETAILS.items():
        if (was := getattr(old, name)) != (now := getattr(patient, name)):
            yield Difference(old, label, words(name, was), words(name, now), notable=bool(was))
    before, after = chart_on(old, update.stored, patient.today()), _chart_after(db, update)
    for each in update.new:
        was, label = before.answers.get(each.field), FIELDS[each.field].label
        given = words(each.field, each.answer)
        if after.dates.get(each.field) != each.measured_on:
            note = f"Saved under an earlier date, {long_date(each.measured_on)}: {given}."
            latest = after.answers.get(each.field)
            hidden = (
                latest is not None
                and each.answer is not None
                and worse(each.field, latest, each.answer) not in (None, latest)
            )
            now = words(each.field, latest)
            yield Difference(old, label, now, now, note, hidden)
        else:
            gone = _removed(each.field, was, each.answer)
            note = f"Removes {words(each.field, gone)}." if gone else ""
            note = note or f"Dated {long_date(each.measured_on)}."
            yield Difference(old, label, words(each.field, was), given, note, bool(gone))
    for name, theirs in update.passed_over.items():
        ours = words(name, after.answers.get(name) if name in FIELDS else getattr(patient, name))
        if not (name in FINDING_LISTS and any(each.field == name for each in update.new)):
            note = f"The table has {words(name, theirs)}, which may be out of date."
            label = FIELDS[name].label if name in FIELDS else _LABELS[name]
            yield Difference(old, label, ours, ours, note, notable=True)
    decided, decides = (screen(chart, limits).decision for chart in (before, after))
    if decided is not decides:
        yield Difference(old, "Screening", decided.label, decides.label, notable=True)


def _words(name: str, value: Any, us_units: bool) -> str:
    """An answer or a detail, as the user reads it."""
    if value is None:
        return ""
    if name in FIELDS:
        return FIELDS[name].describe(value, us_units)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return long_date(value) if isinstance(value, date) else str(value)


def _chart_after(db: "Database", update: PatientUpdate) -> Chart:
    chart = update.chart(update.after.today())
    entries = ((name, text) for name in ENTRY_FIELDS for text in chart.items(name))
    return replace(chart, meanings={**chart.meanings, **meanings.of_entries(db, entries)})


def _removed(name: str, was: Answer | None, now: Answer | None) -> frozenset[str]:
    if name in FINDING_LISTS and isinstance(was, frozenset) and isinstance(now, frozenset):
        return was - now
    return frozenset()


@open_to(CLINICIAN)
def tables_imported(clinic: Clinic, patient_id: str | None = None) -> list[TableImport]:
    """Those that named one patient, or all of them, newest first."""
    with clinic.reading() as db:
        return table_imports.listed(db, patient_id and patients.get(db, patient_id).patient_id)


@open_to(CLINICIAN)
def undo_table_import(clinic: Clinic, number: int, progress: Progress = silent) -> str:
    """Takes back the import's answers and details, and the patients whom it added, unless they have
    gained anything since. Returns what to tell the user."""
    with clinic.changing() as change:
        listed, removed, kept = table_imports.patients_in(change.db, number), 0, 0
        if not listed:
            raise UserError(f"There is no import T{number}. It may have been undone already.")
        # A later table records only what was not stored yet, so it leans on this one.
        if later := table_imports.built_on_by(change.db, number):
            raise UserError(
                f"A later table, T{later}, has some of the same patients. Undo that one first."
            )
        holding, limits = records.tables_of(change.db), load_settings(change.db).limits
        decided: list[str] = []
        for done, each in enumerate(listed):
            progress(done / len(listed), "Undoing")
            now = patients.get(change.db, each.patient_id)
            was = _decision(change.db, now, limits) if each.before else None
            table_imports.remove(change, number, each.patient_id)
            if was and (becomes := _decision(change.db, now, limits)) is not was:
                decided.append(f"{now.patient_id}, screening: {was.label} becomes {becomes.label}.")
            change.audit("undid an import", now.patient_id, f"patient table T{number}")
            if each.before and each.after.patient_id == now.patient_id:
                unedited = (n for n in _DETAILS if getattr(now, n) == getattr(each.after, n))
                save_patient(change, replace(now, **{n: getattr(each.before, n) for n in unedited}))
            elif not each.before:
                if now == each.after and not records.has_any(change.db, now.patient_id, holding):
                    records.erase(change, now.patient_id)
                    removed += 1
                else:
                    kept += 1
    said = f"Undid the import for {counted(len(listed), 'patient')}."
    if removed:
        said += f" Patients removed: {removed:,}."
    if kept:
        said += f" Kept, as more has been recorded for them since: {kept:,}."
    more = [f"…and {len(decided) - MOST_NAMED:,} more."] if len(decided) > MOST_NAMED else []
    return "\n".join([said, *decided[:MOST_NAMED], *more])


def _decision(db: "Database", patient: Patient, limits: Limits) -> Decision:
    observations = patients.observations(db, patient.patient_id)
    return screen(chart_on(patient, observations, patient.today()), limits).decision
