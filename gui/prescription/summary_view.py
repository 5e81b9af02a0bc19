"""Shows the screening's decision and the draft's outline, as the Prescription tab's first view."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.clinical.screening import Decision
from core.prescription.plan import Plan
from core.prescription.signed import Status
from core.prescription.signing import unconfirmed
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import Suggestion
from core.reports.treatment import REASSESS
from gui.patients.base_tab import DECISION_TONES
from gui.prescription.summary import (
    describe_changes,
    describe_course,
    describe_method,
    describe_paper,
    plan_card,
    screening_cards,
)
from gui.widgets.controls import button_row, label
from gui.widgets.layouts import Part, card, column, fill, scrolling


class SummaryView(QWidget):
    """The verdict, what has changed, the precautions and the plan's course."""

    visit_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._cards = column(spacing=8)
        self.news = ""
        self.setLayout(column(scrolling(self._cards, "Summary")))

    def show_suggestion(
        self, snapshot: PatientSnapshot, suggestion: Suggestion, reassess: str
    ) -> None:
        """Draws the cards afresh. `reassess` is why the follow-up says to, if it does."""
        self._course, self._changes, self._news = label(), label(), label()
        self._method = label(role="muted")
        self._news_card = card(label("New since this draft was made", "heading"), self._news)
        parts = [*_verdict(snapshot, suggestion, reassess), self._news_card]
        if suggestion.signed:
            parts.append(card(label("Changed from the signed plan", "heading"), self._changes))
        parts += screening_cards(suggestion)
        if suggestion.draft:
            parts.append(plan_card(self._course, self._method, suggestion))
        if not suggestion.draft or unconfirmed(snapshot):
            parts.append(button_row("Open the visit", lambda: self.visit_wanted.emit()))
        fill(self._cards, *parts, None)

    def show_news(self, news: str) -> None:
        """Says what has changed since the draft was made, or hides that card."""
        self.news = news
        self._news.setText(news)
        self._news_card.setVisible(bool(news))

    def show_plan(self, plan: Plan, suggestion: Suggestion) -> None:
        """Describes the plan that the draft now makes."""
        self._course.setText(f"{describe_course(plan)}\n{describe_paper(plan, suggestion)}".strip())
        self._method.setText(describe_method(plan, suggestion.chart))
        self._changes.setText(describe_changes(suggestion, plan.draft))


def _verdict(snapshot: PatientSnapshot, suggestion: Suggestion, reassess: str) -> list[Part]:
    decision = suggestion.screening.decision
    parts: list[Part] = [label(decision.label, "verdict", tone=DECISION_TONES[decision])]
    if ask := suggestion.screening.ask_first:
        parts = [label(ask.title, "verdict", tone="caution"), *map(label, ask.reasons)]
    if suspended := snapshot.plan_that_is(Status.SUSPENDED):
        if decision is Decision.GO:
            parts = [label("A new plan is needed", "verdict", tone="caution")]
        why = suspended.reasons[0]
        parts.append(label(f"The signed plan is suspended. {why}", "banner", tone="danger"))
    if reassess and suggestion.draft:
        kept = parts if suspended or decision is not Decision.GO else []
        parts = [*kept, label(REASSESS, "verdict", tone="danger"), label(reassess)]
    if suggestion.screening.interim:
        words = "A gentle interim plan may be signed. Send the doctor the letter too."
        parts.append(label(words, "banner", tone="plain"))
    return parts
