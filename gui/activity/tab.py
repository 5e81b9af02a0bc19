"""Shows a patient's imported data: the timeline, each day's figures, home readings and imports."""

from PySide6.QtWidgets import QButtonGroup, QSizePolicy

from core.lifelog.timeline import Timeline
from core.prescription.snapshot import PatientSnapshot
from core.reports.day_table import day_table
from core.store.clinic import Clinic
from core.workflows.activity import timeline_of
from gui.activity.cautions import caution_banners
from gui.activity.home_view import home_card
from gui.activity.imports_view import ImportsView
from gui.activity.legend import level_legend
from gui.activity.timeline import TimelineView
from gui.activity.wear_mark_dialog import WearMarkDialog
from gui.patients.base_tab import PatientTab
from gui.patients.earlier_row import EarlierRow
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import Button, button, button_row, label
from gui.widgets.layouts import SideBySide, centred, column, fill, panel, row
from gui.widgets.table import TextTable


class ActivityTab(PatientTab):
    """The Activity tab, which switches between its views."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = BackgroundTask(self)
        self.timeline = TimelineView()
        self.days = TextTable("Days", day_table([]).columns)
        self.sources = ImportsView(clinic)
        self.sources.changed.connect(self.changed)
        self._home_layout = column()
        self.home = panel(self._home_layout)
        views = {
            self.timeline: "Timeline",
            self.days: "Days",
            self.home: "Home readings",
            self.sources: "Imports",
        }
        self._switches = {view: Button(name) for view, name in views.items()}
        switches = QButtonGroup(self)
        for view, switch in self._switches.items():
            switches.addButton(switch)
            switch.setCheckable(True)
            # Not a stack, whose tallest view would make the others scroll.
            view.hide()
            switch.toggled.connect(view.setVisible)
        self._mark = button("Mark wear…", self._mark_wear)
        choices = row(*switches.buttons(), self._mark, None, spacing=4)
        self._legend = panel(row(None, level_legend()))
        top = SideBySide(panel(choices), self._legend, spacing=4)
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._cautions = column(spacing=4)
        self.earlier = EarlierRow(self.earlier_wanted.emit)
        self._content = panel(column(top, self._cautions, *views, self.earlier))
        switches.buttons()[0].setChecked(True)
        switches.buttonToggled.connect(lambda _, chosen: self._list() if chosen else None)
        self._empty = centred(
            label("No wearable data yet, and no home readings", "title"),
            label("Drop a tracker's export, or a log of blood pressure or weight, here.", "muted"),
            button_row("Import data…", self.import_wanted.emit, primary=True),
        )
        self.lay_out(column(self._content, self._empty), "Activity")

    def clear(self) -> None:
        """Hides the last patient's data."""
        self._content.hide()
        self._empty.hide()
        self.timeline.timeline = None
        fill(self._home_layout)

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Loads the patient's timeline in the background, and shows it."""

        def show(timeline: Timeline | None) -> None:
            has_any = bool(timeline or snapshot.home_readings)
            if has_any:
                self._offer_views(timeline is not None, bool(snapshot.chart.home))
            self._empty.setVisible(not has_any)
            self._content.setVisible(has_any)
            fill(self._cautions, *caution_banners(snapshot))
            if timeline:
                self.timeline.show_timeline(timeline, snapshot)
            self._list()

        self._task.start(lambda _: timeline_of(self.clinic, snapshot), show)

    def _offer_views(self, has_timeline: bool, has_home: bool) -> None:
        """Hides the views that would be empty, and leaves one of the others chosen."""
        for each in (self._switches[self.timeline], self._switches[self.days], self._mark):
            each.setVisible(has_timeline)
        self._switches[self.home].setVisible(has_home)
        offered = [each for each in self._switches.values() if not each.isHidden()]
        if not any(each.isChecked() for each in offered):
            offered[0].setChecked(True)

    def _list(self) -> None:
        """Fills the tables and the chart of home readings, each only when it is in view."""
        self._legend.setVisible(self.home.isHidden())
        by_day = not (self.timeline.isHidden() and self.days.isHidden())
        self.earlier.show_for(self.snapshot if by_day else None)
        if self.snapshot and not self.days.isHidden():
            self.days.show_rows(result_of(self, day_table, self.snapshot.days_shown[::-1]).rows)
        if self.snapshot and not (self.home.isHidden() or self._home_layout.count()):
            fill(self._home_layout, home_card(self.snapshot) if self.snapshot.chart.home else None)
        if self.snapshot and not self.sources.isHidden():
            self.sources.show_patient(self.snapshot.patient)

    def _mark_wear(self) -> None:
        if self.snapshot and self.timeline.timeline:
            start, end = map(round, self.timeline.tracks.view)
            dialog = WearMarkDialog(self, self.clinic, self.snapshot.patient, (start, end))
            dialog.open_then(self.changed.emit)
