"""A patient as of a date: their chart, recent activity, screening and signed plans."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on
from core.clinical.home_log import NO_HOME_LOG, HomeLog, Pressure, Weight, home_log
from core.clinical.intensity import Intensity
from core.clinical.notes import Discharge
from core.clinical.patient import ADULT_AGE, Patient
from core.clinical.screening import Screening, screen
from core.clinical.weight_gain import home_gain_days
from core.lifelog.averages import ActivityWeek, recent, weeks
from core.lifelog.clock import at_second
from core.lifelog.daylog import DayLog
from core.lifelog.days import Day
from core.lifelog.diary import DiaryEntry
from core.lifelog.home_readings import HomeReading
from core.lifelog.rules import ADULTS_TARGET, CHILDRENS_TARGET, WeeklyTarget
from core.lifelog.workouts import Workout
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import TrainedModel
from core.prescription.ability import Ability
from core.prescription.adherence import week_reports
from core.prescription.attendance import Attendance
from core.prescription.concerns import Concern, concerns
from core.prescription.diary_credit import Credit
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_review import (
    ExerciseReport,
    LadderProposal,
    Reports,
    pain_concerns,
    propose,
)
from core.prescription.minutes_done import Ticks
from core.prescription.pulse_minutes import unexplained
from core.prescription.signed import PlanStanding, SignedPlan, Status, standing
from core.prescription.workout_credit import as_entry
from core.settings import Settings


@dataclass(frozen=True)
class PatientSnapshot:
    patient: Patient
    as_of: date
    settings: Settings
    observations: list[Observation]
    signed: list[SignedPlan]  # oldest first
    days: list[Day]  # from `since` or before, later ones too
    credits: list[Credit]  # of the diary from `since`, oldest first
    level_model: TrainedModel
    risk_model: TrainedModel
    dose_model: TrainedModel
    ticks: dict[int, Ticks]  # the latest plan's tick diary
    exercise_reports: Reports  # of the latest plan
    discharges: list[Discharge]  # oldest first
    latest_logs: list[DayLog] = field(compare=False)  # its last weeks, minute by minute
    attendance: list[Attendance] = field(default_factory=list)  # in every class, oldest first
    workouts: list[Workout] = field(default_factory=list)  # oldest first
    home_readings: list[HomeReading] = field(default_factory=list)  # oldest first
    entries: list[DiaryEntry] = field(default_factory=list)  # the whole diary, oldest first
    since: date = date.min  # a patient's page leaves out earlier days, which no rule reads
    plan_issued: bool = False  # a plan signed on `as_of` has been printed or saved

    @property
    def is_whole(self) -> bool:
        return self.since == date.min

    @property
    def has_earlier_points(self) -> bool:
        """Whether weeks before `since` earned points: those of a plan, or any of a child's."""
        planned = any(each.until < self.since for each in self.plans)
        return planned or (self.target is CHILDRENS_TARGET and not self.is_whole)

    @cached_property
    def days_shown(self) -> list[Day]:
        """The days from `since`, as the patient's pages count them."""
        return [self.shown(day) for day in self.days if day.date >= self.since]

    def work_out(self) -> None:
        """Screens the patient and sums their weeks now, so that a later reader need not wait."""
        for name in ("screening", "concerns", "recent_days", "weeks"):
            getattr(self, name)

    @cached_property
    def home(self) -> HomeLog:
        """All the home readings, later ones too."""
        if not self.home_readings:
            return NO_HOME_LOG
        pressures, weights = [], []
        for each in self.home_readings:
            at = at_second(each.time, self.patient.zone)
            if each.systolic and each.diastolic:
                pressures.append(Pressure(at, each.systolic, each.diastolic))
            if each.weight_kg:
                weights.append(Weight(at, each.weight_kg))
        weighed = [each for each in self.observations if each.field == "weight_kg"]
        latest = chart_on(self.patient, weighed, date.max)
        return home_log(pressures, weights, latest.number("weight_kg"))

    @cached_property
    def chart(self) -> Chart:
        return self.chart_on(self.as_of)

    @cached_property
    def latest_chart(self) -> Chart:
        """The chart with every answer, even any dated after `as_of`."""
        later = any(each.measured_on > self.as_of for each in self.observations)
        return self.chart_on(date.max) if later else self.chart

    def chart_on(self, day: date) -> Chart:
        """Returns the chart as it stood on another day."""
        if day not in self._charts:
            self._charts[day] = chart_on(self.patient, self.observations, day, self.home)
        return self._charts[day]

    @cached_property
    def _charts(self) -> dict[date, Chart]:
        return {}

    @cached_property
    def screening(self) -> Screening:
        return screen(self.chart, self.settings.limits)

    @cached_property
    def recent_days(self) -> list[Day]:
        return recent(self.days, self.as_of, self.settings.recent_days)

    @property
    def recent_credits(self) -> list[Credit]:
        since = self.as_of - timedelta(self.settings.recent_days)
        return [each for each in self.credits if since <= each.entry.on <= self.as_of]

    @property
    def labeller(self) -> Labeller:
        return Labeller(self.level_model, Heart.in_chart(self.latest_chart))

    @property
    def target(self) -> WeeklyTarget:
        age = self.chart.age
        return CHILDRENS_TARGET if age is not None and age < ADULT_AGE else ADULTS_TARGET

    @cached_property
    def diary_minutes(self) -> dict[date, int]:
        """The active minutes that the diary adds on each day that it speaks of."""
        added: dict[date, int] = {}
        for each in self.credits:
            if not each.done.unsure:
                worth = self.target.vigorous_worth if each.intensity is Intensity.VIGOROUS else 1
                added[each.entry.on] = added.get(each.entry.on, 0) + worth * each.added
        return added

    @cached_property
    def unexplained_pulse(self) -> dict[date, int]:
        """Each day's minutes of raised pulse without steps that nothing shows to be exercise."""
        if not (days := [day for day in self.days if day.pulse_minutes and day.date >= self.since]):
            return {}
        written = [each.entry.by_activity()[each.index] for each in self.credits if each.active]
        logged = [as_entry(e, self.patient.zone) for e in self.workouts if e.activity != "rest"]
        return unexplained(days, self.chart, self.plans, (written, logged))

    def shown(self, day: Day) -> Day:
        """Returns the day as the patient's pages count it."""
        return day.less_pulse_minutes(self.unexplained_pulse.get(day.date, 0)).as_on_timeline()

    def with_diary(self, day: Day) -> Day:
        """Returns the day as it is shown, with the diary's active minutes added and weighed for the
        age, for averages."""
        day = self.shown(day)
        if day.moderate_minutes is None or day.vigorous_minutes is None:
            return day
        more = self.target.vigorous_worth * day.vigorous_minutes
        more += self.diary_minutes.get(day.date, 0)
        return day.changed(moderate_minutes=day.moderate_minutes + more, vigorous_minutes=0)

    @cached_property
    def weeks(self) -> list[ActivityWeek]:
        return weeks(self.days_shown, self.diary_minutes, self.target)

    @property
    def last_day(self) -> date | None:
        return self.days[-1].date if self.days else None

    @cached_property
    def plans(self) -> list[PlanStanding]:
        """Newest first, each screened again against what is known now."""
        replaced_on, found = None, []
        for signed in reversed(self.signed):
            charts = self._charts_between(signed.signed_on, self.as_of)
            found.append(standing(signed, replaced_on, charts, self.as_of, self.settings.limits))
            replaced_on = signed.signed_on
        return found

    def before_replacement(self, plan: PlanStanding) -> PlanStanding:
        """Returns a superseded plan as suspended, if it had been by then, and any other as it is.

        `plans` leaves this out, since it would screen years of visits whenever a patient is opened.
        """
        if plan.status is not Status.SUPERSEDED:
            return plan
        charts = self._charts_between(plan.signed.signed_on, plan.until - timedelta(1))
        then = standing(plan.signed, None, charts, self.as_of, self.settings.limits)
        return then if then.status is Status.SUSPENDED else plan

    def _charts_between(self, first: date, last: date) -> Iterator[Chart]:
        return (self.chart_on(day) for day in self._screened_days if first <= day <= last)

    @cached_property
    def _screened_days(self) -> list[date]:
        # A gain at home suspends a plan from its own day, as one at a visit does.
        gains = home_gain_days(self.chart) if self.home else []
        return sorted({*(each.measured_on for each in self.observations), *gains, self.as_of})

    @property
    def latest_plan(self) -> PlanStanding | None:
        return self.plans[0] if self.plans else None

    @property
    def discharged(self) -> Discharge | None:
        """The latest discharge, unless a plan has been signed on a later day."""
        past = [each for each in self.discharges if each.on <= self.as_of]
        came_back = past and self.signed and self.signed[-1].signed_on > past[-1].on
        return past[-1] if past and not came_back else None

    @cached_property
    def concerns(self) -> list[Concern]:
        """What has gone wrong since the latest plan was signed or, without one, lately."""
        plan, since = self.latest_plan, self.as_of - timedelta(self.settings.recent_days)
        if plan is None or plan.signed.signed_on > self.as_of:
            return concerns(self.chart, since, None, [], self.entries)
        limits, signed = self.settings.limits, plan.signed
        reports = week_reports(
            plan, self.chart, self.latest_logs, self.ticks, limits, self.entries, (), self.workouts
        )
        lately = reports if plan.until > since else []
        found = concerns(self.chart, signed.signed_on, signed.chart, lately, self.entries)
        return [
            *found,
            *pain_concerns(self.chart, signed.plan.draft.practices, self.exercise_reports),
        ]

    @cached_property
    def ability(self) -> Ability:
        return Ability(self.chart, self.screening, self.settings.limits)

    @cached_property
    def exercise_proposals(self) -> dict[int, LadderProposal]:
        """The next step for each of the latest plan's exercises that has been followed up."""
        practices = self.signed[-1].plan.draft.practices if self.signed else ()
        reports = self.recent_exercise_reports.items()
        return {at: self.proposal_for(practices[at], report) for at, report in reports}

    @property
    def recent_exercise_reports(self) -> Reports:
        """Those that still say what the patient can do."""
        since = self.as_of - timedelta(self.settings.recent_days)
        return {at: each for at, each in self.exercise_reports.items() if each.on >= since}

    def proposal_for(self, practice: PrescribedExercise, report: ExerciseReport) -> LadderProposal:
        """Returns the next step for an exercise that went as reported."""
        stopped = self.plans[0].weeks_stopped(self.as_of)
        return propose(practice, report, self.ability, self.concerns, stopped)

    def plan_that_is(self, status: Status) -> PlanStanding | None:
        """Returns the latest plan, if it has this status."""
        return self.plans[0] if self.plans and self.plans[0].status is status else None
