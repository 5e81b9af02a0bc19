"""An open clinic: the sidebar, and the pages that the user's roles give them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from core.store.clinic import Clinic
from core.workflows.access import settings_of
from core.workflows.risk import preload_risk_model
from core.workflows.roles import ADMINISTRATOR, CLINICIAN, RESEARCHER, roles_held
from gui.about import show_about
from gui.backup_notices import BackupNotices
from gui.cohort.page import CohortPage
from gui.export_help import ExportHelpPage
from gui.models.page import ModelsPage
from gui.patients.list_page import PatientsPage
from gui.settings.page import SettingsPage
from gui.tasks import Task
from gui.widgets.basics import Banner, button, column, label, panel, row
from gui.widgets.dialogs import confirm
from gui.widgets.files import dropped_paths


class Workspace(QWidget):
    def __init__(
        self,
        clinic: Clinic,
        leave: Callable[[], object],
        lock: Callable[[], None],
        restore: Callable[[Path | None], None],
    ) -> None:
        super().__init__()
        self.clinic, roles, demo = clinic, roles_held(clinic), settings_of(clinic).fictitious
        self.patients = PatientsPage(clinic) if CLINICIAN in roles else None
        self.cohort = CohortPage(clinic, roles) if {CLINICIAN, RESEARCHER} & {*roles} else None
        self.models, self.settings = ModelsPage(clinic), SettingsPage(clinic, roles)
        if self.patients and self.cohort:
            self.cohort.opened.connect(self._open_patient)
            for signal in (
                self.settings.saved,
                self.models.versions.activated,
                self.cohort.imported,
            ):
                signal.connect(self.patients.refresh)
        pages = {
            "Patients": self.patients,
            "Cohort": self.cohort,
            "Models": self.models,
            "Settings": self.settings,
            "Export help": ExportHelpPage(clinic),
        }
        self._pages, self._buttons = QStackedWidget(), QButtonGroup(self)
        for index, (name, page) in enumerate((n, p) for n, p in pages.items() if p):
            self._pages.addWidget(page)
            choice = button(name, partial(self.go_to, index))
            choice.setCheckable(True)
            choice.setShortcut(f"Ctrl+{index + 1}")
            self._buttons.addButton(choice, index)
        self._buttons.button(0).setChecked(True)

        self._backup_age, locking = label(role="small"), button("Lock", lock)
        locking.setShortcut("Ctrl+L")
        sidebar = panel(
            column(
                label("StrideRx", "figure"),
                *self._buttons.buttons(),
                button("About", partial(show_about, self)),
                None,
                self._backup_age,
                locking,
                button("Leave demo" if demo else "Sign out", leave),
                margin=10,
            ),
            "navigation",
        )
        sidebar.setFixedWidth(128)
        self._notice = Banner()
        self._notice.setStyleSheet("border-radius: 0; padding: 3px 12px")
        choose = self._choose_second_folder if ADMINISTRATOR in roles else None
        self.backups = BackupNotices(clinic, choose, restore)
        content = column(self._notice, self.backups, self._pages, spacing=0)
        content.setStretchFactor(self._pages, 1)
        self.setLayout(row(sidebar, content, spacing=0))
        self.setAcceptDrops(True)
        if self.patients:
            Task(self).start(lambda _: preload_risk_model(clinic), lambda _: None)
        if demo:
            locking.hide()
            self._notice.say(
                "Demo: every patient here is fictitious, and nothing is kept.", "caution"
            )
            return
        self.backups.checked.connect(self._show_backup_age)
        self.settings.saved.connect(self.backups.back_up)
        self.backups.start()

    def _show_backup_age(self, words: str) -> None:
        self._backup_age.setText(f"Last backup: {words}")

    def _choose_second_folder(self) -> None:
        self.go_to(self._pages.indexOf(self.settings))
        if self._pages.currentWidget() is self.settings:
            self.settings.tabs.setCurrentWidget(self.settings.backups)
            self.settings.backups.choose_folder()

    def go_to(self, index: int) -> None:
        if self.may_leave():
            self._pages.setCurrentIndex(index)
        self._buttons.button(self._pages.currentIndex()).setChecked(True)

    def _open_patient(self, patient_id: str) -> None:
        assert self.patients is not None
        self.go_to(0)
        self.patients.refresh_and_open(patient_id)

    def may_leave(self) -> bool:
        return (not self.patients or self.patients.page.may_leave()) and self.settings.may_leave()

    def may_close(self) -> bool:
        unsigned = ", ".join(self.patients.with_unsigned_edits if self.patients else ())
        losses = [f"Edits to the plan for {unsigned} are not signed."] * bool(unsigned)
        losses += ["A model is still training."] * self.models.training.task.busy
        return self.may_leave() and (
            not losses or confirm(self, " ".join(losses), "Discard", "Go back")
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self.cohort and dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if self.patients and self.cohort and not self.cohort.isVisible():
            self.go_to(0)
            self.patients.import_wearables(dropped_paths(event))
        elif self.cohort:
            self.cohort.import_cohort(dropped_paths(event))
