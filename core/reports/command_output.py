"""Formats what `assess` and `prescribe` print. Users script against the keys of the JSON."""

import json
from datetime import timedelta
from typing import Any

from core.clinical.bmi_pulse import bmi_pulse_class_of
from core.clinical.chart import Chart
from core.clinical.decline import declines
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.falls import falls_risk
from core.models.risk.explanation import probability_text
from core.models.risk.model import Risk
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.energy import weekly_kcal
from core.prescription.exercise_minutes import weekly_minutes
from core.prescription.exercise_stages import BANDS
from core.prescription.exercises import Equipment, ExerciseKind
from core.prescription.plan import Plan, plan_from
from core.prescription.risk_report import RiskReport
from core.prescription.suggestion import Suggestion


def assessment_text(report: RiskReport) -> str:
    """Returns the patient's risk class and probability in one line, or why there is none."""
    patient_id, risk = report.snapshot.patient.patient_id, report.risk
    if isinstance(risk, Risk):
        return f"{patient_id}: {risk.risk_class}; five-year mortality {probability_text(risk)}"
    return f"{patient_id}: no risk class. {risk.why}"


def assessment_json(report: RiskReport) -> str:
    """Returns the assessment as one line of JSON."""
    return json.dumps(assessment_values(report))


def assessment_values(report: RiskReport) -> dict[str, Any]:
    """Returns the assessment under the keys of its JSON."""
    chart, risk = report.snapshot.chart, report.risk
    result: dict[str, Any] = {
        "patient_id": report.snapshot.patient.patient_id,
        "as_of": str(chart.as_of),
        "bmi_pulse_class": bmi_pulse_class_of(chart),
        "falls_tier": falls_risk(chart, report.snapshot.settings.limits).tier,
        "declined": [each.test for each in declines(chart)],
    }
    if not isinstance(risk, Risk):
        return result | {"risk": None, "risk_unavailable": risk.why}
    result["risk"] = {
        "class": risk.risk_class,
        "probability": risk.probability,
        "interval": risk.interval,
        "at_least": risk.at_least,
        "peers_probability": risk.peers,
        "used_steps": risk.used_steps,
        "baseline": risk.baseline,
        "contributions": {each.feature: each.value for each in risk.contributions},
        "notes": risk.notes,
        "model_version": risk.model.version,
        "needs_review": report.needs_review or None,
    }
    return result


def prescription_text(suggestion: Suggestion) -> str:
    """Returns the decision, its reasons and cautions, and a line for each week of the draft."""
    result = _prescription(suggestion)
    lines = [
        f"{result['patient_id']}: {result['decision']}",
        *result["reasons"],
        *result["cautions"],
    ]
    if interim := result["interim"]:
        lines.append(f"Interim plan, until {interim['expires_on']}:")
    for week in (interim or result)["weeks"]:
        line = "Week {week}: {days} days of {minutes} min, {intensity}, effort {rpe_low}-{rpe_high}"
        if week["hr_high"]:
            line += ", {hr_low}-{hr_high} bpm" if week["hr_low"] else ", up to {hr_high} bpm"
        line += ", about {weekly_kcal} kcal" if week["weekly_kcal"] else ""
        lines.append((line if week["minutes"] else "Week {week}: no aerobic part").format(**week))
    return "\n".join(lines)


def prescription_json(suggestion: Suggestion) -> str:
    """Returns the screening and the draft plan as one line of JSON."""
    return json.dumps(_prescription(suggestion))


def screening_values(suggestion: Suggestion) -> dict[str, Any]:
    """Returns the screening under the keys of the prescription's JSON."""
    screening, chart = suggestion.screening, suggestion.chart
    entries = (each for field in ENTRY_FIELDS for each in chart.entries(field))
    return {
        "patient_id": chart.patient.patient_id,
        "as_of": str(chart.as_of),
        "decision": screening.decision,
        "reasons": [str(reason) for reason in screening.reasons],
        "cautions": [str(caution) for caution in suggestion.cautions],
        "same_day": screening.same_day,
        "max_intensity": screening.cleared_ceiling.label,
        "falls_tier": screening.falls.tier,
        "unclassified": [each.text for each in entries if each.is_open],
        "unanswered": screening.questions,
    }


def _prescription(suggestion: Suggestion) -> dict[str, Any]:
    chart, drafted = suggestion.chart, plan_from(suggestion) if suggestion.draft else None
    plan, interim = (None, drafted) if suggestion.screening.interim else (drafted, None)
    return screening_values(suggestion) | {
        "step_goal": plan and plan.draft.step_goal,
        "basis": suggestion.basis if plan else (),
        "expected_gain_percent": plan and plan.expected_gain(),
        "model_version": suggestion.model_version,
        **_programme(plan, chart),
        "interim": interim
        and _programme(interim, chart)
        | {"expires_on": str(chart.as_of + timedelta(weeks=len(interim.weeks), days=-1))},
    }


def _programme(plan: Plan | None, chart: Chart) -> dict[str, Any]:
    if plan is None:
        return {"aerobic_modes": [], "hr_cap": None, "exercises": [], "weeks": []}
    practices = plan.draft.practices
    return {
        "aerobic_modes": plan.draft.modes,
        "hr_cap": plan.heart_rate_cap,
        "exercises": [_exercise(each) for each in practices],
        "weeks": [
            {"week": week.number, "days": week.days, "minutes": week.minutes}
            | vars(week.target)
            | {"intensity": week.target.intensity.label, "hr_low": week.target.hr_from}
            | {
                "weekly_kcal": kcal,
                "strength_minutes": weekly_minutes(practices, week.number, ExerciseKind.STRENGTH),
                "balance_minutes": weekly_minutes(practices, week.number, ExerciseKind.BALANCE),
            }
            for week, kcal in zip(plan.weeks, weekly_kcal(plan, chart), strict=True)
        ],
    }


def _exercise(practice: PrescribedExercise) -> dict[str, Any]:
    def described(stage: ExerciseStage) -> dict[str, Any]:
        exercise = practice.rung(stage)
        banded = exercise.load is Equipment.BAND
        return vars(stage) | {
            "load": None if banded else stage.load or None,
            "band": BANDS.get(int(stage.load)) if banded else None,
            "name": exercise.name,
            "unit": exercise.unit,
            "each_side": exercise.each_side and not practice.side,
            "hold": practice.hold_in(stage),
            "position": exercise.position,
            "demands": sorted(practice.demands_in(stage)),
        }

    stages = [described(each) for each in practice.stages]
    return {name: value for name, value in stages[0].items() if name != "week"} | {
        "days": practice.days,
        "times_a_day": practice.times_a_day,
        "side": practice.side or None,
        "kind": practice.rung().kind,
        "ladder": practice.rung().ladder,
        "stages": stages,
    }
