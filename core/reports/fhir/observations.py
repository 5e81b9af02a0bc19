"""Turns vital signs, tests, falls and a wearable's days into FHIR Observations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from core.clinical.chart import Chart
from core.clinical.decline import results
from core.clinical.fall_log import read_fall
from core.clinical.home_pressure import home_average
from core.lifelog.days import Day
from core.reports.fhir.elements import LOCAL, LOINC, Resource, concept, present, quantity, term

Keyed = tuple[str, Resource]  # a resource, after a name that is the same in every export


@dataclass(frozen=True)
class ObservationKind:
    """What is observed. Without a LOINC code, it is coded by its name in StrideRx."""

    words: str
    unit: str
    category: str
    loinc: tuple[str, ...] = ()
    profile: str = ""
    unable_at_zero: bool = False


def _vital(words: str, unit: str, profile: str, *loinc: str) -> ObservationKind:
    return ObservationKind(words, unit, "vital-signs", loinc, profile)


def _test(words: str, unit: str, *loinc: str) -> ObservationKind:
    return ObservationKind(words, unit, "exam", loinc, unable_at_zero=True)


# Each profile's code, unit and category is as its StructureDefinition in FHIR 4.0.1 fixes it.
# 59408-5 is the code that R4's own example for pulse oximetry gives beside 2708-6.
# 89555-7, 68516-4, 41950-7 and 40443-4 were read in HL7's Physical Activity guide.
# 64098-7, 89423-8 and 66247-8 were not read in LOINC itself, but several independent guides and
# libraries give each the same name. No code was confirmed for the other tests.
_ANSWERS = {
    "resting_hr": _vital("Seated pulse", "/min", "heartrate", "8867-4"),
    "weight_kg": _vital("Body weight", "kg", "bodyweight", "29463-7"),
    "height_cm": _vital("Body height", "cm", "bodyheight", "8302-2"),
    "bmi": _vital("Body mass index", "kg/m2", "bmi", "39156-5"),
    "spo2": _vital("Oxygen saturation by pulse oximetry", "%", "oxygensat", "59408-5", "2708-6"),
    "exercise_days": ObservationKind("Days of exercise a week", "d/wk", "activity", ("89555-7",)),
    "exercise_minutes": ObservationKind(
        "Minutes of exercise a day", "min/d", "activity", ("68516-4",)
    ),
    "walk_6min_m": _test("Six-minute walk distance", "m", "64098-7"),
    "up_and_go_s": _test("Timed Up and Go", "s", "89423-8"),
    "chair_stands": ObservationKind("Chair stands in 30 seconds", "{stands}", "exam", ("66247-8",)),
    "five_rises_s": _test("Time for five chair rises", "s"),
    "grip_kg": _test("Grip strength", "kg"),
    "feet_together_s": _test("Time standing with feet together", "s"),
    "semi_tandem_s": _test("Time standing in semi-tandem", "s"),
    "tandem_s": _test("Time standing in tandem", "s"),
    "one_leg_s": _test("Time standing on one leg", "s"),
    "falls_last_year": ObservationKind("Number of falls in the past year", "{falls}", "survey"),
}
_GAIT_SPEED = _test("Gait speed over four metres", "m/s")
_SPPB = ObservationKind("Short Physical Performance Battery, out of 12", "{score}", "exam")
# LOINC's 77592-4 and 77593-2 are the IPAQ questionnaire's minutes, so a device's are local.
_DAYS = {
    "steps": ObservationKind("Steps in 24 hours", "/d", "activity", ("41950-7",)),
    "moderate_minutes": ObservationKind(
        "Moderate activity in the day, from a wearable", "min", "activity"
    ),
    "vigorous_minutes": ObservationKind(
        "Vigorous activity in the day, from a wearable", "min", "activity"
    ),
    "resting_heart_rate": _vital(
        "Resting heart rate, from a wearable", "/min", "heartrate", "40443-4", "8867-4"
    ),
}
_PRESSURES = {"systolic": "8480-6", "diastolic": "8462-4"}
_POSTURES = {
    "": "Blood pressure",
    "lying_": "Blood pressure, lying",
    "standing_": "Blood pressure, standing",
}


def observations(chart: Chart, days: Sequence[Day]) -> Iterator[Keyed]:
    """Yields every dated result, and the valid days. Part of a day would read as an idle day."""
    series = [(name, kind, chart.series(name)) for name, kind in _ANSWERS.items()]
    series.append(("gait_speed", _GAIT_SPEED, results(chart, "walk_4m_s")))
    series.append(("sppb", _SPPB, results(chart, "sppb")))
    for name, kind in _DAYS.items():
        series.append((name, kind, {day.date: getattr(day, name) for day in days if day.valid}))
    for name, kind, values in series:
        for on, value in values.items():
            if value is not None:
                yield _observation(name, kind, on, _result(kind, value))
    yield from _blood_pressures(chart)
    yield from _home_average(chart)
    for line in sorted(chart.items("fall_log")):
        fall = read_fall(line)
        yield f"fall/{line}", in_words("fall", "Fall", fall.on, fall.in_words)


def in_words(name: str, title: str, on: date, words: str) -> Resource:
    """Returns an observation whose result is text."""
    return _observation(name, ObservationKind(title, "", "survey"), on, {"valueString": words})[1]


def _result(kind: ObservationKind, value: float) -> Resource:
    if kind.unable_at_zero and not value:  # 0 seconds would read as the quickest result of all
        return {"valueCodeableConcept": concept("Unable to do the test", LOCAL, "unable")}
    return quantity(value, kind.unit)


def _observation(name: str, kind: ObservationKind, on: date, result: Resource) -> Keyed:
    codes = kind.loinc or (name,)
    profile = f"http://hl7.org/fhir/StructureDefinition/{kind.profile}"
    about = {
        "resourceType": "Observation",
        "meta": kind.profile and {"profile": [profile]},
        "status": "final",
        "category": [term("observation-category", kind.category)],
        "code": concept(kind.words, LOINC if kind.loinc else LOCAL, *codes),
        "effectiveDateTime": str(on),
    }
    return f"{codes[0]}/{on}", present(about) | result


def _home_average(chart: Chart) -> Iterator[Keyed]:
    """Its codes are local, so that no other system takes it for a reading in the clinic."""
    if mean := home_average(chart.home.pressures):
        parts = [
            {"code": concept(f"Mean {name}", LOCAL, f"home_{name}")}
            | quantity(getattr(mean, name), "mm[Hg]")
            for name in _PRESSURES
        ]
        kind = ObservationKind("Average blood pressure at home", "", "survey")
        key, found = _observation("home_pressure", kind, mean.last, {"component": parts})
        del found["effectiveDateTime"]
        yield key, found | {"effectivePeriod": {"start": str(mean.first), "end": str(mean.last)}}


def _blood_pressures(chart: Chart) -> Iterator[Keyed]:
    """The profile requires both components, so one that was not recorded says so."""
    absent = {"dataAbsentReason": term("data-absent-reason", "unknown")}
    for posture, words in _POSTURES.items():
        taken = {name: chart.series(posture + name) for name in _PRESSURES}
        for on in sorted(set().union(*taken.values())):
            parts = [
                {"code": concept(name.capitalize(), LOINC, code)}
                | (quantity(taken[name][on], "mm[Hg]") if on in taken[name] else absent)
                for name, code in _PRESSURES.items()
            ]
            kind = _vital(words, "", "bp", "85354-9")
            key, panel = _observation("", kind, on, {"component": parts})
            yield posture + key, panel
