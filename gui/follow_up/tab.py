"""How the patient kept to a signed plan, and what to do next."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.errors import FieldError
from core.formatting import counted, long_date
from core.prescription.adherence import Advice, Evidence, Ticks, WeekReport
from core.prescription.exercise_selection import exercise_days
from core.prescription.follow_up import FollowUp
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows.follow_up import follow_up, record_ticks
from gui.charts.adherence import AdherenceChart
from gui.patients.tab import Tab
from gui.tasks import Task
from gui.widgets.basics import (
    Part,
    button,
    card,
    centred,
    column,
    fill,
    label,
    panel,
    row,
    scrolling,
)
from gui.widgets.form import Choice, FormDialog
from gui.widgets.table import TextTable

_ADVICE = {
    Advice.PROGRESS: ("Proposal: progress", "good"),
    Advice.HOLD: ("Proposal: hold this dose", "plain"),
    Advice.EASE: ("Proposal: ease", "caution"),
    Advice.REASSESS: ("Do not progress: reassess", "danger"),
}
_HEADINGS = (
    "Week",
    "From",
    "Result",
    "Plan",
    "Done",
    "Above the zone",
    "Effort",
    "Pain",
    "Judged by",
)


def _cells(report: WeekReport) -> list[str]:
    week, measured = report.week, report.evidence in (Evidence.HEART_RATE, Evidence.CADENCE)
    days = f", {report.known_days} of 7 days" if measured and report.known_days else ""
    partly = report.written_minutes and report.evidence is not Evidence.WRITTEN
    written = f", {report.written_minutes} by diary" if partly else ""
    planned = f"{week.days} × {week.minutes} min, {week.target.intensity.label}"
    done = counted(report.ticks.days, "day") if report.ticks else "—"
    return [
        *(str(week.number), long_date(report.starts)),
        report.verdict.capitalize() + ", above the ceiling" * bool(report.excesses),
        planned if week.minutes else "Exercises alone",
        done if report.minutes is None else f"{report.minutes} min{written}",
        f"{report.harder_minutes} min" if measured else "—",
        str(report.ticks.effort) if report.ticks and report.ticks.effort else "—",
        "—" if report.ticks is None or report.ticks.pain is None else str(report.ticks.pain),
        f"{report.evidence or 'nothing yet'}{days}".capitalize(),
    ]


def _retest(found: FollowUp) -> str:
    result = found.outcome
    if result is None:
        return (
            "No retest yet. It needs a six-minute walk or VO2max at signing, and again from week 4."
        )
    text = (
        f"VO2max went from {result.before.value:.1f} to {result.after.value:.1f} mL/kg/min in "
        f"{result.programme.weeks:g} weeks: {result.programme.gain:+.0f}%. "
    )
    if result.expected is None:
        return f"{text}The trials give no expected gain for this patient or dose."
    return f"{text}Expected for a group: {result.expected[0]:.0f}–{result.expected[1]:.0f}%."


class FollowUpTab(Tab):
    next_plan_wanted = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = Task(self)
        self.found: FollowUp | None = None
        self._top, self._cards, self._flags = row(), row(spacing=10), column()
        self.chart, self.table = AdherenceChart(), TextTable("Weeks", _HEADINGS)
        self.chart.setFixedHeight(150)
        self._chart_card = chart = card(
            label("Minutes done, against the plan", "heading"), self.chart
        )
        self._content = scrolling(
            column(self._top, self._cards, self._flags, chart, self.table, None, spacing=10),
            "Follow-up",
        )
        self._empty = centred(
            label("No signed plan yet", "title"),
            label("Once a plan is signed, this shows how each week went.", "muted"),
            row(button("Open the prescription", lambda: self.go_to.emit("Prescription")), None),
        )
        layout = column(self._content, self._empty)
        layout.setContentsMargins(0, 10, 0, 10)
        self.setLayout(layout)

    def clear(self) -> None:
        self.found = None
        self._content.hide()
        self._empty.hide()

    def draw(self, review: PatientSnapshot) -> None:
        self._empty.setVisible(not review.plans)
        if not review.plans:
            return
        plans = Choice(
            {
                at: f"Plan of {long_date(p.signed.signed_on)} ({p.status})"
                for at, p in enumerate(review.plans)
            }
        )
        plans.setAccessibleName("Signed plan")
        plans.chosen.connect(lambda at: self._load(review, at))
        fill(self._top, plans, None, button("Enter the tick diary…", self._enter_diary))
        self._load(review, 0)

    def _load(self, review: PatientSnapshot, at: int) -> None:
        self.found = None
        self._task.start(lambda _: follow_up(self.clinic, review, review.plans[at]), self._show)

    def _show(self, found: FollowUp) -> None:
        self.found = found
        status = found.standing.status
        (title, tone), why = _ADVICE[found.advice], found.why
        if status is Status.SUSPENDED:
            title, tone, why = "Suspended", "danger", " ".join(found.standing.reasons)
        elif status is Status.SUPERSEDED:
            title, tone, why = "Superseded", "plain", "A later plan replaced this one."
        action: Part = row(
            button("Draft the next plan", self.next_plan_wanted.emit, primary=True), None
        )
        fill(
            self._cards,
            card(
                label(title, "verdict", tone=tone),
                label(why),
                None if status is Status.SUPERSEDED else action,
            ),
            card(label("Retest", "heading"), label(_retest(found)), None),
        )
        self._cards.setStretch(0, 1)
        self._cards.setStretch(1, 1)
        excesses = [
            f"{long_date(e.on)}: {e.words}." for report in found.weeks for e in report.excesses
        ]
        times = f"Exercise went above the ceiling {counted(len(excesses), 'time')}."
        lines = [times + " The latest:" * (len(excesses) > 3), *excesses[-3:]]
        fill(self._flags, *([label("\n".join(lines), "banner", tone="danger")] if excesses else []))
        plan = found.standing.signed.plan
        self._chart_card.setVisible(bool(plan.draft.modes))
        if plan.draft.modes:
            self.chart.show_weeks(plan.weeks, found.weeks)
        self.table.show_rows([_cells(report) for report in reversed(found.weeks)])
        self.table.fit_height()
        self._content.show()

    def _enter_diary(self) -> None:
        if self.found and self.found.weeks and self.review:
            TickDiaryDialog(self, self.review.patient, self.found).open()


class TickDiaryDialog(FormDialog):
    def __init__(self, tab: FollowUpTab, patient: Patient, found: FollowUp) -> None:
        self._tab, self._patient_id, self._number = (
            tab,
            patient.patient_id,
            found.standing.signed.number,
        )
        self._seen = {report.week.number: report.ticks for report in found.weeks}
        self.boxes: dict[int, tuple[QLineEdit, QLineEdit, QLineEdit]] = {}
        moves = exercise_days(found.standing.signed.plan.draft)
        fields: dict[str, tuple[str, QWidget]] = {}
        for report in found.weeks:
            ticks, number = report.ticks, report.week.number
            days = QLineEdit(
                str(ticks.days) if ticks else "",
                placeholderText=f"Days ticked, of {report.week.days or moves}",
            )
            effort = QLineEdit(
                str(ticks.effort or "") if ticks else "", placeholderText="Effort, 6 to 20"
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
        super().__init__(
            tab,
            f"Tick diary of {patient.display_name}",
            fields,
            "Save",
            label("Leave a week blank if it is not known.", "muted"),
            width=620,
        )

    def submit(self) -> None:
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
        record_ticks(self._tab.clinic, self._patient_id, self._number, edited, self._seen)
        self.accept()
        self._tab.changed.emit()
