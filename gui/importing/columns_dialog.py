"""Asks what the unfamiliar columns of a table hold."""

from collections.abc import Collection
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.formatting import counted
from core.readers.options import IGNORED, ReadingOptions, heading_key, signature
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
        reading: ReadingOptions,
        unread: Collection[str] = (),
        why: str = "",
    ) -> None:
        self._reading, self._table, self.choices = reading, signature(top[0]), {}
        saved = result_of(parent, column_mappings.remembered, clinic, top[0])
        meanings = reading.columns.get(self._table, saved)
        earlier = {heading_key(heading): name for heading, name in meanings.items()}
        options: dict[object, str] = {
            None: "As its heading says",
            IGNORED: "Ignore it",
        }
        options.update(choices.items())
        headed = [(at, heading) for at, heading in enumerate(top[0]) if heading.strip()]
        unknown = {heading for _, heading in headed if " ".join(heading.split()) in unread}
        headed.sort(key=lambda each: each[1] not in unknown)
        self.table = table = TextTable("Columns", ["Heading", "Means", "First values"])
        table.show_rows(
            [
                [heading[:40], "", " · ".join(row[at][:24] for row in top[1:] if at < len(row))]
                for at, heading in headed
            ]
        )
        table.setColumnWidth(1, 260)
        table.setMinimumSize(720, 260)
        for place, (_, heading) in enumerate(headed):
            own = options | {None: "⚠ Not read"} if heading in unknown else options
            choice = self.choices[heading] = Dropdown(own, earlier.get(heading_key(heading)))
            table.setIndexWidget(
                table.model().index(place, 1), named(f"Meaning of {heading}", choice)
            )
        advice = (
            "Say what any unfamiliar column holds. If the table can then be read, others with "
            "these headings will be read the same way."
        )
        if unknown:
            advice = (
                f"{counted(len(unknown), 'column')} not recognised, and listed first. Without a "
                f"meaning, a column is kept only for a study's participants. {advice}"
            )
        note = label(f"{why}\n\n{advice}".strip(), "muted")
        super().__init__(parent, "What is in each column?", {}, "Use these columns", note, table)

    def submit(self) -> None:
        """Takes the meanings. They are remembered only when they have read the table."""
        self._chosen = {key: str(each.value) for key, each in self.choices.items() if each.value}
        names = [name for name in self._chosen.values() if name != IGNORED]
        if len(set(names)) < len(names):
            raise UserError("Two columns have the same meaning. Ignore one of them.")
        self.accept()

    def with_choices(self) -> ReadingOptions:
        """Returns the options for reading, with the chosen meanings."""
        return replace(self._reading, columns={**self._reading.columns, self._table: self._chosen})
