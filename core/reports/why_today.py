"""Tells a patient in plain words why they need a doctor today."""

from collections.abc import Iterator

from core.clinical import sources
from core.clinical.chart import Chart
from core.clinical.clearance import unexplained_blackout
from core.clinical.condition_rules import applied_rules
from core.clinical.fall_dangers import knocks_on_a_thinner, unassessed
from core.clinical.fall_log import Feature
from core.clinical.holds import LOW_GLUCOSE
from core.clinical.latest_fall import unassessed_pain, weak_bones
from core.clinical.limits import Limits
from core.clinical.screening import Screening
from core.translation import N_, _

_SYMPTOMS = {
    "chest_discomfort": N_("You have had pain or tightness in your chest, neck, jaw or arm."),
    "breathlessness": N_("You get short of breath at rest, or with little effort."),
    "night_breathlessness": N_("You get short of breath when you lie flat, or at night."),
    "dizziness": N_("You have felt dizzy or faint."),
    "palpitations": N_("Your heart has been racing or thumping."),
    "ankle_swelling": N_("Your ankles are swollen. Your body may be holding fluid."),
}
_ILLNESS = N_("You have a health problem that cannot wait. Our letter says what it is.")
# A hold says what kind of finding it is only by its source.
_BY_SOURCE = {
    sources.CLINIC_SETTING: N_("Your blood pressure, pulse or oxygen was too high or too low."),
    sources.HEART_FAILURE: N_(
        "Your weight is up, or your pulse is fast. Your heart may be under strain."
    ),
    sources.ADA: N_("Your blood sugar is very high."),
    sources.BLOOD_COUNTS: N_("Your blood count is low."),
    sources.CONTRAINDICATIONS: _ILLNESS,
}


def why_today(chart: Chart, screening: Screening, limits: Limits) -> list[str]:
    """Returns a line for each finding that needs a doctor today, with an emergency first."""
    found = dict.fromkeys(_findings(chart, screening, limits)) or [_ILLNESS]
    return [_(each) for each in found]


def _findings(chart: Chart, screening: Screening, limits: Limits) -> Iterator[str]:
    days = limits.recent_fall_days
    acute = screening.needs_ambulance
    felt = screening.urgent_symptoms | (chart.items("symptoms") if acute else set())
    symptoms = [words for key, words in _SYMPTOMS.items() if key in felt]
    if acute:
        yield from symptoms
    if any(each.is_urgent(limits) for each in knocks_on_a_thinner(chart, limits)):
        yield N_(
            "You hit your head, and you take a blood thinner. You could be bleeding inside your "
            "head, even days later."
        )
    rules = [each for each in applied_rules(chart) if each.precaution.reason in screening.urgent]
    for each in sorted(rules, key=lambda each: not each.rule.emergency):
        yield from [s.template for s in each.precaution.for_patient.sentences()] or [_ILLNESS]
    yield from symptoms
    if unexplained_blackout(chart):
        yield N_("You blacked out, or fell for no clear reason. A doctor must find out why.")
    if unassessed_pain(chart) and weak_bones(chart):
        yield N_("You have new pain since a fall. A bone could be broken.")
    if any(each.recent for each in unassessed(chart, Feature.LONG_LIE, days)):
        yield N_(
            "You were on the floor for an hour or more. That can harm you, even if you feel well."
        )
    if chart.glucose is not None and chart.glucose < LOW_GLUCOSE:
        yield N_("Your blood sugar was too low.")
    others = (each for each in screening.urgent if all(each != r.precaution.reason for r in rules))
    yield from (_BY_SOURCE[each.source] for each in others if each.source in _BY_SOURCE)
