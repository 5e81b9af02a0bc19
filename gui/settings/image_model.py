"""Chooses the clinic's image model, which turns photos into tags."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from core.models.media.tagging import SUGGESTED_MODEL
from core.store.clinic import Clinic
from core.workflows.access import settings_of
from core.workflows.diary import choose_image_model
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.files import folder_button
from gui.widgets.form import FormDialog
from gui.widgets.layouts import row


class ImageModelDialog(FormDialog):
    """Asks for an image model's hub name or folder."""

    def __init__(self, parent: QWidget, clinic: Clinic) -> None:
        self._clinic = clinic
        self.name = QLineEdit(result_of(parent, settings_of, clinic).image_model or SUGGESTED_MODEL)
        super().__init__(
            parent,
            "Image model",
            {"model": ("Hub name or folder", self.name)},
            "Use this model",
            label(
                "A hub model is downloaded from Hugging Face now, once. Photos never leave this "
                "computer, and only their tags are kept. Leave it blank to use no photos.",
                "muted",
            ),
            row(folder_button("Choose a folder…", "The model's folder", self.name), None),
        )

    def submit(self) -> None:
        """Checks the model, and saves the choice."""
        work = partial(choose_image_model, self._clinic, self.name.text().strip())
        self.accept_after("Checking the model", work)
