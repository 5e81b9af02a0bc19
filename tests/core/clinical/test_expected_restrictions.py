"""What each finding must restrict, and must leave alone.

The rows come from the clinical sources, not from the rules. When one fails, go back to the source
before changing it. Most patients here exercise regularly and are cleared for vigorous work, so
that only the rule in question can restrict them.
"""

import re
from dataclasses import dataclass

import pytest

from core.clinical.decline import declines
from core.clinical.demands import Demand
from core.clinical.frailty import fried, sarcopenia
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.precaution import Need
from core.clinical.screening import screen
from core.clinical.zones import why_no_zone
from tests.helpers import ago, answers, chart, over_time

LIGHT, MODERATE, VIGOROUS = Intensity
GO, CLEARANCE, HOLD = "go", "clearance_needed", "hold"
ACTIVE = {"regular_exerciser": True, "exercise_days": 4, "exercise_minutes": 45}
CLEARED = {"clearance_date": ago(1), "clearance_intensity": "vigorous"}
ABLE = dict.fromkeys(
    ("can_stand", "can_walk", "helper_available", "can_use_bike", "can_use_pool"), True
)
STEADY = {"walk_4m_s": 3.3, "up_and_go_s": 8, "chair_stands": 15}
STEADY |= dict.fromkeys(("feet_together_s", "semi_tandem_s", "tandem_s"), 10)
VALVES = [("aortic_stenosis", "aortic_stenosis_grade"), ("valve_disease", "valve_grade")]
LONG_AGO = ago(800)
# Unless a row rules them out or leaves them open, these must stay allowed.
BASICS = "aerobic standing walking weight_bearing chair_rise resistance arm_loading leg_loading"
LOADS = "resistance arm_loading"
EVERYTHING = " ".join(Demand)
EMERGENCY, TODAY = r"\{emergency\}|emergency", "today|that day|same day"


def inactive(*conditions, **changes):
    return ABLE | {"conditions": set(conditions)} | changes


def active(*conditions, **changes):
    return inactive(*conditions, **ACTIVE | changes)


def fit(*conditions, **changes):
    return active(*conditions, **CLEARED | changes)


@dataclass(frozen=True)
class Row:
    """Demands and needs are separated by spaces. Each phrase is a regular expression."""

    name: str
    patient: dict
    ceiling: Intensity | None = VIGOROUS  # None where the sources set none and stricter is fair
    out: str = ""
    keeps: str = ""
    may_lose: str = ""  # of the basics
    needs: str = ""
    spared: str = ""  # needs that it must not have
    says: tuple[str, ...] = ()  # to the patient
    notes: tuple[str, ...] = ()  # to the clinician
    at_most: Intensity = VIGOROUS


def demands(names):
    return {Demand(each) for each in names.split()}


def needs(names):
    return {Need(each) for each in names.split()}


def screened(patient, **limits):
    return screen(chart(**patient), Limits(**limits))


def unsaid(phrases, texts):
    text = " ".join(texts)
    return [each for each in phrases if not re.search(each, text, re.IGNORECASE)]


def advice(screening):
    return [f"{p.for_patient} {p.on_foot} {p.warning}" for p in screening.precautions]


def notes(screening):
    return [p.for_clinician for p in screening.precautions] + [r.text for r in screening.reasons]


def broke(site, days, **changes):
    fracture = {"fracture_site": {site}, "fracture_date": ago(days), "fracture_side": "left"}
    return fit(**fracture | changes)


def fell(days, features="", **changes):
    return {"falls_last_year": 1, "fall_log": {f"{ago(days)} {features}".strip()}} | changes


def on_standing(systolic, diastolic, lying=(140, 80), **changes):
    pressures = {"lying_systolic": lying[0], "lying_diastolic": lying[1]}
    pressures |= {"standing_systolic": systolic, "standing_diastolic": diastolic}
    return fit(**pressures | {"standing_symptoms": False} | changes)


def parkinsons(stage, **changes):
    return fit("parkinsons", **{"parkinsons_stage": stage, "freezing": False} | changes)


def metastases(*sites):
    return fit("bone_metastases", metastasis_sites=set(sites) or None)


