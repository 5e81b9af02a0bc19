"""What every tab of a patient's page has in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from core.clinical.screening import Decision
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from gui.tasks import BackgroundTask
from gui.widgets.basics import column, scrolling

DECISION_TONES = {
    Decision.GO: "good",
    Decision.CLEARANCE_NEEDED: "caution",
    Decision.HOLD: "danger",
    Decision.INCOMPLETE: "plain",
}


class PatientTab(QWidget):
    """It draws only when it is seen, and never keeps another patient's content."""

    changed = Signal()  # something about the patient was saved
    go_to = Signal(object)  # another tab, by its TabKey
    question_wanted = Signal(str)  # the assessment, at this field
    import_wanted = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self.clinic = clinic
        self.snapshot: PatientSnapshot | None = None

    def lay_out(self, layout: QLayout, name: str) -> None:
        """On a short screen it scrolls, under the header and the tabs."""
        layout.setContentsMargins(0, 8, 0, 8)
        self.setLayout(column(scrolling(layout, name)))

    def reset(self) -> None:
        self.snapshot = None
        for task in self.findChildren(BackgroundTask):
            task.cancel()
        self.clear()

    def show_snapshot(self, snapshot: PatientSnapshot) -> None:
        if snapshot is not self.snapshot:
            self.snapshot = snapshot
            self.draw(snapshot)

    def clear(self) -> None:
        raise NotImplementedError

    def draw(self, snapshot: PatientSnapshot) -> None:
        raise NotImplementedError

    @property
    def unsaved(self) -> bool:
        return False

    def may_leave(self) -> bool:
        return True
