"""Shows a patient's wearable data: the timeline, each day's figures, and the imports."""

from PySide6.QtWidgets import QButtonGroup, QSizePolicy

from core.lifelog.timeline import Timeline
from core.prescription.snapshot import PatientSnapshot
from core.reports.day_table import day_table
from core.store.clinic import Clinic
from core.workflows.activity import timeline_of
from gui.activity.imports_view import ImportsView
from gui.activity.legend import level_legend
from gui.activity.timeline import TimelineView
from gui.activity.wear_mark_dialog import WearMarkDialog
from gui.patients.base_tab import PatientTab
from gui.tasks import BackgroundTask
from gui.widgets.controls import Button, button, button_row, label
from gui.widgets.layouts import SideBySide, centred, column, panel, row
from gui.widgets.table import TextTable


class ActivityTab(PatientTab):
    """The Activity tab, which switches between its three views."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = BackgroundTask(self)
        self.timeline = TimelineView()
        self.days = TextTable("Days", day_table([]).columns)
        self.sources = ImportsView(clinic)
        self.sources.changed.connect(self.changed)
        views = (("Timeline", self.timeline), ("Days", self.days), ("Imports", self.sources))
        switches = QButtonGroup(self)
        for name, view in views:
            switches.addButton(switch := Button(name))
            switch.setCheckable(True)
            # Not a stack, whose tallest view would make the others scroll.
            view.hide()
            switch.toggled.connect(view.setVisible)
        choices = row(*switches.buttons(), button("Mark wear…", self._mark_wear), None, spacing=4)
        top = SideBySide(panel(choices), panel(row(None, level_legend())), spacing=4)
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._content = panel(column(top, *(view for _, view in views)))
        switches.buttons()[0].setChecked(True)
        switches.buttonToggled.connect(lambda: self._list())
        self._empty = centred(
            label("No wearable data yet", "title"),
            label("Drop an export on this window, or choose its files.", "muted"),
            button_row("Import data…", self.import_wanted.emit, primary=True),
        )
        self.lay_out(column(self._content, self._empty), "Activity")

    def clear(self) -> None:
        """Hides the last patient's data."""
        self._content.hide()
        self._empty.hide()
        self.timeline.timeline = None

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Loads the patient's timeline in the background, and shows it."""

        def show(timeline: Timeline | None) -> None:
            self._empty.setVisible(timeline is None)
            self._content.setVisible(timeline is not None)
            if timeline:
                self.timeline.show_timeline(timeline, snapshot)
                self._list()

        self._task.start(lambda _: timeline_of(self.clinic, snapshot.patient.patient_id), show)

    def _list(self) -> None:
        """Fills the tables, but only when one of them is in view."""
        if self.snapshot is None or not self.timeline.isHidden():
            return
        self.days.show_rows(day_table(reversed(self.snapshot.days)).rows)
        self.sources.show_patient(self.snapshot.patient)

    def _mark_wear(self) -> None:
        if self.snapshot and self.timeline.timeline:
            start, end = map(round, self.timeline.tracks.view)
            dialog = WearMarkDialog(self, self.clinic, self.snapshot.patient, (start, end))
            dialog.open_then(self.changed.emit)
