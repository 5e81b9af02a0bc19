"""Lists what the clinic remembers of tables' headings, and forgets a wrong answer."""

from PySide6.QtWidgets import QWidget

from core.store.clinic import Clinic
from core.workflows import column_mappings
from gui.tasks import result_of
from gui.widgets.controls import button, label
from gui.widgets.dialogs import Dialog
from gui.widgets.layouts import row
from gui.widgets.table import ItemTable

_NOTE = (
    "StrideRx reads every table with these headings as you once told it to. Forget a wrong answer, "
    "and it asks again at the next import. What has been imported stays as it is."
)


def _cells(mapping: tuple[str, dict[str, str]]) -> list[str]:
    signature, meanings = mapping
    said = (f"{heading}: {name.replace('_', ' ')}" for heading, name in meanings.items())
    return [signature.replace(",", ", "), "\n".join(said)]


class RememberedColumnsDialog(Dialog):
    """Has a row for each kind of table whose columns someone has explained."""

    def __init__(self, parent: QWidget, clinic: Clinic) -> None:
        super().__init__(parent, "Remembered columns")
        self._clinic, self._note = clinic, label(role="muted")
        self.table = ItemTable("Remembered columns", ["Headings", "Read as"], _cells)
        self._forget = button("Forget this one", self._forget_chosen)
        actions = row(self._forget, None, button("Close", self.accept, primary=True))
        title = label("Remembered columns", "title")
        self.lay_out(title, self._note, self.table, actions=actions, width=680, height=440)
        self._list()

    def _list(self) -> None:
        found = result_of(self, column_mappings.all_remembered, self._clinic)
        self._note.setText(_NOTE if found else "No answer about a table's columns is remembered.")
        self.table.show_items([*found.items()], select_first=True)
        self.table.wrap(widest=320)
        self._forget.setEnabled(bool(found))

    def _forget_chosen(self) -> None:
        result_of(self, column_mappings.forget, self._clinic, self.table.current_item[0])
        self._list()
