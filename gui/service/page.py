"""The Service page."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.store.clinic import Clinic


class ServicePage(QWidget):
    opened = Signal(str)  # a patient, by their ID

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()

    def may_leave(self) -> bool:
        """Asks about any unsaved work, and returns whether the page may be left."""
        return True
