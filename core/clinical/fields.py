"""Everything that can be recorded about a patient. Forms, tables and exports follow this list.

A range here is what a living person can have, to catch slips. Clinical limits are elsewhere.
"""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto

from core.clinical import vocabulary
from core.clinical.entries import label_of
from core.clinical.fall_log import read_fall
from core.clinical.rough_dates import as_known
from core.errors import FieldError

Answer = float | bool | str | date | frozenset[str]
LONGEST_TEXT, LONGEST_ENTRY, MOST_ENTRIES = 200, 2000, 500
# In these tests 0 means that the patient was unable to. Each has its quickest possible result.
UNABLE_AT_ZERO = {
    "walk_4m_s": 1.5,
    "five_rises_s": 3,
    "up_and_go_s": 3,
    **dict.fromkeys(("chair_stands", "walk_6min_m", "feet_together_s", "semi_tandem_s"), 0),
    **dict.fromkeys(("tandem_s", "one_leg_s"), 0),
}


class AnswerKind(Enum):
    NUMBER = auto()
    COUNT = auto()
    YES_NO = auto()
    CHOICE = auto()
    LIST = auto()
    ENTRIES = auto()  # conditions or medicines, in any words
    FALLS = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Unit:
    name: str
    in_metric: float = 1.0  # one of it, in the unit in which the answer is stored


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: AnswerKind
    low: float = 0
    high: float = 0
    unit: str = ""
    us_unit: Unit | None = None
    options: dict[str, str] = field(default_factory=dict)
    each_visit: bool = False  # asked afresh, so a form never carries the last answer forward
    si_unit: Unit | None = None  # of a laboratory result, which is stored in its US unit

    @property
    def other_unit(self) -> Unit | None:
        """The unit that a clinic may use in place of the stored one."""
        return self.us_unit or self.si_unit

    def shown_in(self, us_units: bool) -> Unit:
        """Returns the unit in which the clinic sees this answer."""
        return (self.us_unit if us_units else self.si_unit) or Unit(self.unit)

    def range_in(self, us_units: bool) -> str:
        """Returns the lowest and highest possible numbers, as in "1 and 50 mmol/L"."""
        unit = self.shown_in(us_units)
        low, high = (round(end / unit.in_metric, 1) for end in (self.low, self.high))
        return f"{low:g} and {high:g} {unit.name}".strip()

    def check(self, answer: Answer, today: date, us_units: bool = False) -> None:
        """Refuses an answer that no living person could have."""
        if isinstance(answer, date) and not date(1900, 1, 1) <= answer <= today:
            raise FieldError(self.name, f"{self.label} must be between 1900 and today.")
        if isinstance(answer, str) and len(answer) > LONGEST_TEXT:
            raise FieldError(self.name, f"{self.label} may have up to {LONGEST_TEXT} characters.")
        if isinstance(answer, int | float) and 0 < answer < UNABLE_AT_ZERO.get(self.name, 0):
            raise FieldError(
                self.name, f"{self.label} cannot be that quick. Enter seconds, or 0 if unable."
            )
        if isinstance(answer, frozenset) and not self.options:
            self._check_entries(answer, today)
        if self.options:
            given = answer if isinstance(answer, frozenset) else {answer}
            if unknown := sorted(map(str, given - set(self.options))):
                allowed = ", ".join(self.options)
                raise FieldError(
                    self.name, f"{self.label}: “{unknown[0]}” is not one of {allowed}."
                )
        if self.kind in (AnswerKind.NUMBER, AnswerKind.COUNT):
            assert isinstance(answer, int | float)
            if not self.low <= answer <= self.high:
                allowed = self.range_in(us_units)
                if self.si_unit:  # a table's column may be in either, whatever the clinic uses
                    allowed += f" ({self.range_in(not us_units)})"
                raise FieldError(self.name, f"{self.label} must be between {allowed}.")
            if self.kind is AnswerKind.COUNT and answer != int(answer):
                raise FieldError(self.name, f"{self.label} must be a whole number.")

    def _check_entries(self, entries: frozenset[str], today: date) -> None:
        if len(entries) > MOST_ENTRIES or any(len(each) > LONGEST_ENTRY for each in entries):
            raise FieldError(
                self.name,
                f"{self.label} may have up to {MOST_ENTRIES} entries, each of up to "
                f"{LONGEST_ENTRY:,} characters.",
            )
        falls = map(read_fall, entries) if self.kind is AnswerKind.FALLS else ()
        if not all(date(1900, 1, 1) <= fall.on <= today for fall in falls):
            raise FieldError(self.name, "The date of a fall must be between 1900 and today.")

    def describe(self, answer: Answer, us_units: bool = False) -> str:
        """Returns an answer in words, with its unit."""
        if isinstance(answer, bool):
            return "yes" if answer else "no"
        if isinstance(answer, frozenset) and self.kind is AnswerKind.ENTRIES:
            named = (label_of(self.name, each) for each in answer)
            return "; ".join(sorted(named, key=str.casefold)) or "none"
        if isinstance(answer, frozenset) and self.kind is AnswerKind.FALLS:
            return "; ".join(read_fall(each).in_words for each in sorted(answer)) or "none"
        if isinstance(answer, frozenset):
            return vocabulary.labels(answer, self.options) or "none"
        if isinstance(answer, date):
            return as_known(answer)
        if isinstance(answer, str):
            return self.options[answer].lower() if self.options else answer
        if answer == 0 and UNABLE_AT_ZERO.get(self.name):
            return "unable"
        unit = self.shown_in(us_units)
        return f"{round(answer / unit.in_metric, 1):g} {unit.name}".strip()

    def describe_for_any_clinic(self, answer: Answer) -> str:
        """Returns an answer in words, with a laboratory result in both of its units."""
        words = self.describe(answer)
        return f"{words} ({self.describe(answer, us_units=True)})" if self.si_unit else words


