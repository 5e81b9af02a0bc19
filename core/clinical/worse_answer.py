"""Which of two answers to one question is the more careful to act on."""

from datetime import date

from core.clinical.fields import FIELDS, Answer, AnswerKind
from core.clinical.totals import TOTAL_FIELDS

FINDING_LISTS = (
    *("conditions", "medications", "symptoms", "contraindications", "restrictions", "fall_log"),
    *("fracture_site", "metastasis_sites"),
)
_WORSE_IF_HIGHER = (
    *("falls_last_year", "fall_injury", "fall_blackout", "fall_could_not_rise", "unsteady"),
    *("fear_of_falling", "walking_aid", "mobility_problem", "freezing", "unintended_weight_loss"),
    *("exhaustion", "low_activity", "sternotomy_date", "stroke_date", "tia_date", "fracture_date"),
    *("hip_replacement_date", "knee_replacement_date", "aortic_stenosis_grade", "valve_grade"),
    *("aneurysm_grade", "parkinsons_stage", "cancer_status"),
)
_WORSE_IF_LOWER = (
    *("regular_exerciser", "angina_hr", "defibrillator_hr", "max_minutes", "can_stand", "can_walk"),
    *("helper_available", "can_use_bike", "can_use_pool", "full_weight_bearing"),
    *("medicine_uses_listed", *TOTAL_FIELDS),
)
# The findings that hold until they are answered again.
LASTING = dict.fromkeys(_WORSE_IF_HIGHER, max) | dict.fromkeys(_WORSE_IF_LOWER, min)
_OTHERS = dict.fromkeys(
    (
        *("standing_symptoms", "pain_lasting", "rapid_weight_gain", "joint_flare", "smoking"),
        *("cardiac_event_date", "alive_on", "clearance_min_spo2", "clearance_min_hr", "fall_pain"),
        *("fall_head_knock", "fall_long_lie", "symptoms_now", "symptoms_worse"),
    ),
    max,
) | dict.fromkeys(
    ("exercise_days", "exercise_minutes", "clearance_hr", "clearance_intensity", "died_on"), min
)
_WORSE = LASTING | _OTHERS


def worse(name: str, one: Answer, other: Answer) -> Answer | None:
    """Returns an answer that keeps the findings of both. None if neither is worse, as with a
    weight."""
    if isinstance(one, frozenset) and isinstance(other, frozenset):
        if name == "cleared_symptoms":
            return one & other
        return one | other if name in FINDING_LISTS else None
    if name in _WORSE:
        return _WORSE[name](one, other, key=lambda answer: _rank(name, answer))
    if FIELDS[name].kind is AnswerKind.CHOICE and "both" in FIELDS[name].options:
        return one if one == other else "both"
    if name == "clearance_limits":
        return one if str(other).casefold() in str(one).casefold() else f"{one}; {other}"
    return None


def _rank(name: str, answer: Answer) -> float:
    """A number, a date or a grade, as a number to compare. Grades are listed mildest first."""
    if isinstance(answer, date):
        return answer.toordinal()
    return answer if isinstance(answer, int | float) else [*FIELDS[name].options].index(str(answer))
