"""What the window asks when a file does not settle how it is to be read."""

from collections.abc import Callable, Collection
from dataclasses import replace

from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from core.errors import (
    AmbiguousDatesError,
    EncodingError,
    PasswordNeededError,
    UnknownHeadingsError,
)
from core.readers.options import DateOrder, ReadingOptions
from core.store.clinic import Clinic
from core.workflows import column_mappings
from gui.importing.encoding_dialog import EncodingDialog
from gui.widgets.basics import label
from gui.widgets.dialogs import ask
from gui.widgets.form import Choice, FormDialog
from gui.widgets.table import TextTable


def ask_about(
    parent: QWidget,
    clinic: Clinic,
    error: Exception,
    hints: ReadingOptions,
    choices: dict[str, str],
    retry: Callable[[ReadingOptions], object],
) -> bool:
    """False if no answer would help. `choices` are what a column may mean."""
    if isinstance(error, AmbiguousDatesError):
        if order := ask_date_order(parent, str(error)):
            retry(replace(hints, order=order))
    elif isinstance(error, PasswordNeededError):
        question = "That password did not open it." if hints.password else "This zip is locked."
        password, given = QInputDialog.getText(
            parent, "StrideRx", f"{question} Its password:", QLineEdit.EchoMode.Password
        )
        if given:
            retry(replace(hints, password=password))
    elif isinstance(error, EncodingError):
        EncodingDialog(parent, error, lambda name: retry(replace(hints, encoding=name))).open()
    elif isinstance(error, UnknownHeadingsError) and len(error.top[0]) > 1:
        ColumnsDialog(parent, clinic, error.top, choices, lambda: retry(hints)).open()
    else:
        return False
    return True


def ask_date_order(parent: QWidget, doubt: str) -> DateOrder | None:
    orders = {"Day first": DateOrder.DAY_FIRST, "Month first": DateOrder.MONTH_FIRST}
    return orders.get(ask(parent, f"{doubt} Which is it?", *orders, "Cancel", default=-1))


def ask_which_stands(parent: QWidget, differences: str) -> bool | None:
    """Whether a table's lower figures replace the stored ones. None if the user cancels."""
    answers = {"Use the table's": True, "Keep the larger": False}
    question = f"{differences}\n\nWhich figures stand? Undoing the import brings the old ones back."
    return answers.get(ask(parent, question, *answers, "Cancel", default=-1))


class ColumnsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        top: list[list[str]],
        choices: dict[str, str],
        saved: Callable[[], object],
        unread: Collection[str] = (),
    ) -> None:
        self._clinic, self._header, self._saved = clinic, top[0], saved
        earlier, self.choices = column_mappings.remembered(clinic, top[0]), {}
        options: dict[object, str] = {
            None: "As its heading says",
            column_mappings.IGNORED: "Ignore it",
        }
        options.update(choices.items())
        headed = [(at, heading) for at, heading in enumerate(top[0]) if heading.strip()]
        table = TextTable("Columns", ["Heading", "Means", "First values"])
        table.show_rows(
            [
                [heading[:40], "", " · ".join(row[at][:24] for row in top[1:] if at < len(row))]
                for at, heading in headed
            ]
        )
        table.setColumnWidth(1, 260)
        table.setMinimumSize(720, 260)
        for place, (_, heading) in enumerate(headed):
            unknown = " ".join(heading.split()) in unread
            own = options | {None: "⚠ Not recognised, so not used"} if unknown else options
            choice = self.choices[heading] = Choice(own)
            choice.setAccessibleName(f"Meaning of {heading}")
            choice.choose(earlier.get(heading) if earlier.get(heading) in options else None)
            table.setIndexWidget(table.model().index(place, 1), choice)
        note = label(
            "Say what any unfamiliar column holds. Tables with these headings will be read the "
            "same way.",
            "muted",
        )
        super().__init__(parent, "What is in each column?", {}, "Use these columns", note, table)

    def submit(self) -> None:
        chosen = {heading: str(each.value) for heading, each in self.choices.items() if each.value}
        column_mappings.remember(self._clinic, self._header, chosen)
        self.accept()
        self._saved()
