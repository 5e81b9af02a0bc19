"""Shows how the patient kept to a signed plan, and what to do next."""

from functools import partial

from PySide6.QtCore import Signal

from core.formatting import counted, long_date
from core.prescription.adherence import PlanAdvice, WeekReport
from core.prescription.follow_up import FollowUp
from core.prescription.minutes_done import Evidence
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot
from core.reports.exercise_words import dose_words
from core.reports.overview import TabKey
from core.reports.treatment import REASSESS, recent_move_days, why_no_retest
from core.store.clinic import Clinic
from core.workflows.follow_up import follow_up
from gui.assessment.step_bar import Step, StepBar
from gui.charts.adherence import AdherenceChart
from gui.follow_up.exercises_dialog import ExercisesDialog, proposal_words
from gui.follow_up.tick_diary_dialog import TickDiaryDialog
from gui.patients.base_tab import PatientTab
from gui.tasks import BackgroundTask
from gui.widgets.controls import button, button_row, label
from gui.widgets.form import Dropdown
from gui.widgets.layouts import Stretched, card, centred, column, fill, row, scrolling
from gui.widgets.table import TextTable

_ADVICE = {
    PlanAdvice.PROGRESS: ("Proposal: progress", "good"),
    PlanAdvice.HOLD: ("Proposal: hold this dose", "plain"),
    PlanAdvice.EASE: ("Proposal: ease", "caution"),
    PlanAdvice.REASSESS: (REASSESS, "danger"),
}
_HEADINGS = (
    "Week",
    "From",
    "Result",
    "Plan",
    "Minutes",
    "Exercises",
    "Above the zone",
    "Effort",
    "Pain",
    "Judged by",
)


def _result(report: WeekReport) -> str:
    """Names the two parts of a week wherever they went differently."""
    words = str(report.verdict)
    if report.overdone_in_diary:
        words = "far beyond the plan"
    elif report.overdone:
        words += ", far beyond the plan"
    words += ", above the ceiling" if report.excesses else ""
    if report.exercise_verdict not in (None, report.verdict):
        words = f"minutes {words}; exercises {report.exercise_verdict}"
    return words.capitalize()


def _cells(report: WeekReport) -> list[str]:
    week, measured = report.week, report.evidence in (Evidence.HEART_RATE, Evidence.CADENCE)
    days = f", {report.known_days} of 7 days" if measured and report.known_days else ""
    added = (
        (Evidence.WORKOUTS, report.workout_minutes, "workouts"),
        (Evidence.WRITTEN, report.written_minutes, "diary"),
    )
    partly = "".join(f", {n} by {name}" for by, n, name in added if n and by is not report.evidence)
    planned = f"{week.days} × {week.minutes} min, {week.target.intensity.label}"
    moves = "—" if report.move_days is None else counted(report.move_days, "day")
    moves += f", {report.class_days} in class" if report.class_days else ""
    return [
        *(str(week.number), long_date(report.starts), _result(report)),
        planned if week.minutes else "Exercises alone",
        "—" if report.minutes is None else f"{report.minutes} min{partly}",
        moves,
        f"{report.harder_minutes} min" if measured else "—",
        "—" if report.ticks is None or report.ticks.effort is None else str(report.ticks.effort),
        "—" if report.ticks is None or report.ticks.pain is None else str(report.ticks.pain),
        f"{report.evidence or 'nothing yet'}{days}".capitalize(),
    ]


def _retest(snapshot: PatientSnapshot, found: FollowUp) -> str:
    result = found.outcome
    if result is None:
        return why_no_retest(snapshot, found.standing.signed)
    text = (
        f"VO2max went from {result.before.value:.1f} to {result.after.value:.1f} mL/kg/min in "
        f"{result.weeks} weeks: {result.gain:+.0f}%. "
    )
    if result.expected is None:
        return f"{text}The trials give no expected gain for this patient or dose."
    return f"{text}Expected for a group: {result.expected[0]:.0f}–{result.expected[1]:.0f}%."


