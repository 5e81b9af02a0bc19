"""Takes down the paper tick diary that a patient brings back."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.errors import FieldError
from core.formatting import long_date
from core.prescription.exercise_selection import exercise_days
from core.prescription.follow_up import FollowUp
from core.prescription.minutes_done import Ticks
from core.store.clinic import Clinic
from core.workflows.follow_up import record_ticks
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Fields, FormDialog
from gui.widgets.layouts import panel, row


class TickDiaryDialog(FormDialog):
    """Asks for each week's ticked days, effort and pain."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient: Patient, found: FollowUp) -> None:
        self._clinic, self._patient_id = clinic, patient.patient_id
        self._number = found.standing.signed.number
        self._seen = {report.week.number: report.ticks for report in found.weeks}
        self.boxes: dict[int, tuple[QLineEdit, QLineEdit, QLineEdit]] = {}
        moves = exercise_days(found.standing.signed.plan.draft)
        efforts = found.standing.signed.plan.efforts
        fields: Fields = {}
        for report in found.weeks:
            ticks, number = report.ticks, report.week.number
            days = QLineEdit(
                str(ticks.days) if ticks else "",
                placeholderText=f"Days ticked, of {report.week.days or moves}",
            )
            effort = QLineEdit(
                "" if ticks is None or ticks.effort is None else str(ticks.effort),
                placeholderText=f"Effort, {efforts[0]} to {efforts[-1]}",
            )
            worst = "" if ticks is None or ticks.pain is None else str(ticks.pain)
            pain = QLineEdit(worst, placeholderText="Pain, 0 to 10")
            pain.setAccessibleName(f"Worst pain in week {number}")
            days.setAccessibleName(f"Days ticked in week {number}")
            effort.setAccessibleName(f"Effort in week {number}")
            self.boxes[number] = days, effort, pain
            fields[f"week {number}"] = (
                f"Week {number}, from {long_date(report.starts)}",
                panel(row(days, effort, pain)),
            )
        title = f"Tick diary of {patient.display_name}"
        note = label("Leave a week blank if it is not known.", "muted")
        super().__init__(parent, title, fields, "Save", note, width=620)

    def submit(self) -> None:
        """Saves the weeks that were edited."""
        weeks: dict[int, Ticks | None] = {}
        for number, boxes in self.boxes.items():
            days, *others = (box.text().strip() for box in boxes)
            whole = days.isdecimal() and all((each or "0").isdecimal() for each in others)
            if (days or any(others)) and not whole:
                raise FieldError(
                    f"week {number}", "Enter the days, and any effort and pain, as whole numbers."
                )
            effort, pain = (int(each) if each else None for each in others)
            weeks[number] = Ticks(int(days), effort, pain) if days else None
        edited = {week: ticks for week, ticks in weeks.items() if ticks != self._seen[week]}
        result_of(
            self, record_ticks, self._clinic, self._patient_id, self._number, edited, self._seen
        )
        self.accept()
