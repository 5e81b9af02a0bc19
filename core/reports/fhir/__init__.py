"""Exports a patient as a FHIR R4 bundle, for the centre's health record."""

import uuid
from collections.abc import Sequence
from datetime import date, timedelta

from core.clinical.chart import Chart
from core.clinical.notes import Note
from core.models.risk.model import Risk, Unavailable
from core.prescription.snapshot import PatientSnapshot
from core.reports.fhir import history, plans
from core.reports.fhir.elements import Resource, present, term
from core.reports.fhir.observations import observations


def bundle(
    system: str,
    snapshot: PatientSnapshot,
    notes: Sequence[Note],
    risk: Risk | Unavailable,
    risk_on: date,
) -> Resource:
    """Returns the patient, with their results, history, goals, notes, plans and risk.

    `system` names the clinic. Each resource has the same address in every export.
    """
    chart = snapshot.chart

    def address(key: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, f"{system}/{chart.patient.patient_id}/{key}").urn

    goals = dict(plans.goals(snapshot))
    about = dict(observations(chart, snapshot.days)) | goals
    about |= [*history.conditions(chart), *history.medicines(chart), *history.documents(notes)]
    for each in snapshot.plans:
        aims = [*map(address, goals)] if each is snapshot.latest_plan else []
        about[f"plan/{each.signed.number}"] = plans.care_plan(each, snapshot.discharges, aims)
    if isinstance(risk, Risk) and not chart.day("died_on"):
        about[f"risk/{risk_on}"] = _risk(risk, risk_on)
    subject = {"subject": {"reference": address("")}}
    entries = {"": _patient(system, chart)} | {k: v | subject for k, v in about.items()}
    return {
        "resourceType": "Bundle",
        "type": "collection",
        "entry": [{"fullUrl": address(key), "resource": each} for key, each in entries.items()],
    }


def _patient(system: str, chart: Chart) -> Resource:
    patient, died_on = chart.patient, chart.day("died_on")
    return present(
        {
            "resourceType": "Patient",
            "identifier": [{"system": system, "value": patient.patient_id}],
            "name": patient.name and [{"text": patient.name}],
            "gender": patient.sex,
            "birthDate": patient.birth_date and str(patient.birth_date),
            "deceasedDateTime": died_on and str(died_on),
        }
    )


def _risk(risk: Risk, on: date) -> Resource:
    prediction = {
        "outcome": {"text": "Death from any cause"},
        "probabilityDecimal": round(100 * risk.probability, 2),  # R4 takes a percentage
        "qualitativeRisk": term("risk-probability", risk.risk_class.value),
        "whenPeriod": {"start": str(on), "end": str(on + timedelta(5 * 365 + 1))},
    }
    notes = ["The probability is a percentage.", *risk.notes]
    if risk.at_least:
        notes.append("The patient is older than the model's data, so it is at least this.")
    return {
        "resourceType": "RiskAssessment",
        "status": "final",
        "method": {"text": f"StrideRx five-year mortality, model {risk.model.version}"},
        "occurrenceDateTime": str(on),
        "prediction": [prediction],
        "note": [{"text": each} for each in notes if each],
    }
