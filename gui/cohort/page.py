"""Shows the clinic's patients, a group or a study together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QProgressBar, QWidget

from core.cohort.member import Member
from core.cohort.scope import Scope
from core.store.clinic import Clinic
from core.workflows.cohort.members import members_of, scopes
from core.workflows.roles import CLINICIAN
from gui.cohort.analysis import PlotsView, StatisticsView
from gui.cohort.export_dialog import ExportDialog
from gui.cohort.import_dialog import CohortImportDialog
from gui.cohort.people import PeopleView
from gui.cohort.rules_dialog import RulesDialog
from gui.tasks import BackgroundTask
from gui.widgets.controls import button, label
from gui.widgets.layouts import centred, column, row, tab_widget


class CohortPage(QWidget):
    """The Cohort page, with its table, plots and statistics."""

    opened = Signal(str)  # a patient's ID
    imported = Signal()

    def __init__(self, clinic: Clinic, roles: list[str]) -> None:
        super().__init__()
        self._clinic, self._task, self.scope = clinic, BackgroundTask(self), Scope()
        self._scopes = [self.scope]
        self.choice = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.setAccessibleName("Who to show")
        self.choice.activated.connect(lambda at: self.show_scope(self._scopes[at]))
        self.people, self.plots = PeopleView(clinic, CLINICIAN in roles), PlotsView(clinic)
        self.statistics = StatisticsView(clinic)
        self.tabs = tab_widget(
            ("Table", self.people),
            ("Plots", self.plots),
            ("Statistics", self.statistics),
        )
        self.people.table.opened.connect(self.opened)
        self.people.groups_changed.connect(self.refresh)
        self._doing, self._bar = label(role="muted"), QProgressBar(textVisible=False)
        self._waiting = centred(self._doing, self._bar)
        self._task.progressed.connect(self._show_progress)
        self._rules = button("Study rules…", self._change_rules, icon="tune")
        self._export = button(
            "Export…", lambda: ExportDialog(self, clinic, self.scope).open(), icon="tray-arrow-up"
        )
        importing = button("Import a cohort…", self.import_cohort, icon="tray-arrow-down")
        heading = label("Cohort", "title", wrap=False)
        top = row(heading, self.choice, None, self._rules, self._export, importing, spacing=10)
        self.setLayout(column(top, self._waiting, self.tabs, margin=16))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def refresh(self) -> None:
        """Reads the current scope's members again."""
        self.show_scope(self.scope)

    def show_scope(self, scope: Scope) -> None:
        """Loads a scope's members in the background, or the clinic's if the scope is gone."""
        self._scopes = scopes(self._clinic)
        self.scope = scope if scope in self._scopes else Scope()
        self.choice.clear()
        self.choice.addItems(list(map(str, self._scopes)))
        self.choice.setCurrentIndex(self._scopes.index(self.scope))
        self._rules.setVisible(bool(self.scope.study))
        self._export.setEnabled(False)
        self.tabs.hide()
        self._waiting.show()
        self._bar.show()
        self._show_progress(0, "Opening")
        self._task.start(partial(members_of, self._clinic, self.scope), self._show)

    def _show_progress(self, done: float, doing: str) -> None:
        self._doing.setText(doing)
        self._bar.setValue(round(100 * done))

    def _show(self, members: Sequence[Member]) -> None:
        if not members:
            self._bar.hide()
            self._doing.setText("No patients yet. Add them under Patients, or import a cohort.")
            return
        for view in (self.people, self.plots, self.statistics):
            view.show_members(self.scope, members)
        self._export.setEnabled(True)
        self._waiting.hide()
        self.tabs.show()

    def _change_rules(self) -> None:
        RulesDialog(self, self._clinic, self.scope).open_then(self.refresh, self.imported.emit)

    def import_cohort(self, paths: Sequence[Path] = ()) -> None:
        """Opens the import dialog, and reads any files that are given."""
        dialog = CohortImportDialog(self, self._clinic, self.scope.study or "")
        dialog.imported.connect(lambda study: self.show_scope(Scope(study)))
        dialog.imported.connect(self.imported)
        dialog.open()
        if paths:
            dialog.read(paths)
