"""Shows falls, frailty and the risk class, what drives them, and what the plan can change."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.form_rules import possible_smoking_habits
from core.errors import FieldError
from core.formatting import long_date
from core.models.risk import explanation
from core.models.risk.model import HIGH_FROM, MODERATE_FROM, Risk, Unavailable, loaded
from core.prescription.plan_links import PlanLink, plan_links
from core.prescription.risk_report import RiskReport, review_words
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import typed_date
from core.store.clinic import Clinic
from core.workflows.patient_page import todays_risk
from core.workflows.prescribing import plan_in_view
from core.workflows.risk import LONGEST_NOTE, assess, record_review
from gui.charts.risk_history import RiskHistoryChart
from gui.charts.waterfall import RiskWaterfall
from gui.patients.base_tab import PatientTab
from gui.risk import tiles
from gui.risk.gains_dialog import GainsDialog
from gui.risk.optional_dialog import OptionalInputsDialog
from gui.risk.plan_card import plan_card
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import button, button_row, label, named
from gui.widgets.disclosure import disclosure
from gui.widgets.form import Dropdown, FormDialog, NumberBox
from gui.widgets.layouts import (
    ALL_ROOM,
    Part,
    SideBySide,
    Stretched,
    card,
    column,
    fill,
    panel,
    row,
    tab_widget,
)
from gui.widgets.model_card import show_card


class RiskTab(PatientTab):
    """The Risk tab, for today or for a chosen date."""

    assessment_wanted = Signal(object, object)  # for this date, with these inputs missing
    plan_wanted = Signal(object)  # at this PlanLink

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = BackgroundTask(self)
        self.risk: Risk | Unavailable | None = None
        self._asked: tuple[str, date | None] = ("", None)
        self._report: RiskReport | None = None
        self._links: list[PlanLink] = []
        self.mortality_shown = False
        self.as_of = named("As of", QLineEdit())
        self.as_of.setFixedWidth(120)
        self.as_of.editingFinished.connect(self._typed)
        today = button("Today", lambda: self._pick(lambda snapshot: snapshot.patient.today()))
        self._last_day = button("", lambda: self._pick(lambda snapshot: snapshot.last_day))
        model = button("Model card", self._show_card)
        self._headlines, self._side = row(spacing=10), column(spacing=8)
        self.chart, self.history = RiskWaterfall(), RiskHistoryChart()
        self.chart.setMinimumWidth(560)
        self._how_to_read = label(role="small")
        when = "By today's model, at each visit and month. Hollow points are without steps."
        self.views = tab_widget(
            ("Why", card(self.chart, self._how_to_read, margin=8, spacing=2)),
            ("Over time", card(self.history, label(when, "small"), margin=8, spacing=2)),
        )
        self._body = SideBySide(self.views, panel(self._side))
        self._mortality = button("", self._toggle_mortality, icon="eye-outline")
        self._plain = column(spacing=10)
        self._patient = button("Show the patient…", self._show_gains, True, "account-eye-outline")
        dating = row(label("As of", wrap=False), self.as_of, today, self._last_day, None)
        top = SideBySide(panel(dating), panel(row(None, self._mortality, self._patient, model)))
        self._telling = label(role="muted")
        add = button("Add answers or results…", self._add_optional)
        self._optional = panel(row(add, Stretched(self._telling)))
        self._caveats = column()
        below = Stretched(self._body, ALL_ROOM), self._caveats, self._optional, None
        self.lay_out(column(top, self._headlines, self._plain, *below), "Risk")

    def hide_mortality(self) -> None:
        """Keeps the figure out of sight until it is asked for again."""
        self.mortality_shown = False

    def _toggle_mortality(self) -> None:
        self.mortality_shown = not self.mortality_shown
        if self._report:
            self._show(self._report)

    def _add_optional(self) -> None:
        if self._report:
            dialog = OptionalInputsDialog(self, self.clinic, self._report.snapshot)
            dialog.open_then(self.changed.emit)

    def _show_gains(self) -> None:
        if self.snapshot:
            if seen := self.mortality_shown:  # the patient is about to look at the screen
                self._toggle_mortality()
            GainsDialog(self, self.clinic, self.snapshot.patient.patient_id, seen).open()

    def _show_card(self) -> None:
        if self.snapshot:
            show_card(self, self.snapshot.risk_model.card)

    def date_for(self, patient_id: str) -> date | None:
        """Returns the date chosen for this patient, or None for today.

        The choice outlasts a visit to another tab, but not a change of patient.
        """
        return self._asked[1] if self._asked[0] == patient_id else None

    def clear(self) -> None:
        """Hides the last result, and says that the risk is being worked out."""
        self.risk = self._report = None
        fill(self._headlines, label("Working out the risk…", "muted"))
        fill(self._plain)
        fill(self._caveats)
        self._mortality.hide()
        self._optional.hide()
        self._body.hide()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Works out the patient's risk in the background, and shows it."""
        self._last_day.setVisible(snapshot.last_day is not None)
        if snapshot.last_day:
            self._last_day.setText(f"Last wearable day ({long_date(snapshot.last_day)})")
        self._assess(self.date_for(snapshot.patient.patient_id))

    def _pick(self, day: Callable[[PatientSnapshot], date | None]) -> None:
        if self.snapshot:
            self._assess(day(self.snapshot))

    def _typed(self) -> None:
        if self.snapshot and self.as_of.isModified():
            try:
                self._assess(typed_date("as_of", self.as_of.text()))
            except FieldError as error:
                self._task.cancel()
                self.clear()
                fill(self._headlines, label(str(error), "error"))

    def _assess(self, as_of: date | None) -> None:
        assert self.snapshot is not None
        clinic, today, patient_id = self.clinic, self.snapshot, self.snapshot.patient.patient_id
        self._asked = (patient_id, as_of)
        self.clear()

        def work(_: object) -> tuple[RiskReport, list[PlanLink]]:
            report = assess(clinic, patient_id, as_of) if as_of else todays_risk(clinic, today)
            report.snapshot.work_out()
            plan = plan_in_view(clinic, today)
            return report, plan_links(report.snapshot.chart, report.risk, plan)

        def show(found: tuple[RiskReport, list[PlanLink]]) -> None:
            report, self._links = found
            self._show(report)

        self._task.start(work, show)

    def _show(self, report: RiskReport) -> None:
        risk, snapshot = report.risk, report.snapshot
        self.risk, self._report = risk, report
        self.as_of.setText(long_date(snapshot.as_of))
        links = plan_card(self._links, self.plan_wanted.emit)
        if isinstance(risk, Unavailable):
            third = self._no_class(risk, snapshot)
            fill(self._plain, links)
        else:
            shown = self.mortality_shown
            self._mortality.setText(f"{'Hide' if shown else 'Show'} five-year mortality")
            self._mortality.show()
            self._telling.setText(explanation.optional_inputs_note(risk))
            self._optional.show()
            self._body.setVisible(shown)
            third = tiles.mortality_tile(risk) if shown else tiles.class_tile(risk)
            (self._show_mortality if shown else self._show_class)(risk, report, links)
        found = tiles.falls_tile(snapshot), tiles.frailty_tile(snapshot), third
        fill(self._headlines, *map(Stretched, found))

    def _no_class(self, why: Unavailable, snapshot: PatientSnapshot) -> QWidget:
        parts: list[Part] = [label(why.why)]
        if note := explanation.bmi_pulse_note(snapshot.chart):
            rule = label(note, "muted")
            parts += [row(disclosure("the BMI and pulse rule", rule), None), rule]
        if why.missing:
            enter = partial(self.assessment_wanted.emit, snapshot.as_of, why.missing)
            parts.append(button_row(f"Enter answers for {long_date(snapshot.as_of)}", enter))
        return tiles.tile("No risk class", "plain", *parts)

    def _show_class(self, risk: Risk, report: RiskReport, links: QWidget) -> None:
        reviewed = "" if report.needs_review else review_words(report)
        words = filter(None, [explanation.main_factors(risk), reviewed])
        fill(self._plain, *self._review_card(report), links, *map(label, words))
        fill(self._caveats)

    def _show_mortality(self, risk: Risk, report: RiskReport, links: QWidget) -> None:
        fill(self._plain)
        review, what_if = self._review_card(report), self._what_if(risk, report)
        fill(self._side, *review, links, what_if, None)
        fill(self._caveats, self._notes(risk, report))
        self.chart.show_risk(risk)
        self._how_to_read.setText(explanation.how_to_read_bars(risk))
        self.history.show_points(report.history)

    def _review_card(self, report: RiskReport) -> list[Part]:
        if not report.needs_review:
            return []

        def record() -> None:
            ReviewDialog(self, self.clinic, report).open_then(self.changed.emit)

        why = label(review_words(report), "banner", tone="caution")
        return [panel(row(Stretched(why), button("Record a review…", record)))]

    def _what_if(self, risk: Risk, report: RiskReport) -> QWidget:
        chart, usual = report.snapshot.chart, round(risk.walking.steps) if risk.walking else 0
        habit = str(chart.answers["smoking"])
        self.steps = NumberBox(0, 40_000, usual)
        self.steps.setSingleStep(1000)
        self.steps.setMinimum(min(usual, 500))
        self.steps.setSpecialValueText("" if usual else "not used")
        self.steps.setEnabled(bool(usual))
        self.steps.setAccessibleName("What if: steps a day")
        self.smoking = named("What if: smoking", Dropdown(possible_smoking_habits(habit), habit))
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
            None,
            label("Smoking", wrap=False),
            self.smoking,
            spacing=5,
        )
        return card(label("What if", "heading"), controls, answer, margin=10)

    def _notes(self, risk: Risk, report: RiskReport) -> QWidget:
        snapshot = report.snapshot
        notes = [
            "This is not exercise safety: the screening decides that. "
            f"Low is under {MODERATE_FROM:.0%}, and high is {HIGH_FROM:.0%} or more.",
            *(each for each in risk.notes if each not in risk.understated),
        ]
        older = (
            snapshot.last_day and not snapshot.recent_days and snapshot.last_day < snapshot.as_of
        )
        if older and loaded(risk.model).uses_steps:
            notes.append("The wearable data is older. To use it, assess as of its last day.")
        notes.append(f"Seated pulse is from {long_date(snapshot.chart.dates['resting_hr'])}.")
        if not report.needs_review:
            notes.append(review_words(report))
        notes.append(explanation.bmi_pulse_note(snapshot.chart))
        return card(label(" ".join(filter(None, notes)), "small"), margin=10)


class ReviewDialog(FormDialog):
    """Asks what a clinician found or did about a risk that needs review."""

    def __init__(self, parent: QWidget, clinic: Clinic, report: RiskReport) -> None:
        self._clinic, self._report, self._note = clinic, report, QLineEdit(maxLength=LONGEST_NOTE)
        fields = {"note": ("What you found or did", self._note)}
        super().__init__(
            parent, "Record a review", fields, "Save", label(report.needs_review, "muted")
        )

    def submit(self) -> None:
        """Records the review."""
        result_of(self, record_review, self._clinic, self._report, self._note.text())
        self.accept()
