"""Running a class: its name, programme, register, tests and sheet of precautions."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.fields import FIELDS, Answer
from core.clinical.patient import Patient
from core.clinical.slips import doubtful_results
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.formatting import long_date
from core.prescription.attendance import RegisterMark
from core.prescription.draft import MOST_PRACTICES
from core.prescription.exercise_class import ClassMember, ExerciseClass, in_order
from core.prescription.exercises import Exercise, library
from core.prescription.readiness import readiness_of
from core.prescription.signed import Status
from core.progress import Progress, silent
from core.readers.form_parsing import typed_answer
from core.store import classes, own_exercises, patients, studies
from core.store.clinic import Clinic, load_settings
from core.workflows.auditing import record_view
from core.workflows.cohort.groups import checked_name, stored_name
from core.workflows.patients import save_answers
from core.workflows.printing import Document
from core.workflows.roles import CLINICIAN, open_to
from core.workflows.snapshots import SnapshotReader

if TYPE_CHECKING:
    from sqlite_utils import Database

Cell = tuple[str, str]  # a patient's ID, and a test's field


class RefusedCellsError(UserError):
    """Results that cannot be saved, with the reason for each."""

    def __init__(self, reasons: dict[Cell, str]) -> None:
        super().__init__("Nothing was saved. Correct the marked results, and save again.")
        self.reasons = reasons


@open_to(CLINICIAN)
def class_names(clinic: Clinic) -> list[str]:
    """Returns the name of every class."""
    with clinic.reading() as db:
        return classes.names(db)


@open_to(CLINICIAN)
def classes_of(clinic: Clinic, patient_id: str) -> list[str]:
    """Returns the classes of which a patient is a member."""
    with clinic.reading() as db:
        return classes.joined_by(db, patient_id)


@open_to(CLINICIAN)
def create_class(clinic: Clinic, name: str) -> str:
    """Makes an empty class, and returns its name as it is kept."""
    with clinic.changing() as change:
        name = _free_name(change.db, name)
        classes.save_programme(change, name, [])
        change.audit("added a class", detail=name)
    return name


@open_to(CLINICIAN)
def rename_class(clinic: Clinic, old: str, new: str) -> str:
    """Renames a class, and returns its name as it is kept."""
    with clinic.changing() as change:
        new = _free_name(change.db, new, own=_existing(change.db, old))
        classes.rename(change, old, new)
        change.audit("renamed a class", detail=f"{old}: {new}")
    return new


@open_to(CLINICIAN)
def delete_class(clinic: Clinic, name: str) -> None:
    """Deletes a class and its programme. Its members keep their attendance."""
    with clinic.changing() as change:
        classes.delete(change, name)
        change.audit("deleted a class", detail=name)


@open_to(CLINICIAN)
def open_class(clinic: Clinic, name: str, progress: Progress = silent) -> ExerciseClass:
    """Returns a class, with every member screened as of today."""
    with clinic.reading() as db:
        name, settings = _existing(db, name), load_settings(db)
        members = _members(db, sorted(studies.in_group(db, name)), progress)
        exercises = _exercises(db, name)
    record_view(clinic, None, f"the class {name}")
    return ExerciseClass(name, _today(settings.timezone), settings, members, exercises)


@open_to(CLINICIAN)
def who_must_not_exercise(
    clinic: Clinic, patient_ids: Sequence[str], progress: Progress = silent
) -> list[ClassMember]:
    """Returns those of these patients who must not exercise today."""
    with clinic.reading() as db:
        return [each for each in _members(db, patient_ids, progress) if each.readiness.stopped]


@open_to(CLINICIAN)
def warnings_of(
    clinic: Clinic, patient_ids: Sequence[str], progress: Progress = silent
) -> dict[str, str]:
    """Returns, by ID, a few words on each patient who is discharged or must not exercise."""
    with clinic.reading() as db:
        members = _members(db, patient_ids, progress)
    return {each.patient.patient_id: each.warning for each in members if each.warning}


@open_to(CLINICIAN)
def save_programme(
    clinic: Clinic, name: str, exercises: Sequence[Exercise], seen: Sequence[Exercise]
) -> None:
    """Saves a class's exercises. `seen` is what the user was shown of them."""
    if len(keys := list(dict.fromkeys(each.key for each in exercises))) > MOST_PRACTICES:
        raise UserError(f"A programme has up to {MOST_PRACTICES} exercises. Remove one first.")
    with clinic.changing() as change:
        name = _existing(change.db, name)
        if [each.key for each in _exercises(change.db, name)] != [each.key for each in seen]:
            raise ChangedMeanwhileError("this programme")
        classes.save_programme(change, name, keys)
        change.audit("changed a class's programme", detail=f"{name}: {', '.join(keys)}")


