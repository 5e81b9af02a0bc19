"""The risk of falls by the World Falls Guidelines 2022, and how it shapes a plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from core.clinical import abilities, frailty, mobility, sources, stances, vocabulary
from core.clinical.chart import Chart, once_for_each_chart
from core.clinical.demands import Demand
from core.clinical.fall_log import Feature
from core.clinical.intensity import Intensity
from core.clinical.latest_fall import unassessed_pain, weak_bones
from core.clinical.limits import Limits
from core.clinical.onset import onset
from core.clinical.precaution import NO_ADVICE, Advice, Need, Precaution

THREE_QUESTIONS = ("falls_last_year", "unsteady", "fear_of_falling")
SEVERITY_QUESTIONS = ("fall_injury", "fall_could_not_rise", "fall_blackout")
SLOW_UP_AND_GO = 15  # seconds
HIGH_RISK_REVIEW_WEEKS = 12  # within the guideline's 90 days
_NO_HURRY = frozenset({Demand.BRISK_WALKING, Demand.IMPACT, Demand.UNSUPPORTED})


class Tier(StrEnum):
    LOW = "low"
    INTERMEDIATE = "intermediate"
    HIGH = "high"

    @property
    def review(self) -> str:
        return "in 30 to 90 days" if self is Tier.HIGH else "in a year"


@dataclass(frozen=True)
class FallsRisk:
    tier: Tier | None  # None while an unanswered question could change it
    why: str
    positive: bool = False  # one of the three questions has a yes
    lone_accident: bool = False  # a steady, regular exerciser's one accidental fall

    @property
    def restricts_as_high(self) -> bool:
        return self.tier is Tier.HIGH and not self.lone_accident


def falls_risk(chart: Chart, limits: Limits) -> FallsRisk:
    """Returns the patient's tier and the reason for it."""
    said = (chart.says(name) for name in ("unsteady", "fear_of_falling", "fall_blackout"))
    positive = bool(chart.falls) or any(said) or chart.has("repeated_falls")
    severe, slow = list(_severity(chart, limits)), _slow_gait(chart)
    if not positive:
        if not unasked(chart):
            return FallsRisk(Tier.LOW, "no to all three questions")
        if chart.falls == 0 and slow is False and not severe:
            return FallsRisk(Tier.LOW, "no fall, and a normal gait")
        return FallsRisk(None, "the three questions are not all answered")
    spared = _lone_accident(chart)
    if severe:
        return FallsRisk(Tier.HIGH, ", ".join(severe), True, spared)
    if slow is False:
        return FallsRisk(Tier.LOW, "no severity feature, and a normal gait", True, spared)
    why = "a slow gait" if slow else "gait has not been tested"
    return FallsRisk(Tier.INTERMEDIATE, why, True)


def unasked(chart: Chart) -> list[str]:
    """Returns those of the three questions that have no answer."""
    return [name for name in THREE_QUESTIONS if name not in chart.answers]


def blackout_on(chart: Chart) -> date | None:
    """Returns the date of the latest fall with a blackout or, if it is not logged, of its first
    report."""
    logged = [fall.on for fall in chart.logged_falls if Feature.BLACKOUT in fall.features]
    return logged[-1] if logged else chart.since("fall_blackout", bool)


def _logged(chart: Chart, *features: Feature) -> bool:
    return any(not fall.features.isdisjoint(features) for fall in chart.logged_falls)


def _severity(chart: Chart, limits: Limits) -> Iterator[str]:
    falls = chart.falls or 0
    if falls >= limits.high_risk_falls:
        yield f"{falls} falls in a year" if falls > 1 else "a fall"
    elif chart.has("repeated_falls"):
        yield "repeated falls"
    if falls and (chart.says("fall_injury") or _logged(chart, Feature.INJURY)):
        yield "an injury"
    elif falls and "fall_injury" not in chart.answers and _broke_a_bone(chart):
        yield "a fracture"
    stuck = _logged(chart, Feature.COULD_NOT_RISE, Feature.LONG_LIE)
    if stuck or chart.says("fall_could_not_rise"):
        yield "unable to get up"
    if blackout_on(chart):
        yield "a blackout"
    if frailty.is_frail(chart):
        yield "frailty"


def _broke_a_bone(chart: Chart) -> bool:
    """Whether a fracture is of the past year, like the fall."""
    onsets = (onset(chart, each) for each in chart.records if each.date_field == "fracture_date")
    return any((e.stated or e.added) and (chart.as_of - e.latest).days <= 365 for e in onsets)