INCH, POUND, FOOT = Unit("in", 2.54), Unit("lb", 0.45359237), Unit("ft", 0.3048)
MG_DL = Unit("mg/dL", 1 / 18)
G_L = Unit("g/L", 0.1)
MG_MMOL = Unit("mg/mmol", 8.84)  # creatinine weighs 113.12 g/mol, so a gram is 8.84 mmol
SEXES = {"female": "Female", "male": "Male"}
SMOKING = {"never": "Never", "former": "Former", "current": "Current"}
SELF_RATED_HEALTH = {
    "excellent": "Excellent",
    "very_good": "Very good",
    "good": "Good",
    "fair": "Fair",
    "poor": "Poor",
}
NOT_CLEARED = "not_cleared"
CLEARED_FOR = {
    NOT_CLEARED: "Not cleared",
    "light": "Light",
    "moderate": "Moderate",
    "vigorous": "Vigorous",
}


def is_unable(text: str) -> bool:
    """Returns whether a test's result was written as a word that means 0."""
    return text.strip().lower() in ("unable", "unable to do", "cannot", "not able")


def _measured(
    name: str, label: str, low: float, high: float, unit: str, us_unit: Unit | None = None
) -> Field:
    return Field(name, label, AnswerKind.NUMBER, low, high, unit, us_unit, each_visit=True)


def _laboratory(name: str, label: str, low: float, high: float, unit: str, si_unit: Unit) -> Field:
    return Field(name, label, AnswerKind.NUMBER, low, high, unit, each_visit=True, si_unit=si_unit)


def _choice(name: str, label: str, options: dict[str, str]) -> Field:
    return Field(name, label, AnswerKind.CHOICE, options=options)


