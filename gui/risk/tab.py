"""The risk class beside that of peers, why it is so, and how it has moved."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from core.clinical.fields import SMOKING
from core.errors import FieldError
from core.formatting import long_date
from core.models.risk import explanation
from core.models.risk.model import Risk, RiskClass, Unavailable, loaded
from core.prescription.risk_report import RiskReport, review_words
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import typed_date
from core.store.clinic import Clinic
from core.workflows.risk import LONGEST_NOTE, assess, record_review
from gui.charts.risk_history import RiskHistory
from gui.charts.waterfall import RiskWaterfall
from gui.patients.tab import Tab
from gui.tasks import Task
from gui.widgets.basics import (
    Part,
    SideBySide,
    button,
    card,
    column,
    fill,
    label,
    panel,
    row,
)
from gui.widgets.form import Choice, FormDialog, Number
from gui.widgets.model_card import show_card

RISK_TONES = {RiskClass.LOW: "good", RiskClass.MODERATE: "caution", RiskClass.HIGH: "danger"}


class RiskTab(Tab):
    assessment_wanted = Signal(object)  # for this date

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = Task(self)
        self.risk: Risk | Unavailable | None = None
        self._asked: tuple[str, date | None] = ("", None)
        self.as_of = QLineEdit()
        self.as_of.setAccessibleName("As of")
        self.as_of.setFixedWidth(120)
        self.as_of.editingFinished.connect(self._typed)
        today = button("Today", lambda: self._pick(lambda found: found.patient.today()))
        self._last_day = button("", lambda: self._pick(lambda found: found.last_day))
        model = button("Model card", self._show_card)
        self._headlines, self._side = row(spacing=10), column(spacing=8)
        self.chart, self.history = RiskWaterfall(), RiskHistory()
        self.chart.setMinimumSize(560, 320)
        self.views = QTabWidget()
        for title, key, chart in (
            (
                "Why",
                "Each bar is a SHAP value, marked with how much it multiplies the odds.",
                self.chart,
            ),
            (
                "Over time",
                "By today's model, at each visit and month. Hollow points are without steps.",
                self.history,
            ),
        ):
            self.views.addTab(card(chart, label(key, "small"), margin=8, spacing=2), title)
        self._body = SideBySide(self.views, panel(self._side))
        dating = row(label("As of", wrap=False), self.as_of, today, self._last_day, None, model)
        layout = column(dating, self._headlines, self._body, None)
        layout.setStretch(2, 100)
        self.lay_out(layout, "Risk")

    def _show_card(self) -> None:
        if self.review:
            show_card(self, self.review.risk_model.card)

    def date_for(self, patient_id: str) -> date | None:
        """The chosen date outlasts a visit to another tab, but not a change of patient."""
        return self._asked[1] if self._asked[0] == patient_id else None

    def clear(self) -> None:
        self.risk = None
        fill(self._headlines, label("Working out the risk…", "muted"))
        self._body.hide()

    def draw(self, review: PatientSnapshot) -> None:
        self._last_day.setVisible(review.last_day is not None)
        if review.last_day:
            self._last_day.setText(f"Last wearable day ({long_date(review.last_day)})")
        self._assess(self.date_for(review.patient.patient_id))

    def _pick(self, day: Callable[[PatientSnapshot], date | None]) -> None:
        if self.review:
            self._assess(day(self.review))

    def _typed(self) -> None:
        if self.review and self.as_of.isModified():
            try:
                self._assess(typed_date("as_of", self.as_of.text()))
            except FieldError as error:
                self._task.cancel()
                self.clear()
                fill(self._headlines, label(str(error), "error"))

    def _assess(self, as_of: date | None) -> None:
        assert self.review is not None
        patient_id = self.review.patient.patient_id
        self._asked = (patient_id, as_of)
        self.clear()
        self._task.start(lambda _: assess(self.clinic, patient_id, as_of), self._show)

    def _show(self, found: RiskReport) -> None:
        risk, chart, day = found.risk, found.snapshot.chart, found.snapshot.as_of
        self.risk = risk
        self.as_of.setText(long_date(day))
        if isinstance(risk, Unavailable):
            enter = button(
                f"Enter answers for {long_date(day)}",
                lambda: self.assessment_wanted.emit(day),
                primary=True,
            )
            words = label(risk.why), label(explanation.bmi_pulse_note(chart), "muted")
            fill(
                self._headlines,
                card(
                    label("No risk class", "verdict", tone="plain"),
                    *words,
                    *[row(enter, None)] * risk.needs_answers,
                ),
            )
            return
        headline, peers = explanation.against_peers(risk, chart)
        own = label(
            f"Five-year mortality risk: {risk.risk_class}",
            "verdict",
            tone=RISK_TONES[risk.risk_class],
        )
        fill(
            self._headlines,
            card(own, label(f"{explanation.probability_text(risk).capitalize()}."), margin=8),
            card(label(headline, "verdict", tone="plain"), label(peers), margin=8),
        )
        self._headlines.setStretch(0, 1)
        self._headlines.setStretch(1, 1)
        summed = card(label(explanation.main_factors(risk)), margin=10)
        fill(
            self._side,
            *self._review(found),
            summed,
            self._what_if(risk, found),
            self._notes(risk, found),
            None,
        )
        self._body.show()
        self.chart.show_risk(risk)
        self.history.show_points(found.history)

    def _review(self, found: RiskReport) -> list[Part]:
        if not found.needs_review:
            return []
        record = button("Record a review…", lambda: ReviewDialog(self, found).open(), primary=True)
        return [
            card(label(review_words(found), "banner", tone="caution"), row(record, None), margin=8)
        ]

    def _what_if(self, risk: Risk, found: RiskReport) -> QWidget:
        chart, usual = found.snapshot.chart, round(risk.walking.steps) if risk.walking else 0
        habit = str(chart.answers["smoking"])
        self.steps = Number(0, 40_000, usual)
        self.steps.setSingleStep(1000)
        self.steps.setMinimum(min(usual, 500))
        self.steps.setSpecialValueText("" if usual else "not used")
        self.steps.setEnabled(bool(usual))
        self.steps.setAccessibleName("What if: steps a day")
        # No one can become a never-smoker.
        self.smoking = Choice(
            {k: words for k, words in SMOKING.items() if k != "never" or habit == k}
        )
        self.smoking.choose(habit)
        self.smoking.setAccessibleName("What if: smoking")
        answer = label("Change either to compare with similar people.", "muted")

        def compare() -> None:
            answer.setText(
                explanation.what_if(risk, chart, self.steps.value(), str(self.smoking.value))
            )

        self.steps.valueChanged.connect(compare)
        self.smoking.chosen.connect(compare)
        controls = row(
            label("Steps", wrap=False),
            self.steps,
            label("Smoking", wrap=False),
            self.smoking,
            spacing=5,
        )
        return card(label("What if", "heading"), controls, answer, margin=10)

    def _notes(self, risk: Risk, found: RiskReport) -> QWidget:
        of = found.snapshot
        notes = [
            "This is not exercise safety: the screening decides that. Low is under 5%, and high "
            "is 15% or more.",
            *risk.notes,
        ]
        older = of.last_day and not of.recent_days and of.last_day < of.as_of
        if older and loaded(risk.model).fit.steps:
            notes.append("The wearable data is older. To use it, assess as of its last day.")
        notes.append(f"Seated pulse is from {long_date(of.chart.dates['resting_hr'])}.")
        notes += [
            review_words(found) * (not found.needs_review),
            explanation.bmi_pulse_note(of.chart),
        ]
        return card(*(label(each, "small") for each in notes if each), margin=10, spacing=4)


class ReviewDialog(FormDialog):
    def __init__(self, tab: RiskTab, found: RiskReport) -> None:
        self._tab, self._found, self._note = tab, found, QLineEdit(maxLength=LONGEST_NOTE)
        fields = {"note": ("What you found or did", self._note)}
        super().__init__(tab, "Record a review", fields, "Save", label(found.needs_review, "muted"))

    def submit(self) -> None:
        record_review(self._tab.clinic, self._found, self._note.text())
        self.accept()
        self._tab.changed.emit()
