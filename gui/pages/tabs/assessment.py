"""One form for a visit: today's values, symptoms, history and clearance."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.clinical.chart import CLEARANCE_TERMS, Chart
from core.clinical.fields import FIELDS, Answer
from core.clinical.fitness import findings
from core.clinical.mobility import STANCES
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.spelling import long_date
from core.store.clinic import Clinic
from core.workflows.assessment import Review, review
from core.workflows.overview import next_step
from core.workflows.patients import chart_of, record_assessment
from core.workflows.typed import typed_date
from gui.pages.tabs.tab import Tab
from gui.widgets.answers import Control, ListAnswer, control_for
from gui.widgets.basics import Part, SideBySide, button, card, column, fill, label, row, scrolling
from gui.widgets.dialogs import ask
from gui.widgets.findings import findings_card
from gui.widgets.form import Form

_HINTS = {
    "regular_exerciser": "30 moderate min, 3 days a week, 3 months",
    "mobility_problem": "Trouble with 400 m or ten stairs",
    "walk_4m_s": "usual pace; 0 if unable",
    "five_rises_s": "arms crossed; 0 if unable",
    "chair_stands": "0 if hands are needed",
    "walk_6min_m": "the better of two",
    "age": "if there is no date of birth",
}


class AssessmentTab(Tab):
    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self.form = Form()
        self.controls: dict[str, Control] = {}
        self._notes: dict[str, QLabel] = {}
        self._shown: dict[str, Answer | None] = {}
        self._touched: set[str] = set()
        self._loaded_for: date | None = None
        self._just_saved = False
        self._results = column()
        self.date = QLineEdit()
        self.date.setFixedWidth(120)
        self.date.editingFinished.connect(self._date_typed)
        self.date.setAccessibleName("Date of this assessment")
        self._area = scrolling(
            column(
                label("A blank means not asked, never “no”.", "muted"),
                *self._sections(),
                None,
                spacing=10,
            ),
            "Assessment",
        )
        self._area.setViewportMargins(0, 0, 6, 0)
        # Beside Save, so that no one saves without seeing which day it is for.
        save = button("Save assessment", self.save, primary=True)
        save.setShortcut("Ctrl+S")
        actions = row(save, label("for", wrap=False), self.date, self.form.banner, None)
        actions.setStretch(3, 100)
        layout = column(self._area, actions)
        layout.setContentsMargins(0, 12, 0, 10)
        self.setLayout(layout)

    def _sections(self) -> list[Part]:
        measured = (
            "resting_hr",
            "systolic",
            "diastolic",
            "spo2",
            "glucose_mmol_l",
            "weight_kg",
            "height_cm",
            "age",
        )
        habits = (
            "regular_exerciser",
            "exercise_days",
            "exercise_minutes",
            "falls_last_year",
            "fall_injury",
            "walking_aid",
            "mobility_problem",
            "smoking",
            "drinks_alcohol",
        )
        clearance = (
            "clearance_date",
            "clearance_by",
            "clearance_intensity",
            "clearance_hr",
            "clearance_limits",
        )
        heart = ("cardiac_event_date", "measured_peak_hr", "angina_hr", "defibrillator_hr")
        return [
            SideBySide(
                self._card("Measurements", *measured), self._card("Habits and mobility", *habits)
            ),
            *(
                self._card(FIELDS[name].label, name)
                for name in ("symptoms", "contraindications", "conditions", "medications")
            ),
            SideBySide(self._card("Heart", *heart), self._card("Medical clearance", *clearance)),
            *(self._card(FIELDS[name].label, name) for name in ("cleared_symptoms", "likes")),
            SideBySide(
                self._card("Fitness tests", "walk_6min_m", "vo2max", "chair_stands", "up_and_go_s"),
                self._card("Balance and SPPB", *STANCES, "one_leg_s", "walk_4m_s", "five_rises_s"),
            ),
            self._results,
            self._card("Outcomes, for training a risk model", "alive_on", "died_on"),
        ]

    def _card(self, title: str, *names: str) -> QWidget:
        section = self.form.section()
        for name in names:
            spec = FIELDS[name]
            control = self.controls[name] = control_for(spec)
            note = self._notes[name] = label(role="small")
            if name == "clearance_date":
                control.edited.connect(self._new_clearance)
            control.edited.connect(partial(self._edited, name))
            if isinstance(control, ListAnswer):
                section.addRow(note)
                section.addRow(control)
            else:
                self.form.add(section, name, spec.label, control, note)
                if isinstance(control, QLineEdit):
                    control.returnPressed.connect(self.save)
        return card(label(title, "heading"), section, None)

    def clear(self) -> None:
        self._touched.clear()
        self._area.hide()
        self.form.clear_errors()

    def draw(self, review: Review) -> None:
        self._area.show()
        if not self._just_saved:
            self._area.verticalScrollBar().setValue(0)
        self._load(review.chart)
        if self._just_saved:
            step = next_step(review)
            self.form.banner.say(f"Saved. {step.title}. {step.text}", step.tone)
        self._just_saved = False

    def start_on(self, day: date) -> None:
        if self.review:
            self._load(chart_of(self.clinic, self.review.patient.patient_id, day))
            self._area.verticalScrollBar().setValue(0)

    def _load(self, chart: Chart) -> None:
        """Shows that date's answers under any unsaved edits, so no visit gets another's."""
        assert self.review is not None
        us_units = self.review.settings.us_units
        self.date.setText(long_date(chart.as_of))
        self._loaded_for = chart.as_of
        for name, control in self.controls.items():
            spec, answer = FIELDS[name], chart.age if name == "age" else chart.answers.get(name)
            note = [spec.shown_in(us_units).name]
            earlier = name in chart.answers and chart.dates[name] != chart.as_of
            if earlier and answer is not None and spec.each_visit:
                note.append(
                    f"was {spec.describe(answer, us_units)} on {long_date(chart.dates[name])}"
                )
                answer = None
            elif earlier and name != "age":
                note.append(f"as recorded on {long_date(chart.dates[name])}")
            note.append(_HINTS.get(name, ""))
            self._shown[name] = answer
            if name not in self._touched:
                control.show_answer(answer, us_units)
            self._notes[name].setText(text := " · ".join(filter(None, note)))
            self._notes[name].setHidden(not text and isinstance(control, ListAnswer))
        results = findings(chart, us_units)
        fill(self._results, *([findings_card(results)] if results else []))
        self.controls["age"].setEnabled(chart.patient.birth_date is None)

    def _edited(self, name: str) -> None:
        self._touched.add(name)
        self.form.banner.say()

    def _new_clearance(self) -> None:
        """Another clearance must not take over the last one's terms unseen."""
        if self._shown["clearance_date"] and "clearance_date" not in self._touched:
            self._touched.update(CLEARANCE_TERMS)
            for name in CLEARANCE_TERMS:
                self.controls[name].show_answer(None, False)

    def _date_typed(self) -> None:
        if self.date.isModified():
            self.form.clear_errors()
            try:
                self.start_on(self._day())
            except FieldError as error:
                self.form.refuse(error)

    def _day(self) -> date:
        day = typed_date("measured_on", self.date.text())
        if day is None:
            raise FieldError("measured_on", "Enter the date of the assessment.")
        return day

    def save(self) -> bool:
        if self.review is None:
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
            patient_id, seen = self.review.patient.patient_id, self.review.observations
            record_assessment(self.clinic, patient_id, answers, self._day(), seen)
        except UserError as error:
            if isinstance(error, ChangedMeanwhileError):  # their answers, under this user's edits
                self.review = review(self.clinic, self.review.patient.patient_id)
                self.start_on(self._day())
            self.form.refuse(error)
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
        if not self.unsaved or self.review is None:
            return True
        question = f"The assessment of {self.review.patient.display_name} is not saved yet."
        choice = ask(self, question, "Save", "Discard", "Keep editing")
        if choice == "Discard":
            self._touched.clear()
            self._load(self.review.chart)
            self.form.clear_errors()
        saved = choice == "Save" and self.save()
        self._just_saved = False
        return saved or choice == "Discard"
