"""Shows what a table of patients will change, before it is saved."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from core.formatting import counted
from core.readers.options import ReadingOptions
from core.reports.new_record import NewRecord
from core.reports.table_changes import Difference, TableChanges
from core.store.clinic import Clinic
from core.workflows.patient_tables import import_patients
from gui.tasks import wait_for
from gui.widgets.controls import Banner, button, label
from gui.widgets.dialogs import Dialog, tell
from gui.widgets.layouts import row
from gui.widgets.table import ROWS_IN_VIEW, TextTable

UNDATED = (
    "Rows without a date of visit are dated today. They add findings but remove none. A "
    "reading is left out if it is already stored, or if it would lift a hold or a precaution."
)


class PatientTableDialog(Dialog):
    """Lists each difference and each new patient, and imports the table if asked to."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        path: Path,
        options: ReadingOptions,
        changes: TableChanges,
        changed: Callable[[], None],
    ) -> None:
        super().__init__(parent, "Import")
        self._work = partial(import_patients, clinic, path, options)
        self._owner, self._changed = parent, changed
        self.banner = Banner()
        self.table = TextTable("Changes", ["Patient", "What", "Now", "After the import", "Note"])
        tone = "danger" if changes.left_out else "caution"
        self.banner.say("\n".join([*changes.left_out, *changes.unanswered]), tone)
        self.table.show_rows(_Rows(changes))
        # A new patient's record needs the room, and may be taller than the table.
        self.table.wrap(widest=150 if changes.added else 250, first=ROWS_IN_VIEW)
        self.table.setVerticalScrollMode(TextTable.ScrollMode.ScrollPerPixel)
        unchanged = changes.known - changes.changed
        self.summary = label(
            f"{counted(len(changes.added), 'new patient')}, {changes.changed:,} changed and "
            f"{unchanged:,} unchanged. Nothing is saved yet.",
            "heading",
        )
        unread = ", ".join(changes.unread_columns)
        notes = [UNDATED if changes.undated else "", unread and f"Columns not used: {unread}."]
        notes += changes.variable_notes
        self.save = button("Import", self._import, primary=True)
        self.save.setEnabled(bool(changes.added or changes.changed))
        self.lay_out(
            label(f"Import {path.name}", "title"),
            self.banner,
            self.summary,
            self.table,
            label(" ".join(filter(None, notes)), "muted"),
            actions=row(None, button("Cancel", self.reject), self.save),
            width=1140,
            height=600,
        )

    def _import(self) -> None:
        def done(result: TableChanges) -> None:
            self.accept()
            self._changed()
            tell(self._owner, f"{result} To take it back, choose Import, then Undo an import.")

        wait_for(self, "Saving", self._work, done, self.banner.show_error)


class _Rows(Sequence[Sequence[str]]):
    """Each difference, and then each new patient. A row is worked out when it is first shown."""

    def __init__(self, changes: TableChanges) -> None:
        self._items = [*changes.differences, *changes.new_records]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, at: Any) -> Any:
        found = self._items[at]
        return list(map(_cells, found)) if isinstance(at, slice) else _cells(found)


def _cells(item: Difference | NewRecord) -> list[str]:
    who = f"{item.patient.display_name} ({item.patient.patient_id})"
    if isinstance(item, NewRecord):
        return [who, "New patient", "", item.decision, "\n".join(item.lines)]
    becomes = "No change" if item.becomes == item.was else item.becomes
    return [who, item.what, item.was, becomes, item.note]
