"""Exports a patient as a FHIR R4 bundle, for the centre's health record.

The codes are LOINC and UCUM.
"""

import uuid
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from core.clinical.chart import Chart
from core.lifelog.days import Day
from core.models.risk.model import Risk, Unavailable
from core.prescription.signed import PlanStanding, Status
from core.reports import wording
from core.reports.exercise_words import full_words

Resource = dict[str, Any]
_TERMS = "http://terminology.hl7.org/CodeSystem"
# Code, display, unit and category.
_ANSWERS = {
    "resting_hr": ("8867-4", "Heart rate", "/min", "vital-signs"),
    "weight_kg": ("29463-7", "Body weight", "kg", "vital-signs"),
    "height_cm": ("8302-2", "Body height", "cm", "vital-signs"),
    "bmi": ("39156-5", "Body mass index", "kg/m2", "vital-signs"),
    "spo2": ("59408-5", "Oxygen saturation by pulse oximetry", "%", "vital-signs"),
    "exercise_days": ("89555-7", "Days of exercise a week", "d/wk", "activity"),
    "exercise_minutes": ("68516-4", "Minutes of exercise a day", "min/d", "activity"),
    "walk_6min_m": ("64098-7", "Six-minute walk distance", "m", "exam"),
}
_DAYS = {
    "steps": ("41950-7", "Steps in 24 hours", "/d", "activity"),
    "moderate_minutes": ("77592-4", "Moderate activity", "min", "activity"),
    "vigorous_minutes": ("77593-2", "Vigorous activity", "min", "activity"),
    "resting_heart_rate": ("40443-4", "Resting heart rate, from a wearable", "/min", "activity"),
}
_PRESSURES = {"systolic": "8480-6", "diastolic": "8462-4"}
_PLAN_STATUS = {
    Status.CURRENT: "active",
    Status.SUSPENDED: "revoked",
    Status.SUPERSEDED: "revoked",
    Status.ENDED: "completed",
}


def bundle(
    system: str,
    chart: Chart,
    days: Sequence[Day],
    risk: Risk | Unavailable,
    risk_on: date,
    plans: Sequence[PlanStanding],
) -> Resource:
    """Returns the patient, their observations, plans and risk as a bundle.

    `system` names the clinic. Each resource has the same address in every export.
    """

    def address(key: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, f"{system}/{chart.patient.patient_id}/{key}").urn

    about = dict(_observations(chart, days))
    about |= {f"plan/{each.signed.number}": _care_plan(each) for each in plans}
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
    known = {
        "resourceType": "Patient",
        "identifier": [{"system": system, "value": patient.patient_id}],
        "name": patient.name and [{"text": patient.name}],
        "gender": patient.sex,
        "birthDate": patient.birth_date and str(patient.birth_date),
        "deceasedDateTime": died_on and str(died_on),
    }
    return {key: value for key, value in known.items() if value}


def _coded(system: str, code: str, words: str = "") -> Resource:
    return {"coding": [{"system": system, "code": code}], "text": words or code}


def _quantity(value: Any, unit: str) -> Resource:
    amount = {"value": round(value, 2), "unit": unit, "system": "http://unitsofmeasure.org"}
    return {"valueQuantity": amount | {"code": unit}}


def _observation(
    code: str, words: str, category: str, on: date, result: Resource
) -> tuple[str, Resource]:
    return f"{code}/{on}", {
        "resourceType": "Observation",
        "status": "final",
        "category": [_coded(f"{_TERMS}/observation-category", category)],
        "code": _coded("http://loinc.org", code, words),
        "effectiveDateTime": str(on),
    } | result


def _observations(chart: Chart, days: Sequence[Day]) -> Iterator[tuple[str, Resource]]:
    """Yields answers and valid days, each with its key.

    Part of a day would read as an inactive day.
    """
    for name, (code, words, unit, category) in _ANSWERS.items():
        for on, value in chart.history.get(name, {}).items():
            yield _observation(code, words, category, on, _quantity(value, unit))
    taken = {name: chart.history.get(name, {}) for name in _PRESSURES}
    for on in sorted(set().union(*taken.values())):
        parts = [
            {"code": _coded("http://loinc.org", code, name.capitalize())}
            | _quantity(taken[name][on], "mm[Hg]")
            for name, code in _PRESSURES.items()
            if on in taken[name]
        ]
        yield _observation("85354-9", "Blood pressure", "vital-signs", on, {"component": parts})
    for day in days:
        for name, (code, words, unit, category) in _DAYS.items():
            if day.valid and (value := getattr(day, name)) is not None:
                yield _observation(code, words, category, day.date, _quantity(value, unit))


def _risk(risk: Risk, on: date) -> Resource:
    prediction = {
        "outcome": {"text": "Death from any cause"},
        "probabilityDecimal": round(100 * risk.probability, 2),  # R4 takes a percentage
        "qualitativeRisk": _coded(f"{_TERMS}/risk-probability", risk.risk_class.value),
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


def _care_plan(standing: PlanStanding) -> Resource:
    signed, plan = standing.signed, standing.signed.plan
    doses = []
    for first, *rest in plan.stages() if plan.draft.modes else ():
        target = first.target
        pulse = f", pulse {wording.pulse(target)} bpm" if target.hr_high else ""
        doses.append(
            f"Weeks {first.number}-{first.number + len(rest)}: {first.dose} "
            f"({', '.join(plan.draft.modes).replace('_', ' ')}), "
            f"Borg 6-20 effort {target.rpe_low}-{target.rpe_high}{pulse}"
        )
    for each in plan.draft.practices:
        stages = (f"from week {stage.week}, {full_words(each, stage)}" for stage in each.stages)
        doses.append(f"{each.days} days a week: {'; '.join(stages)}")
    notes = [f"The signed handout has the cautions. This plan is {standing.status}."]
    notes += standing.reasons
    if plan.heart_rate_cap:
        notes.append(f"The pulse must stay at or under {plan.heart_rate_cap} bpm.")
    last = max(standing.until - timedelta(1), signed.signed_on)
    status = "scheduled" if standing.status is Status.CURRENT else "stopped"
    return {
        "resourceType": "CarePlan",
        "status": _PLAN_STATUS[standing.status],
        "intent": "plan",
        "title": "Interim exercise plan" if plan.interim else "Exercise prescription",
        "created": str(signed.signed_on),
        "period": {"start": str(signed.signed_on), "end": str(last)},
        "author": {"display": signed.prescriber},
        "activity": [{"detail": {"status": status, "description": each}} for each in doses],
        "note": [{"text": each} for each in notes],
    }