@open_to(CLINICIAN)
def mark_register(
    clinic: Clinic, name: str, day: date, marks: Mapping[str, RegisterMark | None]
) -> list[ClassMember]:
    """Saves lines of a day's register, and returns those members afresh. None removes a line.

    Someone who must not exercise can be marked only as absent, or as there but not counted.
    """
    with clinic.changing() as change:
        name = _existing(change.db, name)
        if day > _today(load_settings(change.db).timezone):
            raise UserError("The register cannot be taken ahead. Choose today or an earlier day.")
        joined = studies.in_group(change.db, name)
        for patient_id, mark in marks.items():
            if patient_id not in joined:
                raise ChangedMeanwhileError("this class's members")
            (member,) = _members(change.db, [patient_id])
            if mark is RegisterMark.PRESENT and (found := member.readiness_on(day)).stopped:
                raise UserError(
                    f"Nothing was marked, as {member.patient.display_name} must not exercise. "
                    f"{found.brief} Look the register over, and mark it again."
                )
            classes.save_mark(change, name, patient_id, day, mark)
            said = "cleared" if mark is None else mark.name.lower().replace("_", " ")
            # An entry for each patient is what makes their row of the cohort table stale.
            change.audit("marked a register", patient_id, f"{name}, {long_date(day)}: {said}")
        return _members(change.db, list(marks))


def read_result(field: str, text: str, us_units: bool) -> Answer | None:
    """Returns a typed test result, or None if it is blank. Refuses what the form would refuse."""
    answer = typed_answer(FIELDS[field], text, us_units)
    if answer is not None:
        FIELDS[field].check(answer, date.max, us_units)
    return answer


@open_to(CLINICIAN)
def doubts_about_tests(
    clinic: Clinic, name: str, day: date, typed: Mapping[Cell, str]
) -> list[str]:
    """Returns a line for each typed result that should be confirmed before it is saved."""
    with clinic.reading() as db:
        settings, members = load_settings(db), _members(db, sorted({key[0] for key in typed}))
    found, lines = ExerciseClass(name, day, settings, members, []), list[str]()
    for member in members:
        own = {
            test: read_result(test, text, settings.us_units)
            for (patient_id, test), text in typed.items()
            if patient_id == member.patient.patient_id
        }
        by_reason: dict[str, list[str]] = {}
        for test, why in found.not_to_test(member, day).items():
            if test in own:
                by_reason.setdefault(why, []).append(FIELDS[test].label)
        doubts = [f"{', '.join(tests)}: {why}" for why, tests in by_reason.items()]
        doubts += doubtful_results(member.snapshot.chart, own, day, settings.us_units)
        lines += (f"{member.patient.display_name}, {each}" for each in doubts)
    return lines


@open_to(CLINICIAN)
def record_tests(clinic: Clinic, day: date, typed: Mapping[Cell, str]) -> list[str]:
    """Saves many patients' typed test results, all of them or none.

    Returns a line for each patient whom the results stop, or whose plan they suspend.
    """
    answers: dict[str, dict[str, Answer]] = {}
    refused: dict[Cell, str] = {}
    with clinic.changing() as change:
        settings = load_settings(change.db)
        for (patient_id, field), text in typed.items():
            try:
                if (answer := read_result(field, text, settings.us_units)) is not None:
                    answers.setdefault(patient_id, {})[field] = answer
            except FieldError as error:
                refused[patient_id, field] = str(error)
        before = {e.patient.patient_id: _stops(e) for e in _members(change.db, list(answers))}
        for patient_id, own in answers.items():
            patient = patients.get(change.db, patient_id)
            on = patient.today() if day == _today(settings.timezone) else day
            try:
                save_answers(change, patient, own, on, settings.us_units)
            except FieldError as error:
                refused |= {(patient_id, field): str(error) for field in own}
        if refused:
            raise RefusedCellsError(refused)
        return [
            f"{each.patient.display_name} {' and '.join(new)}. "
            + " ".join(each.readiness.details[:1])
            for each in _members(change.db, list(answers))
            if (new := [s for s in _stops(each) if s not in before[each.patient.patient_id]])
        ]


def _stops(member: ClassMember) -> list[str]:
    stops = {
        "must now not exercise": member.readiness.stopped,
        "has had their plan suspended": member.snapshot.plan_that_is(Status.SUSPENDED),
    }
    return [words for words, holds in stops.items() if holds]


@open_to(CLINICIAN)
def precautions_sheet(clinic: Clinic, name: str, progress: Progress = silent) -> Document:
    """Returns the instructor's sheet, from what is known at this moment."""
    from core.reports.class_precautions import precautions_pdf

    found = open_class(clinic, name, progress)
    pdf, pages = precautions_pdf(found)
    note = f"These precautions do not fit one page. Print all {pages}." if pages > 1 else ""
    ids = tuple(each.patient.patient_id for each in found.members)
    return Document(ids, "class precautions", pdf, note)


def _today(timezone: str) -> date:
    return Patient("", timezone).today()


def _existing(db: "Database", name: str) -> str:
    if found := stored_name(db, name):
        return found
    raise UserError(f"“{name}” has just been renamed or deleted. Choose the class again.")


def _free_name(db: "Database", typed: str, own: str | None = None) -> str:
    if (taken := stored_name(db, name := checked_name(typed))) not in (None, own):
        raise FieldError("group", f"There is already a class called “{taken}”. Use another name.")
    return name


def _exercises(db: "Database", name: str) -> list[Exercise]:
    known = library() | own_exercises.by_key(db)
    return [known[key] for key in classes.programme(db, name) if key in known]


def _members(
    db: "Database", patient_ids: Sequence[str], progress: Progress = silent
) -> list[ClassMember]:
    reader, found = SnapshotReader(db), []
    for done, patient_id in enumerate(patient_ids):
        progress(done / len(patient_ids), "Checking who may exercise")
        snapshot = reader.read(patients.get(db, patient_id), [])
        found.append(ClassMember(snapshot, readiness_of(snapshot)))
    return in_order(found)
