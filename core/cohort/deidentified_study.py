"""De-identifies a study, for a researcher who is not a clinician and for an export."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.cohort.deidentify import OLDEST_SHOWN, Pseudonym
from core.cohort.disclosure import is_age, names_a_date, why_withheld
from core.cohort.study import Participant, Period, Study, Values
from core.cohort.variables import Value
from core.cohort.windows import Schedule, Window
from core.lifelog.time_text import iso_times

_LONGEST_AGO = timedelta(365.25 * OLDEST_SHOWN)


def deidentified(study: Study, pseudonyms: Mapping[str, Pseudonym]) -> Study:
    """Returns the study under pseudonyms and in their order, with each person's dates shifted, and
    with no names, free text or ages over 90."""
    withheld, ages = set(), set()
    for name, each in study.variables.items():
        given = (p for p in study.participants if each.own)
        cells = [(p, visit[name]) for p in given for visit in p.visits.values() if name in visit]
        known = ((value, p.member.measures.get("age")) for p, value in cells)
        if why_withheld(each, [(p.patient_id, value) for p, value in cells]):
            withheld.add(name)
        elif is_age(name, [(n, age) for n, age in known if age and isinstance(n, float)]):
            ages.add(name)
    study, schedule = without(study, withheld), Schedule(study.windows)
    people = (_person(p, pseudonyms[p.patient_id], ages, schedule) for p in study.participants)
    order = [("patient_id", "ascending"), ("date", "ascending")]
    return replace(
        study,
        windows=deidentified_windows(schedule, pseudonyms),
        participants=sorted(people, key=lambda each: each.patient_id),
        days=deidentified_rows(study.days, pseudonyms).sort_by(order),
        notes=(),
    )


def without(study: Study, names: Collection[str]) -> Study:
    """Returns the study without these variables."""

    def values(given: Values) -> Values:
        return {name: each for name, each in given.items() if name not in names}

    def person(each: Participant) -> Participant:
        overall, *periods = (
            replace(period, values=values(period.values))
            for period in (each.overall, *each.periods)
        )
        visits = {day: values(given) for day, given in each.visits.items()}
        return replace(each, visits=visits, overall=overall, periods=periods)

    own = {name: each for name, each in study.own_variables.items() if name not in names}
    return replace(study, own_variables=own, participants=[*map(person, study.participants)])


def with_undated_names(study: Study) -> Study:
    """Returns the study with its windows numbered, if any is named after a date."""
    names = Schedule(study.windows).names
    if not any(map(names_a_date, names)):
        return study
    new = {name: f"window {number}" for number, name in enumerate(names, 1)}

    def period(each: Period) -> Period:
        return replace(each, span=each.span._replace(window=new[each.span.window]))

    return replace(
        study,
        windows=[replace(each, name=new[each.name]) for each in study.windows],
        participants=[replace(p, periods=[*map(period, p.periods)]) for p in study.participants],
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
    person: Participant, pseudonym: Pseudonym, ages: set[str], schedule: Schedule
) -> Participant:
    # An earlier date can only be a birth's, under a heading that does not say so.
    earliest = date.fromisoformat(person.member.as_of) - _LONGEST_AGO

    def shifted(day: date | None) -> date | None:
        return day and day + pseudonym.shift

    def value(name: str, given: Value) -> Value:
        if isinstance(given, float) and name in ages:
            return min(given, float(OLDEST_SHOWN))
        return max(given, earliest) + pseudonym.shift if isinstance(given, date) else given

    def values(given: Values) -> Values:
        return {name: value(name, each) for name, each in given.items()}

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
        person.stray_visits,
    )


def deidentified_rows(rows: pa.Table, pseudonyms: Mapping[str, Pseudonym]) -> pa.Table:
    """Returns rows of days, epochs or minutes under pseudonyms, and shifted.

    Each person's times must have one UTC offset. It is left out, as it shows the zone and season.
    """
    whose = pc.index_in(rows["patient_id"], pa.array([*pseudonyms], pa.string())).to_numpy()
    names = pa.array([each.pseudonym for each in pseudonyms.values()], pa.string())
    shifts = np.array([each.shift.days for each in pseudonyms.values()], "timedelta64[D]")
    when = _wall_clock(rows) + shifts[whose]
    column = pa.array(when) if when.dtype == "datetime64[D]" else iso_times(when)
    return rows.set_column(0, "patient_id", names.take(whose)).set_column(
        1, rows.field(1), column.cast(rows.field(1).type)
    )


def with_study_day(rows: pa.Table, first: date) -> pa.Table:
    """Returns one person's days, epochs or minutes with a count in which `first` is 1."""
    since = _wall_clock(rows).astype("datetime64[D]") - np.datetime64(first)
    return rows.append_column("study_day", pa.array(since.astype(np.int64) + 1))


def _wall_clock(rows: pa.Table) -> np.ndarray:
    when = rows.column(1)
    if when.type == pa.string():
        when = pc.utf8_slice_codeunits(when, 0, 19).cast(pa.timestamp("s"))
    return np.asarray(when.to_numpy())