FIELDS = {
    each.name: each
    for each in (
        Field("age", "Age", AnswerKind.NUMBER, 0, 120, "years"),
        Field("height_cm", "Height", AnswerKind.NUMBER, 50, 250, "cm", INCH),
        _measured("weight_kg", "Weight", 10, 400, "kg", POUND),
        _measured("bmi", "BMI", 10, 130, "kg/m²"),
        _measured("resting_hr", "Seated pulse", 25, 250, "bpm"),
        _measured("systolic", "Systolic pressure", 50, 300, "mmHg"),
        _measured("diastolic", "Diastolic pressure", 20, 200, "mmHg"),
        _measured("spo2", "Oxygen saturation", 50, 100, "%"),
        _measured("glucose_mmol_l", "Glucose", 1, 50, "mmol/L", MG_DL),
        Field("smoking", "Smoking", AnswerKind.CHOICE, options=SMOKING),
        Field("drinks_alcohol", "Drinks alcohol", AnswerKind.YES_NO),
        Field("regular_exerciser", "Regular exerciser", AnswerKind.YES_NO),
        Field("exercise_days", "Exercise days", AnswerKind.COUNT, 0, 7, "a week"),
        Field("exercise_minutes", "Exercise time", AnswerKind.NUMBER, 0, 720, "min a day"),
        Field("walking_aid", "Walking aid", AnswerKind.YES_NO),
        Field("mobility_problem", "Mobility problem", AnswerKind.YES_NO),
        Field("falls_last_year", "Falls in the past year", AnswerKind.COUNT, 0, 365),
        Field("fall_injury", "Hurt in a fall", AnswerKind.YES_NO),
        Field("likes", "Exercise they like", AnswerKind.LIST, options=vocabulary.MODES),
        Field("conditions", "Conditions", AnswerKind.ENTRIES),
        Field("medications", "Medicines", AnswerKind.ENTRIES),
        Field(
            "symptoms", "Symptoms", AnswerKind.LIST, options=vocabulary.SYMPTOMS, each_visit=True
        ),
        Field("symptoms_now", "Happening now", AnswerKind.YES_NO, each_visit=True),
        Field("symptoms_worse", "New or worse", AnswerKind.YES_NO, each_visit=True),
        Field(
            "contraindications",
            "Contraindications",
            AnswerKind.LIST,
            options=vocabulary.CONTRAINDICATIONS,
            each_visit=True,
        ),
        Field("cardiac_event_date", "Last cardiac event", AnswerKind.DATE),
        Field("clearance_date", "Clearance date", AnswerKind.DATE),
        Field("clearance_by", "Given by", AnswerKind.TEXT),
        Field("clearance_hr", "Pulse limit", AnswerKind.NUMBER, 60, 220, "bpm"),
        Field("clearance_limits", "Other limits", AnswerKind.TEXT),
        Field("clearance_intensity", "Cleared for", AnswerKind.CHOICE, options=CLEARED_FOR),
        Field(
            "cleared_symptoms",
            "Stable symptoms that the clearance covers",
            AnswerKind.LIST,
            options=vocabulary.SYMPTOMS,
        ),
        _measured("measured_peak_hr", "Measured peak heart rate", 50, 240, "bpm"),
        Field("angina_hr", "Angina starts at", AnswerKind.NUMBER, 40, 240, "bpm"),
        Field("defibrillator_hr", "Defibrillator threshold", AnswerKind.NUMBER, 80, 300, "bpm"),
        _measured("walk_6min_m", "Six-minute walk", 0, 1200, "m", FOOT),
        _measured("vo2max", "Measured VO2max", 4, 95, "mL/kg/min"),
        Field("chair_stands", "Chair stands", AnswerKind.COUNT, 0, 60, "in 30 s", each_visit=True),
        _measured("up_and_go_s", "Timed Up and Go", 0, 240, "s"),
        _measured("walk_4m_s", "Four-metre walk", 0, 120, "s"),
        _measured("five_rises_s", "Five chair rises", 0, 180, "s"),
        _measured("feet_together_s", "Feet together", 0, 60, "s"),
        _measured("semi_tandem_s", "Semi-tandem", 0, 60, "s"),
        _measured("tandem_s", "Tandem", 0, 60, "s"),
        _measured("one_leg_s", "One leg", 0, 60, "s"),
        # Outcomes, for training a risk model on one's own cohort.
        Field("died_on", "Date of death", AnswerKind.DATE),
        Field("alive_on", "Last known alive", AnswerKind.DATE),
        # Abilities and limits.
        Field("can_stand", "Can stand up", AnswerKind.YES_NO),
        Field("can_walk", "Can walk", AnswerKind.YES_NO),
        _choice("aid", "Which aid", vocabulary.AIDS),
        Field("medicine_uses_listed", "Medicines explained", AnswerKind.YES_NO),
        Field("helper_available", "Someone can be with them", AnswerKind.YES_NO),
        Field("can_use_bike", "Can use a bike safely", AnswerKind.YES_NO),
        Field("can_use_pool", "Can use a pool safely", AnswerKind.YES_NO),
        Field("restrictions", "Limits", AnswerKind.LIST, options=vocabulary.RESTRICTIONS),
        Field("max_minutes", "Longest aerobic session", AnswerKind.COUNT, 0, 720, "min"),
        Field("max_daily_minutes", "Most exercise in a day", AnswerKind.COUNT, 5, 720, "min"),
        Field("max_weekly_minutes", "Most exercise in a week", AnswerKind.COUNT, 5, 5040, "min"),
        Field("max_days", "Most days of exercise", AnswerKind.COUNT, 1, 7, "a week"),
        Field(
            "clearance_min_spo2", "Own lowest oxygen saturation", AnswerKind.NUMBER, 50, 100, "%"
        ),
        Field("clearance_min_hr", "Own lowest pulse", AnswerKind.NUMBER, 25, 120, "bpm"),
        # Falls and frailty.
        Field("unsteady", "Feels unsteady", AnswerKind.YES_NO),
        Field("fear_of_falling", "Worries about falling", AnswerKind.YES_NO),
        Field("fall_blackout", "Blackout or unexplained fall", AnswerKind.YES_NO),
        Field("fall_could_not_rise", "Could not get up", AnswerKind.YES_NO),
        Field("fall_pain", "New pain since the fall", AnswerKind.YES_NO, each_visit=True),
        Field(
            "fall_head_knock",
            "Hit their head in the past month",
            AnswerKind.YES_NO,
            each_visit=True,
        ),
        Field(
            "fall_long_lie",
            "An hour on the floor in the past week",
            AnswerKind.YES_NO,
            each_visit=True,
        ),
        Field("fall_log", "Log of falls", AnswerKind.FALLS),
        Field(
            "falls_checked", "Falls assessment", AnswerKind.LIST, options=vocabulary.FALLS_CHECKS
        ),
        _measured("lying_systolic", "Lying systolic", 50, 300, "mmHg"),
        _measured("lying_diastolic", "Lying diastolic", 20, 200, "mmHg"),
        _measured("standing_systolic", "Standing systolic", 40, 300, "mmHg"),
        _measured("standing_diastolic", "Standing diastolic", 20, 200, "mmHg"),
        Field(
            "standing_symptoms", "Faint or dizzy on standing", AnswerKind.YES_NO, each_visit=True
        ),
        _measured("grip_kg", "Grip", 0, 100, "kg", POUND),
        Field("unintended_weight_loss", "Unintended weight loss", AnswerKind.YES_NO),
        Field("exhaustion", "Exhausted", AnswerKind.YES_NO),
        Field("low_activity", "Very little activity", AnswerKind.YES_NO),
        Field(
            "pain_score", "Pain with exercise", AnswerKind.COUNT, 0, 10, "of 10", each_visit=True
        ),
        Field("pain_lasting", "Pain or swelling next day", AnswerKind.YES_NO, each_visit=True),
        # What one condition's rules need.
        Field("rapid_weight_gain", "Gained 1.8 kg in 3 days", AnswerKind.YES_NO, each_visit=True),
        _choice("aortic_stenosis_grade", "Aortic stenosis grade", vocabulary.VALVE_GRADES),
        _choice("valve_grade", "Valve disease grade", vocabulary.VALVE_GRADES),
        _choice("aneurysm_grade", "Aneurysm", vocabulary.ANEURYSM_GRADES),
        Field("sternotomy_date", "Sternotomy date", AnswerKind.DATE),
        Field("stroke_date", "Last stroke", AnswerKind.DATE),
        Field("tia_date", "Last TIA", AnswerKind.DATE),
        _choice("weak_side", "Weak side", vocabulary.SIDES),
        _choice("parkinsons_stage", "Parkinson's stage", vocabulary.PARKINSONS_STAGES),
        Field("freezing", "Freezing of gait", AnswerKind.YES_NO),
        Field("hip_replacement_date", "Hip replacement date", AnswerKind.DATE),
        _choice("hip_replacement_side", "Hip replacement side", vocabulary.SIDES),
        Field("knee_replacement_date", "Knee replacement date", AnswerKind.DATE),
        _choice("knee_replacement_side", "Knee replacement side", vocabulary.SIDES),
        Field("fracture_date", "Last fracture", AnswerKind.DATE),
        Field("fracture_site", "Fracture site", AnswerKind.LIST, options=vocabulary.FRACTURE_SITES),
        _choice("fracture_side", "Fracture side", vocabulary.SIDES),
        Field("full_weight_bearing", "May bear full weight", AnswerKind.YES_NO),
        Field("joint_flare", "Joints in a flare", AnswerKind.YES_NO, each_visit=True),
        _choice("cancer_status", "Cancer now", vocabulary.CANCER_STATUSES),
        Field(
            "metastasis_sites",
            "Sites of metastases",
            AnswerKind.LIST,
            options=vocabulary.METASTASIS_SITES,
        ),
        _laboratory("haemoglobin_g_dl", "Haemoglobin", 2, 25, "g/dL", G_L),
        _measured("platelets", "Platelets", 0, 3000, "× 10⁹/L"),
        # Optional inputs of the mortality model. None is carried forward, so its date stays true.
        Field(
            "self_rated_health",
            "Self-rated health",
            AnswerKind.CHOICE,
            options=SELF_RATED_HEALTH,
            each_visit=True,
        ),
        Field("leisure_activity", "Active leisure", AnswerKind.YES_NO, each_visit=True),
        _measured("greatest_weight_kg", "Greatest weight", 10, 400, "kg", POUND),
        Field("medicine_count", "Medicine count", AnswerKind.COUNT, 0, 60, each_visit=True),
        Field("hospital_stays", "Hospital stays", AnswerKind.COUNT, 0, 100, each_visit=True),
        _measured("egfr", "eGFR", 1, 200, "mL/min/1.73 m²"),
        _laboratory("urine_acr_mg_g", "Urine ACR", 0, 30_000, "mg/g", MG_MMOL),
        _laboratory("albumin_g_dl", "Albumin", 1, 7, "g/dL", G_L),
        _measured("rdw_pct", "RDW", 8, 35, "%"),
        # For the exercises and the patient's sheets.
        Field("equipment", "Equipment at home", AnswerKind.LIST, options=vocabulary.EQUIPMENT),
        Field("goals", "What they want to do", AnswerKind.LIST, options=vocabulary.GOALS),
        _choice("language", "Language", vocabulary.LANGUAGES),
        Field("print_size", "Print size", AnswerKind.COUNT, 8, 48, "pt"),
    )
}
