"""Unanswered questions that would change this patient's plan. None makes screening incomplete."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from core.clinical import (
    abilities,
    acute_symptoms,
    clearance,
    falls,
    frailty,
    latest_fall,
    medicine_uses,
)
from core.clinical.chart import Chart
from core.clinical.condition_rules import Applied, side
from core.clinical.demands import Demand
from core.clinical.falls import FallsRisk
from core.clinical.fields import FIELDS, AnswerKind
from core.clinical.limits import Limits
from core.clinical.mobility import OLDER_ADULT, cannot_rise
from core.clinical.onset import onset
from core.clinical.precaution import Need, Precaution


def open_questions(
    chart: Chart, rules: Sequence[Applied], risk: FallsRisk, precautions: Sequence[Precaution]
) -> tuple[str, ...]:
    """Returns the fields of the unanswered questions that would change the plan."""
    needs = frozenset[Need]().union(*(each.calls_for for each in precautions))
    asked = (
        *(name for each in rules for name in each.unanswered),
        *_of_conditions(chart),
        *_of_falls(chart, risk),
        *_of_abilities(chart, needs, precautions),
    )
    blank = dict.fromkeys(name for name in asked if _is_blank(chart, name))
    blank |= dict.fromkeys(latest_fall.unasked_dangers(chart))
    blank |= dict.fromkeys(acute_symptoms.unasked(chart))
    if clearance.reply_is_unclear(chart):
        blank["clearance_intensity"] = None
    if medicine_uses.is_unasked(chart):
        blank[medicine_uses.QUESTION] = None
    # An answer about pain may be there, and be of an earlier fall.
    return ("fall_pain", *blank) if latest_fall.pain_is_unasked(chart) else tuple(blank)


def follow_up_questions(chart: Chart, limits: Limits) -> set[str]:
    """Returns the questions that this patient's other answers make worth showing, answered or
    not."""
    found: set[str] = set()
    for condition in chart.records:
        statements = (s for rule in condition.rules for s in (*rule.when, *rule.unless))
        named = (name for each in statements for name in re.findall(r"(\w+)=", each))
        found |= {condition.grade_field, condition.side_field, condition.date_field}
        found |= {*condition.asks, *named}
    if "fracture_date" in found or "recent_fracture" in chart.items("contraindications"):
        found |= {"fracture_site", "fracture_date"}
    if medicine_uses.unlisted_uses(chart):
        found.add(medicine_uses.QUESTION)
    found.update(acute_symptoms.raised(chart))
    if chart.falls:
        found |= set(falls.SEVERITY_QUESTIONS)
    undated = (chart.falls or 0) > len(chart.logged_falls)
    if latest_fall.new_fall(chart) or (undated and latest_fall.weak_bones(chart)):
        found.add("fall_pain")
    found.update(latest_fall.danger_questions(chart))
    if falls.falls_risk(chart, limits).tier is falls.Tier.HIGH:
        found.add("falls_checked")
    return found | {"aid"} if chart.uses_aid else found


def _is_blank(chart: Chart, name: str) -> bool:
    """A yes or no that is about the day, such as a gain in weight, lapses at the next visit."""
    if chart.answers.get(name) in (None, frozenset()):
        return True
    of_the_day = FIELDS[name].each_visit and FIELDS[name].kind is AnswerKind.YES_NO
    return of_the_day and chart.dates[name] < chart.dates.get("symptoms", date.min)


def _of_conditions(chart: Chart) -> Iterator[str]:
    for condition in chart.records:
        for name in condition.asks:
            in_its_entry = (name == condition.date_field and onset(chart, condition).stated) or (
                name == condition.side_field and side(chart, condition)
            )
            if not in_its_entry:
                yield name


def _of_falls(chart: Chart, risk: FallsRisk) -> Iterator[str]:
    if risk.tier is None and (chart.age or 0) >= OLDER_ADULT:
        yield from falls.unasked(chart)
    if (chart.falls or 0) > len(chart.logged_falls):
        yield from falls.SEVERITY_QUESTIONS
    fried = frailty.fried(chart)
    if risk.positive and risk.tier is not falls.Tier.HIGH and fried.met and fried.could_be_frail:
        yield from (each.question for each in fried.unknown if each.question)


def _of_abilities(
    chart: Chart, needs: frozenset[Need], precautions: Sequence[Precaution]
) -> Iterator[str]:
    doubtful = chart.uses_aid or chart.says("mobility_problem") or Need.CHECK_ABILITIES in needs
    stands, walks = abilities.can_stand(chart), abilities.can_walk(chart)
    if stands is False or cannot_rise(chart) or (doubtful and stands is None):
        yield "can_stand"
    if doubtful and walks is None and not abilities.is_off_their_feet(chart):
        yield "can_walk"
    if chart.uses_aid:
        yield "aid"
    if needs & {Need.CARER, Need.SUPERVISION}:
        yield "helper_available"
    barred = {d for each in precautions if not each.advisory for d in each.rules_out}
    unconfirmed = {d for each in precautions if each.advisory for d in each.rules_out}
    likes = chart.items("likes")
    wants_bike = Need.BIKE in needs or (
        Demand.BIKE in unconfirmed and "stationary_cycling" in likes
    )
    if wants_bike and barred.isdisjoint({Demand.BIKE, Demand.WEIGHT_BEARING}):
        yield "can_use_bike"
    if Demand.WATER in unconfirmed and "water_exercise" in likes:
        yield "can_use_pool"
