"""Picks exercises from their pictures."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.errors import UserError
from core.formatting import counted
from core.prescription.ability import Ability
from core.prescription.checks import why_ruled_out
from core.prescription.draft import MOST_PRACTICES
from core.prescription.exercise_search import OWN, Search, shelves, too_hard
from core.prescription.exercise_stages import first_rung
from core.prescription.exercises import Equipment, Exercise, ExerciseKind, Position, ladders
from core.store.clinic import Clinic
from core.workflows.own_exercises import own_exercises, remove_own_exercise
from gui.prescription.controls import Controls
from gui.prescription.own_exercise_dialog import OwnExerciseDialog
from gui.prescription.picker_tiles import Tile, Tiles
from gui.prescription.summary import describe_lack
from gui.prescription.thumbnails import Picture, Thumbnails
from gui.tasks import result_of
from gui.widgets.controls import Banner, button, label, named
from gui.widgets.dialogs import Dialog, confirm
from gui.widgets.layouts import Stretched, card, column, panel, row, scrolling

SIDE_WIDTH = 290


class ExercisePicker(Dialog):
    """Adds several exercises or, given the one that it is `replacing`, chooses a single one."""

    own_changed = Signal()  # the clinic's own exercises

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        ability: Ability,
        thumbnails: Thumbnails,
        in_plan: Collection[str],
        picked: Callable[[list[Exercise]], object],
        replacing: Exercise | None = None,
    ) -> None:
        super().__init__(parent, f"Swap “{replacing.name}”" if replacing else "Add exercises")
        self._clinic, self._ability, self._in_plan = clinic, ability, in_plan
        self._picked, self._replacing = picked, replacing
        self._shelves = shelves(result_of(parent, own_exercises, clinic).values())
        self._starts = {first_rung(each, ability) for each in ladders().values()}

        self.search = named("Search", QLineEdit(placeholderText="Search, such as heel or band"))
        self.search.textChanged.connect(self._list)
        self.suitable = QCheckBox("Only what suits this patient")
        self.suitable.toggled.connect(self._list)
        self.filters = Controls()
        filters: dict[str, tuple[str, dict[Any, str]]] = {
            "kind": ("Any kind", {each: each.label for each in ExerciseKind}),
            "position": ("Any position", {each: each.capitalize() for each in Position}),
            "shelf": ("Any ladder", {each.key: each.name for each in self._shelves}),
            "equipment": ("Any equipment", {each: each.label.capitalize() for each in Equipment}),
        }
        self._chosen: dict[str, Any] = {}
        for name, (anything, options) in filters.items():

            def choose(value: object, name: str = name) -> None:
                self._chosen[name] = value
                self._list()

            self.filters.choice((name,), anything, {None: anything, **options}, None, choose)

        self.tiles = Tiles(thumbnails)
        self.tiles.toggled.connect(self._toggle)
        self.tiles.currentRowChanged.connect(self._describe)
        down = QShortcut(Qt.Key.Key_Down, self.search, self.tiles.setFocus)
        down.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._picture = Picture(thumbnails, 238, 170)
        self._name, self._facts, self._steps = label(role="heading"), label(role="small"), label()
        self.why, self._message = Banner(), label(role="muted")
        self._own_actions = panel(
            row(button("Edit…", self._edit_own), button("Remove…", self._remove_own), None)
        )
        about = (self._name, self._facts, self.why, self._own_actions, self._picture, self._steps)
        side = scrolling(column(card(*about, None)), "The chosen exercise")
        side.setFixedWidth(SIDE_WIDTH)
        self._accept = button("", self._finish, primary=True)
        self._accept.setDefault(True)
        actions = row(
            button("New exercise…", self._add_own),
            Stretched(self._message),
            button("Cancel", self.reject),
            self._accept,
        )
        top = column(
            row(Stretched(self.search), self.suitable),
            row(*map(Stretched, self.filters.values()), spacing=6),
        )
        room = parent.window().size() * 0.92
        body = Stretched(row(Stretched(self.tiles), side))
        self.lay_out(top, body, actions=actions, width=room.width(), height=room.height())
        self._list()
        if replacing:
            self.tiles.doubleClicked.connect(self._accept.click)
            self._go_to(replacing.key)
        self.search.setFocus()

    def _tile(self, exercise: Exercise) -> Tile:
        ability = self._ability
        if why := why_ruled_out(exercise.demands, ability.screening):
            barred = ", ".join(
                sorted(e.label for e in exercise.demands & ability.screening.ruled_out)
            )
            return Tile(exercise, False, "Ruled out", "danger", f"Ruled out: {barred}. {why}")
        if exercise.key in self._in_plan:
            return Tile(exercise, False, "In the plan", "plain", "It is in the plan already.")
        hard = "It is harder than the tests support." if too_hard(exercise, ability) else ""
        if lack := describe_lack(ability.lacks(exercise)):
            needs = f"Needs: {ability.lacks(exercise)[0].label}"
            return Tile(exercise, True, needs, "caution", f"{lack} {hard}".strip())
        if hard:
            return Tile(exercise, True, "Above their level", "caution", hard)
        if exercise in self._starts:
            return Tile(exercise, True, "Start here", "good", "This patient would start here.")
        return Tile(exercise, True)

    def _list(self) -> None:
        search = Search(self.search.text(), suitable=self.suitable.isChecked(), **self._chosen)
        entries: list[Tile | str] = []
        for shelf in self._shelves:
            if found := [e for e in shelf.exercises if search.finds(e, shelf, self._ability)]:
                order = "" if shelf.key == OWN or len(found) == 1 else ", easiest first"
                entries += [f"{shelf.name}{order}", *map(self._tile, found)]
        self.tiles.show_entries(entries)
        tiles = [each for each in entries if isinstance(each, Tile)]
        best = max(tiles, key=lambda e: (search.names(e.exercise), e.may_add), default=None)
        if best:
            self._go_to(best.exercise.key)
        self._describe()

    def _go_to(self, key: str) -> None:
        for at, entry in enumerate(self.tiles.entries):
            if isinstance(entry, Tile) and entry.exercise.key == key:
                self.tiles.setCurrentRow(at)

    def _describe(self) -> None:
        tile = self.tiles.current
        for each in (self._facts, self._picture, self._steps):
            each.setVisible(tile is not None)
        self._own_actions.setVisible(tile is not None and not tile.exercise.ladder)
        self._name.setText(tile.exercise.name if tile else "Nothing matches")
        self.why.say(*((tile.explanation, tile.tone) if tile else ()))
        if tile:
            exercise = tile.exercise
            uses = ", ".join(sorted(each.label for each in exercise.equipment))
            facts = (exercise.kind.label, exercise.position, uses)
            self._facts.setText(" · ".join(filter(None, facts)))
            self._picture.show_exercise(exercise)
            self._steps.setText("\n\n".join(exercise.steps))
        chosen, ticked = self._selection(), self.tiles.ticked.values()
        words = f"Add {counted(len(chosen), 'exercise')}" if ticked else "Add this exercise"
        self._accept.setText("Swap" if self._replacing else words)
        self._accept.setEnabled(bool(chosen))
        hint = "" if self._replacing else "Click, or press Space, to tick several."
        self._message.setText(", ".join(each.name for each in ticked) or hint)
        self.tiles.viewport().update()

    def _selection(self) -> list[Exercise]:
        """What is ticked or, with nothing ticked, the exercise in view."""
        tile = self.tiles.current
        in_view = [tile.exercise] if tile and tile.may_add else []
        return list(self.tiles.ticked.values()) or in_view

    def _toggle(self, tile: Tile) -> None:
        ticked, key = self.tiles.ticked, tile.exercise.key
        if self._replacing or not tile.may_add:
            return
        full = len(self._in_plan) + len(ticked) >= MOST_PRACTICES
        if not ticked.pop(key, None):
            if full:
                self._message.setText(f"A plan has up to {MOST_PRACTICES} exercises.")
                return
            ticked[key] = tile.exercise
        self._describe()

    def _finish(self) -> None:
        chosen = self._selection()
        self.accept()
        self._picked(chosen)

    def _add_own(self) -> None:
        OwnExerciseDialog(self, self._clinic, None, self._own_saved).open()

    def _edit_own(self) -> None:
        if tile := self.tiles.current:
            OwnExerciseDialog(self, self._clinic, tile.exercise, self._own_saved).open()

    def _remove_own(self) -> None:
        if (tile := self.tiles.current) is None:
            return
        question = f"Remove “{tile.exercise.name}”, for everyone? Plans that have it keep it."
        if confirm(self, question, "Remove"):
            try:
                result_of(self, remove_own_exercise, self._clinic, tile.exercise)
            except UserError as error:
                self._read_own(tile.exercise)
                self.why.show_error(error)
            else:
                self._read_own(tile.exercise)

    def _own_saved(self, exercise: Exercise) -> None:
        self.search.clear()
        self._read_own(exercise)
        self._go_to(exercise.key)

    def _read_own(self, changed: Exercise) -> None:
        self.tiles.ticked.pop(changed.key, None)
        self._shelves = shelves(result_of(self, own_exercises, self._clinic).values())
        self._list()
        self.own_changed.emit()
