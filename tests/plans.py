"""A fictitious patient who is assessed, given a plan and wears a device."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from unittest import mock

import numpy as np

from core.clinical.patient import Patient
from core.lifelog import clock
from core.lifelog.recording import Recording
from core.prescription.minutes_done import Ticks
from core.reports.handout import handout
from core.store import patients
from core.workflows import prescribing
from core.workflows.imports import save_recording
from core.workflows.patients import record_assessment
from core.workflows.snapshots import snapshot_of
from tests.helpers import UTC, answers, series
from tests.remembered import remembered_handout

ANN = Patient("F1", "UTC", "Ann Fictitious", sex="female")


def days_ago(days):
    return ANN.today() - timedelta(days)


def tell(clinic, days=0, patient="F1", **given):
    changes = {name: frozenset(v) if isinstance(v, set) else v for name, v in given.items()}
    with clinic.reading() as db:  # their day may not be Ann's
        today = patients.get(db, patient).today()
    record_assessment(clinic, patient, changes, min(days_ago(days), today))


def sign(clinic, days=0, edits=None, patient="F1", **given):
    tell(clinic, days, patient, **answers(**given))
    then = snapshot_of(clinic, patient, days_ago(days))
    suggestion = prescribing.suggestion_for(clinic, then)
    printing = mock.patch("core.reports.handout.handout", partial(remembered_handout, handout))
    with printing, clinic.changing() as change:
        return prescribing.save_signed(
            change, then, suggestion, replace(suggestion.draft, **edits or {}), "Pat Example"
        )


def both_parts(signed, week, days, **others):
    """A week's diary with the exercises, and any planned minutes, done on so many days."""
    minutes = signed.plan.weeks[week - 1].minutes
    return Ticks(move_days=days, minutes=((minutes,) * days or (0,)) if minutes else (), **others)


def wear(clinic, first, daily_minutes, pulse=102, cadence=80):
    """A day of heart rate and steps for each entry, with that many minutes of exercise."""
    rates, steps = np.full((len(daily_minutes), 1440), 70.0), np.zeros((len(daily_minutes), 1440))
    for day, minutes in enumerate(daily_minutes):
        rates[day, 600 : 600 + (minutes or 0)], steps[day, 600 : 600 + (minutes or 0)] = (
            pulse,
            cadence,
        )
        if minutes is None:
            rates[day] = np.nan
    start = clock.midnight(days_ago(first), UTC)
    with clinic.changing() as change:
        save_recording(
            change,
            ANN,
            Recording(
                "test",
                (series("heart_rate", start, rates.ravel()), series("steps", start, steps.ravel())),
            ),
            [],
        )