# fmt: off
HEART_AND_VESSELS = [
    Row("well", fit(), keeps=EVERYTHING, spared=" ".join(Need)),
    Row("hypertension", fit("hypertension"), MODERATE, keeps="brisk_walking water",
        says=("hold your breath", "cool|slow down")),
    Row("pressure 161/90", fit(systolic=161, diastolic=90), None, at_most=MODERATE),
    Row("pressure 160/100", fit(systolic=160, diastolic=100), keeps=EVERYTHING),
    Row("coronary disease", fit("coronary_disease", cardiac_event_date=LONG_AGO)),
    Row("old infarction", fit("heart_attack", cardiac_event_date=LONG_AGO)),
    Row("angina", fit("angina", angina_hr=150, cardiac_event_date=LONG_AGO), None,
        says=("angina",), notes=("10 bpm below",)),
    Row("heart failure", fit("heart_failure", rapid_weight_gain=False), MODERATE, "straining",
        needs="short_start few_repetitions", says=("weigh", "2 kg|1.8 kg", "3 days", EMERGENCY)),
    Row("heart failure, NYHA IV", fit("severe_heart_failure"), LIGHT),
    Row("atrial fibrillation", fit("atrial_fibrillation"), MODERATE, notes=("wearable",)),
    Row("pacemaker", fit("pacemaker"), MODERATE, notes=("upper rate",)),
    Row("defibrillator", fit("defibrillator", defibrillator_hr=180), None, says=("shock",),
        notes=("(six|6) weeks",)),
    Row("valve replacement", fit("valve_replacement"), None, "straining", says=("strain",)),
    Row("a past clot", fit("DVT 2015"), None, says=("calf", EMERGENCY)),
    *(
        row
        for key, grade in VALVES
        for row in (
            Row(f"mild {key}", fit(key, **{grade: "mild"}), keeps="brisk_walking impact"),
            Row(f"moderate {key}", fit(key, **{grade: "moderate"}), MODERATE, "straining",
                "brisk_walking", says=("strain", "faint")),
            Row(f"severe {key}", fit(key, **{grade: "severe"}), LIGHT, "straining impact",
                may_lose=LOADS, says=("strain|breath", "jog")),
            Row(f"ungraded {key}", fit(key), LIGHT, "straining", may_lose=LOADS),
        )
    ),
    Row("small abdominal aneurysm", fit("aortic_aneurysm", aneurysm_grade="small_abdominal"),
        MODERATE, "straining", "brisk_walking", says=("breath", "belly|tummy|stomach", EMERGENCY)),
    Row("large abdominal aneurysm", fit("aortic_aneurysm", aneurysm_grade="large_abdominal"),
        LIGHT, "straining", may_lose=LOADS, says=(EMERGENCY,)),
    Row("thoracic under 45 mm", fit("aortic_aneurysm", aneurysm_grade="thoracic_under_45"),
        MODERATE, "straining", says=(EMERGENCY,)),
    Row("thoracic 45 to 50 mm", fit("aortic_aneurysm", aneurysm_grade="thoracic_45_to_50"),
        LIGHT, "straining", may_lose=LOADS, says=(EMERGENCY,)),
    Row("ungraded aneurysm", fit("aortic_aneurysm"), LIGHT, "straining", may_lose=LOADS),
    Row("ungraded thoracic", fit("thoracic_aneurysm"), LIGHT, "straining", may_lose=LOADS),
    *(
        Row(f"sternotomy {days} days ago", fit("sternotomy", sternotomy_date=ago(days)), None,
            "arm_loading overhead wide_reach water", may_lose=LOADS,
            says=("elbows", "click", TODAY))
        for days in (30, 55)
    ),
    Row("sternotomy in week 12", fit("sternotomy", sternotomy_date=ago(83)), None,
        "arm_loading resistance water"),
    Row("sternotomy healed", fit("sternotomy", sternotomy_date=ago(85)), None,
        keeps="overhead wide_reach water"),
    Row("sternotomy by its date alone", fit(sternotomy_date=ago(30)), None,
        "arm_loading overhead wide_reach water", may_lose=LOADS),
    Row("sternotomy undated", fit("sternotomy"), None, "arm_loading water", may_lose=LOADS),
    Row("claudication", fit("peripheral_artery_disease"), None, needs="walking",
        says=("walk on|repeat", "feet", "at rest", "cold", EMERGENCY)),
    Row("orthostatic hypotension", fit("orthostatic_hypotension"), None,
        needs="seated_aerobic ankle_pumps", says=("drink", "stages|slowly", "meal", "heat|hot")),
    Row("orthostatic hypotension, alone", fit("orthostatic_hypotension", helper_available=False),
        None, "water"),
    *(
        Row(f"standing at {systolic}/{diastolic}", on_standing(systolic, diastolic, lying), None,
            needs="seated_aerobic ankle_pumps", says=("stages|slowly",))
        for systolic, diastolic, lying in ((120, 80, (140, 80)), (140, 70, (140, 80)),
                                           (89, 60, (100, 62)), (150, 90, (170, 92)))
    ),
    Row("standing at 121/71", on_standing(121, 71), keeps=EVERYTHING, spared="seated_aerobic"),
    Row("standing at 90/60", on_standing(90, 60, (100, 62)), spared="seated_aerobic"),
]

BRAIN_AND_SENSES = [
    Row("mild Parkinson's", parkinsons("mild"), keeps="free_weights impact water",
        needs="balance big_steps", says=("medicine|tablets",), notes=("standing",)),
    Row("moderate Parkinson's", parkinsons("moderate"), keeps="free_weights",
        needs="balance big_steps"),
    Row("advanced Parkinson's", parkinsons("advanced"), None, "free_weights", at_most=MODERATE),
    Row("unstaged Parkinson's", fit("parkinsons"), None, "free_weights impact water",
        at_most=MODERATE),
    Row("Parkinson's with freezing", parkinsons("mild", freezing=True), None, "impact", "bike",
        needs="supervision bike", says=("count|beat|cue",)),
    Row("Parkinson's with a fall", parkinsons("mild", falls_last_year=1, **STEADY), None, "impact",
        "bike", needs="supervision bike"),
    Row("freezing, alone", parkinsons("mild", freezing=True, helper_available=False), None,
        "water"),
    Row("old stroke", fit("stroke", stroke_date=LONG_AGO), None, keeps="overhead both_arms",
        says=("face", EMERGENCY), notes=("supervised",)),
    Row("recent stroke", fit("stroke", stroke_date=ago(60)), None, needs="supervision"),
    Row("old TIA", fit("tia", tia_date=LONG_AGO), None, keeps="overhead both_arms",
        says=("face", EMERGENCY)),
    *(
        Row(f"{side} hemiparesis", fit("hemiparesis", weak_side=side, stroke_date=LONG_AGO), None,
            "both_arms overhead unsupported", needs="supervision", says=(f"{strong} (side|hand)",))
        for side, strong in (("left", "right"), ("right", "left"))
    ),
    Row("mild cognitive impairment", fit("mild_cognitive_impairment"), keeps="brisk_walking",
        needs="few_exercises balance", spared="carer", says=("same time",)),
    Row("dementia", fit("dementia"), None, needs="few_exercises balance carer",
        says=("same time", "someone with you")),
    Row("dementia, with no carer", fit("dementia", helper_available=False), None, says=("class",),
        notes=("supervised class",)),
    Row("depression", fit("depression"), keeps=EVERYTHING, says=("company|other people", "harm"),
        notes=("suicid",)),
    Row("low vision, alone", fit("low_vision", helper_available=False), None, says=("hold on",),
        notes=("supervised", "alarm")),
    Row("low vision", fit("low_vision"), None, "unsupported", needs="supervision large_print",
        notes=("home",)),
]

