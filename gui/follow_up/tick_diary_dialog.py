"""Takes down the paper tick diary that a patient brings back."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.clinical.patient import Patient
from core.formatting import long_date
from core.prescription.adherence import WeekReport
from core.prescription.exercise_selection import exercise_days
from core.prescription.follow_up import FollowUp
from core.prescription.plan import Plan
from core.prescription.tick_diary import Figure, as_typed, figures_of, read_week, typed_minutes
from core.store.clinic import Clinic
from core.workflows.follow_up import record_ticks
from gui.tasks import result_of
from gui.widgets.controls import label, named
from gui.widgets.form import Form, FormDialog
from gui.widgets.layouts import panel, row

_HEADINGS = {
    Figure.SESSION_DAYS: "Days ticked",
    Figure.MOVE_DAYS: "Moves, in days",
    Figure.MINUTES: "Minutes",
    Figure.PAIN: "Worst pain",
    Figure.EFFORT: "Effort",
}
BOX_WIDTH, MINUTES_WIDTH, TOTAL_WIDTH = 104, 170, 44


def _hint(figure: Figure, report: WeekReport, plan: Plan) -> str:
    return {
        Figure.SESSION_DAYS: f"Plan: {report.week.days}",
        Figure.MOVE_DAYS: f"Plan: {exercise_days(plan.draft)}",
        Figure.MINUTES: f"Plan: {report.week.days * report.week.minutes}",
        Figure.PAIN: "0 to 10",
        Figure.EFFORT: f"{plan.efforts[0]} to {plan.efforts[-1]}",
    }[figure]


def _instructions(figures: list[Figure]) -> str:
    lines = ["Leave blank what is not known, and type 0 for none."]
    if Figure.MINUTES in figures:
        lines.append("For minutes, type each day's, as in 10+15+10, or the week's total.")
    lines.append("Log any ticked fall on the Visit tab.")
    if Figure.SESSION_DAYS in figures:
        lines.append(
            "\nThis plan's first paper said “Tick each day that you do your minutes”. Count those "
            "under Days ticked. Use Moves and Minutes for a reprint that has those rows."
        )
    return " ".join(lines)


def _show_total(total: QLabel, text: str) -> None:
    parts = typed_minutes(text) or ()
    total.setText(f"= {sum(parts)}" if len(parts) > 1 else "")


class TickDiaryDialog(FormDialog):
    """Asks for each week's figures, in the order in which the plan's paper has them."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient: Patient, found: FollowUp) -> None:
        self._clinic, self._patient_id = clinic, patient.patient_id
        self._number, self._plan = found.standing.signed.number, found.standing.signed.plan
        self._seen = {report.week.number: report.ticks for report in found.weeks}
        self._figures = figures_of(self._plan, self._seen.values())
        self.boxes: dict[int, dict[Figure, QLineEdit]] = {}
        weeks = Form().section()
        headings = {each: label(_HEADINGS[each], "small", wrap=False) for each in self._figures}
        weeks.addRow(label(), self._line(headings, label()))
        title = f"Tick diary of {patient.display_name}"
        note = label(_instructions(self._figures), "muted")
        super().__init__(parent, title, {}, "Save", note, weeks, width=620)
        for report in found.weeks:
            caption = f"Week {report.week.number}, from {long_date(report.starts)}"
            self.form.add(weeks, f"week {report.week.number}", caption, self._week(report))
        self.form.controls["week 1"].setFocus()

    def _week(self, report: WeekReport) -> QWidget:
        number, total = report.week.number, label(role="muted", wrap=False)
        boxes = self.boxes[number] = {}
        for figure in self._figures:
            box = QLineEdit(placeholderText=_hint(figure, report, self._plan))
            if figure is Figure.MINUTES:
                box.textChanged.connect(partial(_show_total, total))
            box.setText(as_typed(report.ticks, figure))
            boxes[figure] = named(f"{_HEADINGS[figure]}, week {number}", box)
        return self._line(boxes, total)

    def _line(self, cells: Mapping[Figure, QWidget], total: QLabel) -> QWidget:
        """Every line has the same widths, so that the boxes stand under their headings."""
        total.setFixedWidth(TOTAL_WIDTH)
        parts: list[QWidget] = []
        for figure, cell in cells.items():
            cell.setFixedWidth(MINUTES_WIDTH if figure is Figure.MINUTES else BOX_WIDTH)
            parts += [cell, total] if figure is Figure.MINUTES else [cell]
        return panel(row(*parts, None))

    def submit(self) -> None:
        """Saves the weeks that were edited."""
        weeks = {
            number: read_week(number, {figure: box.text() for figure, box in boxes.items()})
            for number, boxes in self.boxes.items()
        }
        edited = {week: ticks for week, ticks in weeks.items() if ticks != self._seen[week]}
        result_of(
            self, record_ticks, self._clinic, self._patient_id, self._number, edited, self._seen
        )
        self.accept()
