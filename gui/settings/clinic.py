"""Edits the clinic's details and its working conventions."""

import base64
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import zone_name
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.settings import CONVENTIONS
from core.store.clinic import Clinic
from core.workflows import access, clinical_rules
from gui.settings.image_model import ImageModelDialog
from gui.tasks import result_of
from gui.widgets.controls import button, label
from gui.widgets.dialogs import ask_to_save
from gui.widgets.files import file_to_open
from gui.widgets.form import UNITS, Dropdown, Form, zone_box
from gui.widgets.layouts import ALL_ROOM, SideBySide, Stretched, card, column, row, scrolling

_PLACES = {False: "Not stored (erases any that were)", True: "Stored"}
_INTERIM = {True: "Offer a gentle interim plan", False: "Offer no plan"}


class ClinicSettings(QWidget):
    """The Clinic tab of the Settings page."""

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
            ("us_units", "Units", Dropdown(UNITS)),
            ("letter_paper", "Paper", Dropdown({False: "A4", True: "US Letter"})),
            ("keep_places", "Places in diaries", Dropdown(_PLACES)),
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
        photos = row(Stretched(self._image_model), button("Choose…", self._choose_image_model))
        details.addRow(label("Image model for photos"), photos)
        self.form.add(
            conventions, "interim_plans", "While clearance is awaited", Dropdown(_INTERIM)
        )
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
        save = button("Save settings", self.save, primary=True)
        actions = row(save, Stretched(self.form.banner, ALL_ROOM), None)
        self.setLayout(column(scrolling(column(cards, None), "Clinic settings"), actions, margin=8))
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        """Shows what was saved elsewhere, such as the phones that signing asks for."""
        if self._typed() == self._loaded:
            self._load()

    def _load(self) -> None:
        self.form.clear_errors()
        self._seen = result_of(self, access.settings_of, self._clinic)
        values = self._seen.flat()
        for name, control in self.form.controls.items():
            if isinstance(control, Dropdown):
                control.choose(values[name])
            elif isinstance(control, QLineEdit):
                control.setText(str(values[name]))
        self._loaded = self._typed()
        self._show_logo(values["logo"])
        self._image_model.setText(values["image_model"] or "None, so photos are not used")

    def _choose_image_model(self) -> None:
        if self.may_leave():
            ImageModelDialog(self, self._clinic).open_then(self._load, self.saved.emit)

    def _choose_logo(self) -> None:
        if path := file_to_open(self, "Logo", "Pictures (*.png *.jpg *.jpeg)"):
            self._set_logo(path)

    def _set_logo(self, path: Path | None) -> None:
        try:
            self._show_logo(result_of(self, access.set_logo, self._clinic, path).logo)
        except UserError as error:
            self.form.show_error(error)
        self.saved.emit()

    def _show_logo(self, logo: str) -> None:
        self._logo.setText("None")
        if logo:
            picture = QPixmap.fromImage(QImage.fromData(base64.b64decode(logo)))
            fit, smooth = (
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            self._logo.setPixmap(picture.scaled(100, 60, fit, smooth))

    def _typed(self) -> dict[str, object]:
        return {
            name: control.text().strip()
            if isinstance(control, QLineEdit)
            else cast(Dropdown, control).value
            for name, control in self.form.controls.items()
        }

    def save(self) -> bool:
        """Saves the settings that were edited.

        Returns False, and shows why, if they are refused.
        """
        self.form.clear_errors()
        values = self._typed()
        try:
            values["timezone"] = zone_name(str(values["timezone"]))
            for name in CONVENTIONS:
                if not str(values[name]).isdecimal():
                    raise FieldError(name, "Enter a whole number.")
                values[name] = int(str(values[name]))
            edited = {k: v for k, v in values.items() if self._typed()[k] != self._loaded[k]}
            result_of(self, access.change_settings, self._clinic, edited, self._seen)
        except UserError as error:
            if isinstance(error, ChangedMeanwhileError):
                self._load()
            self.form.show_error(error)
            return False
        self._load()
        rules = result_of(self, clinical_rules.rules_status, self._clinic)
        if rules.differences:
            again = "Ask the clinical lead to agree them again, under Clinical rules."
            self.form.banner.say(f"Saved. {rules.words} {again}", "caution")
        else:
            self.form.banner.say("Saved.", "good")
        self.saved.emit()
        return True

    def may_leave(self) -> bool:
        """Offers to save any edits, and returns whether the tab may be left."""
        if self._typed() == self._loaded:
            return True
        return ask_to_save(self, "The settings are not saved yet.", self.save, self._load)