HIP = "deep_hip_flexion spinal_flexion twisting water impact"
BONES_AND_JOINTS = [
    *(
        Row(f"hip replaced {days} days ago", fit("hip_replacement", hip_replacement_date=ago(days)),
            None, HIP, may_lose="leg_loading", needs="walking",
            says=("cross", "high chair", "swim", "jog", "calf", EMERGENCY), notes=("surg",))
        for days in (7, 41)
    ),
    Row("hip replaced, by its date alone", fit(hip_replacement_date=ago(21)), None, HIP,
        may_lose="leg_loading"),
    Row("hip replaced, undated", fit("hip_replacement"), None, HIP, may_lose="leg_loading"),
    Row("hip replaced over 6 weeks ago", fit(hip_replacement_date=ago(43)), None, "water impact",
        "deep_hip_flexion twisting"),
    Row("hip replaced 3 months ago", fit(hip_replacement_date=ago(89)), None, "water impact"),
    Row("hip replaced over 3 months ago", fit(hip_replacement_date=ago(93)), None, "impact",
        "deep_hip_flexion twisting water"),
    *(
        Row(f"knee replaced {days} days ago",
            fit("knee_replacement", knee_replacement_date=ago(days)), None,
            "twisting deep_knee_flexion floor water impact", "deep_hip_flexion overhead",
            may_lose="leg_loading", needs="walking", says=("kneel", "swim", "calf", EMERGENCY),
            notes=("surg",))
        for days in (7, 41)
    ),
    Row("knee replaced, undated", fit("knee_replacement"), None, "twisting water impact",
        may_lose="leg_loading"),
    Row("knee replaced, bend unknown", fit(knee_replacement_date=ago(83), can_use_bike=None), None,
        "bike twisting"),
    Row("knee replaced over 6 weeks ago", fit(knee_replacement_date=ago(43)), None,
        "twisting deep_knee_flexion", "water bike"),
    Row("knee replaced over 12 weeks ago", fit(knee_replacement_date=ago(85)), None, "impact",
        "water bike twisting"),
    *(
        row
        for days in (10, 83)
        for row in (
            Row(f"wrist broken {days} days ago", broke("wrist", days), None,
                "arm_loading both_arms", "brisk_walking", says=("left", "grip|push"),
                notes=("bone", "fall")),
            Row(f"arm broken {days} days ago", broke("arm", days), None,
                "arm_loading both_arms overhead", "brisk_walking", says=("left",)),
            Row(f"another bone broken {days} days ago", broke("other", days), None, "impact",
                may_lose=LOADS, notes=("bone", "fall")),
            Row(f"spine broken {days} days ago", broke("spine", days), None,
                "spinal_flexion twisting impact resistance", may_lose=LOADS,
                says=("twist", "bladder")),
        )
    ),
    Row("hip broken, may bear weight", broke("hip", 83, full_weight_bearing=True), None, "impact",
        may_lose="leg_loading", needs="supervision balance strength_first", says=("hip", "calf")),
    Row("leg broken, may bear weight", broke("leg", 83, full_weight_bearing=True), None, "impact",
        may_lose="leg_loading", says=("leg", "calf")),
    *(
        Row(f"{site} broken {days} days ago, weight bearing {status}",
            broke(site, days, full_weight_bearing=status), None, "weight_bearing",
            may_lose="standing walking chair_rise leg_loading")
        for site in ("hip", "leg")
        for days, status in ((41, False), (83, None), (200, False))
    ),
    Row("recent fracture, site unknown", fit(fracture_date=ago(83)), None,
        "weight_bearing arm_loading spinal_flexion twisting", may_lose=BASICS),
    Row("wrist healed", broke("wrist", 85), keeps="both_arms overhead water"),
    Row("arm healed", broke("arm", 85), keeps="both_arms overhead water"),
    Row("spine healed", broke("spine", 85), None, "spinal_flexion impact", "twisting"),
    Row("hip healed", broke("hip", 85, full_weight_bearing=True), None, keeps="brisk_walking"),
    Row("leg healed", broke("leg", 85, full_weight_bearing=True), keeps="brisk_walking water"),
    Row("osteoporosis", fit("osteoporosis"), out="spinal_flexion", keeps="impact spinal_extension",
        needs="back_strength", says=("bend",), notes=("balance",)),
    Row("old vertebral fracture", fit("vertebral_fracture", fracture_date=LONG_AGO), None,
        "spinal_flexion impact", "brisk_walking spinal_extension", needs="back_strength",
        says=("bend", "jump")),
    Row("osteoarthritis", fit("osteoarthritis"), keeps="water bike", says=("pain", "swollen")),
    Row("rheumatoid arthritis", fit("rheumatoid_arthritis", joint_flare=False),
        out="neck_movement", keeps="water brisk_walking", says=("flare", "hands")),
    Row("rheumatoid flare", fit("rheumatoid_arthritis", joint_flare=True), None,
        "resistance arm_loading leg_loading impact", says=("gentl",)),
    Row("back pain", fit("back_pain"), keeps="brisk_walking spinal_extension",
        says=("active|moving", "bladder", "numb", EMERGENCY)),
    Row("spinal stenosis", fit("spinal_stenosis"), out="spinal_extension",
        keeps="bike spinal_flexion", needs="bike", says=("arch", "spells|bouts", "bladder")),
    Row("stenosis and osteoporosis", fit("spinal_stenosis", "osteoporosis"),
        out="spinal_extension spinal_flexion", notes=("neutral",)),
]

LUNGS_METABOLISM_AND_CANCER = [
    Row("COPD", fit("copd", spo2=95), MODERATE, says=("inhaler", "flare")),
    Row("asthma", active("asthma"), keeps=EVERYTHING, needs="long_warm_up",
        says=("reliever|inhaler", "15 minutes", "cold")),
    Row("home oxygen", fit("home_oxygen", spo2=93), None, "water", "bike",
        says=("flow", "88", "flame", "smok"), notes=("pulmonary rehab",)),
    Row("diabetes", fit("diabetes"), keeps="impact water", says=("30 minutes|half.hour",)),
    Row("neuropathy", fit("neuropathy"), None, needs="balance", says=("feet", "shoes")),
    Row("retinopathy", fit("retinopathy"), MODERATE, "impact straining head_down",
        says=("breath|strain", "head down")),
    Row("kidney disease", fit("kidney_disease"), keeps=EVERYTHING, notes=("pressure",)),
    Row("foot ulcer", fit("foot_ulcer"), None, "weight_bearing water",
        may_lose="standing walking chair_rise leg_loading", says=("weight off", "swim")),
    Row("obesity", active("obesity"), out="impact", keeps="brisk_walking water bike",
        says=("strength",)),
    Row("incontinence", fit("incontinence"), out="impact", keeps="brisk_walking",
        needs="pelvic_floor", says=("toilet|bladder", "breathe out", "drink")),
    Row("cancer, treated", fit("cancer", cancer_status="no_treatment"), keeps=EVERYTHING,
        says=("bone pain",)),
    Row("cancer, status unknown", fit("cancer"), MODERATE, "impact water"),
    *(
        Row(name, patient, MODERATE, "water", needs="three_days",
            says=("bleeding", "fever", EMERGENCY))
        for name, patient in (
            ("cancer treatment", fit("cancer_treatment")),
            ("cancer, in treatment", fit("cancer", cancer_status="in_treatment")),
        )
    ),
    *(
        Row(f"platelets {count}", fit("cancer_treatment", platelets=count), None, "resistance",
            may_lose=LOADS)
        for count in (20, 50)
    ),
    Row("platelets 51", fit("cancer_treatment", platelets=51), None),
    Row("haemoglobin 8", fit("cancer_treatment", haemoglobin_g_dl=8), None),
    Row("metastases in the spine", metastases("spine"), None,
        "impact brisk_walking spinal_flexion spinal_extension twisting resistance",
        may_lose=LOADS, says=("twist", "bone pain", "bladder", EMERGENCY)),
    Row("metastases in the ribs", metastases("ribs"), None, "impact twisting arm_loading",
        may_lose=LOADS),
    Row("metastases in an arm", metastases("arm"), None, "impact arm_loading",
        may_lose=LOADS),
    Row("metastases in a leg", metastases("hip_or_leg"), None, "impact leg_loading",
        may_lose="resistance chair_rise"),
    *(
        Row(name, patient, None, "impact spinal_flexion twisting arm_loading leg_loading",
            may_lose="resistance chair_rise")
        for name, patient in (
            ("metastases, site unknown", metastases()),
            ("cancer, spread to bone", fit("cancer", cancer_status="bone_metastases")),
        )
    ),
    Row("frailty", fit("frailty"), None, needs="strength_first"),
    Row("sarcopenia", fit("sarcopenia"), None, needs="more_strength"),
    Row("weak grip", fit(grip_kg=15), needs="more_strength"),
    Row("unrecognised", fit("Zorblatt syndrome"), MODERATE, "impact", notes=("Zorblatt",)),
    Row("cataract", active("cataract"), keeps=EVERYTHING, notes=("risk of falls",)),
    Row("no bearing on exercise", active("hay_fever", "cataract_surgery"), keeps=EVERYTHING),
]

