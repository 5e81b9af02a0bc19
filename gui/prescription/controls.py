"""Keeps an editor's controls by key, so that the focus outlasts their being made again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from core.prescription.checks import RANGES
from gui.widgets.controls import W, button, named
from gui.widgets.form import Dropdown, NumberBox

# A field, then the position and part of one of its items, such as ("stages", 0, "minutes").
ControlKey = tuple[str | int, ...]


class Controls(dict[ControlKey, QWidget]):
    """Makes, names and holds controls."""

    def add(self, key: ControlKey, name: str, control: W) -> W:
        """Holds a control, and gives it the name that a screen reader speaks."""
        self[key] = named(name, control)
        return control

    def number(
        self, key: ControlKey, name: str, value: int, changed: Callable[[int], object]
    ) -> NumberBox:
        """Returns a box whose range is that of the last part of its key."""
        kind = str(key[-1])
        box = self.add(key, name, NumberBox(*RANGES[kind], value))
        box.setSingleStep({"minutes": 5, "step_goal": 500}.get(kind, 1))
        box.valueChanged.connect(changed)
        return box

    def choice(
        self,
        key: ControlKey,
        name: str,
        options: Mapping[Any, str],
        start: object,
        changed: Callable[[Any], object],
    ) -> Dropdown:
        """Returns a dropdown."""
        box = self.add(key, name, Dropdown(options, start))
        box.chosen.connect(changed)
        return box

    def tick(
        self, key: ControlKey, words: str, ticked: bool, changed: Callable[[bool], object]
    ) -> QCheckBox:
        """Returns a checkbox."""
        box = self.add(key, words, QCheckBox(words))
        box.setChecked(ticked)
        box.toggled.connect(changed)
        return box

    @contextmanager
    def remade(self, otherwise: ControlKey) -> Iterator[None]:
        """Forgets the controls, and then focuses the new one with the focused one's key."""
        focused = next((key for key, each in self.items() if each.hasFocus()), None)
        if focused:  # or Qt would pass it down the old controls, and scroll after it
            self[focused].clearFocus()
        self.clear()
        yield
        if focused:  # or the keyboard would start again from the top
            following = (self.get(key) for key in (focused, otherwise))
            next(
                each for each in (*following, *self.values()) if each and each.isEnabled()
            ).setFocus()


def small_button(text: str, action: Callable[[], object]) -> QPushButton:
    """Returns a button that fits in a row of a list."""
    made = button(text, action)
    made.setStyleSheet("QPushButton { padding: 3px 7px } QPushButton:focus { padding: 2px 6px }")
    return made
