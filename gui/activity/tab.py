"""A patient's wearable data: the timeline, each day's figures, and what was imported."""

from PySide6.QtWidgets import QButtonGroup, QSizePolicy

from core.formatting import long_date, weekday
from core.lifelog.days import Day
from core.lifelog.timeline import Timeline
from core.lifelog.wear import WearRule
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows.activity import timeline_of
from gui.activity.imports import MarkDialog, SourcesView
from gui.activity.timeline import TimelineView
from gui.patients.tab import Tab
from gui.tasks import Task
from gui.widgets.basics import Button, SideBySide, button, centred, column, label, panel, row
from gui.widgets.legend import level_legend
from gui.widgets.table import TextTable

_DAY_HEADINGS = (
    *("Date", "Valid", "Worn", "Steps", "Peak\nsteps/min", "Moderate\nmin", "Vigorous\nmin"),
    *("Sedentary", "Long\nsits", "Resting\nbpm", "Sleep", "Wear by"),
)
_RULES = {
    WearRule.HEART_RATE: "Heart rate",
    WearRule.STEPS: "Steps",
    WearRule.STATED: "Device or mark",
    WearRule.DAILY_TOTAL: "Daily total",
}


def _day_row(day: Day) -> list[str]:
    def number(value: float | None) -> str:
        return "—" if value is None else f"{value:,.0f}"

    def hours(minutes: int | None) -> str:
        return "—" if minutes is None else f"{minutes // 60} h {minutes % 60:02}"

    unworn = day.wear_minutes == 0 and not day.steps
    return [
        *(f"{weekday(day.date)} {long_date(day.date)}", "Yes" if day.valid else "No"),
        "Not worn" if unworn else hours(day.wear_minutes),
        *(
            number(None if unworn else value)
            for value in (day.steps, day.peak_cadence, day.moderate_minutes, day.vigorous_minutes)
        ),
        *(
            hours(day.sedentary_minutes),
            number(day.long_sitting_bouts),
            number(day.resting_heart_rate),
        ),
        hours(day.sleep_minutes) + " est." * (day.sleep_source == "estimated"),
        "Minutes missing" if day.incomplete else _RULES[day.wear_rule],
    ]


class ActivityTab(Tab):
    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = Task(self)
        self.timeline = TimelineView()
        self.days = TextTable("Days", _DAY_HEADINGS)
        self.sources = SourcesView(clinic)
        self.sources.changed.connect(self.changed)
        self._views = {"Timeline": self.timeline, "Days": self.days, "Imports": self.sources}
        switches = QButtonGroup(self)
        for name, view in self._views.items():
            switches.addButton(switch := Button(name))
            switch.setCheckable(True)
            # Not a stack, whose tallest view would make the others scroll.
            view.hide()
            switch.toggled.connect(view.setVisible)
        choices = row(*switches.buttons(), button("Mark wear…", self._mark_wear), None, spacing=4)
        top = SideBySide(panel(choices), panel(row(None, level_legend())), spacing=4)
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._content = panel(column(top, *self._views.values()))
        switches.buttons()[0].setChecked(True)
        switches.buttonToggled.connect(lambda: self._list())
        self._empty = centred(
            label("No wearable data yet", "title"),
            label("Drop an export on this window, or choose its files.", "muted"),
            row(button("Import data…", self.import_wanted.emit, primary=True), None),
        )
        layout = column(self._content, self._empty)
        self.lay_out(layout, "Activity")

    def clear(self) -> None:
        self._content.hide()
        self._empty.hide()
        self.timeline.timeline = None

    def draw(self, review: PatientSnapshot) -> None:
        def show(timeline: Timeline | None) -> None:
            self._empty.setVisible(timeline is None)
            self._content.setVisible(timeline is not None)
            if timeline:
                self.timeline.show_timeline(timeline, review)
                self._list()

        self._task.start(lambda _: timeline_of(self.clinic, review.patient.patient_id), show)

    def _list(self) -> None:
        """The tables are filled only when one is in view."""
        if self.review is None or not self.timeline.isHidden():
            return
        self.days.show_rows([_day_row(day) for day in reversed(self.review.days)])
        self.sources.show_patient(self.review.patient)

    def _mark_wear(self) -> None:
        if self.review and self.timeline.timeline:
            start, end = map(round, self.timeline.tracks.view)
            MarkDialog(
                self, self.clinic, self.review.patient, (start, end), self.changed.emit
            ).open()
