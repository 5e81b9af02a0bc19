"""Six fictitious patients whose programmes should differ as a therapist's would."""

from datetime import timedelta

from tests.helpers import TODAY

CHAIR_BOUND = {"age": 78, "can_stand": False, "can_walk": False, "aid": "wheelchair"} | {
    "equipment": {"band"}
}
FRAIL_FALLER = {"age": 86, "falls_last_year": 3, "walking_aid": True, "aid": "rollator"} | {
    "chair_stands": 5,
    "walk_4m_s": 7.5,
    "five_rises_s": 28,
    "feet_together_s": 10,
    "semi_tandem_s": 6,
    "equipment": {"ankle_weights"},
}
NEW_HIP = {"age": 72, "walking_aid": True, "aid": "stick", "hip_replacement_side": "left"} | {
    "conditions": {"hip_replacement"},
    "hip_replacement_date": TODAY - timedelta(weeks=6),
}
PARKINSONS = {"age": 71, "conditions": {"parkinsons"}, "parkinsons_stage": "mild"} | {
    "freezing": False,
    "chair_stands": 11,
    "tandem_s": 7,
}
COPD = {"age": 74, "conditions": {"copd"}, "spo2": 94, "equipment": {"stairs"}}
RUNNER = {"age": 70, "regular_exerciser": True, "exercise_days": 6, "exercise_minutes": 50} | {
    "likes": {"jogging"},
    "chair_stands": 21,
    "tandem_s": 10,
    "one_leg_s": 30,
    "equipment": {"hand_weights", "mat", "stairs"},
}
# By name: the sex, and the answers that differ from a well patient's.
SIX = {
    "chair-bound": ("male", CHAIR_BOUND),
    "frail faller": ("female", FRAIL_FALLER),
    "new hip": ("female", NEW_HIP),
    "Parkinson's": ("male", PARKINSONS),
    "COPD": ("male", COPD),
    "runner": ("male", RUNNER),
}