def _slow_gait(chart: Chart) -> bool | None:
    """A test that cannot be done counts as failed. None if there is no test."""
    speed, seconds = mobility.gait_speed(chart), chart.number("up_and_go_s")
    if abilities.can_walk(chart) is False or abilities.can_stand(chart) is False or seconds == 0:
        return True
    if speed is None and seconds is None:
        return None
    return (speed is not None and speed <= mobility.SLOW_GAIT) or (seconds or 0) > SLOW_UP_AND_GO


def _lone_accident(chart: Chart) -> bool:
    """It takes two normal tests among gait speed, Timed Up and Go and balance, since the fall."""
    if chart.falls != 1 or not chart.regular or blackout_on(chart) or chart.has("repeated_falls"):
        return False
    fell = max((fall.on for fall in chart.logged_falls), default=date.min)
    done = {name for name, day in chart.dates.items() if day >= fell}
    one_leg = "one_leg_s" in done and (chart.number("one_leg_s") or 0) >= mobility.STANCE_SECONDS
    tests = ("walk_4m_s" in done) + ("up_and_go_s" in done) + ("tandem_s" in done or one_leg)
    return tests >= 2 and not _unsteady_on_feet(chart)


@once_for_each_chart
def _unsteady_on_feet(chart: Chart) -> bool:
    told = chart.uses_aid or chart.says("mobility_problem") or chart.says("unsteady")
    return told or mobility.fails_a_falls_test(chart) or frailty.is_frail(chart)


def needs_support(chart: Chart, risk: FallsRisk) -> bool:
    """Returns whether standing exercise must have a support."""
    fell = bool(chart.falls) and not risk.lone_accident
    return fell or risk.restricts_as_high or _unsteady_on_feet(chart)


def falls_precautions(chart: Chart, risk: FallsRisk) -> Iterator[Precaution]:
    """Yields the precautions for the risk of falls, for frailty and for weakness."""
    if (pain := unassessed_pain(chart)) and not weak_bones(chart):  # with them it is a hold
        text = f"{pain} Examine it first. Pain in the hip, neck or back needs a doctor today."
        request = f"{pain} Please examine it."
        yield Precaution("fall_pain", text, sources.CONVENTION, for_doctor=request, advisory=True)
    if risk.tier is Tier.HIGH:
        yield from _high_risk(chart, risk)
    elif risk.tier is Tier.INTERMEDIATE:
        yield Precaution(
            "intermediate_fall_risk",
            f"Intermediate risk of falls ({risk.why}): balance and strength work on 3 days, "
            "progressed for 12 weeks or more. Ask again in a year.",
            sources.FALLS,
            calls_for=frozenset({Need.FALLS_PROGRAMME, Need.AFTER_A_FALL}),
        )
    elif risk.positive:
        yield Precaution(
            "low_fall_risk",
            f"Low risk of falls ({risk.why}): keep up balance work, and ask again in a year.",
            sources.FALLS,
            calls_for=frozenset({Need.BALANCE, Need.AFTER_A_FALL}),
        )
    if needs_support(chart, risk):
        aid = _use_your_aid(chart) if chart.uses_aid else NO_ADVICE
        yield Precaution(
            "unsteady",
            "A fall, walking aid, mobility problem or poor balance: supported balance work, and "
            "no impact.",
            sources.CONVENTION,
            NO_ADVICE
            if abilities.is_off_their_feet(chart)
            else Advice("To avoid a fall, keep a firm support near."),
            aid,
            page_one=NO_ADVICE if abilities.is_off_their_feet(chart) else aid,
            ceiling=Intensity.MODERATE,
            rules_out=frozenset({Demand.IMPACT, Demand.UNSUPPORTED}),
            calls_for=frozenset({Need.BALANCE, Need.AFTER_A_FALL}),
        )
    stuck = chart.says("fall_could_not_rise") or _logged(chart, Feature.COULD_NOT_RISE)
    if needs_support(chart, risk) and (stuck or mobility.cannot_rise(chart)):
        yield Precaution(
            "help_to_get_up",
            "Unlikely to get up from the floor alone: practise it under supervision, and arrange "
            "an alarm.",
            sources.CONVENTION,
            calls_for=frozenset({Need.HELP_TO_GET_UP}),
            in_note="Unlikely to get up from the floor alone. Needs practice and an alarm.",
        )
    frail = frailty.is_frail(chart)
    then = "" if abilities.is_off_their_feet(chart) else ", then walking"
    if frail or mobility.impaired(chart):
        yield Precaution(
            "frail",
            f"{'Frail' if frail else 'Slow gait'}: strength first, then balance{then}.",
            sources.FRAILTY,
            ceiling=Intensity.MODERATE,
            rules_out=_NO_HURRY,
            calls_for=frozenset({Need.STRENGTH_FIRST, Need.MORE_STRENGTH}),
        )
    yield from _strength(chart)


