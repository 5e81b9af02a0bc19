"""The clinic's details and its working conventions."""

import base64
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import zone_name
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.settings import CONVENTIONS
from core.store.clinic import Clinic
from core.workflows import access
from gui.settings.image_model import ImageModelDialog
from gui.sign_in.page import UNITS
from gui.widgets.basics import SideBySide, button, card, column, label, row, scrolling
from gui.widgets.dialogs import ask
from gui.widgets.files import file_to_open
from gui.widgets.form import Choice, Form, zone_box

_PLACES = {False: "Not stored (erases any that were)", True: "Stored"}
_INTERIM = {True: "Offer a gentle interim plan", False: "Offer no plan"}


class ClinicSettings(QWidget):
    saved = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self.form = clinic, Form()
        details, conventions = self.form.section(), self.form.section()
        for name, title, control in (
            ("clinic_name", "Name", QLineEdit()),
            ("clinic_phone", "Phone", QLineEdit()),
            ("emergency_phone", "Emergency number", QLineEdit()),
            ("timezone", "Default time zone", zone_box("")),
            ("us_units", "Units", Choice(UNITS)),
            ("letter_paper", "Paper", Choice({False: "A4", True: "US Letter"})),
            ("keep_places", "Places in diaries", Choice(_PLACES)),
        ):
            self.form.add(details, name, title, control)
        self._logo = label(role="muted", wrap=False)
        self._logo.setFixedHeight(60)
        logo = row(
            self._logo,
            None,
            button("Choose…", self._choose_logo),
            button("Remove", lambda: self._set_logo(None)),
        )
        details.addRow(label("Logo"), logo)
        self._image_model = label(role="muted")
        photos = row(self._image_model, button("Choose…", self._choose_image_model))
        photos.setStretch(0, 1)
        details.addRow(label("Image model for photos"), photos)
        self.form.add(conventions, "interim_plans", "While clearance is awaited", Choice(_INTERIM))
        for name, allowed in CONVENTIONS.items():
            box = QLineEdit()
            box.setFixedWidth(60)
            unit = label(f"{allowed.unit} ({allowed.low}–{allowed.high})", "small")
            self.form.add(conventions, name, allowed.label, box, unit)
        cards = SideBySide(
            card(
                label("Clinic", "heading"),
                details,
                label(f"Stored in {clinic.folder}", "small"),
                None,
            ),
            card(
                label("Working conventions", "heading"),
                label("Sources differ on these. Have a clinician agree them before use.", "muted"),
                conventions,
                None,
            ),
            spacing=12,
        )
        actions = row(button("Save settings", self.save, primary=True), self.form.banner, None)
        actions.setStretch(1, 100)
        self.setLayout(column(scrolling(column(cards, None), "Clinic settings"), actions, margin=8))
        self._load()

    def _load(self) -> None:
        self.form.clear_errors()
        self._seen = access.settings_of(self._clinic)
        values = self._seen.flat()
        for name, control in self.form.controls.items():
            if isinstance(control, Choice):
                control.choose(values[name])
            elif isinstance(control, QLineEdit):
                control.setText(str(values[name]))
        self._loaded = self._typed()
        self._show_logo(values["logo"])
        self._image_model.setText(values["image_model"] or "None, so photos are not used")

    def _choose_image_model(self) -> None:
        if self.may_leave():
            dialog = ImageModelDialog(self, self._clinic)
            dialog.accepted.connect(self._load)
            dialog.accepted.connect(self.saved)
            dialog.open()

    def _choose_logo(self) -> None:
        if path := file_to_open(self, "Logo", "Pictures (*.png *.jpg *.jpeg)"):
            self._set_logo(path)

    def _set_logo(self, path: Path | None) -> None:
        try:
            self._show_logo(access.set_logo(self._clinic, path).logo)
        except UserError as error:
            self.form.refuse(error)
        self.saved.emit()

    def _show_logo(self, logo: str) -> None:
        self._logo.setText("None")
        if logo:
            picture = QPixmap.fromImage(QImage.fromData(base64.b64decode(logo)))
            self._logo.setPixmap(
                picture.scaled(
                    100,
                    60,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
            )

    def _typed(self) -> dict[str, object]:
        return {
            name: control.text().strip()
            if isinstance(control, QLineEdit)
            else cast(Choice, control).value
            for name, control in self.form.controls.items()
        }

    def save(self) -> bool:
        self.form.clear_errors()
        values = self._typed()
        try:
            values["timezone"] = zone_name(str(values["timezone"]))
            for name in CONVENTIONS:
                if not str(values[name]).isdecimal():
                    raise FieldError(name, "Enter a whole number.")
                values[name] = int(str(values[name]))
            edited = {k: v for k, v in values.items() if self._typed()[k] != self._loaded[k]}
            access.change_settings(self._clinic, edited, self._seen)
        except UserError as error:
            if isinstance(error, ChangedMeanwhileError):
                self._load()
            self.form.refuse(error)
            return False
        self._load()
        self.form.banner.say("Saved.", "good")
        self.saved.emit()
        return True

    def may_leave(self) -> bool:
        if self._typed() == self._loaded:
            return True
        choice = ask(self, "The settings are not saved yet.", "Save", "Discard", "Keep editing")
        if choice == "Discard":
            self._load()
        return choice == "Discard" or (choice == "Save" and self.save())
