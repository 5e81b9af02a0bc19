"""Shows an open clinic: the sidebar, and the pages that the user's roles give them."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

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
from gui.patients.list_page import PatientsPage
from gui.settings.page import SettingsPage
from gui.tasks import BackgroundTask
from gui.widgets.controls import Banner, button, label
from gui.widgets.dialogs import confirm
from gui.widgets.files import dropped_paths
from gui.widgets.layouts import Stretched, column, panel, row

if TYPE_CHECKING:
    from gui.models.page import ModelsPage


class PageKey(Enum):
    """The pages in the sidebar, in their order."""

    PATIENTS = auto()
    COHORT = auto()
    MODELS = auto()
    SETTINGS = auto()
    EXPORT_HELP = auto()


_TITLES = {
    PageKey.PATIENTS: "Patients",
    PageKey.COHORT: "Cohort",
    PageKey.MODELS: "Models",
    PageKey.SETTINGS: "Settings",
    PageKey.EXPORT_HELP: "Export help",
}


class Workspace(QWidget):
    """The sidebar and the current page. It also takes files that are dropped on the window."""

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
        self.models: ModelsPage | None = None  # until it is first opened
        self.settings = SettingsPage(clinic, roles)
        if self.patients and self.cohort:
            self.cohort.opened.connect(self._open_patient)
            self.cohort.imported.connect(self.patients.refresh)
            self.settings.saved.connect(self.patients.refresh)
        self._pages = {
            PageKey.PATIENTS: self.patients,
            PageKey.COHORT: self.cohort,
            PageKey.SETTINGS: self.settings,
            PageKey.EXPORT_HELP: ExportHelpPage(clinic),
        }
        self._stack, self._buttons = QStackedWidget(), QButtonGroup(self)
        for page in filter(None, self._pages.values()):
            self._stack.addWidget(page)
        offered = [key for key in PageKey if key is PageKey.MODELS or self._pages[key]]
        for number, key in enumerate(offered, 1):
            choice = button(_TITLES[key], partial(self.go_to, key))
            choice.setCheckable(True)
            choice.setShortcut(f"Ctrl+{number}")
            self._buttons.addButton(choice, key.value)
        self._current = offered[0]
        self.go_to(self._current)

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
        content = column(self._notice, self.backups, Stretched(self._stack), spacing=0)
        self.setLayout(row(sidebar, content, spacing=0))
        self.setAcceptDrops(True)
        if self.patients:
            BackgroundTask(self).start(lambda _: preload_risk_model(clinic), lambda _: None)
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
        self.go_to(PageKey.SETTINGS)
        if self._current is PageKey.SETTINGS:
            self.settings.tabs.setCurrentWidget(self.settings.backups)
            self.settings.backups.choose_folder()

    def go_to(self, key: PageKey) -> None:
        """Opens a page, unless the user chooses to stay with unsaved work."""
        if self.may_leave():
            self._stack.setCurrentWidget(self._pages.get(key) or self._models_page())
            self._current = key
        self._buttons.button(self._current.value).setChecked(True)

    def _models_page(self) -> "ModelsPage":
        """Builds the page on first use, because it loads the lab, which no visit may do."""
        if self.models is None:
            from gui.models.page import ModelsPage

            self.models = ModelsPage(self.clinic)
            self._stack.addWidget(self.models)
            if self.patients:
                self.models.versions.activated.connect(self.patients.refresh)
        return self.models

    def _open_patient(self, patient_id: str) -> None:
        assert self.patients is not None
        self.go_to(PageKey.PATIENTS)
        self.patients.refresh_and_open(patient_id)

    def may_leave(self) -> bool:
        """Asks about any unsaved form, and returns whether the current page may be left."""
        return (not self.patients or self.patients.page.may_leave()) and self.settings.may_leave()

    def may_close(self) -> bool:
        """Asks about all unfinished work, and returns whether the clinic may be closed."""
        training = self.models and self.models.training.task.busy
        return self.may_leave() and (
            not training or confirm(self, "A model is still training.", "Discard", "Go back")
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self.cohort and dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if self.patients and self.cohort and not self.cohort.isVisible():
            self.go_to(PageKey.PATIENTS)
            self.patients.import_wearables(dropped_paths(event))
        elif self.cohort:
            self.cohort.import_cohort(dropped_paths(event))
