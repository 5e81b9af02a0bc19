"""How is this person doing, and what comes next?"""

from PySide6.QtWidgets import QGridLayout, QWidget

from core.models.risk import explanation
from core.models.risk.model import Unavailable
from core.prescription.risk_report import RiskReport, review_words
from core.prescription.snapshot import PatientSnapshot
from core.reports import overview
from core.store.clinic import Clinic
from core.workflows.risk import assess
from gui.charts.weekly import WeeklyChart
from gui.patients.tab import Tab
from gui.risk.tab import RISK_TONES
from gui.tasks import Task
from gui.widgets.basics import button, card, column, fill, label, panel, restyle, row


class OverviewTab(Tab):
    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = Task(self)
        self._top, self._figures = row(spacing=10), column()
        self.chart = WeeklyChart()
        self.chart.setMinimumHeight(130)
        self._chart_card = card(label("Active minutes each week", "heading"), self.chart)
        layout = column(self._top, self._figures, self._chart_card, None, spacing=10)
        layout.setStretch(2, 100)
        self.lay_out(layout, "Overview")

    def clear(self) -> None:
        fill(self._top)
        fill(self._figures)
        self._chart_card.hide()

    def draw(self, review: PatientSnapshot) -> None:
        step = overview.next_step(review)
        self.risk_class, self.risk_text = (
            label("Working out the risk…", "verdict", tone="plain"),
            label(),
        )
        fill(
            self._top,
            card(
                label(step.title, "verdict", tone=step.tone),
                label(step.text),
                None,
                row(button(step.action, lambda: self.go_to.emit(step.tab), primary=True), None),
            ),
            card(
                self.risk_class,
                self.risk_text,
                None,
                row(button("See why", lambda: self.go_to.emit("Risk")), None),
            ),
        )
        self._top.setStretch(0, 1)
        self._top.setStretch(1, 1)
        patient_id = review.patient.patient_id
        self._task.start(lambda _: assess(self.clinic, patient_id), self._show_risk)
        self._chart_card.setVisible(self.chart.show_weeks(review.weeks))
        if not overview.latest_days(review):
            fill(self._figures, self._no_data())
            return
        grid = QGridLayout()
        for at, figure in enumerate(overview.figures(review)):
            parts = (
                label(figure.title, "muted"),
                label(figure.value, "figure"),
                label(figure.detail, "small"),
            )
            grid.addWidget(card(*parts, spacing=0, margin=8), at // 3, at % 3)
            grid.setColumnStretch(at % 3, 1)
        grid.setContentsMargins(0, 0, 0, 0)
        fill(self._figures, label(overview.period(review), "muted"), panel(grid))

    def _no_data(self) -> QWidget:
        return card(
            label("No wearable data yet", "heading"),
            label(
                "Import an export to see steps, sleep and activity. A plan does not need one.",
                "muted",
            ),
            row(button("Import data…", self.import_wanted.emit), None),
        )

    def _show_risk(self, found: RiskReport) -> None:
        risk = found.risk
        if isinstance(risk, Unavailable):
            self.risk_class.setText("No risk class")
            self.risk_text.setText(risk.why)
            return
        self.risk_class.setText(f"Five-year mortality risk: {risk.risk_class}")
        restyle(self.risk_class, "tone", RISK_TONES[risk.risk_class])
        peers, _ = explanation.against_peers(risk, found.snapshot.chart)
        review = f" {review_words(found)}" * bool(found.needs_review)
        self.risk_text.setText(
            f"{explanation.probability_text(risk).capitalize()}. {peers}.{review}"
        )
