"""The Models page."""

from PySide6.QtWidgets import QWidget

from core.store.clinic import Clinic


class ModelsPage(QWidget):
    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
