"""Signed plans, their follow-up, and templates."""

import json
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from sqlite_utils import Database

from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.prescription.draft import Draft
from core.prescription.exercise_review import Done, ExerciseReport, Felt, Reports
from core.prescription.minutes_done import Ticks
from core.prescription.plan import Plan
from core.prescription.signed import SignedPlan
from core.store.clinic import Change
from core.store.patients import plain, stored_answer
from core.store.plan_json import draft_from_json, plan_from_json, to_json


def add(
    change: Change,
    chart: Chart,
    prescriber: str,
    plan: Plan,
    context: dict[str, Any],
    pdfs: tuple[bytes, bytes],
) -> SignedPlan:
    """Saves a signed plan. `pdfs` are the handout as signed, and the same marked as not current."""
    inputs = {"patient": asdict(chart.patient), "answers": chart.answers, "dates": chart.dates}
    number = change.db.execute(
        "INSERT INTO prescriptions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(chart.patient.patient_id, str(chart.as_of), change.at, change.user, prescriber),
            *(to_json(plan), json.dumps(inputs | context, default=plain), *pdfs),
        ],
    ).lastrowid
    return _signed(int(number or 0), change.at, prescriber, plan, chart, context)


def of_patient(db: Database, patient: Patient) -> list[SignedPlan]:
    """Returns a patient's signed plans, oldest first."""
    rows = db.execute(
        "SELECT id, signed_on, signed_at, prescriber, plan, inputs FROM prescriptions "
        "WHERE patient_id = ? ORDER BY id",
        [patient.patient_id],
    )
    found = []
    for number, signed_on, at, prescriber, plan, inputs in rows:
        chart = _chart(patient, context := json.loads(inputs), date.fromisoformat(signed_on))
        found.append(_signed(number, at, prescriber, plan_from_json(plan), chart, context))
    return found


def _signed(
    number: int, at: str, prescriber: str, plan: Plan, chart: Chart, context: dict[str, Any]
) -> SignedPlan:
    when = datetime.fromisoformat(at).astimezone(chart.patient.zone)
    minute = int(when.timestamp()) // 60 if when.date() == chart.as_of else 0
    before = frozenset(context.get("diary_before", ()))
    return SignedPlan(number, chart.as_of, prescriber, plan, chart, minute, before)


def patients_with_plans(db: Database) -> list[str]:
    """Returns the IDs of those who have a signed plan."""
    return [row[0] for row in db.execute("SELECT DISTINCT patient_id FROM prescriptions")]


def pdf(db: Database, number: int, current: bool) -> bytes:
    """Returns a plan's handout as it was signed, or marked as not current."""
    column = "pdf" if current else "pdf_not_current"
    return db.execute(f"SELECT {column} FROM prescriptions WHERE id = ?", [number]).fetchone()[0]


def last_prescriber(db: Database, user: str) -> str:
    """Returns the name under which a user last signed."""
    row = db.execute(
        "SELECT prescriber FROM prescriptions WHERE signed_by = ? ORDER BY id DESC LIMIT 1", [user]
    ).fetchone()
    return row[0] if row else ""


def tick_diary(db: Database, number: int) -> dict[int, Ticks]:
    """Returns a plan's tick diary, by week."""
    rows = db.query(
        "SELECT week, move_days, minutes, effort, pain, session_days FROM tick_diary "
        "WHERE prescription_id = ?",
        [number],
    )
    found = {}
    for row in rows:
        week, minutes = row.pop("week"), json.loads(row.pop("minutes") or "[]")
        found[week] = Ticks(minutes=tuple(minutes), **row)
    return found


def save_ticks(change: Change, number: int, week: int, ticks: Ticks | None) -> None:
    """Saves one week of a tick diary. None removes it."""
    change.db.execute(
        "DELETE FROM tick_diary WHERE prescription_id = ? AND week = ?", [number, week]
    )
    if ticks:
        minutes = json.dumps(ticks.minutes) if ticks.minutes else None
        change.db.execute(
            "INSERT INTO tick_diary VALUES (?, ?, ?, ?, ?, ?, ?)",
            [number, week, ticks.effort, ticks.pain, ticks.move_days, ticks.session_days, minutes],
        )


def exercise_reports(db: Database, number: int) -> dict[int, ExerciseReport]:
    """Returns how each of a plan's exercises went, by its place in the plan."""
    rows = db.execute(
        "SELECT place, reported_on, week, done, felt, pain, lasting FROM exercise_reports "
        "WHERE prescription_id = ?",
        [number],
    )
    return {
        at: ExerciseReport(
            date.fromisoformat(on), week, Done(done), Felt(felt), pain, bool(lasting)
        )
        for at, on, week, done, felt, pain, lasting in rows
    }


def save_exercise_reports(change: Change, number: int, reports: Reports) -> None:
    """Replaces a plan's follow-up by exercise."""
    change.db.execute("DELETE FROM exercise_reports WHERE prescription_id = ?", [number])
    for at, each in reports.items():
        change.db.execute(
            "INSERT INTO exercise_reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                number,
                at,
                str(each.on),
                each.week,
                each.done.value,
                each.felt.value,
                each.pain,
                each.lasting,
            ],
        )


def templates(db: Database) -> dict[str, Draft]:
    """Returns the clinic's templates, by name."""
    rows = db.execute("SELECT name, draft FROM templates ORDER BY name")
    return {name: draft_from_json(draft) for name, draft in rows}


def save_template(change: Change, name: str, draft: Draft | None) -> None:
    """Saves a template. None removes it."""
    change.db.execute("DELETE FROM templates WHERE name = ?", [name])
    if draft:
        change.db.execute("INSERT INTO templates VALUES (?, ?)", [name, to_json(draft)])


def _chart(patient: Patient, inputs: dict[str, Any], signed_on: date) -> Chart:
    seen = [
        Observation(name, stored_answer(name, answer), date.fromisoformat(inputs["dates"][name]))
        for name, answer in inputs["answers"].items()
    ]
    return chart_on(patient, seen, signed_on)
