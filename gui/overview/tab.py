"""Shows how a patient is doing, and what to do next."""

from PySide6.QtWidgets import QGridLayout, QWidget

from core.models.risk import explanation
from core.models.risk.model import Unavailable
from core.prescription.risk_report import RiskReport, review_words
from core.prescription.snapshot import PatientSnapshot
from core.reports import overview
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows.risk import assess
from gui.charts.weekly import WeeklyChart
from gui.patients.base_tab import PatientTab
from gui.risk.tab import RISK_TONES
from gui.tasks import BackgroundTask
from gui.widgets.controls import button_row, label, restyle
from gui.widgets.layouts import ALL_ROOM, Stretched, card, column, fill, panel, row


class OverviewTab(PatientTab):
    """The Overview tab, with the next step, the risk class and recent activity."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = BackgroundTask(self)
        self._top, self._figures = row(spacing=10), column()
        self.chart = WeeklyChart()
        self.chart.setMinimumHeight(130)
        self._chart_card = card(label("Active minutes each week", "heading"), self.chart)
        chart = Stretched(self._chart_card, ALL_ROOM)
        self.lay_out(column(self._top, self._figures, chart, None, spacing=10), "Overview")

    def clear(self) -> None:
        """Removes the last patient's cards and chart."""
        fill(self._top)
        fill(self._figures)
        self._chart_card.hide()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Shows the next step and recent activity, and works out the risk in the background."""
        step = overview.next_step(snapshot)
        self.risk_class = label("Working out the risk…", "verdict", tone="plain")
        self.risk_text = label()
        act = button_row(step.action, lambda: self.go_to.emit(step.tab), primary=True)
        see_why = button_row("See why", lambda: self.go_to.emit(TabKey.RISK))
        next_step = card(label(step.title, "verdict", tone=step.tone), label(step.text), None, act)
        risk = card(self.risk_class, self.risk_text, None, see_why)
        fill(self._top, Stretched(next_step), Stretched(risk))
        patient_id = snapshot.patient.patient_id
        self._task.start(lambda _: assess(self.clinic, patient_id), self._show_risk)
        self._chart_card.setVisible(self.chart.show_weeks(snapshot.weeks))
        if not overview.latest_days(snapshot):
            fill(self._figures, self._no_data())
            return
        grid = QGridLayout()
        for at, figure in enumerate(overview.figures(snapshot)):
            parts = (
                label(figure.title, "muted"),
                label(figure.value, "figure"),
                label(figure.detail, "small"),
            )
            grid.addWidget(card(*parts, spacing=0, margin=8), at // 3, at % 3)
            grid.setColumnStretch(at % 3, 1)
        grid.setContentsMargins(0, 0, 0, 0)
        fill(self._figures, label(overview.period(snapshot), "muted"), panel(grid))

    def _no_data(self) -> QWidget:
        advice = "Import an export to see steps, sleep and activity. A plan does not need one."
        action = button_row("Import data…", self.import_wanted.emit)
        return card(label("No wearable data yet", "heading"), label(advice, "muted"), action)

    def _show_risk(self, report: RiskReport) -> None:
        risk = report.risk
        if isinstance(risk, Unavailable):
            self.risk_class.setText("No risk class")
            self.risk_text.setText(risk.why)
            return
        self.risk_class.setText(f"Five-year mortality risk: {risk.risk_class}")
        restyle(self.risk_class, "tone", RISK_TONES[risk.risk_class])
        peers, _ = explanation.against_peers(risk, report.snapshot.chart)
        text = f"{explanation.probability_text(risk).capitalize()}. {peers}."
        self.risk_text.setText(f"{text} {review_words(report)}" if report.needs_review else text)
