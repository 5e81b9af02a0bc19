"""What the patient is able and allowed to do: standing, walking, and the recorded limits."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from core.clinical import sources, stances, vocabulary
from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.precaution import Advice, Precaution
from core.clinical.totals import TOTAL_FIELDS, Totals, strictest
from core.clinical.written_limits import WrittenLimits, read_limits

_WALKS, _RISES = ("walk_4m_s", "up_and_go_s", "walk_6min_m"), ("five_rises_s", "chair_stands")
_ON_FOOT = frozenset({Demand.WALKING, Demand.BRISK_WALKING, Demand.IMPACT, Demand.UNSUPPORTED})
_UPRIGHT = _ON_FOOT | {Demand.STANDING, Demand.CHAIR_RISE, Demand.FLOOR, Demand.WATER, Demand.BIKE}
# What each of vocabulary.RESTRICTIONS rules out, and what the patient is told.
RESTRICTIONS: dict[str, tuple[frozenset[Demand], Advice]] = {
    "seated_only": (_UPRIGHT | {Demand.LYING}, Advice("Do all your exercise sitting down.")),
    "no_weight_bearing": (
        _UPRIGHT | {Demand.WEIGHT_BEARING, Demand.ANKLE_WEIGHTS},
        Advice(
            "Keep your weight off your leg until we say so. "
            "Do all your exercise sitting or lying down."
        ),
    ),
    "no_arm_loading": (
        frozenset({Demand.ARM_LOADING}),
        Advice("Do not push, pull or lift with your arms."),
    ),
    "no_overhead": (frozenset({Demand.OVERHEAD}), Advice("Keep your hands below your shoulders.")),
    "hip_precautions": (
        frozenset({Demand.DEEP_HIP_FLEXION, Demand.TWISTING, Demand.SPINAL_FLEXION})
        | {Demand.BIKE, Demand.FLOOR, Demand.WATER, Demand.IMPACT},
        Advice(
            "Use a high chair. Keep your knee lower than your hip. Do not lean forward, cross your "
            "legs or twist."
        ),
    ),
    "no_spinal_bending": (
        frozenset({Demand.SPINAL_FLEXION, Demand.SPINAL_EXTENSION, Demand.TWISTING}),
        Advice("Keep your back straight. Do not bend or twist it."),
    ),
    "no_resistance": (
        frozenset({Demand.RESISTANCE, Demand.STRAINING}),
        Advice("Use no bands or weights."),
    ),
    "no_squats": (frozenset({Demand.SQUAT}), Advice("Do no squats or lunges.")),
    "no_stairs": (frozenset({Demand.STAIRS}), Advice("Do not exercise on stairs.")),
    "no_impact": (frozenset({Demand.IMPACT}), Advice("Do not jump or jog.")),
    "no_pool": (frozenset({Demand.WATER}), Advice("Do not swim.")),
    "no_floor": (frozenset({Demand.FLOOR}), Advice("Do not get down on the floor.")),
    "no_aerobic": (frozenset({Demand.AEROBIC}), Advice("Do just the moves in the pictures.")),
}


def can_walk(chart: Chart) -> bool | None:
    """Returns whether the patient can walk, or None if nothing shows it. The latest evidence
    decides, and a test entered as unable outweighs a yes on the same day."""
    evidence = _tests(chart, _WALKS)
    if "can_walk" in chart.answers:
        if not chart.says("can_walk"):
            return False
        evidence.append((chart.dates["can_walk"], True))
    latest = max((day for day, _ in evidence), default=None)
    today = [able for day, able in evidence if day == latest]
    # Someone who cannot finish one walking test but does another can walk.
    finished = any(able for day, able in _tests(chart, _WALKS) if day == latest)
    return (finished or all(today)) if today else None


def can_stand(chart: Chart) -> bool | None:
    """Returns whether the patient can stand, or None if nothing shows it. Unless it was answered,
    being unable to walk or to rise says no, and walking says yes."""
    if "can_stand" in chart.answers:
        return chart.says("can_stand")
    walks = can_walk(chart)
    if walks is not None:
        return walks
    if any(map(chart.number, stances.ORDER)):
        return True
    return False if _failed_to_rise(chart) or chart.has("wheelchair") else None


def is_off_their_feet(chart: Chart) -> bool:
    """Returns whether an ability or a recorded limit leaves only arm work as aerobic exercise."""
    limited = restrictions_of(chart)[0] & {"seated_only", "no_weight_bearing"}
    return bool(limited) or can_stand(chart) is False or can_walk(chart) is False


def _tests(chart: Chart, names: tuple[str, ...]) -> list[tuple[date, bool]]:
    return [
        (chart.dates[name], bool(chart.number(name))) for name in names if name in chart.answers
    ]


def _failed_to_rise(chart: Chart) -> bool:
    return any(not able for _, able in _tests(chart, _RISES))


def ability_precautions(chart: Chart) -> Iterator[Precaution]:
    """Yields the precautions for someone who cannot stand, walk or rise."""
    stands, walks = can_stand(chart), can_walk(chart)
    said_no = any(chart.answers.get(name) is False for name in ("can_stand", "can_walk"))
    from_a_test = not (said_no or chart.has("wheelchair"))
    if stands is False:
        told = "Cannot stand" if "can_stand" in chart.answers else "Not shown to be able to stand"
        yield Precaution(
            "cannot_stand",
            f"{told}: all exercise is seated and goes by effort, with no step goal.",
            sources.CONVENTION,
            Advice(
                "Do all your exercise sitting or lying down. "
                "If your chair has wheels, put the brakes on."
            ),
            rules_out=_UPRIGHT,
            grave=True,
            from_a_test=from_a_test,
        )
    elif walks is False or (walks is None and chart.has("wheelchair")):
        yield Precaution(
            "cannot_walk",
            "Can stand but is not able to walk: supported standing only, with no step goal.",
            sources.CONVENTION,
            Advice("Stand only where you can hold on, with your chair right behind you."),
            rules_out=_ON_FOOT | {Demand.FLOOR, Demand.WATER},
            grave=True,
            from_a_test=from_a_test,
        )
    if stands and _failed_to_rise(chart) and "can_stand" not in chart.answers:
        yield Precaution(
            "cannot_rise",
            "Unable in the chair test: no chair rises until it is recorded that the patient can "
            "stand up, with their arms if need be.",
            sources.CONVENTION,
            rules_out=frozenset({Demand.CHAIR_RISE}),
            from_a_test=True,
        )


def written_limits(chart: Chart) -> WrittenLimits:
    """Returns what the clearance's free text plainly states."""
    return read_limits(str(chart.answers.get("clearance_limits", "")))


