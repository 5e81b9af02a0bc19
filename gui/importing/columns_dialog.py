"""Asks what the unfamiliar columns of a table hold."""

from collections.abc import Collection
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from core.readers.options import IGNORED, ReadingOptions, signature
from core.store.clinic import Clinic
from core.workflows import column_mappings
from gui.tasks import result_of
from gui.widgets.controls import label, named
from gui.widgets.form import Dropdown, FormDialog
from gui.widgets.table import TextTable


class ColumnsDialog(FormDialog):
    """Lists a table's headings and first values, with a choice of meanings for each."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        top: list[list[str]],
        choices: dict[str, str],
        unread: Collection[str] = (),
        why: str = "",
    ) -> None:
        self._clinic, self._header = clinic, top[0]
        earlier, self.choices = result_of(parent, column_mappings.remembered, clinic, top[0]), {}
        options: dict[object, str] = {
            None: "As its heading says",
            IGNORED: "Ignore it",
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
            own = (
                options | {None: "⚠ Not recognised, so kept only in a study"}
                if unknown
                else options
            )
            choice = self.choices[heading] = Dropdown(own, earlier.get(heading))
            table.setIndexWidget(
                table.model().index(place, 1), named(f"Meaning of {heading}", choice)
            )
        note = label(
            f"{why}\n\nSay what any unfamiliar column holds. Tables with these headings will be "
            "read the same way.".strip(),
            "muted",
        )
        super().__init__(parent, "What is in each column?", {}, "Use these columns", note, table)

    def submit(self) -> None:
        """Remembers the meanings for any table with these headings."""
        self._chosen = {key: str(each.value) for key, each in self.choices.items() if each.value}
        result_of(self, column_mappings.remember, self._clinic, self._header, self._chosen)
        self.accept()

    def added_to(self, options: ReadingOptions) -> ReadingOptions:
        """Returns the options with the chosen meanings, since not all of them are remembered."""
        return replace(options, columns={**options.columns, signature(self._header): self._chosen})
