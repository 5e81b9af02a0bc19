"""Workouts and home readings that a fictitious patient brings."""

from core.lifelog import clock
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import Recording
from core.lifelog.workouts import Workout
from core.workflows.imports import save_recording
from tests.helpers import UTC
from tests.plans import ANN, days_ago


def minute_of(days, hour):
    return clock.midnight(days_ago(days), UTC) + round(60 * hour)


def workout(days, minutes, activity="walking", hour=10, **figures):
    return Workout(minute_of(days, hour), minutes, activity, **figures)


def pressure(days, systolic, diastolic, hour=8, **others):
    return HomeReading(60 * minute_of(days, hour), systolic, diastolic, **others)


def week_of(systolic, diastolic, last=1, days=7):
    """Two readings, morning and evening."""
    return [
        pressure(last + day, systolic, diastolic, hour)
        for day in range(days)
        for hour in (8, 8.05, 20, 20.05)
    ]


def weights(*kgs, last=0, hour=7):
    """One a day, ending so many days ago."""
    return [
        HomeReading(60 * minute_of(last + day, hour), weight_kg=kg)
        for day, kg in enumerate(reversed(kgs))
    ]


def bring(clinic, events, patient=ANN):
    recording = Recording(
        "test",
        workouts=tuple(each for each in events if isinstance(each, Workout)),
        readings=tuple(each for each in events if isinstance(each, HomeReading)),
    )
    with clinic.changing() as change:
        save_recording(change, patient, recording, [])
