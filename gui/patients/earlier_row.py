"""Says that a tab shows only the latest months of a long record, and offers the rest."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from gui.widgets.controls import button, label
from gui.widgets.layouts import row


class EarlierRow(QWidget):
    """The first date that is shown, and a button. It hides once the whole record is shown."""

    def __init__(self, show_earlier: Callable[[], object]) -> None:
        super().__init__()
        self._since, earlier = label(role="small", wrap=False), button("Show earlier", show_earlier)
        earlier.setStyleSheet("padding: 2px 6px; font-size: 12px")
        self.setLayout(row(self._since, earlier, None))
        self.hide()

    def show_for(self, snapshot: PatientSnapshot | None) -> None:
        """Shows the row if the snapshot leaves out earlier days. None hides it."""
        self.setVisible(bool(snapshot and not snapshot.is_whole))
        if snapshot and not snapshot.is_whole:
            self._since.setText(f"Shown from {long_date(snapshot.since)}.")
