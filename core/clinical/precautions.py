"""How each condition, medicine or finding changes a plan. To add a rule, add a row."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from core.clinical import mobility, sources, vocabulary
from core.clinical.chart import Chart
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.sources import Reason


class Demand(StrEnum):
    """Something an exercise asks of the body, which a precaution can rule out."""

    WEIGHT_BEARING = "weight_bearing"
    WATER = "water"
    BRISK_WALKING = "brisk_walking"
    IMPACT = "impact"
    SPINAL_FLEXION = "spinal_flexion"
    HEAD_DOWN = "head_down"
    UNSUPPORTED = "unsupported"


Applies = Callable[[Chart, Limits], bool]


@dataclass(frozen=True)
class Precaution:
    name: str  # kept in signed plans
    applies: Applies
    for_clinician: str
    for_patient: str
    source: str
    ceiling: Intensity = Intensity.VIGOROUS
    rules_out: tuple[Demand, ...] = ()
    grave: bool = False  # printed first, since long advice runs on to page 2

    @property
    def reason(self) -> Reason:
        return Reason(self.for_clinician, self.source)


def high_fall_risk(chart: Chart, limits: Limits) -> bool:
    """World Falls Guidelines 2022: repeated falls, or one with injury or frailty."""
    falls = chart.number("falls_last_year") or 0
    return falls >= limits.high_risk_falls or (
        falls > 0 and (chart.says("fall_injury") or mobility.frail(chart))
    )


def strength_first(chart: Chart, limits: Limits) -> bool:
    return mobility.frail(chart) or high_fall_risk(chart, limits)


def unsteady(chart: Chart, limits: Limits) -> bool:
    told = (
        chart.number("falls_last_year")
        or chart.says("walking_aid")
        or chart.says("mobility_problem")
    )
    return bool(told) or mobility.fails_a_falls_test(chart) or mobility.frail(chart)


def _has(*names: str) -> Applies:
    return lambda chart, limits: chart.has(*names)


def _raised_pressure(chart: Chart, limits: Limits) -> bool:
    return (chart.number("systolic") or 0) > 160 or (chart.number("diastolic") or 0) > 100


def _glucose_below(mmol_l: float, medicine: str) -> Applies:
    return lambda chart, limits: chart.has(medicine) and (chart.glucose or mmol_l) < mmol_l


MODERATE, LIGHT = Intensity.MODERATE, Intensity.LIGHT

PRECAUTIONS = (
    Precaution(
        "hypertension",
        _has("hypertension"),
        "Hypertension: moderate at most, no breath-holding, a longer cool-down.",
        "Do not hold your breath. Slow down bit by bit at the end, and stand up slowly.",
        sources.HYPERTENSION,
        MODERATE,
    ),
    Precaution(
        "raised_pressure",
        _raised_pressure,
        "Blood pressure above 160/100 is a relative contraindication: moderate at most. Review it.",
        "Your blood pressure was high. Have it checked again soon.",
        sources.RESISTANCE_STATEMENT,
        MODERATE,
    ),
    Precaution(
        "diabetes",
        _has("diabetes"),
        "Diabetes: break up sitting, and go no more than two days without activity.",
        "Move a little every 30 minutes. Do not rest more than 2 days in a row.",
        sources.ADA,
    ),
    Precaution(
        "insulin",
        lambda chart, limits: chart.has("insulin") and not chart.has("sulfonylurea"),
        "Insulin: check glucose before exercise and carry glucose. Lows can come hours later.",
        "Test your blood sugar first. Under 5.0 mmol/L (90 mg/dL): eat 15 to 30\N{NBSP}g of fast "
        "sugar. "
        "Under 3.9 (70) or over 13.9 (250): do not start. Carry sugar. A low can come hours later.",
        sources.ADA,
        grave=True,
    ),
    Precaution(
        "sulfonylurea",
        lambda chart, limits: chart.has("sulfonylurea") and not chart.has("insulin"),
        "Sulfonylurea: check glucose before exercise and carry glucose.",
        "Test your blood sugar first. Under 5.6 mmol/L (100 mg/dL): eat 15\N{NBSP}g of fast sugar. "
        "Under 3.9 (70): do not start. Carry sugar. A low can come hours later.",
        sources.ADA,
        grave=True,
    ),
    Precaution(
        "insulin_and_sulfonylurea",
        lambda chart, limits: chart.has("insulin") and chart.has("sulfonylurea"),
        "Insulin and a sulfonylurea: check glucose before exercise and carry glucose.",
        "Test your blood sugar first. Under 5.6 mmol/L (100 mg/dL): eat 15 to 30\N{NBSP}g of "
        "fast sugar. Under 3.9 (70) or over 13.9 (250): do not start. Carry sugar. A low can "
        "come hours later.",
        sources.ADA,
        grave=True,
    ),
    Precaution(
        "low_on_insulin",
        _glucose_below(5.0, "insulin"),
        "Glucose is below 5.0 mmol/L (90 mg/dL): 15–30 g of fast carbohydrate before exercise.",
        "",
        sources.ADA,
    ),
    Precaution(
        "low_on_sulfonylurea",
        _glucose_below(5.6, "sulfonylurea"),
        "Glucose is below 5.6 mmol/L (100 mg/dL): 15 g of carbohydrate before exercise.",
        "",
        sources.ADA,
    ),
    Precaution(
        "foot_ulcer",
        _has("foot_ulcer"),
        "Foot ulcer: non-weight-bearing exercise only, and no swimming.",
        "Keep weight off your sore foot. Do all your exercise sitting down. Do not swim.",
        sources.DIABETES_COMPLICATIONS,
        rules_out=(Demand.WEIGHT_BEARING, Demand.WATER),
        grave=True,
    ),
    Precaution(
        "neuropathy",
        _has("neuropathy"),
        "Neuropathy: balance work, suitable shoes and a daily foot check.",
        "Wear shoes that fit well. Check your feet each day for sores.",
        sources.DIABETES_COMPLICATIONS,
    ),
    Precaution(
        "retinopathy",
        _has("retinopathy"),
        "Retinopathy: nothing vigorous, jarring, breath-held or head-down.",
        "To keep your eyes safe, do not jump, strain or bend with your head down.",
        sources.DIABETES_COMPLICATIONS,
        MODERATE,
        (Demand.IMPACT, Demand.HEAD_DOWN),
    ),
    Precaution(
        "osteoporosis",
        _has("osteoporosis", "vertebral_fracture"),
        "Osteoporosis: avoid deep spinal flexion; include strength, balance and back extension.",
        "Keep your back straight. Do not do sit-ups or bend to touch your toes.",
        sources.OSTEOPOROSIS,
        rules_out=(Demand.SPINAL_FLEXION,),
    ),
    Precaution(
        "vertebral_fracture",
        _has("vertebral_fracture"),
        "Vertebral fracture: no impact beyond walking.",
        "Do not jump or jog.",
        sources.OSTEOPOROSIS,
        MODERATE,
        (Demand.IMPACT,),
    ),
    Precaution(
        "osteoarthritis",
        _has("osteoarthritis"),
        "Osteoarthritis: cut the dose if pain is still raised two hours later.",
        "Mild joint pain is fine. If it is still worse 2 hours later, do less next time. "
        "Rest a hot or swollen joint.",
        sources.OSTEOARTHRITIS,
    ),
    Precaution(
        "copd",
        _has("copd"),
        "COPD: train at breathlessness 3–4 on Borg CR10, with rescue medication to hand.",
        "Bring your rescue inhaler. Stay at 3 to 4 out of 10 for being short of breath. "
        "Rest when you need to. Pause the plan in a flare-up.",
        sources.COPD,
        MODERATE,
    ),
    Precaution(
        "heart_failure",
        _has("heart_failure"),
        "Heart failure: up to 50% of heart-rate reserve and effort 11–12, with light loads.",
        "Stop and call us if you gain 1.8 kg (4 lb) in 3 days, or get more short of breath.",
        sources.HEART_FAILURE,
        MODERATE,
        grave=True,
    ),
    Precaution(
        "angina",
        lambda chart, limits: chart.has("angina") or "angina_hr" in chart.answers,
        "Angina: stay at least 10 bpm below the rate at which it starts.",
        "Keep your angina medicine with you. Stop at the first sign of angina.",
        sources.CARDIAC_GUIDANCE,
        MODERATE,
        grave=True,
    ),
    Precaution(
        "defibrillator",
        lambda chart, limits: chart.has("defibrillator") or "defibrillator_hr" in chart.answers,
        "Defibrillator: stay below the therapy threshold. Start no sooner than six weeks after "
        "implantation.",
        "If your device gives a shock, stop and call for help. "
        "Do not exercise until it is checked.",
        sources.CONVENTION,
        MODERATE,
        grave=True,
    ),
    Precaution(
        "pacemaker",
        _has("pacemaker"),
        "Pacemaker: effort 11–13 at most, and stay under the programmed upper rate.",
        "",
        sources.CONVENTION,
        MODERATE,
    ),
    Precaution(
        "atrial_fibrillation",
        _has("atrial_fibrillation"),
        "Atrial fibrillation: effort 11–13 at most. A wearable's heart rate is unreliable.",
        "Your pulse is uneven, so a watch may get it wrong.",
        sources.CONVENTION,
        MODERATE,
    ),
    Precaution(
        "rate_limiting",
        _has(*vocabulary.RATE_LIMITING),
        "Beta-blocker or other rate-limiting drug: lead with effort, 11–13 at most. Reassess "
        "after a change of dose.",
        "Your medicine slows your pulse. Go by how you feel. Tell us if the dose changes.",
        sources.BLUNTED_HEART_RATE,
        MODERATE,
    ),
    Precaution(
        "dementia",
        _has("dementia"),
        "Dementia: add balance work, and arrange a companion.",
        "Have someone with you when you exercise.",
        sources.CONVENTION,
        MODERATE,
        (Demand.WATER, Demand.UNSUPPORTED),
    ),
    Precaution(
        "unsteady",
        unsteady,
        "A fall, walking aid, mobility problem or poor balance test: supported balance work, and "
        "no impact.",
        "To avoid a fall, keep a firm support near. Use your walking aid if you have one.",
        sources.CONVENTION,
        MODERATE,
        (Demand.IMPACT, Demand.UNSUPPORTED),
    ),
    Precaution(
        "frail",
        lambda chart, limits: mobility.frail(chart),
        "Frail: strength first, then balance, then walking.",
        "",
        sources.FRAILTY,
        MODERATE,
        (Demand.BRISK_WALKING, Demand.IMPACT, Demand.UNSUPPORTED),
    ),
    Precaution(
        "high_fall_risk",
        high_fall_risk,
        "High risk of falls: arrange a full falls assessment. Strength and balance come first, "
        "with no brisk walking.",
        "Do your strength and balance work first. Never rush.",
        sources.FALLS,
        LIGHT,
        (Demand.BRISK_WALKING, Demand.IMPACT, Demand.UNSUPPORTED),
    ),
)