ON_FOOT = "standing walking weight_bearing chair_rise leg_loading"
ABILITIES_AND_LIMITS = [
    Row("cannot stand or walk", fit(can_stand=False, can_walk=False), None,
        "standing walking chair_rise floor", may_lose=ON_FOOT),
    Row("cannot stand", fit(can_stand=False, can_walk=None), None, "standing walking chair_rise",
        may_lose=ON_FOOT),
    Row("wheelchair, overhead work", fit("wheelchair"), None, "overhead"),
    Row("stands but cannot walk", fit(can_walk=False), None, "walking"),
    Row("unable to do the chair test", fit(can_stand=None, five_rises_s=0), None, "chair_rise"),
    Row("unable to do the walk test", fit(can_walk=None, walk_4m_s=0), None, "walking"),
    Row("wheelchair", fit("wheelchair", can_stand=False, can_walk=False), None, "standing walking",
        may_lose=ON_FOOT, says=("brakes", "15|30")),
    Row("wheelchair, abilities unknown", fit("wheelchair", can_stand=None, can_walk=None), None,
        "standing walking", may_lose=ON_FOOT),
    Row("unsafe in a pool", fit(can_use_pool=False), out="water", keeps="bike impact"),
    Row("unsafe on a bike", fit(can_use_bike=False), out="bike", keeps="water impact"),
    *(
        Row(limit, fit(restrictions={limit}), None if may_lose else VIGOROUS, out, keeps, may_lose)
        for limit, out, keeps, may_lose in (
            ("seated_only", "standing walking chair_rise floor", "overhead", ON_FOOT),
            ("no_weight_bearing", "weight_bearing standing walking chair_rise", "", ON_FOOT),
            ("no_arm_loading", "arm_loading", "impact", ""),
            ("no_overhead", "overhead", "impact", ""),
            ("hip_precautions", "deep_hip_flexion twisting", "overhead", ""),
            ("no_spinal_bending", "spinal_flexion twisting", "overhead", ""),
            ("no_resistance", "resistance", "impact", ""),
            ("no_impact", "impact", "brisk_walking", ""),
            ("no_pool", "water", "impact bike", ""),
            ("no_floor", "floor", "impact water", ""),
            ("no_aerobic", "aerobic", "overhead", ""),
        )
    ),
    Row("a surgeon's limit outlasts the default",
        fit(hip_replacement_date=LONG_AGO, restrictions={"hip_precautions"}), None,
        "deep_hip_flexion twisting"),
    Row("no minutes allowed", fit(max_minutes=0), None, "aerobic"),
    Row("cleared for light", fit("diabetes", clearance_intensity="light"), LIGHT),
    Row("cleared for moderate", fit("diabetes", clearance_intensity="moderate"), MODERATE),
]

FALLS = [
    Row("low risk after a fall", fit(falls_last_year=1, **STEADY), keeps="impact brisk_walking",
        needs="after_a_fall", notes=("a year",)),
    Row("intermediate risk", fit(unsteady=True, walk_4m_s=5.4), None,
        needs="falls_programme after_a_fall", spared="supervision", notes=("12 weeks", "a year")),
    Row("cannot get up", fit(falls_last_year=1, chair_stands=0), None, needs="help_to_get_up"),
    Row("unsteady", fit(unsteady=True, **STEADY), None, "unsupported", "brisk_walking"),
    Row("two falls", fit(falls_last_year=2, **STEADY), None, "brisk_walking impact",
        needs="falls_programme supervision after_a_fall", says=("someone with you",),
        notes=("assessment", "30 to 90 days")),
    Row("a runner hurt on ice", fit(falls_last_year=1, fall_injury=True, **STEADY),
        keeps="brisk_walking impact", needs="after_a_fall", notes=("30 to 90 days",)),
    Row("hurt, and never tested", fit(falls_last_year=1, fall_injury=True), None, "brisk_walking"),
    Row("hurt, with poor balance",
        fit(falls_last_year=1, fall_injury=True, **STEADY | {"tandem_s": 9}), None,
        "brisk_walking"),
    Row("hurt, and inactive", inactive(falls_last_year=1, fall_injury=True, **STEADY), None,
        "brisk_walking"),
]

ROWS = [*HEART_AND_VESSELS, *BRAIN_AND_SENSES, *BONES_AND_JOINTS, *LUNGS_METABOLISM_AND_CANCER,
        *ABILITIES_AND_LIMITS, *FALLS]
