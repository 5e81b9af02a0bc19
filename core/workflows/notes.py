"""Writing and keeping a patient's notes, and discharging them."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.notes import DischargeReason, GoalResult, Note, NoteKind, with_versions
from core.errors import FieldError, UserError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.reports import letter_text, treatment
from core.reports.letter_text import LetterKind, Referral
from core.reports.plain_text import paragraphs
from core.reports.treatment import PlanFollowed
from core.reports.visit_note import every_answer, latest_visit, visit_note
from core.store import classes, notes, patients, prescriptions
from core.store.clinic import Change, Clinic
from core.workflows.follow_up import plan_weeks
from core.workflows.patients import save_answers
from core.workflows.prescribing import usual_prescriber
from core.workflows.roles import CLINICIAN, open_to
from core.workflows.snapshots import read_snapshot

if TYPE_CHECKING:
    from sqlite_utils import Database

LONGEST_NOTE = 100_000


@dataclass(frozen=True)
class VisitNote:
    """The latest visit's note as the record would write it now, and as it was last kept."""

    patient_id: str
    visit_on: date
    written: str
    record_digest: str
    kept: Note | None

    @property
    def text(self) -> str:
        return self.kept.text if self.kept else self.written

    @property
    def outdated(self) -> bool:
        """Whether the record has changed since the kept note was written from it."""
        return self.kept is not None and self.kept.record_digest != self.record_digest


@open_to(CLINICIAN)
def notes_of(clinic: Clinic, patient_id: str) -> list[list[Note]]:
    """Returns a patient's notes, newest first, each as its versions."""
    with clinic.reading() as db:
        return with_versions(notes.of_patient(db, patient_id))


@open_to(CLINICIAN)
def latest_visit_note(
    clinic: Clinic, snapshot: PatientSnapshot, or_imported: bool = False
) -> VisitNote | None:
    """Returns the note of the latest visit, or None if there has been no visit.

    With `or_imported`, it is a note of a table's answers if those are the latest.
    """
    patient_id = snapshot.patient.patient_id
    with clinic.reading() as db:
        typed = patients.typed_answers(db, patient_id)
    if (day := latest_visit(snapshot, every_answer(snapshot) if or_imported else typed)) is None:
        return None
    # Only today's chart shows answers that a wrong clock has hidden.
    as_it_is = snapshot.chart.misdated or day == snapshot.as_of
    then = snapshot if as_it_is else replace(snapshot, as_of=day)
    with clinic.reading() as db:
        followed = _plan_followed(db, then)
        kept = _kept_for(db, patient_id, day)
    written = visit_note(then, followed, typed)
    return VisitNote(patient_id, day, written, _digest(then, followed), kept)


@open_to(CLINICIAN)
def keep_visit_note(
    clinic: Clinic, note: VisitNote, text: str, rewritten: bool = False
) -> VisitNote:
    """Keeps a visit's note, as a new version if it differs from the last one, and returns it.

    An edit of an outdated note is outdated too, unless it was `rewritten` from today's record.
    """
    digest = note.record_digest if rewritten or not note.kept else note.kept.record_digest
    with clinic.changing() as change:
        last = _kept_for(change.db, note.patient_id, note.visit_on)
        if not last or (last.text, last.record_digest) != (text.strip(), digest):
            revises = last.number if last else None
            save_note(change, note.patient_id, NoteKind.VISIT, text, revises, note.visit_on, digest)
        return replace(note, kept=_kept_for(change.db, note.patient_id, note.visit_on))


@open_to(CLINICIAN)
def add_note(
    clinic: Clinic, patient_id: str, kind: NoteKind, text: str, revises: Note | None = None
) -> None:
    """Keeps a free note or a phone call, or a new version of any note."""
    earlier = (revises.number, revises.visit_on, revises.record_digest) if revises else (None,) * 3
    with clinic.changing() as change:
        if not revises or revises.text != text.strip():
            save_note(change, patient_id, kind, text, *earlier)


def save_note(
    change: Change,
    patient_id: str,
    kind: NoteKind,
    text: str,
    revises: int | None = None,
    visit_on: date | None = None,
    record_digest: str | None = None,
) -> None:
    """Checks, saves and audits a note, within the caller's transaction. The audit has no text."""
    if not text.strip():
        raise FieldError("text", "The note is empty. Type something to keep.")
    if len(text) > LONGEST_NOTE:
        raise FieldError("text", f"A note may have up to {LONGEST_NOTE:,} characters. Shorten it.")
    patient = patients.get(change.db, patient_id)
    version = revises, visit_on, record_digest
    number = notes.add(change, patient.patient_id, kind, patient.today(), text.strip(), *version)
    change.audit(
        "revised a note" if revises else "kept a note", patient.patient_id, f"{kind} {number}"
    )


@open_to(CLINICIAN)
def draft_letter(
    clinic: Clinic, snapshot: PatientSnapshot, kind: LetterKind, referral: Referral | None = None
) -> str:
    """Returns the first draft of a letter. By default, the screening decides a referral."""
    with clinic.reading() as db:
        followed = _plan_followed(db, snapshot)
        if kind is LetterKind.CLEARANCE:
            body = letter_text.clearance(snapshot, followed)
        elif kind is LetterKind.PROGRESS:
            body = letter_text.progress(snapshot, followed)
        elif kind is LetterKind.REFERRAL:
            request = referral or letter_text.suggested_referral(snapshot.screening)
            body = letter_text.referral(snapshot, request, followed)
        elif snapshot.discharged and (kept := _discharge_note(db, snapshot.patient.patient_id)):
            body = letter_text.discharge(snapshot, kept.text, followed)
        else:
            raise UserError("This patient has not been discharged. Discharge them first.")
    return letter_text.signed_off(body, usual_prescriber(clinic))


