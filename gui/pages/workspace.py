"""An open clinic: the sidebar and its pages."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from core.store.clinic import Clinic
from core.workflows.access import settings_of
from gui.pages.cohort.page import CohortPage
from gui.pages.export_help import ExportHelpPage
from gui.pages.import_dialog import dropped_paths
from gui.pages.lab.page import ModelsPage
from gui.pages.patients import PatientsPage
from gui.pages.settings import SettingsPage
from gui.widgets.basics import Banner, ask, button, column, label, panel, row


class Workspace(QWidget):
    def __init__(self, clinic: Clinic, leave: Callable[[], None]) -> None:
        super().__init__()
        self.clinic = clinic
        self.patients, self.settings = PatientsPage(clinic), SettingsPage(clinic)
        self.settings.saved.connect(self.patients.refresh)
        self.models = ModelsPage(clinic)
        self.models.versions.activated.connect(self.patients.refresh)
        self.cohort = CohortPage(clinic)
        self.cohort.imported.connect(self.patients.refresh)
        self.cohort.opened.connect(self._open_patient)
        pages = {
            "Patients": self.patients,
            "Cohort": self.cohort,
            "Models": self.models,
            "Settings": self.settings,
            "Export help": ExportHelpPage(clinic),
        }
        self._pages, self._buttons = QStackedWidget(), QButtonGroup(self)
        for index, (name, page) in enumerate(pages.items()):
            self._pages.addWidget(page)
            choice = button(name, partial(self.go_to, index))
            choice.setCheckable(True)
            choice.setShortcut(f"Ctrl+{index + 1}")
            self._buttons.addButton(choice, index)
        self._buttons.button(0).setChecked(True)

        demo = settings_of(clinic).fictitious
        sidebar = panel(
            column(
                label("StrideRx", "figure"),
                *self._buttons.buttons(),
                None,
                button("Leave demo" if demo else "Sign out", leave),
                margin=10,
            ),
            "navigation",
        )
        sidebar.setFixedWidth(128)
        notice = Banner()
        notice.setStyleSheet("border-radius: 0; padding: 3px 12px")
        notice.say("Demo: every patient here is fictitious, and nothing is kept." * demo, "caution")
        self.setLayout(row(sidebar, column(notice, self._pages, spacing=0), spacing=0))
        self.setAcceptDrops(True)

    def go_to(self, index: int) -> None:
        if self.may_leave():
            self._pages.setCurrentIndex(index)
        self._buttons.button(self._pages.currentIndex()).setChecked(True)

    def _open_patient(self, patient_id: str) -> None:
        self.go_to(0)
        self.patients.refresh_and_open(patient_id)

    def may_leave(self) -> bool:
        return self.patients.page.may_leave() and self.settings.may_leave()

    def may_close(self) -> bool:
        unsigned = ", ".join(self.patients.page.prescription.unsigned)
        losses = [f"Edits to a plan are not signed, for: {unsigned}."] * bool(unsigned)
        losses += ["A model is still training."] * self.models.training.task.busy
        return self.may_leave() and (
            not losses or ask(self, " ".join(losses), "Discard", "Go back") == "Discard"
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = dropped_paths(event)
        if self.cohort.isVisible():
            self.cohort.import_cohort(paths)
        else:
            self.go_to(0)
            self.patients.import_wearables(paths)