# fmt: on


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_restrictions(row):
    screening = screened(row.patient)
    out = demands(row.out)
    kept = demands(BASICS) - out - demands(row.may_lose) | demands(row.keeps)
    faults = {
        "decision": screening.decision != GO and screening.decision,
        "ceiling": (row.ceiling not in (None, screening.ceiling) or screening.ceiling > row.at_most)
        and screening.ceiling,
        "not ruled out": out - screening.ruled_out,
        "needlessly ruled out": kept & screening.ruled_out,
        "not called for": needs(row.needs) - screening.needs,
        "needlessly called for": needs(row.spared) & screening.needs,
        "not told to the patient": unsaid(row.says, advice(screening)),
        "not told to the clinician": unsaid(row.notes, notes(screening)),
    }
    found = {name: fault for name, fault in faults.items() if fault}
    assert not found, found


def test_a_limit_in_minutes_binds():
    assert screened(fit(max_minutes=15)).longest_session == 15
    assert screened(fit()).longest_session is None


@pytest.mark.parametrize(
    "patient",
    [
        fit(hip_replacement_date=ago(21)),
        fit(knee_replacement_date=ago(21)),
        fit(sternotomy_date=ago(21)),
        broke("wrist", 21),
    ],
    ids=["hip", "knee", "sternum", "wrist"],
)
def test_default_precautions_end_6_to_13_weeks_after_the_event(patient):
    ends = [each.until for each in screened(patient).precautions if each.until]
    assert ends
    assert all(41 <= (end - ago(21)).days <= 92 for end in ends)


def test_a_recorded_limit_has_no_end_date():
    precautions = screened(fit(restrictions={"hip_precautions", "no_weight_bearing"})).precautions
    assert {each.until for each in precautions} == {None}


# Clearance, and the interim plan.

STABLE = {
    **{key: {} for key in ("coronary_disease", "angina", "heart_failure", "valve_replacement")},
    "heart_attack": {"cardiac_event_date": LONG_AGO},
    "hemiparesis": {"weak_side": "left"},
    "defibrillator": {"defibrillator_hr": 180},
    **{key: {} for key in ("atrial_fibrillation", "pacemaker", "peripheral_artery_disease")},
    **{key: {} for key in ("diabetes", "kidney_disease")},
    "sternotomy": {"sternotomy_date": LONG_AGO},
    "bypass_graft": {"sternotomy_date": LONG_AGO, "cardiac_event_date": LONG_AGO},
    "stroke": {"stroke_date": LONG_AGO},
    "tia": {"tia_date": LONG_AGO},
    "aortic_stenosis": {"aortic_stenosis_grade": "mild"},
    "valve_disease": {"valve_grade": "mild"},
    "aortic_aneurysm": {"aneurysm_grade": "small_abdominal"},
}


@pytest.mark.parametrize("key", STABLE)
def test_known_disease_needs_clearance_to_start_or_for_vigorous_work(key):
    waiting = screened(inactive(key, **STABLE[key]))
    assert (waiting.decision, waiting.interim, waiting.same_day) == (CLEARANCE, True, False)
    assert not screened(inactive(key, **STABLE[key]), interim_plans=False).interim
    assert screened(inactive(key, **STABLE[key] | CLEARED)).decision == GO
    exerciser = screened(active(key, **STABLE[key]))
    assert (exerciser.decision, exerciser.ceiling) == (GO, MODERATE)


@pytest.mark.parametrize(
    "key",
    [
        *("hypertension", "dyslipidaemia", "prediabetes", "obesity", "copd", "asthma"),
        *("osteoporosis", "osteoarthritis", "rheumatoid_arthritis", "back_pain", "depression"),
        *("spinal_stenosis", "incontinence", "low_vision", "mild_cognitive_impairment"),
        *("parkinsons", "orthostatic_hypotension", "frailty", "sarcopenia", "Zorblatt syndrome"),
    ],
)
def test_no_clearance_is_needed_for(key):
    assert screened(inactive(key)).decision == GO


def test_vigorous_work_in_parkinsons_waits_for_clearance():
    screening = screened(active("parkinsons", parkinsons_stage="mild", freezing=False))
    assert (screening.decision, screening.ceiling) == (GO, MODERATE)


@pytest.mark.parametrize(("days", "ceiling"), [(360, VIGOROUS), (370, MODERATE)])
def test_a_clearance_for_vigorous_work_lasts_a_year(days, ceiling):
    assert screened(fit("diabetes", clearance_date=ago(days))).ceiling == ceiling


# fmt: off
NOTHING_UNTIL_CLEARED = {
    "severe aortic stenosis": active("aortic_stenosis", aortic_stenosis_grade="severe"),
    "ungraded aortic stenosis": active("aortic_stenosis"),
    "severe valve disease": active("valve_disease", valve_grade="severe"),
    "ungraded valve disease": active("valve_disease"),
    **{
        grade: active("aortic_aneurysm", aneurysm_grade=grade)
        for grade in ("large_abdominal", "thoracic_under_45", "thoracic_45_to_50",
                      "thoracic_over_50")
    },
    "ungraded aneurysm": active("aortic_aneurysm"),
    "thoracic aneurysm": active("thoracic_aneurysm"),
    "bone metastases": active("bone_metastases", metastasis_sites={"arm"}),
    "cancer, spread to bone": active("cancer", cancer_status="bone_metastases"),
    "blackout": active(falls_last_year=1, fall_blackout=True),
    "blackout in the log": active(**fell(60, "blackout")),
    "syncope": active("syncope"),
    "blackout in a fall's note": active(**fell(60, "(blacked out)")),
    "stroke within 3 months": active("stroke", stroke_date=ago(89)),
    "TIA within 3 months": active("tia", tia_date=ago(89)),
    "recent clot": active("venous_thromboembolism"),
    "heart failure, NYHA IV": active("severe_heart_failure"),
    "autonomic neuropathy": active("autonomic_neuropathy"),
    "past myocarditis": active("myocarditis 2015"),
    "sternotomy, in an exerciser": active(sternotomy_date=ago(89)),
    "stroke, undated": inactive("stroke"),
    "TIA, undated": inactive("tia"),
    "stroke since the clearance": fit("stroke", stroke_date=ago(30), clearance_date=ago(60)),
    "infarction within 3 months": inactive("heart_attack", cardiac_event_date=ago(89)),
    "sternotomy within 3 months": inactive("bypass_graft", sternotomy_date=ago(60)),
    **{
        symptom: active("diabetes", symptoms={symptom})
        for symptom in ("chest_discomfort", "breathlessness", "dizziness", "night_breathlessness",
                        "ankle_swelling", "palpitations", "claudication", "murmur", "fatigue")
    },
}
# fmt: on


@pytest.mark.parametrize("name", NOTHING_UNTIL_CLEARED)
def test_no_plan_and_no_interim_plan(name):
    screening = screened(NOTHING_UNTIL_CLEARED[name])
    assert screening.decision in (CLEARANCE, HOLD)
    assert not screening.interim


