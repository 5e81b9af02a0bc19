"""Says which questions stand on which card of the Screen step, and the hint beside each.

The tests' questions are listed in `core.clinical.protocols`.
"""

from core.clinical.acute_symptoms import QUESTIONS, RECENT_CHEST_PAIN_HOURS
from core.clinical.totals import TOTAL_FIELDS
from core.readers.form_parsing import EVENT_DATES

# A row holds one card, or two side by side. A card is its title and its questions.
CardSpec = tuple[str, tuple[str, ...]]
Rows = tuple[tuple[CardSpec, ...], ...]
CONDITION_DETAILS = (
    *("rapid_weight_gain", "aortic_stenosis_grade", "valve_grade", "aneurysm_grade"),
    *("sternotomy_date", "stroke_date", "tia_date", "weak_side", "parkinsons_stage", "freezing"),
    *("hip_replacement_date", "hip_replacement_side", "knee_replacement_date"),
    *("knee_replacement_side", "fracture_site", "fracture_date", "fracture_side"),
    *("full_weight_bearing", "joint_flare", "cancer_status", "metastasis_sites"),
    *("haemoglobin_g_dl", "platelets"),
)
OF_ONE_FALL = ("fall_head_knock", "fall_long_lie", "fall_pain")
_AFTER_A_FALL = ("fall_injury", "fall_could_not_rise", "fall_blackout", *OF_ONE_FALL)
_FALLS = ("falls_last_year", "unsteady", "fear_of_falling", *_AFTER_A_FALL, "fall_log")
_CLEARANCE = ("clearance_date", "clearance_by", "clearance_intensity", "clearance_hr")
CLEARANCE = (*_CLEARANCE, "clearance_min_hr", "clearance_min_spo2", "clearance_limits")
LIMITS = ("restrictions", "max_minutes", *TOTAL_FIELDS)
# What every visit asks, in the order of a conversation.
MAIN: Rows = (
    (("Conditions", ("conditions", *CONDITION_DETAILS)),),
    (("Medicines", ("medications", "medicine_uses_listed")),),
    (
        ("Falls", _FALLS),
        ("Getting about", ("regular_exerciser", "mobility_problem", "walking_aid", "aid")),
    ),
    (("Symptoms", ("symptoms", *QUESTIONS)),),
    (("Contraindications", ("contraindications",)),),
    (("Measurements", ("resting_hr", "systolic", "diastolic", "spo2", "age")),),
    (("What they want to do", ("goals",)),),
    (("Equipment at home", ("equipment",)),),
)
# Each of these is shown when it matters or has an answer, and all of them under "More".
MORE: Rows = (
    (
        (
            "Abilities",
            ("can_stand", "can_walk", "helper_available", "can_use_bike", "can_use_pool"),
        ),
        ("Frailty", ("unintended_weight_loss", "exhaustion", "low_activity")),
    ),
    (
        ("Other measurements", ("glucose_mmol_l", "weight_kg", "height_cm", "vo2max")),
        (
            "Habits and pain",
            (
                *("exercise_days", "exercise_minutes", "smoking", "drinks_alcohol"),
                *("pain_score", "pain_lasting"),
            ),
        ),
    ),
    (("Full falls assessment: tick what is done", ("falls_checked",)),),
    (("Limits, which hold until you lift them", LIMITS),),
    (
        ("Medical clearance", CLEARANCE),
        ("Heart", ("cardiac_event_date", "measured_peak_hr", "angina_hr", "defibrillator_hr")),
    ),
    (("Stable symptoms that the clearance covers", ("cleared_symptoms",)),),
    (("Exercise they like", ("likes",)),),
    (("Their printed sheets", ("language", "print_size")),),
    (
        (
            "Optional answers for the risk",
            (
                *("self_rated_health", "leisure_activity", "greatest_weight_kg"),
                *("medicine_count", "hospital_stays"),
            ),
        ),
        ("Optional results for the risk", ("egfr", "urine_acr_mg_g", "albumin_g_dl", "rdw_pct")),
    ),
    (("Outcomes, for research", ("alive_on", "died_on")),),
)
# These are shown only when their answer matters, or when they have one.
FOLLOW_UPS = frozenset(
    {*CONDITION_DETAILS, *_AFTER_A_FALL, "aid", "falls_checked", "age", "medicine_uses_listed"}
    | {*QUESTIONS}
)
# Two boxes on one row, which take 128/78 as one entry.
PRESSURES = {
    "systolic": ("Blood pressure", "diastolic"),
    "lying_systolic": ("Lying", "lying_diastolic"),
    "standing_systolic": ("Standing", "standing_diastolic"),
}

HINTS = {
    **dict.fromkeys(EVENT_DATES, "A year, or a month and year, will do"),
    "systolic": "type both, with a slash",
    "print_size": "14, 18 or 22",
    "regular_exerciser": "30 moderate min, 3 days a week, 3 months",
    "mobility_problem": "Trouble with 400 m or ten stairs",
    "can_stand": "Arms or an aid may be used",
    "can_walk": "An aid may be used",
    "helper_available": "When they exercise",
    "can_use_bike": "Has one, and gets on and off",
    "medicine_uses_listed": "Every condition that they treat is listed",
    "symptoms_now": f"Despite rest, or chest pain at rest within {RECENT_CHEST_PAIN_HOURS} hours",
    "symptoms_worse": "Or more often. Any faint is a yes",
    **dict.fromkeys(TOTAL_FIELDS, "exercises and aerobic work together"),
    "fall_injury": "It needed a doctor",
    **dict.fromkeys(("fall_head_knock", "fall_long_lie"), "And no doctor has seen them since"),
    "fall_pain": "Back, hip, neck or elsewhere",
    "age": "if there is no date of birth",
    "max_minutes": "warm-up included",
    "clearance_min_hr": "never under 40",
    "clearance_min_spo2": "never under 88",
    "unintended_weight_loss": "Over 4.5 kg in a year",
    "leisure_activity": "Moderate or harder, 10 min at a time",
    "greatest_weight_kg": "ever, but not in pregnancy",
    "medicine_count": "prescribed, in the past month",
    "hospital_stays": "overnight, in the past year",
    "urine_acr_mg_g": "check the report's unit, and type it too if it differs",
    "exhaustion": "On 3 or more days last week",
    "low_activity": "Under 383 kcal a week (women 270)",
    "pain_score": "the worst lately",
    "full_weight_bearing": "By the surgeon. No holds until you change it",
}