@open_to(CLINICIAN)
def why_reassess(clinic: Clinic, snapshot: PatientSnapshot) -> str:
    """Returns why today's follow-up says to reassess, or "" if it does not."""
    with clinic.reading() as db:
        return treatment.why_reassess(snapshot, _plan_followed(db, snapshot))


@open_to(CLINICIAN)
def draft_outcomes(clinic: Clinic, snapshot: PatientSnapshot) -> str:
    """Returns the outcomes that a discharge starts with."""
    with clinic.reading() as db:
        return paragraphs(treatment.outcomes(snapshot, _plan_followed(db, snapshot)))


@open_to(CLINICIAN)
def discharge(
    clinic: Clinic,
    patient_id: str,
    reason: DischargeReason,
    outcomes: str,
    died_on: date | None = None,
    goal: GoalResult | None = None,
    leave_classes: bool = False,
) -> None:
    """Discharges a patient today, and keeps the outcomes as a note. A death needs its date.

    It ends no plan and archives no one.
    """
    with clinic.changing() as change:
        snapshot = read_snapshot(change.db, patient_id, [])
        patient, today, why = snapshot.patient, snapshot.as_of, reason.label.lower()
        if gone := snapshot.discharged:
            raise UserError(f"{gone.by} discharged this patient on {long_date(gone.on)}.")
        if reason is DischargeReason.DIED:
            if died_on is None:
                raise FieldError("died_on", "Enter the date of death.")
            if died_on != snapshot.chart.day("died_on"):
                save_answers(change, patient, {"died_on": died_on}, today)
            why += f" on {long_date(died_on)}"
        notes.add_discharge(change, patient.patient_id, today, reason)
        text = f"Discharged on {long_date(today)}: {why}."
        text += f" The goal was {goal}." if goal else ""
        text += f"\n\nOutcomes:\n{outcomes.strip()}" if outcomes.strip() else ""
        save_note(change, patient_id, NoteKind.DISCHARGE, text)
        change.audit("discharged", patient.patient_id)
        for name in classes.joined_by(change.db, patient.patient_id) if leave_classes else ():
            classes.remove_members(change, name, [patient.patient_id])


@open_to(CLINICIAN)
def undo_discharge(clinic: Clinic, patient_id: str) -> None:
    """Withdraws a mistaken discharge, with any date of death that it gave. Its note stays."""
    with clinic.changing() as change:
        snapshot = read_snapshot(change.db, patient_id, [])
        if (gone := snapshot.discharged) is None:
            raise UserError("This patient is not discharged, so there is nothing to undo.")
        if gone.reason is DischargeReason.DIED:
            save_answers(change, snapshot.patient, {"died_on": None}, snapshot.as_of)
        notes.remove_discharge(change, patient_id, gone.on)
        text = f"The discharge of {long_date(gone.on)} was a mistake, and is withdrawn."
        kept = _discharge_note(change.db, patient_id)
        save_note(change, patient_id, NoteKind.DISCHARGE, text, kept.number if kept else None)
        change.audit("undid a discharge", snapshot.patient.patient_id)


def _kept_for(db: "Database", patient_id: str, visit_on: date) -> Note | None:
    found = (each for each in notes.of_patient(db, patient_id) if each.visit_on == visit_on)
    return max(found, key=lambda each: each.number, default=None)


def _discharge_note(db: "Database", patient_id: str) -> Note | None:
    """Returns the last version of the latest discharge's note."""
    found = [
        versions
        for versions in with_versions(notes.of_patient(db, patient_id))
        if versions[0].kind is NoteKind.DISCHARGE
    ]
    return max(found, key=lambda versions: versions[-1].number)[0] if found else None


def _plan_followed(db: "Database", snapshot: PatientSnapshot) -> PlanFollowed | None:
    """Returns the last plan signed before the snapshot's day, which a review may replace."""
    earlier = (each for each in snapshot.plans if each.signed.signed_on < snapshot.as_of)
    if (standing := next(earlier, None)) is None:
        return None
    standing = snapshot.before_replacement(standing)
    reports = prescriptions.exercise_reports(db, standing.signed.number)
    return PlanFollowed(standing, plan_weeks(db, snapshot, standing), reports)


def _digest(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> str:
    """Returns a digest of the facts that a visit's note is written from."""
    patient, chart = snapshot.patient, snapshot.chart
    answers = [
        (name, day, sorted(answer) if isinstance(answer, frozenset) else answer)
        for name, dated in sorted(chart.history.items())
        for day, answer in dated.items()
    ]
    facts = (
        (patient.name, patient.birth_date, patient.sex),
        (answers, sorted(chart.answers), sorted(chart.conditions), sorted(chart.medicine_classes)),
        [each.number for each in snapshot.signed],
        followed and ([each.verdicts for each in followed.weeks], sorted(followed.reports.items())),
        sorted(snapshot.exercise_reports.items()),
        *([chart.home] if chart.home else []),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()
