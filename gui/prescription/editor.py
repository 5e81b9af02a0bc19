"""Edits every choice in a plan. It checks nothing: the tab shows what checks find."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from core.clinical import vocabulary
from core.clinical.intensity import Intensity
from core.prescription.aerobic_modes import safe_modes
from core.prescription.checks import LONGEST_WORDS, RANGES
from core.prescription.draft import MOST_PRACTICES, NO_AEROBIC, Draft, PrescribedExercise, Stage
from core.prescription.exercise_selection import usual_practice
from core.prescription.exercises import library
from core.prescription.suggestion import Suggestion
from gui.widgets.controls import W, button, label, named, remove_button
from gui.widgets.form import Dropdown, NumberBox
from gui.widgets.layouts import Part, card, column, fill, row

# A field of the draft, then the position and part of one of its items, such as
# ("stages", 0, "minutes").
ControlKey = tuple[str | int, ...]


class PlanEditor(QWidget):
    """The controls for a draft. Each change emits `edited` with the new draft."""

    edited = Signal(object)  # the new draft

    def __init__(self) -> None:
        super().__init__()
        self._layout = column(spacing=8)
        self.setLayout(self._layout)
        self.controls: dict[ControlKey, QWidget] = {}

    def load(self, suggestion: Suggestion, draft: Draft) -> None:
        """Builds the controls for a draft, and offers what the suggestion's screening allows."""
        self._suggestion, self.draft, self.controls = suggestion, draft, {}
        aerobic = [self._stages(), self._modes()] if self._has_aerobic else [self._length()]
        fill(self._layout, *aerobic, self._practices(), self._words(), None)

    @property
    def _has_aerobic(self) -> bool:
        return self.draft.stages[0].dose != NO_AEROBIC

    def _aerobic_box(self) -> Part:
        usual = self._suggestion.afresh or self._suggestion.draft
        assert usual is not None

        def toggle(on: bool) -> None:
            if on:
                self._set(True, stages=usual.stages, modes=usual.modes, step_goal=usual.step_goal)
            else:
                stages = (Stage(len(self.draft.weekly()), NO_AEROBIC),)
                self._set(True, stages=stages, modes=(), step_goal=None)

        words = "Include aerobic exercise"
        box = self._register(("aerobic",), words, QCheckBox(words))
        box.setChecked(self._has_aerobic)
        box.setEnabled(self._has_aerobic or bool(usual.modes))
        box.toggled.connect(toggle)
        return box

    def _length(self) -> Part:
        def change(weeks: int) -> None:
            self._set(stages=(Stage(weeks, NO_AEROBIC),))

        weeks = self._number(("weeks",), "Weeks", len(self.draft.weekly()), change)
        length = row(label("The plan lasts", wrap=False), weeks, label("weeks", "small"), None)
        return card(label("Aerobic dose", "heading"), self._aerobic_box(), length)

    def _set(self, rebuild: bool = False, **changes: Any) -> None:
        self.draft = replace(self.draft, **changes)
        if rebuild:
            focused = next((n for n, each in self.controls.items() if each.hasFocus()), None)
            if focused:  # or Qt would pass it down the old controls, and scroll after it
                self.controls[focused].clearFocus()
            self.load(self._suggestion, self.draft)
            if focused:  # or the keyboard would start again from the top
                adder = ("stages" if focused[0] == "stages" else "practices", "add")
                self.controls.get(focused, self.controls[adder]).setFocus()
        self.edited.emit(self.draft)

    def _register(self, key: ControlKey, name: str, control: W) -> W:
        self.controls[key] = named(name, control)
        return control

    def _number(
        self, key: ControlKey, name: str, value: int, changed: Callable[[int], None]
    ) -> NumberBox:
        """Returns a box whose range is that of the last part of its key."""
        kind = str(key[-1])
        box = self._register(key, name, NumberBox(*RANGES[kind], value))
        box.setSingleStep({"minutes": 5, "step_goal": 500}.get(kind, 1))
        box.valueChanged.connect(changed)
        return box

    def _remover(self, name: str, field: str, at: int) -> QWidget:
        def remove() -> None:
            items = getattr(self.draft, field)
            self._set(True, **{field: items[:at] + items[at + 1 :]})

        return self._register((field, at, "remove"), f"Remove {name}", remove_button(name, remove))

    def _replace_item(
        self, field: str, at: int, item: Stage | PrescribedExercise, rebuild: bool = False
    ) -> None:
        items = getattr(self.draft, field)
        self._set(rebuild, **{field: (*items[:at], item, *items[at + 1 :])})

    def _stages(self) -> Part:
        def change(at: int, name: str, value: Any) -> None:
            stage = self.draft.stages[at]
            if name == "weeks":
                self._replace_item("stages", at, replace(stage, weeks=value))
            else:
                self._replace_item(
                    "stages", at, replace(stage, dose=replace(stage.dose, **{name: value}))
                )

        grid = QGridLayout()
        grid.setSpacing(4)
        for at, title in enumerate(("For weeks", "Days a week", "Minutes", "Intensity")):
            grid.addWidget(label(title, "small", wrap=False), 0, at)
        for at, stage in enumerate(self.draft.stages):
            name, dose = f"stage {at + 1}", stage.dose
            numbers = {"weeks": stage.weeks, "days": dose.days, "minutes": dose.minutes}
            cells: list[QWidget] = [
                self._number(
                    ("stages", at, kind),
                    f"{kind.capitalize()}, {name}",
                    value,
                    partial(change, at, kind),
                )
                for kind, value in numbers.items()
            ]
            # A template may bring a harder class, which must be seen to be put right.
            top = max(self._suggestion.screening.ceiling, dose.intensity)
            intensity = Dropdown({i: i.label for i in Intensity if i <= top}, dose.intensity)
            self._register(("stages", at, "intensity"), f"Intensity, {name}", intensity)
            intensity.chosen.connect(partial(change, at, "intensity"))
            cells += [intensity, self._remover(name, "stages", at)]
            cells[-1].setEnabled(len(self.draft.stages) > 1)
            for place, cell in enumerate(cells):
                grid.addWidget(cell, at + 1, place)
        add = self._register(
            ("stages", "add"), "Add a stage", button("Add a stage", self._add_stage)
        )
        return card(label("Aerobic dose", "heading"), self._aerobic_box(), grid, row(add, None))

    def _add_stage(self) -> None:
        self._set(True, stages=(*self.draft.stages, replace(self.draft.stages[-1], weeks=2)))

    def _modes(self) -> Part:
        def toggle(mode: str, on: bool) -> None:
            others = tuple(each for each in self.draft.modes if each != mode)
            self._set(modes=(*others, mode) if on else others)

        grid = QGridLayout()
        offered = dict.fromkeys([*safe_modes(self._suggestion.screening), *self.draft.modes])
        for at, mode in enumerate(offered):
            words = vocabulary.MODES[mode]
            box = self._register(("modes", mode), words, QCheckBox(words))
            box.setChecked(mode in self.draft.modes)
            box.toggled.connect(partial(toggle, mode))
            grid.addWidget(box, at // 2, at % 2)
        steps = self._number(
            ("step_goal",),
            "Step goal",
            self.draft.step_goal or 0,
            lambda value: self._set(step_goal=value or None),
        )
        steps.setSpecialValueText("none")
        goal = row(label("Step goal", wrap=False), steps, label("a day", "small"), None)
        return card(label("Kinds of exercise", "heading"), grid, goal)

    def _practices(self) -> Part:
        ability = self._suggestion.ability
        safe = [each.key for each in library().values() if ability.allows(each)]

        def usual(key: Any) -> PrescribedExercise:
            return usual_practice(library()[key], ability)

        def change(at: int, name: str, value: int) -> None:
            practice = self.draft.practices[at]
            self._replace_item("practices", at, replace(practice, **cast(Any, {name: value})))

        def options(keys: list[str]) -> dict[object, str]:
            return {
                e.key: f"{e.name} ({e.kind}, level {e.level})"
                for e in map(library().__getitem__, keys)
            }

        parts: list[Part] = []
        for at, practice in enumerate(self.draft.practices):
            name = f"exercise {at + 1}"
            choice = Dropdown(options([*safe, practice.exercise]), practice.exercise)
            self._register(("practices", at, "exercise"), name.capitalize(), choice)
            choice.chosen.connect(
                lambda key, at=at: self._replace_item("practices", at, usual(key), True)
            )
            units = {"amount": library()[practice.exercise].unit, "sets": "rounds", "days": "days"}
            amounts: list[Part] = []
            for kind, unit in units.items():
                key, title = ("practices", at, kind), f"{kind.capitalize()}, {name}"
                box = self._number(key, title, getattr(practice, kind), partial(change, at, kind))
                amounts += [box, label(unit, "small", wrap=False)]
            top = row(choice, self._remover(name, "practices", at))
            parts.append(column(top, row(*amounts, None, spacing=5), spacing=3))
        unused = [
            key for key in safe if key not in {each.exercise for each in self.draft.practices}
        ]
        add = Dropdown({None: "Add an exercise…", **options(unused)})
        self._register(("practices", "add"), "Add an exercise", add)
        add.chosen.connect(lambda key: self._add(usual(key)) if key else None)
        add.setEnabled(len(self.draft.practices) < MOST_PRACTICES)
        return card(label("Strength, balance and flexibility", "heading"), *parts, add, spacing=10)

    def _add(self, practice: PrescribedExercise) -> None:
        self._set(True, practices=(*self.draft.practices, practice))

    def _words(self) -> Part:
        goal = self._register(
            ("goal",), "Patient's goal", QLineEdit(self.draft.goal, maxLength=LONGEST_WORDS["goal"])
        )
        goal.setPlaceholderText("Such as: walk to the shops again")
        goal.textEdited.connect(lambda text: self._set(goal=text))
        note = self._register(("note",), "Note", QPlainTextEdit(tabChangesFocus=True))
        note.setPlainText(self.draft.note)
        note.setFixedHeight(60)
        note.textChanged.connect(lambda: self._set(note=note.toPlainText()))
        review = self._number(
            ("review_weeks",),
            "Review after",
            self.draft.review_weeks,
            lambda value: self._set(review_weeks=value),
        )
        return card(
            label("For the patient", "heading"),
            label("Their goal, in their own words"),
            goal,
            label("Your note"),
            note,
            row(label("Review after", wrap=False), review, label("weeks", "small"), None),
        )
