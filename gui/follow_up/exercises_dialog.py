"""Takes down how each exercise went, and shows the step that this leads to."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QWidget

from core.prescription.adherence import WeekReport
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_review import (
    Done,
    ExerciseReport,
    Felt,
    LadderProposal,
    Move,
    done_by_diary,
)
from core.prescription.snapshot import PatientSnapshot
from core.reports.exercise_words import dose_words, stage_words
from core.reports.treatment import recent_move_days
from core.store.clinic import Clinic
from core.workflows.follow_up import record_exercises
from gui.tasks import result_of
from gui.widgets.controls import Button, button, label, named, restyle
from gui.widgets.form import Dropdown, FormDialog, NumberBox
from gui.widgets.layouts import Stretched, panel, row

DONE = {Done.MOST: "Most days", Done.SOME: "Some days", Done.NONE: "Not done"}
FELT = {Felt.EASY: "Easy", Felt.RIGHT: "About right", Felt.HARD: "Too hard"}
MOVES = {Move.UP: "▲ Go up", Move.STAY: "● Stay", Move.DOWN: "▼ Go down"}
_TONES = {Move.UP: "good", Move.STAY: "plain", Move.DOWN: "caution"}
_HEADINGS = ("Exercise, and the step reached", "Done", "Felt", "Pain", "Next day")


def proposal_words(practice: PrescribedExercise, proposal: LadderProposal, us_units: bool) -> str:
    """Returns a proposal with the step that it leads to."""
    return f"{MOVES[proposal.move]}: {stage_words(practice, proposal.stage, us_units)}"


class ExerciseAnswers(QObject):
    """One exercise's controls, and the proposal that they lead to."""

    def __init__(self, snapshot: PatientSnapshot, place: int, by_diary: Done | None) -> None:
        super().__init__()
        signed = snapshot.signed[-1]
        self._snapshot, self._practice = snapshot, signed.plan.draft.practices[place]
        stored = snapshot.recent_exercise_reports.get(place)
        practice, name = self._practice, self._practice.rung().name
        words_for = stage_words if len({e.exercise for e in practice.stages}) > 1 else dose_words
        us_units = snapshot.settings.us_units
        steps = {each.week: words_for(practice, each, us_units) for each in practice.stages}
        self._number, self.heading = place + 1, label(role="heading", wrap=False)
        planned = practice.stage_in(snapshot.plans[0].week_reached(snapshot.as_of)).week
        self.step = named(f"Step reached, {name}", Dropdown(steps, planned))
        self.step.setFixedWidth(250)
        self.done = named(f"Done, {name}", Dropdown(DONE, by_diary))
        # Left as they are, these say nothing: how an exercise that was done felt must be asked.
        self._untouched = {Done.MOST, by_diary} - {Done.NONE}
        self._felt = QButtonGroup(self)
        self.felt = {key: named(f"{words}, {name}", Button(words)) for key, words in FELT.items()}
        for each in self.felt.values():
            each.setCheckable(True)
            each.setAutoDefault(False)
            self._felt.addButton(each)
        self.pain = named(f"Worst pain out of 10, {name}", NumberBox(0, 10, 0))
        self.lasting = named(f"Pain or swelling the next day, {name}", QCheckBox("Sore"))
        self.proposal = label(role="banner", wrap=False)
        self.proposal.setStyleSheet("padding: 2px 8px")
        if stored:
            self.step.choose(stored.week)
            self.done.choose(stored.done)
            self.felt[stored.felt].setChecked(True)
            self.pain.setValue(stored.pain)
            self.lasting.setChecked(stored.lasting)
        self.cells: list[QWidget] = [
            *(self.heading, self.done),
            *(panel(row(*self.felt.values(), spacing=2)), self.pain, self.lasting),
        ]
        changes = self.step.currentIndexChanged, self.done.currentIndexChanged
        for signal in (
            *changes,
            self._felt.idToggled,
            self.pain.valueChanged,
            self.lasting.toggled,
        ):
            signal.connect(self._propose)
        self._propose()

    @property
    def report(self) -> ExerciseReport | None:
        """What the controls say, or None while nothing has been entered."""
        felt = next((key for key, each in self.felt.items() if each.isChecked()), None)
        done, pain, lasting = (
            Done(str(self.done.value)),
            self.pain.value(),
            self.lasting.isChecked(),
        )
        if felt is None and done in self._untouched and not (pain or lasting):
            return None
        week = int(str(self.step.value))
        return ExerciseReport(self._snapshot.as_of, week, done, felt or Felt.RIGHT, pain, lasting)

    def _propose(self) -> None:
        reached = self._practice.stage_in(int(str(self.step.value)))
        self.heading.setText(f"{self._number}. {self._practice.rung(reached).name}")
        found = self.report and self._snapshot.proposal_for(self._practice, self.report)
        us_units = self._snapshot.settings.us_units
        self.proposal.setText(
            proposal_words(self._practice, found, us_units) if found else "Not entered"
        )
        self.proposal.setToolTip(found.why if found else "")
        restyle(self.proposal, "tone", _TONES[found.move] if found else "plain")


class ExercisesDialog(FormDialog):
    """Asks, for each exercise of the latest plan, what was done and how it felt."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        weeks: Sequence[WeekReport],
    ) -> None:
        self._clinic, self._snapshot = clinic, snapshot
        plan, by_diary = snapshot.signed[-1].plan, done_by_diary(weeks, snapshot.as_of)
        places = range(len(plan.draft.practices))
        self.answers = [ExerciseAnswers(snapshot, place, by_diary) for place in places]
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        for at, words in enumerate(_HEADINGS):
            grid.addWidget(label(words, "small", wrap=False), 0, at)
        for place, each in enumerate(self.answers):
            line = 3 * place + 1
            for at, cell in enumerate(each.cells):
                grid.addWidget(cell, line, at)
            grid.addWidget(each.step, line + 1, 0)
            grid.addWidget(each.proposal, line + 1, 1, 1, len(_HEADINGS) - 1)
            grid.setRowMinimumHeight(line + 2, 6)
        self.all_felt = {
            felt: button(f"All {FELT[felt].lower()}", partial(self._set_all, felt))
            for felt in (Felt.EASY, Felt.RIGHT)
        }
        hint = "In the last two weeks. Easy means 2 or more to spare, twice running."
        hint = f"{hint}\n{recent_move_days(plan, weeks, snapshot.as_of)}".strip()
        top = row(Stretched(label(hint, "muted")), *self.all_felt.values())
        title = f"How the exercises went for {snapshot.patient.display_name}"
        super().__init__(parent, title, {}, "Save", top, grid, width=780)
        self.all_felt[Felt.EASY].setFocus()

    def _set_all(self, felt: Felt) -> None:
        for each in self.answers:
            each.felt[felt].setChecked(True)

    def submit(self) -> None:
        """Saves the exercises that were entered."""
        snapshot = self._snapshot
        reports = {at: each.report for at, each in enumerate(self.answers) if each.report}
        patient_id, number = snapshot.patient.patient_id, snapshot.signed[-1].number
        seen = snapshot.exercise_reports
        result_of(self, record_exercises, self._clinic, patient_id, number, reports, seen)
        self.accept()