def restrictions_of(chart: Chart) -> tuple[frozenset[str], int | None]:
    """Returns the limits that were ticked or typed as a number, and those that the free text
    states."""
    written = written_limits(chart)
    ticked = chart.items("restrictions") | written.restrictions
    if chart.answers.get("full_weight_bearing") is False:
        ticked |= {"no_weight_bearing"}
    given = chart.number("max_minutes"), written.max_minutes
    minutes = min((int(each) for each in given if each is not None), default=None)
    return (ticked | {"no_aerobic"}, None) if minutes == 0 else (ticked, minutes)


def totals_of(chart: Chart) -> Totals:
    """Returns the limits on the day and the week, whether typed as numbers or in the free text."""
    typed = Totals(*(int(chart.number(name) or 0) or None for name in TOTAL_FIELDS))
    return strictest([typed, written_limits(chart).totals])


def advice_on(totals: Totals) -> Advice:
    """Returns a sentence for the patient about each limit on the day and the week."""
    sentences = (
        Advice("Do {minutes} minutes at most in a day."),
        Advice("Do {weekly} minutes at most in a week."),
        Advice("Exercise on no more than {days} of the 7 days in a week."),
    )
    told = " ".join(each for each, most in zip(sentences, totals, strict=True) if most)
    return Advice(told, minutes=totals.day, weekly=totals.week, days=totals.days)


def limit_precautions(chart: Chart) -> Iterator[Precaution]:
    """Yields a precaution for each recorded limit. They hold until a clinician lifts them."""
    ticked, minutes = restrictions_of(chart)
    for key, (demands, words) in RESTRICTIONS.items():
        if key in ticked:
            told = f"Limit: {vocabulary.RESTRICTIONS[key].lower()}, until a clinician lifts it."
            limit = Precaution(f"limit {key}", told, sources.RECORDED_LIMIT, words)
            yield replace(limit, rules_out=demands, grave=True)
    if (ceiling := written_limits(chart).ceiling) < Intensity.VIGOROUS:
        told = f"Limit: {ceiling.label} exercise at most, as the written limits say."
        yield Precaution(f"limit {ceiling.label}", told, sources.RECORDED_LIMIT, ceiling=ceiling)
    totals = totals_of(chart)
    if any(totals):
        most = " and ".join(totals.in_words())
        yield Precaution(
            f"limit {most}",
            f"Limit: {most}, for all the exercise together.",
            sources.RECORDED_LIMIT,
            advice_on(totals),
            longest_session=min(totals.minutes, default=None),
            totals=totals,
            grave=True,
        )
    if minutes and minutes not in totals.minutes and "no_aerobic" not in ticked:
        yield Precaution(
            f"limit {minutes} minutes",
            f"Limit: {minutes} minutes of aerobic exercise at a time, warm-up included.",
            sources.RECORDED_LIMIT,
            Advice("Keep each session to {minutes} minutes at most.", minutes=minutes),
            longest_session=minutes,
            grave=True,
        )
