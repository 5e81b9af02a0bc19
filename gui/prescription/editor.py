"""Edits every choice in a plan. It checks nothing: the tab shows what checks find."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QScrollArea, QWidget

from core.clinical.fields import FIELDS, Answer
from core.prescription import editing
from core.prescription.ability import Ability
from core.prescription.checks import LONGEST_WORDS
from core.prescription.draft import MOST_PRACTICES, Draft
from core.prescription.exercise_selection import usual_practice
from core.prescription.exercises import Exercise
from core.prescription.plan_links import PlanLink, PlanPart
from core.prescription.suggestion import Suggestion
from core.store.clinic import Clinic
from core.workflows.languages import code_of, language_names
from gui.prescription.aerobic_editor import AerobicEditor
from gui.prescription.controls import Controls, small_button
from gui.prescription.exercise_list import ExerciseList
from gui.prescription.exercise_row import ExerciseRow
from gui.prescription.home_dialog import HomeDialog
from gui.prescription.picker import ExercisePicker
from gui.prescription.summary import describe_home, describe_minutes
from gui.prescription.target_card import TargetCard
from gui.tasks import result_of
from gui.widgets.controls import Banner, button, label, timer
from gui.widgets.layouts import Part, Stretched, card, column, fill, row

Answers = dict[str, Answer | None]
SETTLE_MS = 100


class PlanEditor(QWidget):
    """The controls for a draft. The tab places `add` and `minutes`, which do not scroll."""

    edited = Signal(object)  # the new draft
    touched = Signal(object)  # a key of `Document.pages`, for the part being worked on
    own_changed = Signal()

    def __init__(self, clinic: Clinic, record: Callable[[Answers], object]) -> None:
        """`record` saves answers about the patient."""
        super().__init__()
        self._clinic, self._record = clinic, record
        self._built = True  # whether the controls are those of the last draft that was loaded
        self.add, self.minutes = button("Add exercises…", self._pick), Banner()
        self.minutes.setStyleSheet("padding: 4px 10px")
        self.exercises, self.aerobic, self.controls = ExerciseList(), AerobicEditor(), Controls()
        self.target = TargetCard()  # the tab fills it, since a new gain needs a new suggestion
        self.exercises.edited.connect(lambda: self._set(practices=self.exercises.practices))
        self.exercises.touched.connect(self.touched)
        self.exercises.swap_wanted.connect(self._pick)
        self.aerobic.edited.connect(lambda changes: self._set("AEROBIC", **changes))
        self._shrink = timer(self, SETTLE_MS, partial(self.setMinimumHeight, 0), once=True)
        self._home, self._words = label(role="small"), column()
        self.home = small_button("Equipment and goals…", self._ask_about_home)
        home = row(Stretched(self._home), self.home)
        self.setLayout(column(home, self.exercises, self.aerobic, self.target, self._words, None))

    @property
    def ability(self) -> Ability:
        return self._suggestion.ability

    def load(self, suggestion: Suggestion, draft: Draft, us_units: bool) -> None:
        """Takes a draft. Its controls are built when they are in view."""
        self._suggestion, self.draft, self._us_units = suggestion, draft, us_units
        self._built = False
        if self.isVisible():
            self._build()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._built:
            self._build()
            # Qt would show the new controls a moment after the editor.
            for each in self.findChildren(QWidget):
                QApplication.sendPostedEvents(each, QEvent.Type.MetaCall)

    def _build(self) -> None:
        self._built, suggestion, draft = True, self._suggestion, self.draft
        # New controls are shown a moment later. The page must not shrink, and lose its place.
        self.setMinimumHeight(self.height())
        self._shrink.start()
        self._home.setText(describe_home(suggestion.chart))
        self.exercises.load(draft.practices, self.ability, self._us_units)
        self.aerobic.load(suggestion, draft)
        with self.controls.remade(("goal",)):
            fill(self._words, self._for_the_patient())
        self._show_totals()

    def change_to(self, draft: Draft) -> None:
        """Replaces the whole draft, as one edit."""
        self.load(self._suggestion, draft, self._us_units)
        self._set("TIMETABLE")

    def show_part(self, link: PlanLink, area: QScrollArea) -> None:
        """Scrolls the editor, and the handout beside it, to one part of the plan."""
        from core.reports.handout import sheet

        part: QWidget = self.aerobic if link.part is PlanPart.AEROBIC else self.exercises
        if link.place is not None:
            part = self.exercises.rows[link.place]
            self.touched.emit(link.place)
        elif part is self.aerobic:
            self.touched.emit(sheet.Part.AEROBIC)
        bar = area.verticalScrollBar()
        # New controls have their places only a moment later.
        QTimer.singleShot(SETTLE_MS, part, lambda: bar.setValue(part.mapTo(self, QPoint()).y()))

    def _set(self, part: str = "", **changes: Any) -> None:
        """`part` names a part of the handout, which is too slow to import with this screen."""
        from core.reports.handout import sheet

        self.draft = replace(self.draft, **changes)
        self._show_totals()
        self.edited.emit(self.draft)
        if part:
            self.touched.emit(sheet.Part[part])

    def _show_totals(self) -> None:
        self.minutes.say(*describe_minutes(self.draft, self.ability))
        self.add.setEnabled(len(self.draft.practices) < MOST_PRACTICES)

    def _pick(self, swapping: ExerciseRow | None = None) -> None:
        old = swapping.practice if swapping else None
        self.own_changed.emit()  # someone else may have changed them

        def picked(chosen: list[Exercise]) -> None:
            # The rows are made again if one of the clinic's exercises was edited meanwhile.
            rows = (e for e in self.exercises.rows if old and e.practice.exercise == old.exercise)
            if found := next(rows, None):
                found.change_to(editing.swapped(found.practice, chosen[0], self.ability))
            else:
                self.exercises.add(usual_practice(each, self.ability) for each in chosen)

        in_plan = {each.exercise for each in self.draft.practices}
        thumbnails, replacing = self.exercises.thumbnails, old.rung() if old else None
        picker = ExercisePicker(
            self, self._clinic, self.ability, thumbnails, in_plan, picked, replacing
        )
        picker.own_changed.connect(self.own_changed)
        picker.open()

    def _ask_about_home(self) -> None:
        HomeDialog(self, self._suggestion.chart, self._record).open()

    def _for_the_patient(self) -> Part:
        draft, controls, set_on_page_1 = self.draft, self.controls, partial(self._set, "TIMETABLE")
        goal = QLineEdit(draft.goal, maxLength=LONGEST_WORDS["goal"])
        goal.setPlaceholderText("Such as: walk to the shops again")
        goal.textEdited.connect(lambda text: set_on_page_1(goal=text))
        note = QPlainTextEdit(draft.note, tabChangesFocus=True)
        note.setFixedHeight(60)
        note.textChanged.connect(lambda: set_on_page_1(note=note.toPlainText()))
        review = controls.number(
            ("review_weeks",),
            "Review after",
            draft.review_weeks,
            lambda value: set_on_page_1(review_weeks=value),
        )
        carer = controls.tick(
            ("carer_page",),
            "Add a page for a carer",
            draft.carer_page,
            lambda on: self._set("CARER", carer_page=on),
        )
        all_weeks = controls.tick(
            ("print_all_weeks",),
            "Print the weeks after the review too",
            draft.print_all_weeks,
            lambda on: self._set("DIARY", print_all_weeks=on),
        )
        return card(
            label("For the patient", "heading"),
            label("Their goal, in their own words"),
            controls.add(("goal",), "Patient's goal", goal),
            label("Your note"),
            controls.add(("note",), "Note", note),
            row(label("Review after", wrap=False), review, label("weeks", "small"), None),
            all_weeks,
            self._printing(),
            carer,
        )

    def _printing(self) -> Part:
        from core.reports.advice import PRINT_SIZES, print_size

        def choice(name: str, options: dict[Any, str], present: object) -> QWidget:
            def chosen(value: Answer) -> None:
                if value != present:
                    self._record({name: value})

            return self.controls.choice((name,), FIELDS[name].label, options, present, chosen)

        chart = self._suggestion.chart
        code = code_of(chart)
        languages = result_of(self, language_names, self._clinic)
        languages |= {code: FIELDS["language"].options[code]}
        sizes = {size: f"{size} points" for size in PRINT_SIZES}
        return row(
            label("Print in", wrap=False),
            choice("language", languages, code),
            label("at", wrap=False),
            choice("print_size", sizes, print_size(chart, self._suggestion.screening)),
            None,
        )
