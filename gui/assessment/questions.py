"""Holds the control for every question of a visit, and what has been typed in them."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSizePolicy, QWidget

from core.clinical.chart import Chart, Observation
from core.clinical.entries import ListEntry
from core.clinical.fall_log import Fall
from core.clinical.fields import FIELDS, Answer, AnswerKind, Field
from core.clinical.form_rules import answered_by, answers_withdrawn_by, falls_after_logging
from core.clinical.visit import carried_forward
from core.errors import FieldError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import bound_note, typed_answer
from core.store.clinic import Clinic
from core.store.unfinished_visits import Typed, UnfinishedVisit
from core.workflows.patients import classify, meanings_of
from gui.assessment.answer_controls import Control, ListAnswer, TypedAnswer, control_for
from gui.assessment.entry_list import EntryList
from gui.assessment.fall_list import FallList
from gui.assessment.meaning_dialog import explain_entry
from gui.assessment.sections import HINTS, PRESSURES
from gui.assessment.typed_visit import TypedVisit
from gui.tasks import result_of
from gui.widgets.controls import label, named
from gui.widgets.form import Form
from gui.widgets.layouts import column

_WIDE = (ListAnswer, EntryList, FallList)
_SECOND_BOXES = {second: first for first, (_, second) in PRESSURES.items()}


class Questions(QObject):
    """The controls, which show one date's answers under whatever the user has `touched`."""

    edited = Signal(str)
    classified = Signal()  # the clinic has learned what an entry means

    def __init__(self, parent: QObject, clinic: Clinic) -> None:
        super().__init__(parent)
        self._clinic, self.form = clinic, Form()
        self.controls = {name: self._control(FIELDS[name]) for name in FIELDS if name != "bmi"}
        self.touched: set[str] = set()
        self.confirmed = False  # the user has said that nothing else has changed
        self.snapshot: PatientSnapshot
        self.saved: Chart  # as it stood on the visit's date, without what has been typed
        self._shown: dict[str, Answer | None] = {}
        self._notes = {name: label(role="small") for name in self.controls.keys() - _SECOND_BOXES}
        self._places: dict[str, tuple[QFormLayout, int]] = {}
        for name, control in self.controls.items():
            control.edited.connect(partial(self.touch, name))

    def _control(self, spec: Field) -> Control | EntryList | FallList:
        if spec.kind is AnswerKind.ENTRIES:
            entries = EntryList(spec, partial(meanings_of, self._clinic))
            entries.explanation_wanted.connect(partial(self._explain, entries))
            return entries
        if spec.kind is AnswerKind.FALLS:
            falls = FallList(lambda: self.snapshot.as_of)
            falls.logged.connect(self._follow_the_log)
            return falls
        return control_for(spec)

    def section(self, names: Iterable[str]) -> QFormLayout:
        """Returns a layout with a row for each of these questions."""
        section, captions = self.form.section(), []
        for name in (each for each in names if each not in _SECOND_BOXES):
            control, note, title = self.controls[name], self._notes[name], FIELDS[name].label
            self._places[name] = section, section.rowCount()
            if isinstance(control, _WIDE):
                captioned = section.rowCount() and not isinstance(control, FallList)
                heading = [label(title)] if captioned else []
                section.addRow(column(*heading, note, control, spacing=4))
                continue
            note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            if name in PRESSURES:
                captions.append(self._add_pressure(section, name))
            else:
                captions.append(self.form.add(section, name, title, control, note))
        # Hidden rows count too, or a long caption would push every answer sideways as it appears.
        widest = max((each.sizeHint().width() for each in captions), default=0)
        for each in captions:
            each.setMinimumWidth(widest)
        return section

    def _add_pressure(self, section: QFormLayout, name: str) -> QWidget:
        title, other = PRESSURES[name]
        first, second = self.controls[name], named(FIELDS[other].label, self.controls[other])
        assert isinstance(first, TypedAnswer)
        assert isinstance(second, TypedAnswer)
        caption = self.form.add(section, name, title, first, label("/"), second, self._notes[name])
        self.form.controls[other], self.form.errors[other] = second, self.form.errors[name]
        first.setAccessibleName(FIELDS[name].label)

        def split(text: str) -> None:
            before, slash, after = text.partition("/")
            if slash:
                first.setText(before.strip())
                second.setText(after.strip())
                second.setFocus()
                self.touch(other)

        first.textEdited.connect(split)
        return caption

    def show_row(self, name: str, shown: bool) -> None:
        """Shows or hides a question's row."""
        if name not in self._places:
            return
        section, at = self._places[name]
        if section.isRowVisible(at) != shown:
            section.setRowVisible(at, shown)
            if name in self.form.errors:  # showing a row shows all that it holds
                self.form.errors[name].setVisible(shown and self.form.refused(name))
        if isinstance(self.controls[name], _WIDE):
            self._notes[name].setVisible(shown and bool(self._notes[name].text()))

    def load(self, snapshot: PatientSnapshot, day: date) -> None:
        """Shows that date's answers under any unsaved edits, so no visit gets another's."""
        self.snapshot, self.saved = snapshot, (chart := snapshot.chart_on(day))
        for name, control in self.controls.items():
            answer = chart.age if name == "age" else chart.answers.get(name)
            if name == "falls_last_year" and answer is not None:
                answer = chart.falls
            if FIELDS[name].each_visit and chart.dates.get(name) != day:
                answer = None
            self._shown[name] = answer
            if isinstance(control, TypedAnswer):
                control.visit_on = day
            if name not in self.touched:
                control.show_answer(answer, snapshot.settings.us_units)
        self._show_notes(self._notes)
        self.controls["age"].setEnabled(chart.patient.birth_date is None)

    def _show_notes(self, names: Iterable[str]) -> None:
        for name in self._notes.keys() & names:
            self._notes[name].setText(self._note(name))

    def _note(self, name: str) -> str:
        spec, chart, us_units = FIELDS[name], self.saved, self.snapshot.settings.us_units
        control = self.controls[name]
        if isinstance(control, TypedAnswer) and (reading := control.reading_note()):
            return reading
        parts = [spec.shown_in(us_units).name, HINTS.get(name, "")]
        earlier = [on for on in chart.history.get(name, {}) if on < chart.as_of]
        if spec.each_visit and earlier:
            was = spec.describe(chart.history[name][earlier[-1]], us_units)
            if name in PRESSURES and (low := chart.series(PRESSURES[name][1]).get(earlier[-1])):
                was = f"{chart.series(name)[earlier[-1]]:g}/{low:g}"
            parts.append(f"last time {was}, on {long_date(earlier[-1])}")
        elif (
            name not in {"age", *self.touched} and chart.dates.get(name, chart.as_of) != chart.as_of
        ):
            parts.append(f"as recorded on {long_date(chart.dates[name])}")
        return " · ".join(filter(None, parts))

    def touch(self, name: str) -> None:
        """Notes that the user has answered a question, and blanks what that answer withdraws."""
        if name not in self.touched:
            self.touched.add(name)
            self._blank(*answers_withdrawn_by(name, self._shown))
        control = self.controls[name]
        if name == "walking_aid" and not control.answer() and self.controls["aid"].answer():
            self._blank("aid")
        self._show_notes(self.touched)
        self.edited.emit(name)

    def forget_edits(self) -> None:
        """Counts nothing as typed or confirmed."""
        self.touched.clear()
        self.confirmed = False

    def untouch(self, name: str) -> None:
        """Takes back a confirmation, so that the answer keeps its earlier date."""
        self.touched.discard(name)
        self._show_notes([name])
        self.edited.emit(name)

    def enter(self, name: str, answer: Answer) -> None:
        """Fills in an answer, as if the user had typed it."""
        self.controls[name].show_answer(answer, self.snapshot.settings.us_units)
        self.touch(name)

    def _blank(self, *names: str) -> None:
        for name in names:
            self.touched.add(name)
            self.controls[name].show_answer(None, self.snapshot.settings.us_units)

    def _follow_the_log(self, fall: Fall, new: bool) -> None:
        """Counts a new fall, and answers the questions that its details settle."""

        def chart() -> Chart:
            return result_of(self.controls["fall_log"], self.as_typed().chart)

        self.touched.add("fall_log")
        if new:
            typed = bool(self.controls["falls_last_year"].property("modified"))
            count = falls_after_logging(fall, self.saved, chart(), typed)
            self.enter("falls_last_year", count)
        for name in answered_by(fall, chart()):
            self.enter(name, True)

    def _explain(self, entries: EntryList, entry: ListEntry) -> None:
        def remember(keys: frozenset[str]) -> None:
            patient_id = self.snapshot.patient.patient_id
            result_of(entries, classify, self._clinic, patient_id, entry.field, entry.text, keys)
            entries.search.setFocus()
            entries.refresh()
            self.classified.emit()

        explain_entry(entries, entry, remember)

    def _given(self) -> list[str]:
        """Returns the questions that this visit answers. An earlier answer needs confirming."""
        chart = self.saved
        # An age is saved only when corrected, or it would stop counting up.
        given = {name for name, on in chart.dates.items() if on == chart.as_of} - {"age"}
        given |= self.touched | set(carried_forward(chart) if self.confirmed else ())
        return [name for name in self.controls if name in given]

    def answers(self) -> dict[str, Answer | None]:
        """Returns the answers to save. Raises FieldError for one that cannot be read."""
        given = {name: self.controls[name].answer() for name in self._given()}
        return {n: a for n, a in given.items() if a is not None or self._shown[n] is not None}

    def _checked(self, name: str) -> Answer | None:
        if (answer := self.controls[name].answer()) is not None:
            FIELDS[name].check(answer, self.snapshot.as_of, self.snapshot.settings.us_units)
        return answer

    def why_refused(self, names: Iterable[str]) -> str:
        """Returns why one of these answers could not be saved as it is typed, or ""."""
        try:
            for name in names:
                self._checked(name)
        except FieldError as error:
            return str(error)
        return ""

    def as_typed(self) -> TypedVisit:
        """Returns a copy of this visit's answers, without what would be refused."""
        day, typed = self.saved.as_of, []
        for name in self._given():
            control = self.controls[name]
            with suppress(FieldError):
                answer = self._checked(name)
                meant = dict(control.meanings) if isinstance(control, EntryList) else {}
                typed.append(Observation(name, answer, day, meant))
        return TypedVisit(self.snapshot, self.saved, tuple(typed))

    def unfinished(self) -> UnfinishedVisit | None:
        """Returns what has been typed, unchecked, or None if nothing has."""
        typed: dict[str, Typed] = {}
        for name in self.touched:
            control = self.controls[name]
            given = control.text() or None if isinstance(control, QLineEdit) else control.answer()
            assert given is None or isinstance(given, str | bool | frozenset)
            if given is not None or self._shown[name] is not None:
                typed[name] = sorted(given) if isinstance(given, frozenset) else given
        visit = UnfinishedVisit(
            self.saved.as_of, typed, self.snapshot.settings.us_units, self.confirmed
        )
        return visit if typed or self.confirmed else None

    def restore(self, visit: UnfinishedVisit) -> None:
        """Shows an unfinished visit's answers, except where the user has typed others."""
        self.confirmed |= visit.confirmed and visit.on == self.saved.as_of
        for name in visit.typed.keys() - self.touched:
            control, typed = self.controls[name], visit.typed[name]
            answer: Answer | None = frozenset(typed) if isinstance(typed, list) else typed
            self.touched.add(name)
            if isinstance(control, TypedAnswer) and isinstance(typed, str):
                try:
                    answer = typed_answer(FIELDS[name], typed, visit.us_units)
                except FieldError:
                    control.setText(typed)
                    continue
                same_units = visit.us_units == self.snapshot.settings.us_units
                if same_units and bound_note(FIELDS[name], typed, visit.us_units):
                    control.setText(typed)  # so that its note comes back too
                    continue
            control.show_answer(answer, self.snapshot.settings.us_units)
        self._show_notes(self.touched)
