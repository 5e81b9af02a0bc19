"""Edits one exercise's dose, steps and later stages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from core.prescription import editing
from core.prescription.ability import Ability
from core.prescription.draft import ExerciseStage, PrescribedExercise
from gui.prescription.controls import ControlKey, Controls, small_button
from gui.widgets.controls import label, remove_button
from gui.widgets.layouts import Part, column, fill, row

SIDES = {"": "Both", "left": "Left", "right": "Right"}
MOST_ACROSS = 5


class ExerciseDetails(QWidget):
    """The controls under an open row. Each change emits `edited` with the new exercise."""

    edited = Signal(object)

    def __init__(self, ability: Ability, us_units: bool, swap: Callable[[], object]) -> None:
        super().__init__()
        self._ability, self._us_units, self._swap = ability, us_units, swap
        self.controls, self.stage_controls = Controls(), Controls()
        self._start, self._stages = column(spacing=6), column(spacing=6)
        self.setLayout(column(self._start, self._stages, spacing=6))

    def load(self, practice: PrescribedExercise) -> None:
        """Builds the controls for an exercise."""
        self.practice = practice
        with self.controls.remade(("sets",)):
            fill(self._start, self._dose(), *self._steps())
        self._load_stages()

    def _set(self, practice: PrescribedExercise, stages_changed: bool = False) -> None:
        self.practice = practice
        if stages_changed:
            self._load_stages()
        self._show_ways_back()
        self.edited.emit(practice)

    def _change(self, name: str, value: Any) -> None:
        self._set(replace(self.practice, **{name: value}))

    def _change_start(self, name: str, value: Any) -> None:
        start = replace(self.practice.stages[0], **{name: value})
        self._set(editing.with_start(self.practice, start, self._ability), True)

    def _dose(self) -> Part:
        practice, exercise, controls = self.practice, self.practice.rung(), self.controls
        start = practice.stages[0]
        boxes: list[QWidget] = [
            controls.number(("sets",), "Sets", start.sets, partial(self._change_start, "sets")),
            controls.number(
                ("amount",),
                exercise.unit.capitalize(),
                start.amount,
                partial(self._change_start, "amount"),
            ),
        ]
        if exercise.load:
            changed = partial(self._change_start, "load")
            boxes.append(self._load_box(controls, ("load",), "Load", start, changed))
        if exercise.each_side:
            changed = partial(self._change, "side")
            boxes.append(controls.choice(("side",), "Side", SIDES, practice.side, changed))
        numbers = {
            "hold": ("Hold (s)", practice.hold_in(start)),
            "times_a_day": ("Times a day", practice.times_a_day),
            "days": ("Days a week", practice.days),
        }
        if not editing.may_hold(practice):
            del numbers["hold"]
        for name, (title, value) in numbers.items():
            boxes.append(controls.number((name,), title, value, partial(self._change, name)))
        grid = QGridLayout()
        grid.setSpacing(6)
        across = MOST_ACROSS if len(boxes) <= MOST_ACROSS else MOST_ACROSS - 1
        for at, box in enumerate(boxes):
            titled = column(label(box.accessibleName(), "small", wrap=False), box, spacing=1)
            grid.addLayout(titled, *divmod(at, across))
            grid.setColumnStretch(at % across, 1)
        return grid

    def _load_box(
        self,
        controls: Controls,
        key: ControlKey,
        name: str,
        stage: ExerciseStage,
        changed: Callable[[float], object],
    ) -> QWidget:
        choices = editing.load_choices(self.practice.rung(stage), stage.load, self._us_units)
        return controls.choice(key, name, choices, stage.load, changed)

    def _steps(self) -> list[Part]:
        usual = "\n".join(self.practice.rung().steps)
        box = self.controls.add(("steps",), "Steps", QPlainTextEdit(tabChangesFocus=True))
        box.setPlainText("\n".join(self.practice.steps) or usual)
        box.setPlaceholderText(usual)
        box.setFixedHeight(80)
        box.textChanged.connect(
            lambda: self._set(editing.reworded(self.practice, box.toPlainText()))
        )
        words = "Use the library's steps"
        back = self.controls.add(
            ("usual_steps",), words, small_button(words, lambda: box.setPlainText(usual))
        )
        swap = self.controls.add(("swap",), "Swap it", small_button("Swap it…", self._swap))
        title = label("Steps, one a line. Your own words are not translated.", "small")
        return [column(title, box, spacing=1), row(back, None, swap)]

    def _load_stages(self) -> None:
        practice, controls = self.practice, self.stage_controls

        def set_stages(change: Callable[[PrescribedExercise, Ability], PrescribedExercise]) -> None:
            self._set(change(self.practice, self._ability), True)

        def toggle(on: bool) -> None:
            self.practice = replace(self.practice, progresses=on)
            set_stages(editing.with_usual_stages)

        with controls.remade(("add",)):
            words = "It progresses by stages"
            parts: list[Part] = [controls.tick(("progresses",), words, practice.progresses, toggle)]
            if practice.later:
                parts.append(self._stage_grid())
            if practice.progresses:
                actions = (
                    ("add", "Add a stage", editing.with_another_stage),
                    ("usual", "Use the usual stages", editing.with_usual_stages),
                )
                buttons = (
                    controls.add((key,), text, small_button(text, partial(set_stages, change)))
                    for key, text, change in actions
                )
                parts.append(row(*buttons, None))
            fill(self._stages, *parts)
            self._show_ways_back()

    def _show_ways_back(self) -> None:
        self.controls[("usual_steps",)].setEnabled(bool(self.practice.steps))
        if usual := self.stage_controls.get(("usual",)):
            usual.setEnabled(editing.staged_by_hand(self.practice, self._ability))

    def _stage_grid(self) -> Part:
        practice, controls, grid = self.practice, self.stage_controls, QGridLayout()

        def put(at: int, *stages: ExerciseStage, rebuild: bool = True) -> None:
            later = self.practice.later
            self._set(
                replace(self.practice, later=(*later[:at], *stages, *later[at + 1 :])), rebuild
            )

        def change(at: int, name: str, value: Any) -> None:
            put(at, replace(self.practice.later[at], **{name: value}), rebuild=False)

        def change_rung(at: int, key: str) -> None:
            if key != self.practice.later[at].exercise:
                put(at, editing.on_rung(self.practice.later[at], key, self._ability))

        rungs = {each.key: each.name for each in editing.rungs_for(practice, self._ability)}
        loaded = any(practice.rung(stage).load for stage in practice.later)
        titles = ("Week", "Exercise", "Sets", "Amount", "Load" if loaded else "")
        for place, title in enumerate(titles):
            grid.addWidget(label(title, "small", wrap=False), 0, place)
        for at, stage in enumerate(practice.later):
            name = f"stage {at + 2}"
            week, sets, amount = (
                controls.number(
                    (at, kind),
                    f"{kind.capitalize()}, {name}",
                    getattr(stage, kind),
                    partial(change, at, kind),
                )
                for kind in ("week", "sets", "amount")
            )
            key, changed = (at, "exercise"), partial(change_rung, at)
            rung = controls.choice(key, f"Exercise, {name}", rungs, stage.exercise, changed)
            rung.setMinimumWidth(60)
            rung.view().setMinimumWidth(rung.sizeHint().width())
            cells: dict[int, QWidget] = {0: week, 1: rung, 2: sets, 3: amount}
            if practice.rung(stage).load:
                key, changed = (at, "load"), partial(change, at, "load")
                cells[4] = self._load_box(controls, key, f"Load, {name}", stage, changed)
            remove = remove_button(name, partial(put, at))
            cells[5] = controls.add((at, "remove"), remove.accessibleName(), remove)
            for place, cell in cells.items():
                grid.addWidget(cell, at + 1, place)
        grid.setSpacing(4)
        grid.setColumnStretch(1, 1)
        return grid