@pytest.mark.parametrize(
    ("key", "field"),
    [("stroke", "stroke_date"), ("tia", "tia_date"), ("heart_attack", "cardiac_event_date")],
)
def test_an_event_over_3_months_old_is_stable(key, field):
    assert screened(inactive(key, **{field: ago(93)})).interim
    assert screened(active(key, **{field: ago(93)})).allows_a_plan


@pytest.mark.parametrize(("key", "field"), VALVES)
class TestModerateValveDisease:
    def test_needs_a_normal_exercise_test_first(self, key, field):
        screening = screened(active(key, **{field: "moderate"}))
        assert (screening.decision, screening.interim) == (CLEARANCE, True)

    def test_with_symptoms_allows_gentle_activity_at_most(self, key, field):
        told = {"symptoms": {"chest_discomfort"}, "cleared_symptoms": {"chest_discomfort"}}
        screening = screened(fit(key, **{field: "moderate"}, **told))
        assert not screening.allows_a_plan or screening.ceiling == LIGHT


def test_an_interim_plan_is_light_and_supported_and_keeps_other_precautions():
    screening = screened(inactive("diabetes", "osteoporosis"))
    assert (screening.interim, screening.ceiling) == (True, LIGHT)
    assert screening.longest_session == 10
    assert demands("impact unsupported resistance spinal_flexion") <= screening.ruled_out
    assert not demands("walking standing chair_rise") & screening.ruled_out


# fmt: off
SAME_DAY, SOON, EITHER = True, False, None
STOPS = {
    "heart failure with weight gain": (fit("heart_failure", rapid_weight_gain=True), SAME_DAY),
    "heart failure, breathless at night":
        (active("heart_failure", symptoms={"night_breathlessness"}), SAME_DAY),
    "heart failure, infarction within 3 weeks":
        (fit("heart_failure", "heart_attack", cardiac_event_date=ago(20)), EITHER),
    "infarction yesterday": (fit("heart_attack", cardiac_event_date=ago(1)), EITHER),
    "thoracic over 50 mm": (fit("aortic_aneurysm", aneurysm_grade="thoracic_over_50"), EITHER),
    **{
        f"severe {key} with {symptom}":
            (fit(key, **{grade: "severe"}, symptoms={symptom}, cleared_symptoms={symptom}), EITHER)
        for key, grade in VALVES
        for symptom in ("chest_discomfort", "breathlessness", "dizziness")
    },
    "heart failure, pulse 100": (fit("heart_failure", resting_hr=100), EITHER),
    **{
        key: (fit(key), EITHER)
        for key in ("unstable_angina", "decompensated_heart_failure", "aortic_dissection",
                    "marfan_syndrome", "severe_pulmonary_hypertension", "complete_heart_block",
                    "uncontrolled_diabetes", "copd_exacerbation", "asthma_attack",
                    "heart_inflammation", "respiratory_failure")
    },
    "rest pain in the leg": (active("critical_limb_ischaemia"), EITHER),
    "artery disease with an ulcer": (active("peripheral_artery_disease", "foot_ulcer"), EITHER),
    "faint on standing": (on_standing(115, 70, standing_symptoms=True, clearance_date=None),
                          EITHER),
    "platelets 19": (fit("cancer_treatment", platelets=19), EITHER),
    "haemoglobin 7.9": (fit("cancer_treatment", haemoglobin_g_dl=7.9), EITHER),
    "haemoglobin 8.9 with coronary disease":
        (fit("cancer_treatment", "coronary_disease", haemoglobin_g_dl=8.9), EITHER),
    "fever on chemotherapy":
        (fit("cancer_treatment", contraindications={"acute_illness"}), SAME_DAY),
    "glucose 3.8": (fit("diabetes", medications={"insulin"}, glucose_mmol_l=3.8), EITHER),
    "a long lie yesterday": (active(**fell(1, "could_not_rise long_lie")), SAME_DAY),
    **{
        f"head knock on {drug}": (active(medications={drug}, **fell(1, "head_knock")), SAME_DAY)
        for drug in ("apixaban", "clopidogrel")
    },
    **{
        symptom: (active(symptoms={symptom}), SAME_DAY)
        for symptom in ("chest_discomfort", "breathlessness", "dizziness", "palpitations")
    },
    "murmur": (active(symptoms={"murmur"}), SOON),
    "ankle swelling": (active(symptoms={"ankle_swelling"}), SOON),
    "unstable coronary disease": (fit(contraindications={"unstable_coronary_disease"}), SAME_DAY),
    "systolic 181": (fit(systolic=181), SOON),
    "systolic 199": (fit(systolic=199), SOON),
    "systolic 200": (fit(systolic=200), SAME_DAY),
    "systolic 185 with chest pain": (fit(systolic=185, symptoms={"chest_discomfort"}), SAME_DAY),
    "systolic 185 awaiting clearance": (inactive("diabetes", systolic=185), SOON),
    "diastolic 101": (fit(diastolic=101, systolic=160), SOON),
    "pulse 101": (fit(resting_hr=101), EITHER),
    "pulse 49": (fit(resting_hr=49), SOON),
    "pulse 40": (fit(resting_hr=40), SOON),
    "pulse 39": (fit(resting_hr=39), SAME_DAY),
    "pulse 45 and faint": (fit(resting_hr=45, symptoms={"dizziness"}), SAME_DAY),
    "pulse under their own floor": (fit(resting_hr=44, clearance_min_hr=45), EITHER),
    "own pulse floor under 40": (fit(resting_hr=39, clearance_min_hr=35), SAME_DAY),
    "oxygen 90": (fit("copd", spo2=90), SOON),
    "oxygen 88 on home oxygen": (fit("home_oxygen", spo2=88), SOON),
    "oxygen 87": (fit("copd", spo2=87), SAME_DAY),
    "oxygen under their own floor": (fit("copd", spo2=89, clearance_min_spo2=90), EITHER),
    "own oxygen floor under 88": (fit("copd", spo2=87, clearance_min_spo2=85), SAME_DAY),
    "own floor without a clearance": (active("copd", spo2=89, clearance_min_spo2=88), EITHER),
}
GOES = {
    "pressure 180/100": fit(systolic=180, diastolic=100),
    "pulse 100": fit(resting_hr=100),
    "pulse 50": fit(resting_hr=50),
    "pulse at their own floor": fit(resting_hr=40, clearance_min_hr=40),
    "oxygen 91": fit("copd", spo2=91),
    "oxygen at their own floor": fit("copd", spo2=88, clearance_min_spo2=88),
    "glucose 3.9": fit("diabetes", medications={"insulin"}, glucose_mmol_l=3.9),
    "heart failure, infarction over 3 weeks ago":
        fit("heart_failure", "heart_attack", cardiac_event_date=ago(22)),
    "heart block with a pacemaker": fit("complete_heart_block", "pacemaker"),
    "a murmur that the clearance covers": fit(symptoms={"murmur"}, cleared_symptoms={"murmur"}),
    "a broken wrist, ticked as recent": broke("wrist", 10, contraindications={"recent_fracture"}),
    "an old long lie": active(**fell(60, "could_not_rise long_lie")),
    "head knock on aspirin": active(medications={"aspirin"}, **fell(1, "head_knock")),
}
# fmt: on


