"""Adding, editing and finding patients, and recording their answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from core.clinical.answer_checks import check_answers, check_chart
from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on, observations_of
from core.clinical.entries import Meanings, State, names_for, read_entry
from core.clinical.fall_log import Fall
from core.clinical.fields import FIELDS, Answer
from core.clinical.patient import Patient, PatientIndex, check_patient
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.progress import Progress
from core.store import classifications, patients
from core.store.clinic import Change, Clinic, load_settings
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def list_patients(clinic: Clinic) -> list[Patient]:
    """Returns every patient and participant."""
    with clinic.reading() as db:
        return patients.everyone(db)


@open_to(CLINICIAN)
def patient_index(clinic: Clinic) -> PatientIndex:
    """Returns every patient and participant, ready to be searched."""
    return PatientIndex(list_patients(clinic))


@open_to(CLINICIAN)
def add_patient(clinic: Clinic, patient: Patient) -> None:
    """Adds a patient, and refuses an ID that is taken."""
    with clinic.changing() as change:
        if other := patients.find(change.db, patient.patient_id):
            where = " in the archive" if other.archived else ""
            raise FieldError("patient_id", f"{other.display_name}{where} already has this ID.")
        save_patient(change, patient)


@open_to(CLINICIAN)
def edit_patient(clinic: Clinic, patient: Patient, seen: Patient | None = None) -> None:
    """Saves a patient's details. `seen` is what the user was shown, here and wherever a save could
    overwrite another's."""
    with clinic.changing() as change:
        stored = patients.get(change.db, patient.patient_id)
        if seen and seen != stored:
            raise UserError("Someone else has just changed these details. Cancel, and edit again.")
        save_patient(change, patient)


@open_to(CLINICIAN)
def set_archived(clinic: Clinic, patient_id: str, archived: bool) -> None:
    """Takes a patient off the current list, or puts them back."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        patients.save(change, replace(patient, archived=archived))
        change.audit("archived" if archived else "restored from the archive", patient.patient_id)


@open_to(CLINICIAN)
def record_assessment(
    clinic: Clinic,
    patient_id: str,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    seen: Sequence[Observation] | None = None,
) -> None:
    """Saves one visit's answers. None withdraws an answer."""
    with clinic.changing() as change:
        save_assessment(change, patient_id, answers, measured_on, seen)


def save_assessment(
    change: Change,
    patient_id: str,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    seen: Sequence[Observation] | None,
) -> None:
    """Saves answers within the caller's transaction, unless others were saved since `seen`."""
    if seen is not None and (new := patients.observations(change.db, patient_id)[len(seen) :]):
        names = dict.fromkeys(FIELDS[each.field].label.lower() for each in new)
        raise ChangedMeanwhileError(f"this assessment ({', '.join(names)})")
    us_units = load_settings(change.db).us_units
    save_answers(change, patients.get(change.db, patient_id), answers, measured_on, us_units)


@open_to(CLINICIAN)
def log_fall(clinic: Clinic, patient_id: str, fall: Fall) -> None:
    """Adds a fall to the patient's log."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        chart = chart_on(patient, patients.observations(change.db, patient_id), patient.today())
        save_answers(
            change, patient, {"fall_log": chart.items("fall_log") | {str(fall)}}, chart.as_of
        )


@open_to(CLINICIAN)
def classify(clinic: Clinic, patient_id: str, field: str, text: str, keys: frozenset[str]) -> None:
    """Says what an entry means, for every patient who has it. Without keys it has no bearing."""
    if unknown := keys - names_for(field).keys():
        raise UserError(f"“{min(unknown)}” is not in StrideRx's list. Choose from the list.")
    entry = read_entry(field, text, {})
    if entry.state is State.QUERY and not keys:
        raise UserError("A query cannot be dismissed for everyone. Remove it from this patient.")
    with clinic.changing() as change:
        classifications.save(change, field, text, keys)
        detail = f"“{text}”: {', '.join(sorted(keys)) or 'no bearing'}"
        change.audit("classified an entry", patients.get(change.db, patient_id).patient_id, detail)


@open_to(CLINICIAN)
def meanings_of(clinic: Clinic, field: str, texts: frozenset[str]) -> Meanings:
    """Returns what the clinic has said of entries that may not be saved yet."""
    with clinic.reading() as db:
        return classifications.of_entries(db, [(field, text) for text in texts])


@open_to(CLINICIAN)
def chart_of(clinic: Clinic, patient_id: str, as_of: date) -> Chart:
    """Returns what was known about a patient on a date."""
    with clinic.reading() as db:
        patient = patients.get(db, patient_id)
        return chart_on(patient, patients.observations(db, patient.patient_id), as_of)


@open_to(CLINICIAN)
def patient_with(clinic: Clinic, patient_id: str) -> Patient:
    """Returns the patient with an ID, or refuses an unknown one."""
    with clinic.reading() as db:
        return patients.get(db, patient_id)


def save_patient(change: Change, patient: Patient) -> None:
    """Checks, saves and audits a patient's details, within the caller's transaction."""
    check_patient(patient)
    old = patients.find(change.db, patient.patient_id)
    if old == patient:
        return
    patients.save(change, patient)
    changed = [name for name, value in vars(old or patient).items() if value != vars(patient)[name]]
    change.audit("edited" if old else "added", patient.patient_id, ", ".join(changed))


def save_answers(
    change: Change,
    patient: Patient,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    us_units: bool = False,
) -> None:
    """Checks, saves and audits one visit's answers, within the caller's transaction."""
    check_answers(answers, measured_on, patient.today(), us_units)
    earlier = patients.observations(change.db, patient.patient_id)
    new = observations_of(answers, measured_on)
    if not new or earlier[-len(new) :] == new:
        return
    check_chart(chart_on(patient, [*earlier, *new], measured_on))
    patients.add_observations(change, patient.patient_id, new)
    change.audit(
        "recorded an assessment", patient.patient_id, ", ".join(each.field for each in new)
    )


@open_to(CLINICIAN)
def members(clinic: Clinic, study: str | None, progress: Progress) -> Iterator[Patient]:
    """Yields a study's participants or the clinic's patients. Archived ones are included, since
    leaving out those who died or left would bias a model."""
    with clinic.reading() as db:
        chosen = [each for each in patients.everyone(db) if each.study == study]
    for done, patient in enumerate(chosen):
        progress(done / len(chosen), "Collecting the data")
        yield patient
