"""Reads what the service's results need, for every patient at once."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from sqlite_utils import Database

from core.clinical.chart import Observation
from core.clinical.notes import Discharge, DischargeReason
from core.cohort.programmes import PlanDates
from core.store import classifications
from core.store.patients import stored_answer


def answers(db: Database, fields: Sequence[str]) -> dict[str, list[Observation]]:
    """Returns the answers to some questions, by patient, in the order that they were recorded."""
    meanings = {name: frozenset(json.loads(keys)) for name, keys in classifications.everything(db)}
    rows = db.execute(
        """SELECT p.patient_id, field, answer, measured_on
        FROM observations JOIN patients p USING (patient_id)
        WHERE study IS NULL AND field IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [json.dumps(fields)],
    )
    found = defaultdict(list)
    for patient_id, field, text, on in rows:
        answer, meant = stored_answer(field, json.loads(text)), {}
        if field == "conditions":
            meant = meanings
        found[patient_id].append(Observation(field, answer, date.fromisoformat(on), meant))
    return found


def plan_dates(db: Database) -> dict[str, list[PlanDates]]:
    """Returns when each signed plan starts and ends, by patient."""
    rows = db.execute(
        """SELECT p.patient_id, id, signed_on, json_array_length(plan, '$.weeks'),
            json_extract(plan, '$.interim'),
            (SELECT min(measured_on) FROM observations o WHERE o.patient_id = s.patient_id
                AND (measured_on > signed_on OR recorded_at > signed_at))
        FROM prescriptions s JOIN patients p USING (patient_id)"""
    )
    found = defaultdict(list)
    for patient_id, number, signed_on, weeks, interim, next_answer in rows:
        start = date.fromisoformat(signed_on)
        end = start + timedelta(weeks=weeks)
        reassessed = next_answer is not None and next_answer < str(end)
        found[patient_id].append(PlanDates(number, start, end, bool(interim), reassessed))
    return found


def discharges(db: Database) -> dict[str, list[Discharge]]:
    """Returns the discharges by patient, oldest first."""
    rows = db.execute(
        """SELECT p.patient_id, discharged_on, discharged_by, reason
        FROM discharges JOIN patients p USING (patient_id) ORDER BY discharged_on, id"""
    )
    found = defaultdict(list)
    for patient_id, on, by, why in rows:
        found[patient_id].append(Discharge(date.fromisoformat(on), by, DischargeReason(why)))
    return found


def seen(db: Database, first: date, last: date) -> set[str]:
    """Returns the IDs of those who were assessed, were given a plan or came to a class.

    News of a death or a fall can come by telephone, so it is no visit.
    """
    query = """SELECT patient_id FROM patients WHERE patient_id IN (
        SELECT patient_id FROM observations WHERE measured_on BETWEEN :first AND :last
            AND field NOT IN ('died_on', 'alive_on', 'fall_log')
        UNION SELECT patient_id FROM prescriptions WHERE signed_on BETWEEN :first AND :last
        UNION SELECT patient_id FROM attendance WHERE present AND held_on BETWEEN :first AND :last)
    """
    return {row[0] for row in db.execute(query, {"first": str(first), "last": str(last)})}


def on_register(db: Database, class_name: str, first: date, last: date) -> set[str]:
    """Returns the IDs of those on a class's registers, whether or not they have left it since."""
    query = """SELECT p.patient_id FROM attendance JOIN patients p USING (patient_id)
        WHERE class_name = ? AND held_on BETWEEN ? AND ?"""
    return {row[0] for row in db.execute(query, [class_name, str(first), str(last)])}
