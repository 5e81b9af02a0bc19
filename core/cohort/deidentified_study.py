"""A study as a researcher who is not a clinician may see it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.cohort.deidentify import OLDEST_SHOWN, Pseudonym
from core.cohort.study import Participant, Period, Study, Values
from core.cohort.variables import Value, VariableKind
from core.cohort.windows import Schedule, Window


def deidentified(study: Study, pseudonyms: Mapping[str, Pseudonym]) -> Study:
    """Returns the study under pseudonyms and in their order, with each person's dates shifted, and
    with no names or free text."""
    shown = {name for name, each in study.variables.items() if each.kind is not VariableKind.TEXT}
    schedule = Schedule(study.windows)
    people = (_person(p, pseudonyms[p.patient_id], shown, schedule) for p in study.participants)
    return replace(
        study,
        windows=deidentified_windows(schedule, pseudonyms),
        own_variables={name: each for name, each in study.own_variables.items() if name in shown},
        participants=sorted(people, key=lambda each: each.patient_id),
        days=_days(study.days, pseudonyms),
        notes=(),
    )


def deidentified_windows(schedule: Schedule, pseudonyms: Mapping[str, Pseudonym]) -> list[Window]:
    """Returns the windows, with each person's own under their pseudonym and shifted."""
    shown = [
        moved(each, own.pseudonym, own.shift) if (own := pseudonyms.get(e)) else each
        for each in schedule.windows
        if (e := each.patient_id or "") in pseudonyms or not e
    ]
    return sorted(shown, key=lambda w: (schedule.names.index(w.name), w.patient_id or ""))


def moved(window: Window, patient_id: str, shift: timedelta) -> Window:
    """Returns a person's own window under another ID, with its dates, if it has any, shifted."""
    start, end = (e + shift if isinstance(e, date) else e for e in (window.start, window.end))
    return Window(window.name, start, end, patient_id)


def _person(
    person: Participant, pseudonym: Pseudonym, shown: set[str], schedule: Schedule
) -> Participant:
    def shifted(day: date | None) -> date | None:
        return day and day + pseudonym.shift

    def value(name: str, given: Value) -> Value:
        if isinstance(given, float) and "age" in name.split("_"):
            return min(given, float(OLDEST_SHOWN))
        return given + pseudonym.shift if isinstance(given, date) else given

    def values(given: Values) -> Values:
        return {name: value(name, each) for name, each in given.items() if name in shown}

    def period(each: Period, window: Window | None) -> Period:
        # Everyone's dates are no secret, so shifting them would give the shift away.
        known = window and not window.patient_id and isinstance(window.start, date)
        start, end = (None if known else shifted(day) for day in (each.span.start, each.span.end))
        span = each.span._replace(start=start, end=end)
        return replace(each, span=span, values=values(each.values))

    return Participant(
        pseudonym.applied_to(person.member),
        shifted(person.baseline_on),
        {shifted(day): values(given) for day, given in person.visits.items()},
        period(person.overall, None),
        list(map(period, person.periods, schedule.of(person.patient_id))),
    )


def _days(days: pa.Table, pseudonyms: Mapping[str, Pseudonym]) -> pa.Table:
    whose = pc.index_in(days["patient_id"], pa.array([*pseudonyms], pa.string())).to_numpy()
    names = pa.array([each.pseudonym for each in pseudonyms.values()], pa.string())
    shifts = np.array([each.shift.days for each in pseudonyms.values()], "timedelta64[D]")
    dates = pa.array(days["date"].to_numpy() + shifts[whose], pa.date32())
    return (
        days.set_column(0, "patient_id", names.take(whose))
        .set_column(1, "date", dates)
        .sort_by([("patient_id", "ascending"), ("date", "ascending")])
    )
