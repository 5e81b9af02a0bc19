"""Lists every import in the clinic, and lets the user undo one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.formatting import date_and_time
from core.store.clinic import Clinic
from core.workflows.import_history import PastImport, history, undo
from gui.tasks import result_of, wait_for
from gui.widgets.controls import Banner, button, label
from gui.widgets.dialogs import Dialog, confirm
from gui.widgets.layouts import row
from gui.widgets.table import ItemTable


class PastImportsDialog(Dialog):
    """The table of imports. It calls `changed` after each one that is undone."""

    def __init__(self, parent: QWidget, clinic: Clinic, changed: Callable[[], None]) -> None:
        super().__init__(parent, "Imports")
        self._clinic, self._changed, self.banner = clinic, changed, Banner()
        self.table = ItemTable(
            "Imports", ["Code", "Imported", "By", "For", "What", "Files"], _cells
        )
        self._undo = button("Undo the selected import…", self._undo_selected)
        actions = row(self._undo, None, button("Close", self.reject))
        body = label("Imports", "title"), self.banner, self.table
        self.lay_out(*body, actions=actions, width=1040, height=520)
        self._list()

    def _list(self) -> None:
        self.table.show_items(result_of(self, history, self._clinic), select_first=True)
        self._undo.setEnabled(bool(self.table.items))

    def _undo_selected(self) -> None:
        def done(said: str) -> None:
            self.banner.say(said, "good")
            self._list()
            self._changed()

        chosen = self.table.current_item
        question = (
            f"Undo the import of {chosen.files} for {chosen.whose}? All that it recorded is "
            "removed. The original files are not touched."
        )
        if confirm(self, question, "Undo it"):
            work = partial(undo, self._clinic, chosen.code)
            wait_for(self, "Undoing", work, done, self.banner.show_error)


def _cells(past: PastImport) -> list[str]:
    when = date_and_time(past.imported_at.astimezone())
    return [past.code, when, past.imported_by, past.whose, past.holds, past.files]