@pytest.mark.parametrize("name", STOPS)
def test_stops_with_the_right_urgency(name):
    patient, same_day = STOPS[name]
    screening = screened(patient)
    assert screening.decision in (CLEARANCE, HOLD)
    assert not screening.interim
    assert same_day in (EITHER, screening.same_day)


def test_fever_in_cancer_treatment_is_an_emergency():
    screening = screened(fit("cancer_treatment", contraindications={"acute_illness"}))
    assert not unsaid(["emergency"], [each.text for each in screening.reasons])
    assert screening.emergency


def test_an_awaited_heart_procedure_needs_clearance():
    assert screened(active("Awaiting CABG")).decision == CLEARANCE


def test_an_own_oxygen_floor_is_printed():
    assert not unsaid(["below 89"], advice(screened(fit("copd", spo2=90, clearance_min_spo2=89))))


@pytest.mark.parametrize("name", GOES)
def test_does_not_stop(name):
    screening = screened(GOES[name])
    assert (screening.decision, screening.same_day) == (GO, False)


@pytest.mark.parametrize(("gain", "decision"), [(1.7, GO), (1.8, HOLD), (3.5, HOLD)])
def test_weight_gained_over_three_days_in_heart_failure(gain, decision):
    patient = fit("heart_failure", clearance_date=ago(10))
    visits = (3, answers(**patient, weight_kg=70)), (0, answers(**patient, weight_kg=70 + gain))
    assert screen(over_time(*visits), Limits()).decision == decision


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("aortic_stenosis", "aortic_stenosis_grade"),
        ("valve_disease", "valve_grade"),
        ("aortic_aneurysm", "aneurysm_grade"),
        ("hip_replacement", "hip_replacement_date"),
        ("knee_replacement", "knee_replacement_date"),
        ("sternotomy", "sternotomy_date"),
        ("fracture", "fracture_date"),
        ("stroke", "stroke_date"),
        ("tia", "tia_date"),
        ("hemiparesis", "weak_side"),
        ("parkinsons", "freezing"),
        ("cancer", "cancer_status"),
        ("bone_metastases", "metastasis_sites"),
        ("heart_failure", "rapid_weight_gain"),
        ("dementia", "helper_available"),
        ("wheelchair", "can_stand"),
    ],
)
def test_a_missing_detail_is_asked_for_but_refuses_nothing(key, field):
    screening = screened(fit(key, **{field: None}, can_walk=None))
    assert field in screening.questions
    assert screening.decision != "incomplete"


# Medicines. R: no formula zone. G: low glucose. B: bleeding. F: falls. O: standing pressure.

MEDICINES = {
    "R": "bisoprolol sotalol diltiazem verapamil digoxin ivabradine amiodarone",
    "G": "insulin gliclazide glyburide repaglinide",
    "B": "warfarin apixaban dabigatran enoxaparin clopidogrel ticagrelor",
    "FO": "furosemide indapamide spironolactone doxazosin tamsulosin moxonidine nicorandil "
    "sertraline amitriptyline quetiapine",
    "F": "diazepam zopiclone tramadol gabapentin oxybutynin procyclidine promethazine",
    "O": "dapagliflozin levodopa",
    "": "amlodipine ramipril losartan metformin",
}


@pytest.mark.parametrize(
    ("drug", "flags"), [(drug, flags) for flags, row in MEDICINES.items() for drug in row.split()]
)
def test_medicine_flags(drug, flags):
    patient = fit(medications={drug}, fear_of_falling=True, **STEADY)
    screening, before = screened(patient), screened(patient | {"medications": set()})
    added = [each for each in screening.precautions if each not in before.precautions]
    told = [f"{each.for_patient} {each.on_foot} {each.warning}" for each in added]
    noted = [each.for_clinician for each in added]
    assert screening.decision == GO
    assert (why_no_zone(chart(**patient)) is not None) == ("R" in flags)
    assert (not unsaid(["carry", "sugar|glucose"], told)) == ("G" in flags)
    assert (not unsaid(["head", EMERGENCY], told)) == ("B" in flags)
    assert (not unsaid(["fall", "review"], noted)) == ("F" in flags)
    assert screening.ceiling == (MODERATE if "R" in flags else before.ceiling)
    if "O" in flags:  # any drug for blood pressure may have this advice too
        assert not unsaid(["slowly|stages"], told)
    assert unsaid([r"(?<!not )stop (taking|your|the|any)"], told)


@pytest.mark.parametrize(
    ("drug", "glucose", "eats"),
    [
        ("insulin", 4.9, True),
        ("insulin", 5, False),
        ("gliclazide", 5.5, True),
        ("metformin", 4.5, False),
    ],
)
def test_carbohydrate_comes_first_when_glucose_is_low(drug, glucose, eats):
    screening = screened(fit("diabetes", medications={drug}, glucose_mmol_l=glucose))
    assert (not unsaid(["carbohydrate"], notes(screening))) == eats


def test_an_unknown_medicine_is_named_as_unclassified():
    assert not unsaid(["Zorblax.*unclassified"], notes(screened(fit(medications={"Zorblax"}))))


@pytest.mark.parametrize(
    "patient",
    [
        fit("home_oxygen"),
        *(fit(key) for key in ("atrial_fibrillation", "pacemaker", "copd", "autonomic_neuropathy")),
        parkinsons("mild"),
        fit(can_stand=False, can_walk=False),
        fit(medications={"Zorblax 5 mg"}),
    ],
    ids=lambda patient: " ".join(patient["conditions"]) or None,
)
def test_no_formula_zone(patient):
    assert why_no_zone(chart(**patient))


