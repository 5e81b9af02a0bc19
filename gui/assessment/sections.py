"""Says which questions stand on which card of the form, and the hint beside each."""

from core.clinical.mobility import STANCES

# A row holds one card, or two side by side. A card is its title and its questions.
CardSpec = tuple[str, tuple[str, ...]]
CONDITION_DETAILS = (
    *("rapid_weight_gain", "aortic_stenosis_grade", "valve_grade", "aneurysm_grade"),
    *("sternotomy_date", "stroke_date", "tia_date", "weak_side", "parkinsons_stage", "freezing"),
    *("hip_replacement_date", "hip_replacement_side", "knee_replacement_date"),
    *("knee_replacement_side", "fracture_site", "fracture_date", "fracture_side"),
    *("full_weight_bearing", "joint_flare", "cancer_status", "metastasis_sites"),
    *("haemoglobin_g_dl", "platelets"),
)
_MEASURED = ("resting_hr", "systolic", "diastolic", "spo2", "glucose_mmol_l", "weight_kg")
_HABITS = ("regular_exerciser", "exercise_days", "exercise_minutes", "smoking", "drinks_alcohol")
_ABILITIES = ("can_stand", "can_walk", "walking_aid", "aid", "mobility_problem", "helper_available")
_FALLS = ("falls_last_year", "unsteady", "fear_of_falling", "fall_injury", "fall_could_not_rise")
_CLEARANCE = ("clearance_date", "clearance_by", "clearance_intensity", "clearance_hr")
_PRESSURES = ("lying_systolic", "lying_diastolic", "standing_systolic", "standing_diastolic")
ROWS: tuple[tuple[CardSpec, ...], ...] = (
    (
        ("Measurements", (*_MEASURED, "height_cm", "age")),
        ("Habits and pain", (*_HABITS, "pain_score", "pain_lasting")),
    ),
    (("Symptoms", ("symptoms",)),),
    (("Contraindications", ("contraindications",)),),
    (("Conditions", ("conditions", *CONDITION_DETAILS)),),
    (("Medicines", ("medications",)),),
    (
        ("Abilities", (*_ABILITIES, "can_use_bike", "can_use_pool")),
        ("Falls", (*_FALLS, "fall_blackout", "fall_log")),
    ),
    (("Full falls assessment: tick what is done", ("falls_checked",)),),
    (("Limits, which hold until you lift them", ("restrictions", "max_minutes")),),
    (
        ("Heart", ("cardiac_event_date", "measured_peak_hr", "angina_hr", "defibrillator_hr")),
        (
            "Medical clearance",
            (*_CLEARANCE, "clearance_min_hr", "clearance_min_spo2", "clearance_limits"),
        ),
    ),
    (("Stable symptoms that the clearance covers", ("cleared_symptoms",)),),
    (("Exercise they like", ("likes",)),),
    (("What they want to do", ("goals",)),),
    (("Equipment at home", ("equipment",)),),
    (("Their printed sheets", ("language", "print_size")),),
    (
        ("Fitness tests", ("walk_6min_m", "vo2max", "chair_stands", "up_and_go_s")),
        ("Balance and SPPB", (*STANCES, "one_leg_s", "walk_4m_s", "five_rises_s")),
    ),
    (
        ("Frailty", ("grip_kg", "unintended_weight_loss", "exhaustion", "low_activity")),
        ("Lying and standing pressure", (*_PRESSURES, "standing_symptoms")),
    ),
)
OUTCOMES: CardSpec = ("Outcomes, for training a risk model", ("alive_on", "died_on"))
# These are shown only when their answer matters, or when they have one.
FOLLOW_UPS = frozenset(
    {*CONDITION_DETAILS, "aid", "fall_injury", "fall_could_not_rise", "fall_blackout"}
    | {"falls_checked"}
)

HINTS = {
    "print_size": "14, 18 or 22",
    "regular_exerciser": "30 moderate min, 3 days a week, 3 months",
    "mobility_problem": "Trouble with 400 m or ten stairs",
    "can_stand": "Arms or an aid may be used",
    "can_walk": "An aid may be used",
    "helper_available": "When they exercise",
    "can_use_bike": "Has one, and gets on and off",
    "fall_injury": "It needed a doctor",
    "walk_4m_s": "usual pace; 0 if unable",
    "five_rises_s": "arms crossed; 0 if unable",
    "up_and_go_s": "0 if unable",
    "chair_stands": "0 if hands are needed",
    "walk_6min_m": "the better of two",
    "age": "if there is no date of birth",
    "max_minutes": "warm-up included",
    "clearance_min_hr": "never under 40",
    "clearance_min_spo2": "never under 88",
    "grip_kg": "the best of six tries",
    "unintended_weight_loss": "Over 4.5 kg in a year",
    "exhaustion": "On 3 or more days last week",
    "low_activity": "Under 383 kcal a week (women 270)",
    "lying_systolic": "after 5 min",
    "standing_systolic": "the lowest within 3 min",
    "pain_score": "the worst lately",
    "full_weight_bearing": "By the surgeon. No holds until you change it",
}
