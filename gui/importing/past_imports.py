"""Every import in the clinic, with a way to undo one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import explain
from core.formatting import date_and_time
from core.store.clinic import Clinic
from core.workflows.import_history import PastImport, history, undo
from gui.tasks import wait_for
from gui.widgets.basics import Banner, button, label, row
from gui.widgets.dialogs import Dialog, confirm
from gui.widgets.table import TextTable


class PastImportsDialog(Dialog):
    def __init__(self, parent: QWidget, clinic: Clinic, changed: Callable[[], None]) -> None:
        super().__init__(parent, "Imports")
        self._clinic, self._changed, self.banner = clinic, changed, Banner()
        self.table = TextTable("Imports", ["Code", "Imported", "By", "For", "What", "Files"])
        self._undo = button("Undo the selected import…", self._undo_selected)
        actions = row(self._undo, None, button("Close", self.reject))
        body = label("Imports", "title"), self.banner, self.table
        self.lay_out(*body, actions=actions, width=1040, height=520)
        self._list()

    def _list(self) -> None:
        self._imports: list[PastImport] = history(self._clinic)
        self.table.show_rows(
            [
                [
                    e.code,
                    date_and_time(e.imported_at.astimezone()),
                    e.imported_by,
                    e.whose,
                    e.holds,
                    e.files,
                ]
                for e in self._imports
            ]
        )
        self.table.selectRow(0)
        self._undo.setEnabled(bool(self._imports))

    def _undo_selected(self) -> None:
        def done(said: str) -> None:
            self.banner.say(said, "good")
            self._list()
            self._changed()

        chosen = self._imports[max(self.table.currentIndex().row(), 0)]
        question = (
            f"Undo the import of {chosen.files} for {chosen.whose}? All that it recorded is "
            "removed. The original files are not touched."
        )
        if confirm(self, question, "Undo it"):
            work = partial(undo, self._clinic, chosen.code)
            wait_for(self, "Undoing", work, done, lambda error: self.banner.say(explain(error)))
