"""Exports a cohort's tables to a folder."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from core.cohort.scope import Scope
from core.errors import FieldError
from core.store.clinic import Clinic
from core.workflows.cohort import exports
from gui.tasks import wait_for
from gui.widgets.controls import label
from gui.widgets.dialogs import confirm, tell
from gui.widgets.files import TABLE_FORMATS, folder_to_make
from gui.widgets.form import Dropdown, Fields, FormDialog
from gui.widgets.layouts import panel, row


class ExportDialog(FormDialog):
    """Asks for the tables, their format, whose days to include, and whether to identify them."""

    def __init__(self, parent: QWidget, clinic: Clinic, scope: Scope) -> None:
        self._clinic, self._scope = clinic, scope
        self.tables = {name: QCheckBox(name.capitalize()) for name in exports.TABLES}
        for name, box in self.tables.items():
            box.setChecked(name in exports.ExportOptions.tables)
        self.suffix = Dropdown(TABLE_FORMATS)
        self.excluded = Dropdown({False: "Those who meet the wear rules", True: "Everyone"})
        self.identified = Dropdown(
            {
                False: "De-identified: pseudonyms and made-up dates",
                True: "Identified: names and real dates",
            }
        )
        fields: Fields = {
            "tables": ("Tables", panel(row(*self.tables.values()))),
            "suffix": ("Format", self.suffix),
            "excluded": ("Days of", self.excluded),
            "identified": ("Privacy", self.identified),
        }
        note = label(
            f"{scope}. It makes a folder with the tables, a data dictionary, the rules and "
            "versions used, and a count of who was excluded.",
            "muted",
        )
        super().__init__(parent, "Export", fields, "Export…", note)

    def submit(self) -> None:
        """Asks for a folder and exports to it, after a warning if people will be identified."""
        tables = [name for name, box in self.tables.items() if box.isChecked()]
        if not tables:
            raise FieldError("tables", "Choose at least one table.")
        identified, excluded = bool(self.identified.value), bool(self.excluded.value)
        warning = (
            "These files will identify people, and will not be encrypted. The export is audited."
        )
        if identified and not confirm(self, warning, "Export identified"):
            return
        if folder := folder_to_make(self, "Name the new folder", "striderx-export"):
            wanted = exports.ExportOptions(
                tables, str(self.suffix.value), identified, excluded, for_excel=True
            )
            work = partial(exports.export_cohort, self._clinic, self._scope, wanted, folder)
            wait_for(self, "Exporting", work, partial(self._done, folder), self.form.show_error)

    def _done(self, folder: Path, _: object) -> None:
        tell(self, f"Exported to {folder}.")
        self.accept()
