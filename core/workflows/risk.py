"""Assessing a patient's risk, and recording a clinician's review of it."""

from dataclasses import replace
from datetime import date

from core.errors import FieldError
from core.models.risk.model import Risk, loaded
from core.prescription.risk_report import RiskReport, risk_report
from core.store import models, risk_reviews
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to
from core.workflows.snapshots import snapshot_of

LONGEST_NOTE = 400


@open_to(CLINICIAN)
def preload_risk_model(clinic: Clinic) -> None:
    """Loads XGBoost and the clinic's risk model, so that the first patient opens without a wait."""
    with clinic.reading() as db:
        trained = models.in_use(db, "risk", None)
    loaded(trained).preload()


@open_to(CLINICIAN)
def assess(clinic: Clinic, patient_id: str, as_of: date | None = None) -> RiskReport:
    """Returns a patient's risk, by default as of today or, for a study's participant, their last
    wearable day. It is slow while the model first loads."""
    snapshot = snapshot_of(clinic, patient_id, as_of)
    if as_of is None and snapshot.patient.study and snapshot.last_day:
        snapshot = replace(snapshot, as_of=snapshot.last_day)
    with clinic.reading() as db:
        reviews = risk_reviews.of_patient(db, snapshot.patient.patient_id)
    return risk_report(snapshot, reviews)


@open_to(CLINICIAN)
def record_review(clinic: Clinic, report: RiskReport, note: str) -> None:
    """Saves a clinician's review of a risk."""
    assert isinstance(report.risk, Risk)
    if not 0 < len(note.strip()) <= LONGEST_NOTE:
        raise FieldError("note", f"Say what you found or did, in up to {LONGEST_NOTE} characters.")
    with clinic.changing() as change:
        risk_reviews.add(change, report.snapshot.chart, report.risk, note.strip())
        change.audit(
            "reviewed the risk", report.snapshot.patient.patient_id, report.risk.risk_class
        )
