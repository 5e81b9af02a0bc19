"""What to settle with a patient who passes the screening, before a plain go is shown."""

from typing import NamedTuple

from core.clinical import acute_symptoms, clearance, latest_fall, medicine_uses
from core.clinical.chart import Chart


class AskFirst(NamedTuple):
    title: str
    reasons: tuple[str, ...]


def ask_first(chart: Chart) -> AskFirst | None:
    """Returns the gravest open matter. It heads every view of the decision, but bars no plan."""
    if "fall_head_knock" in latest_fall.unasked_dangers(chart):
        why = "On a blood thinner, a recent knock on the head needs emergency care."
        return AskFirst("Ask about a knock on the head first", (why,))
    if acute_symptoms.unasked(chart):
        why = "The clearance covers the symptom only while it is stable."
        return AskFirst("Ask whether the symptom is new or worse first", (why,))
    if clearance.reply_is_unclear(chart):
        why = f"The reply says “{chart.answers['clearance_limits']}”, and “Cleared for” is blank."
        return AskFirst("Record what the doctor allows first", (why,))
    if latest_fall.pain_is_unasked(chart):
        why = "With fragile bones, new pain after a fall needs a doctor."
        return AskFirst("Ask about pain first", (why,))
    if unlisted := tuple(each.sentence for each in medicine_uses.unlisted_uses(chart)):
        if medicine_uses.is_unasked(chart):
            return AskFirst("Ask about medicines first", unlisted)
        return AskFirst("List the missing condition first", unlisted)
    return None
