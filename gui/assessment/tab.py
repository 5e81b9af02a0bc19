"""Guides a visit through its first two steps, Screen and Test, and keeps what is typed."""

from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from core.clinical.form_rules import check_reply
from core.clinical.screening import Decision
from core.clinical.slips import doubtful_results
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import typed_date
from core.store.clinic import Clinic
from core.workflows.patient_page import recent_snapshot
from gui.assessment.kept_visit import KeptVisit
from gui.assessment.questions import Questions
from gui.assessment.screen_step import ScreenStep
from gui.assessment.step_bar import Step, StepBar, has_earlier_plan
from gui.assessment.tests_step import TestsStep
from gui.assessment.typed_visit import ScreenedVisit
from gui.patients.base_tab import PatientTab
from gui.shortcuts import press_with
from gui.tasks import BackgroundTask, pause_timer, result_of
from gui.widgets.controls import button, label, named
from gui.widgets.dialogs import ask, confirm
from gui.widgets.layouts import Stretched, column, panel, row

TYPING_PAUSE_MS = 400


class AssessmentTab(PatientTab):
    """The Visit tab. What is typed is kept at once, and enters the chart when a step ends."""

    step_wanted = Signal(object)

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._questions = questions = Questions(self, clinic)
        self.form, self.controls = questions.form, questions.controls
        self.step, self._patient_id = Step.SCREEN, ""
        self._kept, self._keeping = KeptVisit(clinic, ""), BackgroundTask(self)
        self._screening = BackgroundTask(self)
        self._classified = False  # the clinic has learned something that the page does not show
        self._wanted = ""  # the question to go to once the form is drawn
        self._typing = pause_timer(self, TYPING_PAUSE_MS, self._settle)
        questions.edited.connect(self._edited)
        questions.classified.connect(self._note_classified)
        self.screening, self.tests = ScreenStep(questions), TestsStep(questions)
        self.screening.changed.connect(self._refresh_now)
        self.screening.confirmed.connect(self._settle)
        self.screening.question_wanted.connect(self.go_to_question)
        self._pages = QStackedWidget()
        for page in (self.screening, self.tests):
            self._pages.addWidget(page)
        for control in self.controls.values():
            if isinstance(control, QLineEdit):
                control.returnPressed.connect(self._entered)

        self.date = named("Date of this visit", QLineEdit())
        self.date.setFixedWidth(110)
        self.date.editingFinished.connect(self._date_typed)
        self.steps = StepBar(label("Visit of", "muted", wrap=False), self.date)
        self.steps.chosen.connect(self._finish_for)
        save = button("Save answers", self.save)
        press_with("Ctrl+S", save)
        self._discard = button("Discard…", self._ask_to_discard)
        self._status = label(role="small")
        self._skip = button("Skip to the plan", lambda: self._finish_for(Step.PLAN))
        self._next = button("", lambda: self._finish_for(self._next_step()), primary=True)
        actions = row(save, self._discard, Stretched(self._status), self._skip, self._next)
        parts = self.steps, Stretched(self._pages), self.form.banner, actions
        self._content = panel(column(*parts, spacing=6))
        self.setLayout(layout := column(self._content))
        layout.setContentsMargins(0, 6, 0, 8)

    def reset(self) -> None:
        """Keeps the last keystrokes before the patient is dropped."""
        self._keep()
        super().reset()

    def clear(self) -> None:
        """Hides the form, and forgets its edits and errors."""
        self._typing.stop()
        self._questions.forget_edits()
        self.tests.reset()
        self._content.hide()
        self.form.clear_errors()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Shows the patient's answers, under those of any unfinished visit."""
        if self._patient_id != snapshot.patient.patient_id:
            self._patient_id, self.step = snapshot.patient.patient_id, Step.SCREEN
            self._kept = KeptVisit(self.clinic, self._patient_id)
            self.screening.start_again()
            self.tests.list.setCurrentRow(0)
        self._restore(snapshot, snapshot.as_of)
        if self._content.isHidden():
            self.show_step(self.step)
        else:  # the user is at work in it, so the keyboard stays where it is
            self._refresh_now()
        if (kept := self._kept.saved) and kept.on != snapshot.as_of:
            words = f"This is the unfinished visit of {long_date(kept.on)}."
            self.form.banner.say(f"{words} Save or discard it to start today's.", "caution")
        self._classified = False
        if self._wanted:
            self.go_to_question(self._wanted)

    def _restore(self, snapshot: PatientSnapshot, day: date) -> None:
        """Shows the clinic's unfinished visit under the user's edits, or else this day's form."""
        kept = result_of(self, self._kept.read)
        self._load(snapshot, kept.on if kept and not self._questions.touched else day)
        if kept:
            self._questions.restore(kept)

    def _load(self, snapshot: PatientSnapshot, day: date) -> None:
        self.date.setText(long_date(day))
        self._questions.load(snapshot, day)

    def show_step(self, step: Step) -> None:
        """Shows the Screen step or the Test step."""
        self.step = step
        self._refresh_now()  # first, so that the last patient's warnings are never painted
        self._pages.setCurrentWidget(self.tests if step is Step.TEST else self.screening)
        self._content.setVisible(self.snapshot is not None)
        if step is Step.TEST and self.isVisible():
            self.tests.list.setFocus()

    def _next_step(self) -> Step:
        if self.step is Step.SCREEN:
            return Step.TEST
        return Step.FOLLOW_UP if self.snapshot and has_earlier_plan(self.snapshot) else Step.PLAN

    def _finish_for(self, step: Step) -> None:
        """Saves this step's answers, and goes to another. A plan waits for what it still needs."""
        if step is self.step or (visit := self._refresh_now()) is None:
            return
        screening = visit.screening
        stopped = screening.decision is Decision.HOLD or screening.same_day  # the letter is next
        waits = step in (Step.PLAN, Step.PRINT) and self.screening.missing and not stopped
        if not self.save():
            return
        self.tests.reset()
        self.form.banner.say()
        self.show_step(Step.TEST if step is Step.TEST else Step.SCREEN)
        if waits or step in (Step.SCREEN, Step.TEST):
            self._say_saved()
        else:
            self.step_wanted.emit(step)

    def go_to_question(self, name: str) -> None:
        """Shows a question and gives it the keyboard, now or once the form has been drawn."""
        self._wanted = "" if self.snapshot else name
        if self.snapshot is None:
            return
        is_a_test = self.tests.choose(name)
        self.show_step(Step.TEST if is_a_test else Step.SCREEN)
        if is_a_test:
            self.controls[name].setFocus()
        else:
            self.screening.go_to_question(name)

    def start_on(self, day: date) -> None:
        """Shows the form for another date, keeping any unsaved edits."""
        if self.snapshot:
            self._questions.confirmed = False  # it was said of another day's answers
            self._load(self.snapshot, day)
            self.screening.area.verticalScrollBar().setValue(0)
            self._keep()
            self._refresh_now()

    def _refresh(self) -> None:
        """Screens the answers so far in the background. Any later edit drops the result."""
        if self.snapshot:
            work = partial(self._questions.as_typed().screened, self.step is Step.TEST)
            self._screening.start(lambda _: work(), self._show)

    def _refresh_now(self) -> ScreenedVisit | None:
        """Screens the answers so far on a worker, and waits, for a step that depends on them."""
        self._screening.cancel()
        if (snapshot := self.snapshot) is None:
            return None
        visit = result_of(self, self._questions.as_typed().screened, self.step is Step.TEST)
        if snapshot is not self.snapshot:
            return None
        self._show(visit)
        return visit

    def _show(self, visit: ScreenedVisit) -> None:
        assert self.snapshot is not None  # dropping it cancels the screening
        self.screening.refresh(visit)
        if self.step is Step.TEST:
            self.tests.refresh(visit, self.screening.missing)
        self.steps.show_step(self.step, self.snapshot)
        self._next.setText(f"Next: {self._next_step().value}")
        self._skip.setVisible(self._next_step() is not Step.PLAN)
        self._discard.setVisible(
            typed := bool(self._questions.touched) or self._questions.confirmed
        )
        self._status.setText("Kept as you type, but not yet in the record." if typed else "")

    def _edited(self, name: str) -> None:
        self.form.banner.say()
        if name in self.form.errors and not self.form.errors[name].isHidden():
            self.form.clear_errors()  # it was said of what the box held before
        self._screening.cancel()
        self._typing.start()
        # A number that is still being typed would flash a decision that is not meant.
        if not self.controls[name].property("modified") or name == "falls_last_year":
            self._refresh()

    def _entered(self) -> None:
        """Moves on from a box: to the next question, or back to the list of tests."""
        self._settle()
        self._refresh_now()  # the answer may call for another question
        if self.step is Step.TEST and self.tests.has_one_box:
            self.tests.list.setFocus()
        else:
            self.focusNextChild()

    def _settle(self) -> None:
        """Keeps what has been typed in the background, so that the typing may go on."""
        self._typing.stop()
        if self.snapshot:
            kept = self._kept
            kept.typed = self._questions.unfinished()
            self._keeping.start(lambda _: kept.save(), lambda _: None, self._show_refusal)
        self._refresh()

    def _keep(self) -> bool:
        """Keeps what has been typed in the clinic. Returns False, and says why, if that fails."""
        self._typing.stop()
        if self.snapshot is None:
            return True
        self._keeping.cancel()
        self._kept.typed = self._questions.unfinished()
        try:
            result_of(self, self._kept.save)
        except UserError as error:
            self._show_refusal(error)
            return False
        return True

    def _note_classified(self) -> None:
        self._classified = True
        self._refresh()

    def _date_typed(self) -> None:
        if self.date.isModified():
            with self.form.showing_errors():
                self.start_on(self._day())

    def _day(self) -> date:
        day = typed_date("measured_on", self.date.text())
        if day is None:
            raise FieldError("measured_on", "Enter the date of the visit.")
        return day

    def save(self) -> bool:
        """Moves the answers into the chart. Returns False, and shows why, if they are refused."""
        if self.snapshot is None:
            return True
        self.form.clear_errors()
        try:
            if (day := self._day()) != self._questions.saved.as_of:
                self.start_on(day)
            answers, seen = self._questions.answers(), self.snapshot.observations
            check_reply(self._questions.saved, answers)
            us_units = self.snapshot.settings.us_units
            doubts = doubtful_results(self._questions.saved, answers, day, us_units)
            if doubts and not confirm(self, "\n".join(doubts), "Save as it is", "Go back"):
                return False
            self._keeping.cancel()
            result_of(self, self._kept.finish, answers, day, seen)
        except UserError as error:
            self._show_refusal(error)
            return False
        self._typing.stop()
        self._questions.forget_edits()
        self.saved_in_place.emit()
        self._say_saved()
        return True

    def _say_saved(self) -> None:
        self._status.setText("Saved in the record.")
        if self.step is Step.SCREEN and self.screening.missing:
            missing = ", ".join(self.screening.missing).lower()
            self.form.banner.say(f"Saved. Still needed: {missing}.", "caution")

    def _show_refusal(self, error: Exception) -> None:
        if isinstance(error, ChangedMeanwhileError):  # their answers, under this user's edits
            self.snapshot = result_of(self, recent_snapshot, self.clinic, self._patient_id)
            self._restore(self.snapshot, self._questions.saved.as_of)
            self._questions.confirmed = False  # it was said of the answers before theirs
            self._refresh_now()
        if isinstance(error, FieldError) and error.field in self.controls:
            self.go_to_question(error.field)
        self.form.show_error(error)
        if isinstance(error, FieldError):
            self.form.banner.say(f"Not saved. {error}")

    def _ask_to_discard(self) -> None:
        if confirm(self, "Discard the answers that are not yet in the record?", "Discard"):
            self._discard_edits()

    def _discard_edits(self) -> None:
        assert self.snapshot is not None
        self._questions.forget_edits()
        self.form.clear_errors()
        self.start_on(self.snapshot.as_of)

    @property
    def unsaved(self) -> bool:
        return self.snapshot is not None and (
            self._questions.unfinished() != self._kept.saved or bool(self._alarm())
        )

    def _alarm(self) -> str:
        return result_of(self, self._questions.as_typed().alarm) if self._questions.touched else ""

    def may_leave(self) -> bool:
        """Keeps what was typed. It asks only if that fails, or if an answer stops exercise."""
        if self.snapshot is None:
            return True
        kept, name = self._keep(), self.snapshot.patient.display_name
        if not kept:
            return confirm(self, f"The last answers for {name} could not be kept.", "Discard")
        if why := self._alarm():
            question = f"{why}\n\nThis is not yet in the record of {name}, so nothing acts on it."
            choices = {"save": "Save", "later": "Finish later", "discard": "Discard"}
            choice = ask(self, question, choices | {"stay": "Keep editing"})
            if choice == "stay" or (choice == "save" and not self.save()):
                return False
            if choice == "discard":
                self._discard_edits()
        if self._classified:  # so that no tab decides without a meaning that was just given
            self._classified = False
            self.changed.emit()
        return True
