"""Asks what was done about a patient's items on the Today page."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.cohort.agenda import Entry
from core.cohort.worklist import Item
from core.store.clinic import Clinic
from core.workflows.today import keep_on_list, mark_handled
from gui.tasks import result_of
from gui.widgets.controls import button, label, named
from gui.widgets.form import FormDialog
from gui.widgets.layouts import Stretched, row

_LIMITS = (
    "Both buttons save a note in the record. If you did not reach the patient, keep them on the "
    "list. Marking as handled lifts no hold and settles no diary alert, and the patient comes back "
    "to Today if something new happens."
)


class HandledDialog(FormDialog):
    """A tick for each of a patient's items, and a line for what was done."""

    def __init__(self, parent: QWidget, clinic: Clinic, entry: Entry) -> None:
        self._clinic, self._id = clinic, entry.member.patient_id
        self.ticks = {item: named(item.why, QCheckBox()) for item in entry.items}
        for tick in self.ticks.values():
            tick.setChecked(True)
        self._done = QLineEdit(placeholderText="Such as: Phoned. Seeing the GP at 3 pm.")
        super().__init__(
            parent,
            f"What was done: {entry.member.name or self._id}",
            {"done": ("What was done", self._done)},
            "Keep on the list",  # so that Enter never takes anyone off it
            *(row(tick, Stretched(label(item.why))) for item, tick in self.ticks.items()),
            label(_LIMITS, "muted"),
            width=560,
            other_actions=[button("Mark as handled", self._mark)],
        )

    def submit(self) -> None:
        """Saves the note alone."""
        result_of(self, keep_on_list, self._clinic, self._id, self._ticked(), self._done.text())
        self.accept()

    def _mark(self) -> None:
        with self.form.showing_errors():
            result_of(self, mark_handled, self._clinic, self._id, self._ticked(), self._done.text())
            self.accept()

    def _ticked(self) -> list[Item]:
        return [item for item, tick in self.ticks.items() if tick.isChecked()]
