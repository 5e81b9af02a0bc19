"""Says why the screening decided as it did, and what the suggested plan holds."""

from PySide6.QtWidgets import QWidget

from core.clinical.chart import Chart
from core.clinical.sources import Reason
from core.prescription.draft import Draft
from core.prescription.energy import weekly_kcal
from core.prescription.next_plan import changes
from core.prescription.plan import Plan
from core.prescription.suggestion import Suggestion
from gui.widgets.controls import label
from gui.widgets.layouts import Part, card, column


def _cited(title: str, reasons: tuple[Reason, ...]) -> QWidget:
    lines = (column(label(each.text), label(each.source, "small"), spacing=0) for each in reasons)
    return card(label(title, "heading"), *lines, spacing=8)


def screening_cards(suggestion: Suggestion) -> list[Part]:
    """Returns cards with the screening's reasons and any cautions, each with its source."""
    cautions = [_cited("Cautions", suggestion.cautions)] if suggestion.cautions else []
    return [_cited("Why", suggestion.screening.reasons), *cautions]


def describe_changes(suggestion: Suggestion, draft: Draft) -> str:
    """Says how the draft differs from the signed plan that it carries on, if there is one."""
    if suggestion.signed is None or suggestion.afresh is None:
        return ""
    lines = list(changes(suggestion.signed, draft, suggestion.screening)) or ["Nothing."]
    if (aim := suggestion.afresh.weekly()[-1]).exceeds(draft.weekly()[-1]):
        lines.append(f"“Suggest again”, under Edit, would build to {aim}.")
    return "\n".join(lines)


def describe_course(plan: Plan) -> str:
    """Says how a plan's dose builds up, and what gain in VO2max to expect."""
    if not plan.draft.modes:
        return f"Exercises alone, with no aerobic part, over {len(plan.weeks)} weeks."
    first, last = plan.weeks[0].dose, plan.weeks[-1].dose
    doses = f"From {first} to {last}" if first != last else str(first)
    text = f"{doses}, over {len(plan.weeks)} weeks. The ceiling is {plan.ceiling.intensity.label}."
    if gain := plan.expected_gain():
        return (
            f"{text}\nIn trials, groups at such a dose gained about {gain[0]:.0f}–{gain[1]:.0f}% "
            "in VO2max. Individuals vary more."
        )
    return f"{text}\nNo gain in VO2max is estimated: the trials do not cover this patient or dose."


def weekly_energy(plan: Plan, chart: Chart) -> str:
    """Says how much energy a plan's aerobic exercise uses in its first and last weeks."""
    if not plan.draft.modes:
        return ""
    weeks = weekly_kcal(plan, chart)
    first, last = weeks[0], weeks[-1]
    if first is None or last is None:
        return "Weekly energy is estimated only for an adult with a recorded weight."
    amounts = " to ".join(dict.fromkeys(f"{round(kcal, -1):,}" for kcal in (first, last)))
    return f"Aerobic exercise uses about {amounts} kcal a week, by METs for this age and weight."
