"""A clinician's reviews of a risk, each with the inputs and model that gave it."""

import json
from datetime import date

from sqlite_utils import Database

from core.clinical.chart import Chart
from core.models.risk.model import Risk
from core.prescription.risk_report import RiskReview
from core.store.clinic import Change
from core.store.patients import plain


def add(change: Change, chart: Chart, risk: Risk, note: str) -> None:
    """Saves a review with the inputs and model that gave the risk."""
    inputs = {
        "answers": chart.answers,
        "age": chart.age,
        "sex": chart.patient.sex,
        "walking": risk.walking,
    }
    change.db.execute(
        "INSERT INTO risk_reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(chart.patient.patient_id, str(chart.as_of), change.at, change.user, risk.probability),
            *(risk.model.version, json.dumps(inputs, default=plain), note, risk.at_least),
        ],
    )


def of_patient(db: Database, patient_id: str) -> list[RiskReview]:
    """Returns a patient's reviews, oldest first."""
    rows = db.execute(
        "SELECT as_of, reviewed_by, probability, note FROM risk_reviews WHERE patient_id = ? "
        "ORDER BY as_of, id",
        [patient_id],
    )
    return [RiskReview(date.fromisoformat(day), *rest) for day, *rest in rows]
