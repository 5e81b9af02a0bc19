"""Commands that assess and prescribe. Workflows load when they are run."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli import session
from core.cli.session import PATH, as_of_option, clinic_option
from core.errors import UserError

if TYPE_CHECKING:
    from core.clinical.chart import Chart
    from core.models.risk.model import Risk
    from core.prescription.plan import Plan
    from core.prescription.suggestion import Suggestion

json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")


@click.command()
@clinic_option
@click.option("--patient", help="Assess this patient only. Default: all who are not archived.")
@as_of_option
@json_option
@click.option("--summary", type=PATH, help="With --patient: save the one-page clinical summary.")
def assess(
    patient: str | None, as_of: datetime | None, as_json: bool, summary: Path | None
) -> None:
    """Give each patient's risk class, with its explanation."""
    from core.clinical import misdated
    from core.clinical.bmi_pulse import bmi_pulse_class_of
    from core.clinical.decline import declines
    from core.clinical.falls import falls_risk
    from core.models.risk.explanation import chance
    from core.models.risk.model import Risk
    from core.workflows import printing
    from core.workflows import risk as risks
    from core.workflows.auditing import record_view
    from core.workflows.patients import list_patients

    if summary and not patient:
        raise UserError("--summary needs --patient.")
    clinic, day = session.signed_in(), as_of.date() if as_of else None
    if summary and patient:
        printing.save_document(clinic, printing.summary_document(clinic, patient, day), summary)
    ids = [patient] if patient else [p.patient_id for p in list_patients(clinic) if not p.archived]
    for patient_id in ids:
        found = risks.assess(clinic, patient_id, day)
        record_view(clinic, found.snapshot.patient.patient_id, "by command")
        reviewed, risk = found.snapshot, found.risk
        for reason in misdated.reasons(reviewed.chart):
            click.echo(f"Warning: {patient_id}: {reason.text}", err=True)
        result: dict[str, Any] = {
            "patient_id": reviewed.patient.patient_id,
            "as_of": str(reviewed.chart.as_of),
            "bmi_pulse_class": bmi_pulse_class_of(reviewed.chart),
            "falls_tier": falls_risk(reviewed.chart, reviewed.settings.limits).tier,
            "declined": [each.test for each in declines(reviewed.chart)],
        }
        if isinstance(risk, Risk):
            result["risk"] = _risk(risk) | {"needs_review": found.needs_review or None}
            words = f"{risk.risk_class}; five-year mortality {chance(risk)}"
        else:
            result |= {"risk": None, "risk_unavailable": risk.why}
            words = f"no risk class. {risk.why}"
        click.echo(json.dumps(result) if as_json else f"{result['patient_id']}: {words}")


def _risk(risk: "Risk") -> dict[str, Any]:
    return {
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
    }


@click.command()
@clinic_option
@click.option("--patient", required=True, help="The patient's ID.")
@json_option
@click.option("--pdf", type=PATH, help="Save the draft plan. Needs the decision “go”.")
@click.option("--letter", type=PATH, help="Save a letter to the doctor, and the patient's sheet.")
@click.option("--interim", type=PATH, help="Save the draft of the plan for the wait for clearance.")
def prescribe(
    patient: str, as_json: bool, pdf: Path | None, letter: Path | None, interim: Path | None
) -> None:
    """Screen a patient and draft their plan."""
    from core.workflows import printing
    from core.workflows.auditing import record_view
    from core.workflows.prescribing import suggestion_for
    from core.workflows.snapshots import snapshot_of

    clinic = session.signed_in()
    reviewed = snapshot_of(clinic, patient)
    record_view(clinic, reviewed.patient.patient_id, "by command")
    suggestion = suggestion_for(clinic, reviewed)
    result = _prescription(suggestion)
    click.echo(json.dumps(result) if as_json else _in_words(result))
    if letter:
        printing.save_document(clinic, printing.letter_document(reviewed), letter)
    waiting = suggestion.screening.interim
    if pdf and waiting:
        reasons = " ".join(reason.text for reason in suggestion.screening.reasons)
        raise UserError(f"There can be no full plan yet. {reasons} --interim saves a gentle one.")
    if interim and suggestion.draft and not waiting:
        raise UserError("This patient needs no interim plan. --pdf saves the full one.")
    if path := pdf or interim:
        printing.save_document(clinic, printing.draft_document(suggestion, reviewed.settings), path)


def _prescription(suggestion: "Suggestion") -> dict[str, Any]:
    from core.clinical.entries import ENTRY_FIELDS
    from core.prescription.plan import plan_from

    screening, chart = suggestion.screening, suggestion.chart
    drafted = plan_from(suggestion) if suggestion.draft else None
    plan, interim = (None, drafted) if screening.interim else (drafted, None)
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
        "step_goal": plan and plan.draft.step_goal,
        "basis": suggestion.basis if plan else (),
        "expected_gain_percent": plan and plan.expected_gain(),
        "model_version": suggestion.model_version,
        **_programme(plan, chart),
        "interim": interim
        and _programme(interim, chart)
        | {"expires_on": str(chart.as_of + timedelta(weeks=len(interim.weeks), days=-1))},
    }


def _programme(plan: "Plan | None", chart: "Chart") -> dict[str, Any]:
    from core.prescription.energy import weekly_kcal
    from core.prescription.exercises import library

    if plan is None:
        return {"aerobic_modes": [], "hr_cap": None, "exercises": [], "weeks": []}
    exercises = [(practice, library()[practice.exercise]) for practice in plan.draft.practices]
    return {
        "aerobic_modes": plan.draft.modes,
        "hr_cap": plan.heart_rate_cap,
        "exercises": [
            vars(practice)
            | {"kind": each.kind, "position": each.position, "demands": sorted(each.demands)}
            for practice, each in exercises
        ],
        "weeks": [
            {"week": week.number, "days": week.days, "minutes": week.minutes}
            | vars(week.target)
            | {"intensity": week.target.intensity.label, "weekly_kcal": kcal}
            for week, kcal in zip(plan.weeks, weekly_kcal(plan, chart), strict=True)
        ],
    }


def _in_words(result: dict[str, Any]) -> str:
    lines = [
        f"{result['patient_id']}: {result['decision']}",
        *result["reasons"],
        *result["cautions"],
    ]
    if interim := result["interim"]:
        lines.append(f"Interim plan, until {interim['expires_on']}:")
    for week in (interim or result)["weeks"]:
        line = "Week {week}: {days} days of {minutes} min, {intensity}, effort {rpe_low}-{rpe_high}"
        line += ", {hr_low}-{hr_high} bpm" if week["hr_low"] else ""
        line += ", about {weekly_kcal} kcal" if week["weekly_kcal"] else ""
        lines.append((line if week["minutes"] else "Week {week}: no aerobic part").format(**week))
    return "\n".join(lines)
