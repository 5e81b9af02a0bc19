"""Shows the settings: a user's password, and the tabs that an administrator manages."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.store.clinic import Clinic
from core.workflows.roles import ADMINISTRATOR, CLINICIAN, RESEARCHER
from gui.settings.audit import AuditView
from gui.settings.backups import BackupsView
from gui.settings.clinic import ClinicSettings
from gui.settings.clinical_rules import ClinicalRulesView
from gui.settings.columns_dialog import RememberedColumnsDialog
from gui.settings.languages import LanguagesView
from gui.settings.users import PasswordDialog, UsersView
from gui.widgets.controls import button, label
from gui.widgets.layouts import column, row, tab_widget


class SettingsPage(QWidget):
    """The Settings page. An administrator gets every tab, and a clinician the last two."""

    saved = Signal()

    def __init__(self, clinic: Clinic, roles: list[str]) -> None:
        super().__init__()
        self._clinic = clinic
        self.clinic = ClinicSettings(clinic) if ADMINISTRATOR in roles else None
        self.languages = LanguagesView(clinic)
        self.rules = ClinicalRulesView(clinic, CLINICIAN in roles)
        shared = ("Clinical rules", self.rules), ("Languages", self.languages)
        if self.clinic:
            self.users, self.audit = UsersView(clinic), AuditView(clinic)
            self.backups = BackupsView(clinic)
            self.clinic.saved.connect(self.saved)
            self.backups.changed.connect(self.saved)
            self.tabs = tab_widget(
                ("Clinic", self.clinic),
                ("Users", self.users),
                ("Backups", self.backups),
                ("Audit trail", self.audit),
                *shared,
            )
        elif CLINICIAN in roles:
            self.tabs = tab_widget(*shared)
        imports = CLINICIAN in roles or RESEARCHER in roles
        top = row(
            label("Settings", "title"),
            None,
            label(f"{clinic.user}: {', '.join(roles)}", "muted", wrap=False),
            *([button("Remembered columns…", self._show_columns)] if imports else []),
            button("Change my password…", lambda: PasswordDialog(self, clinic).open()),
        )
        others = label("An administrator looks after the clinic's settings and users.", "muted")
        below = self.tabs if CLINICIAN in roles else None
        self.setLayout(column(top, *([self.tabs] if self.clinic else [others, below]), margin=16))

    def _show_columns(self) -> None:
        RememberedColumnsDialog(self, self._clinic).open()

    def may_leave(self) -> bool:
        """Asks about unsaved settings, and returns whether the page may be left."""
        return self.clinic is None or self.clinic.may_leave()
