"""Shows the form for a visit: today's values, symptoms, history and clearance."""

from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from core.clinical.chart import Chart, Observation, chart_on
from core.clinical.entries import ListEntry
from core.clinical.fall_log import Fall
from core.clinical.fields import FIELDS, Answer, AnswerKind, Field
from core.clinical.fitness import falls_finding, findings
from core.clinical.form_rules import answers_withdrawn_by, falls_after_logging
from core.clinical.questions import follow_up_questions
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import typed_date
from core.reports.overview import next_step
from core.store.clinic import Clinic
from core.workflows.patients import chart_of, classify, meanings_of, record_assessment
from core.workflows.snapshots import snapshot_of
from gui.assessment.answer_controls import Control, ListAnswer, control_for
from gui.assessment.entry_list import EntryList
from gui.assessment.fall_list import FallList
from gui.assessment.findings_card import findings_card
from gui.assessment.meaning_dialog import explain_entry
from gui.assessment.sections import FOLLOW_UPS, HINTS, OUTCOMES, ROWS, CardSpec
from gui.patients.base_tab import PatientTab
from gui.widgets.controls import button, label, named
from gui.widgets.dialogs import ask_to_save
from gui.widgets.form import Form
from gui.widgets.layouts import (
    ALL_ROOM,
    Part,
    SideBySide,
    Stretched,
    card,
    column,
    fill,
    row,
    scrolling,
)

_WIDE = (ListAnswer, EntryList, FallList)


