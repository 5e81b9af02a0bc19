"""Everything that can be recorded about a patient. Forms, tables and exports follow this list.

A range here is what a living person can have, to catch slips. Clinical limits are elsewhere.
"""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto

from core.clinical import vocabulary
from core.errors import FieldError
from core.spelling import long_date

Answer = float | bool | str | date | frozenset[str]
LONGEST_TEXT = 200
_FASTEST = {"walk_4m_s": 1.5, "five_rises_s": 3}


class Kind(Enum):
    NUMBER = auto()
    COUNT = auto()
    YES_NO = auto()
    CHOICE = auto()
    LIST = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Unit:
    name: str
    in_metric: float = 1.0


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind
    low: float = 0
    high: float = 0
    unit: str = ""
    us_unit: Unit | None = None
    options: dict[str, str] = field(default_factory=dict)
    each_visit: bool = False  # asked afresh, so a form never carries the last answer forward

    def shown_in(self, us_units: bool) -> Unit:
        return self.us_unit if us_units and self.us_unit else Unit(self.unit)

    def check(self, answer: Answer, today: date, us_units: bool = False) -> None:
        if isinstance(answer, date) and not date(1900, 1, 1) <= answer <= today:
            raise FieldError(self.name, f"{self.label} must be between 1900 and today.")
        if isinstance(answer, str) and len(answer) > LONGEST_TEXT:
            raise FieldError(self.name, f"{self.label} may have up to {LONGEST_TEXT} characters.")
        if isinstance(answer, int | float) and 0 < answer < _FASTEST.get(self.name, 0):
            raise FieldError(
                self.name, f"{self.label} cannot be that quick. Enter seconds, or 0 if unable."
            )
        if self.options:
            given = answer if isinstance(answer, frozenset) else {answer}
            if unknown := sorted(map(str, given - set(self.options))):
                allowed = ", ".join(self.options)
                raise FieldError(
                    self.name, f"{self.label}: “{unknown[0]}” is not one of {allowed}."
                )
        if self.kind in (Kind.NUMBER, Kind.COUNT):
            assert isinstance(answer, int | float)
            if not self.low <= answer <= self.high:
                unit = self.shown_in(us_units)
                low, high = (round(end / unit.in_metric, 1) for end in (self.low, self.high))
                allowed = f"{low:g} and {high:g} {unit.name}".strip()
                raise FieldError(self.name, f"{self.label} must be between {allowed}.")
            if self.kind is Kind.COUNT and answer != int(answer):
                raise FieldError(self.name, f"{self.label} must be a whole number.")

    def describe(self, answer: Answer, us_units: bool = False) -> str:
        if isinstance(answer, bool):
            return "yes" if answer else "no"
        if isinstance(answer, frozenset):
            return vocabulary.labels(answer, self.options) or "none"
        if isinstance(answer, date):
            return long_date(answer)
        if isinstance(answer, str):
            return self.options[answer].lower() if self.options else answer
        unit = self.shown_in(us_units)
        return f"{round(answer / unit.in_metric, 1):g} {unit.name}".strip()


INCH, POUND, FOOT = Unit("in", 2.54), Unit("lb", 0.45359237), Unit("ft", 0.3048)
MG_DL = Unit("mg/dL", 1 / 18)
SEXES = {"female": "Female", "male": "Male"}
SMOKING = {"never": "Never", "former": "Former", "current": "Current"}
CLEARED_FOR = {"light": "Light", "moderate": "Moderate", "vigorous": "Vigorous"}


def _measured(
    name: str, label: str, low: float, high: float, unit: str, us_unit: Unit | None = None
) -> Field:
    return Field(name, label, Kind.NUMBER, low, high, unit, us_unit, each_visit=True)