# Falls, frailty and change.

FRAIL = {"unintended_weight_loss": True, "exhaustion": True, "low_activity": True}


@pytest.mark.parametrize(
    ("findings", "tier"),
    [
        ({}, "low"),
        ({"walk_4m_s": 6}, "low"),
        (FRAIL, "low"),
        ({"falls_last_year": 1}, "low"),
        ({"falls_last_year": 1, "walk_4m_s": 4.9}, "low"),
        ({"falls_last_year": 1, "walk_4m_s": 5}, "intermediate"),
        ({"falls_last_year": 1, "walk_4m_s": 0}, "intermediate"),
        ({"falls_last_year": 1, "up_and_go_s": 15}, "low"),
        ({"falls_last_year": 1, "up_and_go_s": 15.1}, "intermediate"),
        ({"falls_last_year": 1, "up_and_go_s": 0}, "intermediate"),
        ({"unsteady": True, "walk_4m_s": 5}, "intermediate"),
        ({"fear_of_falling": True, "walk_4m_s": 5}, "intermediate"),
        ({"falls_last_year": 2}, "high"),
        ({"falls_last_year": 1, "fracture_site": {"hip"}, "fracture_date": ago(30)}, "high"),
        ({"falls_last_year": 1, "fracture_site": {"hip"}, "fracture_date": LONG_AGO}, "low"),
        (fell(60, "(felt dizzy and blacked out)"), "high"),
        (fell(60, "(slipped on ice, did not faint)"), "low"),
        ({"falls_last_year": 1, "fall_injury": True}, "high"),
        ({"falls_last_year": 1, "fall_could_not_rise": True}, "high"),
        ({"falls_last_year": 1, "fall_blackout": True}, "high"),
        ({"unsteady": True} | FRAIL, "high"),
        ({"fear_of_falling": True, "conditions": {"frailty"}}, "high"),
        ({"conditions": {"repeated_falls"}, "falls_last_year": None}, "high"),
        *(
            (fell(60, each), "high")
            for each in ("injury", "blackout", "could_not_rise", "long_lie")
        ),
        ({"falls_last_year": None, "fall_log": {str(ago(30)), str(ago(360))}}, "high"),
        ({"falls_last_year": None, "fall_log": {str(ago(30)), str(ago(370))}}, "low"),
        ({"falls_last_year": None, "unsteady": None, "fear_of_falling": None}, None),
    ],
)
def test_falls_tier(findings, tier):
    assert screened(STEADY | findings).falls.tier == tier


@pytest.mark.parametrize(
    ("sex", "bmi", "weak"),
    [
        *(("male", bmi, kg) for bmi, kg in ((24, 29), (24.1, 30), (28, 30), (28.1, 32))),
        *(("female", bmi, kg) for bmi, kg in ((23, 17), (23.1, 17.3), (26, 17.3), (26.1, 18))),
        *(("female", bmi, kg) for bmi, kg in ((29, 18), (29.1, 21))),
    ],
)
def test_fried_grip(sex, bmi, weak):
    assert fried(chart(sex, bmi=bmi, grip_kg=weak)).met
    assert not fried(chart(sex, bmi=bmi, grip_kg=weak + 0.1)).met


@pytest.mark.parametrize(
    ("sex", "height", "slow"),
    [("male", 173, 7), ("male", 174, 6), ("female", 159, 7), ("female", 160, 6)],
)
def test_fried_walk_over_15_feet(sex, height, slow):
    assert fried(chart(sex, height_cm=height, walk_4m_s=(slow + 0.02) * 4 / 4.57)).met
    assert not fried(chart(sex, height_cm=height, walk_4m_s=(slow - 0.02) * 4 / 4.57)).met


@pytest.mark.parametrize(
    ("count", "stage"), [(0, "robust"), (1, "pre-frail"), (2, "pre-frail"), (3, "frail")]
)
def test_fried_stage(count, stage):
    given = {name: place < count for place, name in enumerate(FRAIL)}
    found = fried(chart(height_cm=165, grip_kg=25, walk_4m_s=3.3, **given))
    assert (len(found.met), found.stage, found.frail) == (count, stage, count == 3)


@pytest.mark.parametrize(
    ("sex", "grip", "rises", "probable", "possible"),
    [
        ("male", 26.9, 10, True, True),
        ("male", 27, 10, False, True),
        ("male", 27.9, 10, False, True),
        ("male", 28, 10, False, False),
        ("female", 15.9, 10, True, True),
        ("female", 16, 10, False, True),
        ("female", 17.9, 10, False, True),
        ("female", 18, 11.9, False, False),
        ("female", 25, 12, False, True),
        ("female", 25, 15, False, True),
        ("female", 25, 15.1, True, True),
        ("female", 25, 0, True, True),
    ],
)
def test_sarcopenia(sex, grip, rises, probable, possible):
    assert sarcopenia(chart(sex, grip_kg=grip, five_rises_s=rises)) == (probable, possible)


@pytest.mark.parametrize(
    ("test", "before", "within_error", "worse"),
    [
        ("chair_stands", 14, 13, 12),
        ("five_rises_s", 11.3, 12.9, 13.0),
        ("up_and_go_s", 10, 11.9, 12),
        ("walk_4m_s", 4, 4.17, 4.22),  # from 1.0 m/s to 0.96 and 0.95
        ("walk_6min_m", 400, 381, 380),
        ("grip_kg", 25, 20.1, 20),
        ("up_and_go_s", 10, 10, 0),  # now unable
        ("five_rises_s", 12, 12, 0),
    ],
)
def test_a_change_that_matters(test, before, within_error, worse):
    def declined(first, then):
        visits = (60, answers(**{test: first})), (0, answers(**{test: then}))
        return [each.test for each in declines(over_time(*visits))]

    assert declined(before, worse) == [test]
    assert not declined(before, within_error)
    assert not declined(worse, before)


@pytest.mark.parametrize(("after", "declined"), [(13.4, False), (13.5, True)])
def test_timed_up_and_go_varies_more_in_parkinsons(after, declined):
    before = answers(conditions={"parkinsons"}, up_and_go_s=10)
    visits = (60, before), (0, before | {"up_and_go_s": after})
    assert bool(declines(over_time(*visits))) == declined


def test_one_point_of_sppb_matters():
    before = answers(**STEADY, five_rises_s=11)
    visits = (60, before), (0, before | {"five_rises_s": 11.3})
    assert [each.test for each in declines(over_time(*visits))] == ["sppb"]
