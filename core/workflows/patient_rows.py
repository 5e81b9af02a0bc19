"""Working out what a table's rows would change, and saving that."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.patient_update import (
    PatientUpdate,
    check_repeat,
    take_answers,
    take_details,
)
from core.cohort.variables import Entry, new_entries, variables_of
from core.errors import FieldError, UserError
from core.ids import id_key
from core.progress import Progress, silent
from core.readers.patients import PatientRow, PatientTable
from core.reports.study_notes import likely_slips, variable_note
from core.store import patients, variables
from core.store.clinic import Change, load_settings
from core.workflows.patients import save_patient

if TYPE_CHECKING:
    from sqlite_utils import Database

MOST_ERRORS_SHOWN = 10


@dataclass
class RowsUpdate(PatientUpdate):
    """What a table's rows do to one person, and to their own variables if they are in a study."""

    entries: list[Entry] = field(default_factory=list)  # that are new

    @property
    def changes_anything(self) -> bool:
        return super().changes_anything or bool(self.entries)


def updates_from(
    db: "Database",
    rows: Sequence[PatientRow],
    timezone: str,
    study: str | None = None,
    progress: Progress = silent,
    replace_arms: bool = False,
) -> list[RowsUpdate]:
    """Returns what the rows would do to each patient, and saves nothing. If any row is refused, it
    raises with the reasons."""
    errors, updates, twins = list[str](), dict[str, RowsUpdate](), patients.twins(db)
    limits, listed = load_settings(db).limits, {row.values.get("patient_id") for row in rows}
    studies = {each.casefold(): each for each in patients.studies(db)}
    spaced = patients.spaced_numbers(db)
    for done, row in enumerate(_oldest_first(rows)):
        progress(done / len(rows), "Checking the rows")
        patient_id = row.values.get("patient_id", "")
        try:
            if (key := id_key(patient_id, twins)) not in updates:
                updates[key] = _as_stored(db, Patient(patient_id, timezone, study=study))
                if not (updates[key].before or study):
                    _check_is_new(db, row, listed, spaced)
            _take(row, updates[key], None if study else studies, limits)
        except FieldError as error:
            others = (each for each in row.out_of_range() if each.field != error.field)
            errors += map(row.refusal, (error, *others))
    by_person: dict[str, list[PatientRow]] = {}
    for row in rows:
        by_person.setdefault(id_key(row.values.get("patient_id", ""), twins), []).append(row)
    for key, own in by_person.items():
        if (update := updates[key]).after.study and (given := _entries_in(own)):
            stored = variables.of_patient(db, update.after.patient_id)
            try:
                update.entries = new_entries(stored, given, replace_arms)
            except UserError as error:
                errors.append(str(error))
    if errors:
        more = len(errors) - MOST_ERRORS_SHOWN
        rest = [f"…and {more} more."] if more > 0 else []
        raise UserError("\n".join([*errors[:MOST_ERRORS_SHOWN], *rest, "Nothing was saved."]))
    return [updates[key] for key in by_person]


def update_without_clinic(rows: Sequence[PatientRow], timezone: str) -> RowsUpdate:
    """Returns what one participant's rows would save in a clinic that had never seen them."""
    update = RowsUpdate(None, Patient(rows[0].values["patient_id"], timezone), [])
    for row in _oldest_first(rows):
        try:
            _take(row, update, None, Limits())
        except FieldError as error:
            raise UserError(row.refusal(error)) from error
    update.entries = new_entries([], _entries_in(rows))
    update.said.clear()  # which would be kept for every participant of a large study
    return update


def table_notes(table: PatientTable) -> list[str]:
    """Returns what to tell the user of a participant table's own variables."""
    people: dict[str, list[Entry]] = {}
    for row in table.rows:
        # In reverse, since the spelling that is saved is each person's first.
        people.setdefault(id_key(row.values.get("patient_id", "")), [])[:0] = row.entries
    unread = f"Columns not used: {', '.join(table.unread)}." if table.unread else ""
    own = variables_of(people.values())
    return list(
        filter(
            None, [variable_note(own), *likely_slips(own), *table.notes, *table.unanswered, unread]
        )
    )


def _oldest_first(rows: Sequence[PatientRow]) -> list[PatientRow]:
    return sorted(rows, key=lambda row: row.values.get("measured_on", date.max))


def _entries_in(rows: Sequence[PatientRow]) -> list[tuple[str, Entry]]:
    return [(row.place, entry) for row in rows for entry in row.entries]


def _take(
    row: PatientRow, update: PatientUpdate, studies: dict[str, str] | None, limits: Limits
) -> None:
    """`studies` is None where a row may not choose its own."""
    check_repeat(row.values, row.place, update)
    take_details(row.values, update, {} if studies is None else studies, studies is not None)
    take_answers(row.values, update, limits)


def save_update(change: Change, update: RowsUpdate, table_import: int | None = None) -> None:
    """Saves one patient's details, answers and variables, within the caller's transaction."""
    save_patient(change, update.after)
    if update.new:
        patient_id, names = update.after.patient_id, dict.fromkeys(e.field for e in update.new)
        patients.add_observations(change, patient_id, update.new, table_import)
        change.audit("recorded an assessment", patient_id, ", ".join(names))
    if update.entries:
        patient_id, names = update.after.patient_id, dict.fromkeys(e.name for e in update.entries)
        variables.add(change, patient_id, update.entries, table_import)
        change.audit("recorded a study's variables", patient_id, ", ".join(names))


def _as_stored(db: "Database", new: Patient) -> RowsUpdate:
    if known := patients.find(db, new.patient_id):
        return RowsUpdate(known, known, patients.observations(db, known.patient_id))
    return RowsUpdate(None, new, [])


def _check_is_new(
    db: "Database", row: PatientRow, listed: Collection[str | None], spaced: Mapping[str, str]
) -> None:
    """Refuses a new ID that seems to be a stored number, with other spaces or without its zeros."""
    patient_id = row.values.get("patient_id", "")
    if not (digits := patient_id.replace(" ", "")).isdecimal():
        return
    how = "without the zeros that a spreadsheet drops. Format the ID column as text."
    if (stored := spaced.get(digits, digits)) != patient_id:
        known, how = patients.find(db, stored), "with other spaces. Write the ID as it is stored."
    else:
        known = patients.with_leading_zeros(db, digits)
    if known is None or known.patient_id in listed:
        return
    given = ((name, row.values.get(name)) for name in ("name", "birth_date", "sex"))
    if not any(value and getattr(known, name) not in (None, "", value) for name, value in given):
        message = f"{patient_id} may be {known.patient_id}, {known.display_name}, {how}"
        raise FieldError("patient_id", message)