FIELDS = {
    each.name: each
    for each in (
        Field("age", "Age", Kind.NUMBER, 0, 120, "years"),
        Field("height_cm", "Height", Kind.NUMBER, 50, 250, "cm", INCH),
        _measured("weight_kg", "Weight", 10, 400, "kg", POUND),
        _measured("bmi", "BMI", 10, 130, "kg/m²"),
        _measured("resting_hr", "Seated pulse", 25, 250, "bpm"),
        _measured("systolic", "Systolic pressure", 50, 300, "mmHg"),
        _measured("diastolic", "Diastolic pressure", 20, 200, "mmHg"),
        _measured("spo2", "Oxygen saturation", 50, 100, "%"),
        _measured("glucose_mmol_l", "Glucose", 1, 50, "mmol/L", MG_DL),
        Field("smoking", "Smoking", Kind.CHOICE, options=SMOKING),
        Field("drinks_alcohol", "Drinks alcohol", Kind.YES_NO),
        Field("regular_exerciser", "Regular exerciser", Kind.YES_NO),
        Field("exercise_days", "Exercise days", Kind.COUNT, 0, 7, "a week"),
        Field("exercise_minutes", "Exercise time", Kind.NUMBER, 0, 720, "min a day"),
        Field("walking_aid", "Walking aid", Kind.YES_NO),
        Field("mobility_problem", "Mobility problem", Kind.YES_NO),
        Field("falls_last_year", "Falls in the past year", Kind.COUNT, 0, 365),
        Field("fall_injury", "Hurt in a fall", Kind.YES_NO),
        Field("likes", "Exercise they like", Kind.LIST, options=vocabulary.MODES),
        Field("conditions", "Conditions", Kind.LIST, options=vocabulary.CONDITIONS),
        Field("medications", "Medicines", Kind.LIST, options=vocabulary.MEDICATIONS),
        Field("symptoms", "Symptoms", Kind.LIST, options=vocabulary.SYMPTOMS, each_visit=True),
        Field(
            "contraindications",
            "Contraindications",
            Kind.LIST,
            options=vocabulary.CONTRAINDICATIONS,
            each_visit=True,
        ),
        Field("cardiac_event_date", "Last cardiac event", Kind.DATE),
        Field("clearance_date", "Clearance date", Kind.DATE),
        Field("clearance_by", "Given by", Kind.TEXT),
        Field("clearance_hr", "Pulse limit", Kind.NUMBER, 60, 220, "bpm"),
        Field("clearance_limits", "Other limits", Kind.TEXT),
        Field("clearance_intensity", "Cleared for", Kind.CHOICE, options=CLEARED_FOR),
        Field(
            "cleared_symptoms",
            "Stable symptoms that the clearance covers",
            Kind.LIST,
            options=vocabulary.SYMPTOMS,
        ),
        _measured("measured_peak_hr", "Measured peak heart rate", 50, 240, "bpm"),
        Field("angina_hr", "Angina starts at", Kind.NUMBER, 40, 240, "bpm"),
        Field("defibrillator_hr", "Defibrillator threshold", Kind.NUMBER, 80, 300, "bpm"),
        _measured("walk_6min_m", "Six-minute walk", 0, 1200, "m", FOOT),
        _measured("vo2max", "Measured VO2max", 4, 95, "mL/kg/min"),
        Field("chair_stands", "Chair stands", Kind.COUNT, 0, 60, "in 30 s", each_visit=True),
        _measured("up_and_go_s", "Timed Up and Go", 3, 240, "s"),
        # In these two, 0 means that the patient was unable to.
        _measured("walk_4m_s", "Four-metre walk", 0, 120, "s"),
        _measured("five_rises_s", "Five chair rises", 0, 180, "s"),
        _measured("feet_together_s", "Feet together", 0, 60, "s"),
        _measured("semi_tandem_s", "Semi-tandem", 0, 60, "s"),
        _measured("tandem_s", "Tandem", 0, 60, "s"),
        _measured("one_leg_s", "One leg", 0, 60, "s"),
        # Outcomes, for training a risk model on one's own cohort.
        Field("died_on", "Date of death", Kind.DATE),
        Field("alive_on", "Last known alive", Kind.DATE),
    )
}
