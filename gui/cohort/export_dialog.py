"""Exports a cohort's tables to a folder."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from core.cohort.scope import Scope
from core.errors import FieldError
from core.store.clinic import Clinic
from core.workflows.cohort import exports
from core.workflows.cohort.pseudonym_links import export_links
from core.workflows.roles import CLINICIAN, roles_held
from gui.tasks import result_of, wait_for
from gui.widgets.controls import button, label
from gui.widgets.dialogs import confirm, tell
from gui.widgets.files import DATA_FORMATS, TABLE_FORMATS, file_to_save, folder_to_make
from gui.widgets.form import Dropdown, Fields, FormDialog
from gui.widgets.layouts import column, panel

LONGEST_CAPTION = 40


def _grid(boxes: Iterable[QCheckBox], across: int) -> QGridLayout:
    grid = QGridLayout()
    for at, box in enumerate(boxes):
        grid.addWidget(box, *divmod(at, across))
    return grid


class ExportDialog(FormDialog):
    """Asks for the tables, their format, whose days and which variables to include, and whether to
    identify people."""

    def __init__(self, parent: QWidget, clinic: Clinic, scope: Scope) -> None:
        self._clinic, self._scope = clinic, scope
        choices = result_of(parent, exports.export_choices, clinic, scope)
        self.tables = {name: QCheckBox(name.capitalize()) for name in choices.tables}
        for name, box in self.tables.items():
            box.setChecked(choices.tables[name])
        self.variables = {}
        for each in choices.kept:
            caption = f"{each.label[:LONGEST_CAPTION]} ({each.kind})".replace("&", "&&")
            self.variables[each.name] = box = QCheckBox(caption)
            box.setChecked(True)
        self.suffix = Dropdown(DATA_FORMATS)
        self.excluded = Dropdown({False: "Those who meet the wear rules", True: "Everyone"})
        self.identified = Dropdown(
            {
                False: "De-identified: pseudonyms and made-up dates",
                True: "Identified: names and real dates",
            }
        )
        fields: Fields = {
            "tables": ("Tables", panel(column(_grid(self.tables.values(), 4)))),
            "suffix": ("Format", self.suffix),
            "excluded": ("Days of", self.excluded),
            "identified": ("Privacy", self.identified),
        }
        notes = [label(choices.withheld_words, "muted")] if choices.withheld else []
        if choices.kept:
            advice = "Kinds are judged by rule. Untick any that could identify someone."
            parts = column(_grid(self.variables.values(), 1), label(advice, "muted"), *notes)
            fields["variables"], notes = ("Own variables", panel(parts)), []
        about = label(
            f"{scope}. It makes a folder with the tables, a data dictionary, the methods, and a "
            "count of who was excluded.",
            "muted",
        )
        self.links = button("Save the pseudonyms…", self._save_links)
        others = [self.links] if CLINICIAN in result_of(parent, roles_held, clinic) else []
        super().__init__(
            parent, "Export", fields, "Export…", about, *notes, width=620, other_actions=others
        )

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
            unticked = [name for name, box in self.variables.items() if not box.isChecked()]
            wanted = exports.ExportOptions(
                tables, str(self.suffix.value), identified, excluded, True, unticked
            )
            work = partial(exports.export_cohort, self._clinic, self._scope, wanted, folder)
            wait_for(self, "Exporting", work, partial(self._done, folder), self.form.show_error)

    def _save_links(self) -> None:
        warning = (
            "This file links each pseudonym to an ID, so it identifies everyone in a de-identified "
            "export. Keep it apart from the data. It will not be encrypted, and saving it is "
            "audited."
        )
        if not confirm(self, warning, "Save the pseudonyms"):
            return
        if path := file_to_save(self, "Save the pseudonyms", "pseudonyms", TABLE_FORMATS):
            with self.form.showing_errors():
                result_of(self, export_links, self._clinic, self._scope, path, for_excel=True)
                tell(self, f"Saved as {path}.")

    def _done(self, folder: Path, _: object) -> None:
        tell(self, f"Exported to {folder}.")
        self.accept()