def _use_your_aid(chart: Chart) -> Advice:
    by_aid = {
        "stick": Advice("Use your stick when you walk."),
        "crutches": Advice("Use your crutches when you walk."),
        "frame": Advice("Use your frame when you walk."),
        "rollator": Advice("Use your rollator when you walk."),
        "wheelchair": NO_ADVICE,
    }
    return by_aid.get(str(chart.answers.get("aid")), Advice("Use your walking aid when you walk."))


def _high_risk(chart: Chart, risk: FallsRisk) -> Iterator[Precaution]:
    if risk.lone_accident:
        yield Precaution(
            "one_accidental_fall",
            f"High risk of falls by the guideline ({risk.why}), but a regular exerciser with "
            "normal gait and balance and one accidental fall: intensity is not capped. Review "
            f"{Tier.HIGH.review}.",
            sources.FALLS,
            calls_for=frozenset({Need.BALANCE, Need.AFTER_A_FALL}),
        )
    else:
        yield Precaution(
            "high_fall_risk",
            f"High risk of falls ({risk.why}): supervised strength and balance come first, with "
            f"no brisk walking. Review {Tier.HIGH.review}.",
            sources.FALLS,
            Advice("Never rush."),
            Advice("Do your strength and balance moves before you walk."),
            ceiling=Intensity.LIGHT,
            rules_out=_NO_HURRY,
            calls_for=frozenset(
                {Need.STRENGTH_FIRST, Need.FALLS_PROGRAMME, Need.SUPERVISION, Need.AFTER_A_FALL}
            ),
        )
    if left := vocabulary.FALLS_CHECKS.keys() - chart.items("falls_checked") - checks_tested(chart):
        names = (name for key, name in vocabulary.FALLS_CHECKS.items() if key in left)
        checks = (vocabulary.running_text([name]) for name in names)
        text = f"Arrange a full falls assessment. Not yet done: {'; '.join(checks)}."
        yield Precaution("falls_assessment", text, sources.FALLS)


def checks_tested(chart: Chart) -> frozenset[str]:
    """Returns the parts of a full falls assessment that the tests' results show to be done."""
    parts = ("walk_4m_s", "up_and_go_s"), ("five_rises_s", "chair_stands", "grip_kg"), stances.ORDER
    done = {
        "standing_pressure": bool(chart.pressure_drops),
        "gait_and_balance": all(chart.answers.keys() & set(tests) for tests in parts),
    }
    return frozenset(key for key, shown in done.items() if shown)


def _strength(chart: Chart) -> Iterator[Precaution]:
    probable, _ = frailty.sarcopenia(chart) or (False, False)
    if probable and not chart.has("sarcopenia"):
        yield Precaution(
            "probable_sarcopenia",
            "Probable sarcopenia (EWGSOP2): progressive strength work on 3 days.",
            sources.SARCOPENIA,
            calls_for=frozenset({Need.MORE_STRENGTH}),
        )
    if frailty.lost_weight(chart) and chart.answers.get("unintended_weight_loss") is False:
        text = (
            f"Measured weight has fallen by {frailty.WEIGHT_LOSS:.0%} or more in the past year. "
            "Unless that was meant, it should have a medical review."
        )
        request = (
            f"Weight has fallen by {frailty.WEIGHT_LOSS:.0%} or more in a year. Please review."
        )
        yield Precaution("weight_loss", text, sources.FRAILTY, for_doctor=request, advisory=True)
    medical = frailty.Criterion.WEIGHT_LOSS, frailty.Criterion.EXHAUSTION
    if unexplained := [each.label for each in frailty.fried(chart).met if each in medical]:
        text = f"The {' and '.join(unexplained)} should have a medical review."
        request = f"Please review the {' and '.join(unexplained)}."
        yield Precaution("frailty_review", text, sources.CONVENTION, for_doctor=request)