class FollowUpTab(PatientTab):
    """The Follow-up tab, with its advice, retest, chart and table of weeks."""

    next_plan_wanted = Signal()
    step_wanted = Signal(object)

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task = BackgroundTask(self)
        self.found: FollowUp | None = None
        self._top, self._cards, self._flags = row(), row(spacing=10), column()
        self.chart, self.table = AdherenceChart(), TextTable("Weeks", _HEADINGS)
        self.chart.setFixedHeight(150)
        self._chart_card = chart = card(
            label("Minutes done, against the plan", "heading"), self.chart
        )
        self.exercises = TextTable("Exercises", ("Exercise", "Reached", "Proposal", "Why"))
        self.enter_exercises = button("Enter how they went…", self._enter_exercises)
        title = row(label("Exercises", "heading", wrap=False), None, self.enter_exercises)
        self._move_days = label()
        self._exercise_card = card(title, self._move_days, self.exercises)
        parts = self._top, self._cards, self._flags, self._exercise_card, chart, self.table
        self._content = scrolling(column(*parts, None, spacing=10), "Follow-up")
        self._empty = centred(
            label("No signed plan yet", "title"),
            label("Once a plan is signed, this shows how each week went.", "muted"),
            button_row("Open the prescription", lambda: self.go_to.emit(TabKey.PRESCRIPTION)),
        )
        self.steps = StepBar()
        self.steps.chosen.connect(self.step_wanted)
        layout = column(self.steps, self._content, self._empty)
        layout.setContentsMargins(0, 6, 0, 10)
        self.setLayout(layout)

    def clear(self) -> None:
        """Hides the last patient's follow-up."""
        self.found = None
        self._content.hide()
        self._empty.hide()
        self.steps.hide()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Offers the patient's signed plans, and loads the latest one's follow-up."""
        self._empty.setVisible(not snapshot.plans)
        if not snapshot.plans:
            return
        self.steps.show_step(Step.FOLLOW_UP, snapshot)
        self.steps.show()
        plans = Dropdown(
            {
                at: f"Plan of {long_date(p.signed.signed_on)} ({p.status})"
                for at, p in enumerate(snapshot.plans)
            }
        )
        plans.setAccessibleName("Signed plan")
        plans.chosen.connect(lambda at: self._load(snapshot, at))
        self._diary_button = button("Enter the tick diary…", self._enter_diary)
        fill(self._top, plans, None, self._diary_button)
        self._load(snapshot, 0)

    def _load(self, snapshot: PatientSnapshot, at: int) -> None:
        self.found = None
        self._task.start(
            lambda _: follow_up(self.clinic, snapshot, snapshot.plans[at]),
            partial(self._show, snapshot),
        )

    def _show(self, snapshot: PatientSnapshot, found: FollowUp) -> None:
        self.found = found
        status = found.standing.status
        self._diary_button.setEnabled(bool(found.weeks))  # it may have stopped on its first day
        (title, tone), why = _ADVICE[found.advice], found.why
        if status is Status.SUSPENDED:
            title, tone, why = "Suspended", "danger", " ".join(found.standing.reasons)
        elif status is Status.SUPERSEDED:
            title, tone, why = "Superseded", "plain", "A later plan replaced this one."
            if found.suspended_on:
                why += f" It had been suspended since {long_date(found.suspended_on)}."
        action = button_row("Draft the next plan", self.next_plan_wanted.emit, primary=True)
        verdict = label(title, "verdict", tone=tone)
        whole = found.advice is PlanAdvice.REASSESS or not found.standing.signed.plan.draft.modes
        about = label("The plan" if whole else "Aerobic part", "heading")
        advice = card(about, verdict, label(why), None if status is Status.SUPERSEDED else action)
        retest = card(label("Retest of VO2max", "heading"), label(_retest(snapshot, found)), None)
        fill(self._cards, Stretched(advice), Stretched(retest))
        excesses = [
            f"{long_date(e.on)}: {e.words}." for report in found.weeks for e in report.excesses
        ]
        times = f"Exercise went above the ceiling {counted(len(excesses), 'time')}."
        lines = [f"{times} The latest:" if len(excesses) > 3 else times, *excesses[-3:]]
        fill(self._flags, *([label("\n".join(lines), "banner", tone="danger")] if excesses else []))
        plan = found.standing.signed.plan
        self._chart_card.setVisible(bool(plan.draft.modes))
        if plan.draft.modes:
            asked = [plan.week_asked(each.number) for each in plan.weeks]
            self.chart.show_weeks(asked, found.weeks)
        self.table.show_rows([_cells(report) for report in reversed(found.weeks)])
        self.table.fit_height()
        self._show_exercises(found)
        self._content.show()

    def _show_exercises(self, found: FollowUp) -> None:
        snapshot, practices = self.snapshot, found.standing.signed.plan.draft.practices
        latest = snapshot is not None and found.standing is snapshot.latest_plan
        self._exercise_card.setVisible(latest and bool(practices))
        if snapshot is None or not latest:
            return
        plan = found.standing.signed.plan
        self._move_days.setText(recent_move_days(plan, found.weeks, snapshot.as_of))
        self._move_days.setVisible(bool(self._move_days.text()))
        rows, us_units = [], snapshot.settings.us_units
        for at, proposal in snapshot.exercise_proposals.items():
            practice = practices[at]
            reached = practice.stage_in(snapshot.exercise_reports[at].week)
            name, dose = practice.rung(reached).name, dose_words(practice, reached, us_units)
            rows.append([name, dose, proposal_words(practice, proposal, us_units), proposal.why])
        self.exercises.show_rows(rows)
        self.exercises.fit_height()
        self.exercises.setVisible(bool(rows))

    def _enter_exercises(self) -> None:
        if self.snapshot and self.found:
            dialog = ExercisesDialog(self, self.clinic, self.snapshot, self.found.weeks)
            dialog.open_then(self.changed.emit)

    def _enter_diary(self) -> None:
        if self.found and self.found.weeks and self.snapshot:
            dialog = TickDiaryDialog(self, self.clinic, self.snapshot.patient, self.found)
            dialog.open_then(self.changed.emit)
