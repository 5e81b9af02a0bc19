"""Edits a draft's aerobic stages, kinds of exercise and step goal."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from core.clinical import vocabulary
from core.clinical.intensity import Intensity
from core.prescription.aerobic_modes import safe_modes
from core.prescription.draft import NO_AEROBIC, Draft, Stage
from core.prescription.suggestion import Suggestion
from gui.prescription.controls import Controls
from gui.widgets.controls import button, label, remove_button
from gui.widgets.layouts import Part, card, column, fill, row


class AerobicEditor(QWidget):
    """Each change emits `edited` with the draft's fields that changed, by name."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.controls, self._layout = Controls(), column()
        self.setLayout(self._layout)

    def load(self, suggestion: Suggestion, draft: Draft) -> None:
        """Builds the controls for a draft, and offers what the suggestion's screening allows."""
        self._suggestion, self._draft = suggestion, draft
        with self.controls.remade(("stages", "add")):
            heading = row(label("Aerobic exercise", "heading", wrap=False), None, self._included())
            parts = [*self._stages(), *self._modes()] if self._has_aerobic else [self._length()]
            fill(self._layout, card(heading, *parts))

    @property
    def _has_aerobic(self) -> bool:
        return self._draft.stages[0].dose != NO_AEROBIC

    def _set(self, rebuild: bool = False, **changes: Any) -> None:
        self._draft = replace(self._draft, **changes)
        if rebuild:
            self.load(self._suggestion, self._draft)
        self.edited.emit(changes)

    def _included(self) -> Part:
        usual = self._suggestion.afresh or self._suggestion.draft
        assert usual is not None

        def toggle(on: bool) -> None:
            if on:
                self._set(True, stages=usual.stages, modes=usual.modes, step_goal=usual.step_goal)
            else:
                stages = (Stage(len(self._draft.weekly()), NO_AEROBIC),)
                self._set(True, stages=stages, modes=(), step_goal=None)

        box = self.controls.tick(("aerobic",), "Include it", self._has_aerobic, toggle)
        box.setAccessibleName("Include aerobic exercise")
        box.setEnabled(self._has_aerobic or bool(usual.modes))
        return box

    def _length(self) -> Part:
        def change(weeks: int) -> None:
            self._set(stages=(Stage(weeks, NO_AEROBIC),))

        weeks = self.controls.number(("weeks",), "Weeks", len(self._draft.weekly()), change)
        return row(label("The plan lasts", wrap=False), weeks, label("weeks", "small"), None)

    def _stages(self) -> list[Part]:
        def put(at: int, *stages: Stage, rebuild: bool = False) -> None:
            old = self._draft.stages
            self._set(rebuild, stages=(*old[:at], *stages, *old[at + 1 :]))

        def change(at: int, name: str, value: Any) -> None:
            stage = self._draft.stages[at]
            if name == "weeks":
                put(at, replace(stage, weeks=value))
            else:
                put(at, replace(stage, dose=replace(stage.dose, **{name: value})))

        grid = QGridLayout()
        grid.setSpacing(4)
        for at, title in enumerate(("For weeks", "Days a week", "Minutes", "Intensity")):
            grid.addWidget(label(title, "small", wrap=False), 0, at)
        for at, stage in enumerate(self._draft.stages):
            name, dose = f"stage {at + 1}", stage.dose
            numbers = {"weeks": stage.weeks, "days": dose.days, "minutes": dose.minutes}
            cells: list[QWidget] = [
                self.controls.number(
                    ("stages", at, kind),
                    f"{kind.capitalize()}, {name}",
                    value,
                    partial(change, at, kind),
                )
                for kind, value in numbers.items()
            ]
            # A template may bring a harder class, which must be seen to be put right.
            top = max(self._suggestion.screening.ceiling, dose.intensity)
            intensity = self.controls.choice(
                ("stages", at, "intensity"),
                f"Intensity, {name}",
                {each: each.label for each in Intensity if each <= top},
                dose.intensity,
                partial(change, at, "intensity"),
            )
            remove = remove_button(name, partial(put, at, rebuild=True))
            remove.setEnabled(len(self._draft.stages) > 1)
            self.controls.add(("stages", at, "remove"), remove.accessibleName(), remove)
            for place, cell in enumerate((*cells, intensity, remove)):
                grid.addWidget(cell, at + 1, place)
        add = button("Add a stage", self._add_stage)
        return [grid, row(self.controls.add(("stages", "add"), add.text(), add), None)]

    def _add_stage(self) -> None:
        self._set(True, stages=(*self._draft.stages, replace(self._draft.stages[-1], weeks=2)))

    def _modes(self) -> list[Part]:
        def toggle(mode: str, on: bool) -> None:
            others = tuple(each for each in self._draft.modes if each != mode)
            self._set(modes=(*others, mode) if on else others)

        grid, modes = QGridLayout(), self._draft.modes
        for at, mode in enumerate(dict.fromkeys([*safe_modes(self._suggestion.screening), *modes])):
            words, changed = vocabulary.MODES[mode], partial(toggle, mode)
            box = self.controls.tick(("modes", mode), words, mode in modes, changed)
            grid.addWidget(box, *divmod(at, 2))
        steps = self.controls.number(
            ("step_goal",),
            "Step goal",
            self._draft.step_goal or 0,
            lambda value: self._set(step_goal=value or None),
        )
        steps.setSpecialValueText("none")
        return [grid, row(label("Step goal", wrap=False), steps, label("a day", "small"), None)]