class AssessmentTab(PatientTab):
    """The Assessment tab, which lays out the questions that `sections` lists."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self.form = Form()
        self.controls: dict[str, Control | EntryList | FallList] = {}
        self._places: dict[str, tuple[QFormLayout, int]] = {}  # each question's row
        self._cards: dict[QWidget, tuple[str, ...]] = {}
        self._classified = False  # the clinic has learned something that the page does not show
        self._wanted = ""  # the question to scroll to once the form is drawn
        self._notes: dict[str, QLabel] = {}
        self._shown: dict[str, Answer | None] = {}
        self._touched: set[str] = set()
        self._loaded_for: date | None = None
        self._just_saved = False
        self._results = column()
        self.date = named("Date of this assessment", QLineEdit())
        self.date.setFixedWidth(120)
        self.date.editingFinished.connect(self._date_typed)
        note = label("A blank means not asked, never “no”.", "muted")
        self._area = scrolling(column(note, *self._sections(), None, spacing=10), "Assessment")
        self._area.setViewportMargins(0, 0, 6, 0)
        # Beside Save, so that no one saves without seeing which day it is for.
        save = button("Save assessment", self.save, primary=True)
        save.setShortcut("Ctrl+S")
        banner = Stretched(self.form.banner, ALL_ROOM)
        actions = row(save, label("for", wrap=False), self.date, banner, None)
        layout = column(self._area, actions)
        layout.setContentsMargins(0, 12, 0, 10)
        self.setLayout(layout)

    def _sections(self) -> list[Part]:
        rows = ([self._card(each) for each in cards] for cards in ROWS)
        parts: list[Part] = [SideBySide(*each) if len(each) > 1 else each[0] for each in rows]
        return [*parts, self._results, self._card(OUTCOMES)]

    def _card(self, content: CardSpec) -> QWidget:
        (title, names), section = content, self.form.section()
        for name in names:
            spec = FIELDS[name]
            control = self.controls[name] = self._control(spec)
            note = self._notes[name] = label(role="small")
            control.edited.connect(partial(self._edited, name))
            self._places[name] = section, section.rowCount()
            if isinstance(control, _WIDE):
                caption = [label(spec.label)] if name != names[0] else []
                section.addRow(column(*caption, note, control, spacing=4))
            else:
                self.form.add(section, name, spec.label, control, note)
                note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                if isinstance(control, QLineEdit):
                    control.returnPressed.connect(self.save)
        made = card(label(title, "heading"), section, None)
        self._cards[made] = names
        return made

    def _control(self, spec: Field) -> Control | EntryList | FallList:
        if spec.kind is AnswerKind.ENTRIES:
            entries = EntryList(spec, partial(meanings_of, self.clinic))
            entries.explanation_wanted.connect(partial(self._explain, entries))
            return entries
        if spec.kind is AnswerKind.FALLS:
            falls = FallList(lambda: self.snapshot.as_of if self.snapshot else date.today())
            falls.added.connect(self._count_fall)
            return falls
        return control_for(spec)

    def clear(self) -> None:
        """Hides the form, and forgets its edits and errors."""
        self._touched.clear()
        self._area.hide()
        self.form.clear_errors()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Shows the patient's answers and, just after a save, the next step."""
        self._area.show()
        if not self._just_saved:
            self._area.verticalScrollBar().setValue(0)
        self._load(snapshot.chart)
        if self._just_saved:
            step = next_step(snapshot)
            self.form.banner.say(f"Saved. {step.title}. {step.text}", step.tone)
        self._just_saved = self._classified = False
        if self._wanted:
            self.go_to_question(self._wanted)

    def go_to_question(self, name: str) -> None:
        """Scrolls to a question, now or once the form has been drawn."""
        self._wanted = "" if self.snapshot else name
        control = self.controls[name]
        if self.snapshot:
            QTimer.singleShot(0, self, lambda: self._scroll_to(control))
            control.setFocus()

    def _scroll_to(self, control: QWidget) -> None:
        """Puts it near the top, so that the questions that follow it are in view too."""
        if form := self._area.widget():
            self._area.verticalScrollBar().setValue(control.mapTo(form, QPoint()).y() - 56)

    def start_on(self, day: date) -> None:
        """Shows the form for another date, keeping any unsaved edits."""
        if self.snapshot:
            self._load(chart_of(self.clinic, self.snapshot.patient.patient_id, day))
            self._area.verticalScrollBar().setValue(0)

    def _load(self, chart: Chart) -> None:
        """Shows that date's answers under any unsaved edits, so no visit gets another's."""
        assert self.snapshot is not None
        us_units = self.snapshot.settings.us_units
        self.date.setText(long_date(chart.as_of))
        self._loaded_for = chart.as_of
        for name, control in self.controls.items():
            spec, answer = FIELDS[name], chart.age if name == "age" else chart.answers.get(name)
            if name == "falls_last_year" and answer is not None:
                answer = chart.falls
            note = [spec.shown_in(us_units).name]
            earlier = name in chart.answers and chart.dates[name] != chart.as_of
            if earlier and answer is not None and spec.each_visit:
                note.append(
                    f"was {spec.describe(answer, us_units)} on {long_date(chart.dates[name])}"
                )
                answer = None
            elif earlier and name != "age":
                note.append(f"as recorded on {long_date(chart.dates[name])}")
            note.append(HINTS.get(name, ""))
            self._shown[name] = answer
            if name not in self._touched:
                control.show_answer(answer, us_units)
            self._notes[name].setText(text := " · ".join(filter(None, note)))
            self._notes[name].setHidden(not text and isinstance(control, _WIDE))
        results = [*falls_finding(chart, self.snapshot.settings.limits), *findings(chart, us_units)]
        fill(self._results, *([findings_card(results)] if results else []))
        self.controls["age"].setEnabled(chart.patient.birth_date is None)
        self._show_follow_ups()

    def _as_typed(self) -> Chart:
        """Returns the chart that the form now shows, without what cannot be read yet."""
        assert self.snapshot is not None
        patient, day, seen = self.snapshot.patient, self._loaded_for or self.snapshot.as_of, []
        for name, control in self.controls.items():
            with suppress(FieldError):
                meant = control.meanings if isinstance(control, EntryList) else {}
                seen.append(Observation(name, control.answer(), day, meant))
        return chart_on(patient, seen, day)

    def _show_follow_ups(self) -> None:
        if self.snapshot is None:
            return
        chart = self._as_typed()
        wanted = follow_up_questions(chart, self.snapshot.settings.limits)
        hidden = FOLLOW_UPS - wanted - chart.answers.keys() - self._touched
        for name in FOLLOW_UPS:
            section, at = self._places[name]
            section.setRowVisible(at, name not in hidden)
            if name in self.form.errors:  # showing a row shows all that it holds
                self.form.errors[name].setVisible(name not in hidden and self.form.refused(name))
        for each, names in self._cards.items():
            if set(names) <= FOLLOW_UPS:
                each.setVisible(not set(names) <= hidden)

    def _edited(self, name: str) -> None:
        if name not in self._touched:
            self._touched.add(name)
            self._blank(*answers_withdrawn_by(name, self._shown))
        control = self.controls[name]
        if name == "walking_aid" and not control.answer() and self.controls["aid"].answer():
            self._blank("aid")
        self.form.banner.say()
        if not isinstance(control, QLineEdit) or name == "falls_last_year":
            self._show_follow_ups()

    def _blank(self, *names: str) -> None:
        for name in names:
            self._touched.add(name)
            self.controls[name].show_answer(None, False)

    def _count_fall(self, fall: Fall) -> None:
        assert self.snapshot is not None
        count = self.controls["falls_last_year"]
        typed = bool(count.property("modified"))
        count.show_answer(
            falls_after_logging(fall, self.snapshot.chart, self._as_typed(), typed), False
        )
        self._touched.add("falls_last_year")

    def _explain(self, entries: EntryList, entry: ListEntry) -> None:
        def remember(keys: frozenset[str]) -> None:
            assert self.snapshot is not None
            classify(self.clinic, self.snapshot.patient.patient_id, entry.field, entry.text, keys)
            self._classified = True
            entries.search.setFocus()
            entries.refresh()
            self._show_follow_ups()

        explain_entry(entries, entry, remember)

    def _date_typed(self) -> None:
        if self.date.isModified():
            with self.form.showing_errors():
                self.start_on(self._day())

    def _day(self) -> date:
        day = typed_date("measured_on", self.date.text())
        if day is None:
            raise FieldError("measured_on", "Enter the date of the assessment.")
        return day

    def save(self) -> bool:
        """Saves the answers. Returns False, and shows why, if they are refused."""
        if self.snapshot is None:
            return True
        self.form.clear_errors()
        try:
            if self._day() != self._loaded_for:
                self.start_on(self._day())
            answers = {}
            for name, control in self.controls.items():
                answer = control.answer()
                # An age is saved only when corrected, or it would stop counting up.
                if answer != self._shown[name] or (answer is not None and name != "age"):
                    answers[name] = answer
            patient_id, seen = self.snapshot.patient.patient_id, self.snapshot.observations
            record_assessment(self.clinic, patient_id, answers, self._day(), seen)
        except UserError as error:
            if isinstance(error, ChangedMeanwhileError):  # their answers, under this user's edits
                self.snapshot = snapshot_of(self.clinic, self.snapshot.patient.patient_id)
                self.start_on(self._day())
            self.form.show_error(error)
            if isinstance(error, FieldError):
                self.form.banner.say(f"Not saved. {error}")
                self._area.ensureWidgetVisible(self.form.controls.get(error.field, self.date))
            return False
        self._just_saved = True
        self.changed.emit()
        return True

    @property
    def unsaved(self) -> bool:
        return bool(self._touched)

    def may_leave(self) -> bool:
        """Offers to save any edits, and returns whether the tab may be left."""
        if not self.unsaved or self.snapshot is None:
            self._report_classified()
            return True
        question = f"The assessment of {self.snapshot.patient.display_name} is not saved yet."
        leaving = ask_to_save(
            self, question, self.save, partial(self._discard, self.snapshot.chart)
        )
        self._just_saved = False
        return leaving

    def _discard(self, saved: Chart) -> None:
        self._touched.clear()
        self._load(saved)
        self.form.clear_errors()
        self._report_classified()

    def _report_classified(self) -> None:
        """Reloads the page, so that no tab decides without a meaning that was just given."""
        if self._classified:
            self._classified = False
            self.changed.emit()
