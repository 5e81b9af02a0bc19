"""How a patient kept to a signed plan, week by week, and what to do next."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from core.clinical.abilities import totals_of
from core.clinical.chart import Chart
from core.clinical.limits import Limits
from core.lifelog import clock
from core.lifelog.daylog import DayLog
from core.lifelog.diary import DiaryEntry
from core.lifelog.rules import (
    WHO_WEEKLY_MINUTES,
)
from core.lifelog.workouts import Workout
from core.prescription.excesses import (
    Excess,
    day_excess,
    diary_excess,
    kind_is_too_hard,
    workout_excess,
)
from core.prescription.exercise_selection import exercise_days
from core.prescription.minutes_done import (
    Evidence,
    Ticks,
    is_session,
    measured_minutes,
    unmeasured_minutes,
)
from core.prescription.plan import Plan, Week
from core.prescription.signed import PlanStanding
from core.prescription.workout_credit import as_entry

JUDGED_WEEKS = 2


class Verdict(StrEnum):
    KEPT = "kept"
    SHORT = "short"
    UNKNOWN = "unknown"
    UNDER_WAY = "under way"
    STOPPED = "stopped early"  # the plan was suspended or replaced during the week


@dataclass(frozen=True)
class WeekReport:
    week: Week
    starts: date
    evidence: Evidence | None
    minutes: int | None  # in the zone or harder
    harder_minutes: int  # of those, above the zone
    known_days: int
    ticks: Ticks | None
    verdict: Verdict
    excesses: tuple[Excess, ...]
    written_minutes: int = 0  # of `minutes`, those known only from the activity diary
    felt_too_hard: bool = False
    class_days: int = 0  # days of exercises done in a class. They hold no aerobic minutes
    # Of the exercises, where `verdict` is that of the aerobic part.
    exercise_verdict: Verdict | None = None
    workout_minutes: int = 0  # of `minutes`, those that logged workouts add
    daily_minutes: tuple[int, ...] = ()  # of `minutes`, those on each day that the wearable covered
    overdone: bool = False  # its minutes, or the diary's, are far beyond the plan
    # The diary's minutes, if they alone are. Unlike a wearable's, they are never daily life.
    overdone_in_diary: int = 0
    after_diary: bool = False  # the printed diary had run out, and nothing else tells of the week

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """The result of each part of the week that is judged."""
        return tuple(filter(None, (self.verdict, self.exercise_verdict)))

    @property
    def move_days(self) -> int | None:
        """The days on which the exercises were done, at home or in class, if known."""
        return _move_days(self.ticks.move_days if self.ticks else None, self.class_days)


class PlanAdvice(StrEnum):
    PROGRESS = "progress"
    HOLD = "hold"
    EASE = "ease"
    REASSESS = "reassess"


def week_reports(
    standing: PlanStanding,
    chart: Chart,
    days: Sequence[DayLog],
    diary: Mapping[int, Ticks],
    limits: Limits,
    entries: Sequence[DiaryEntry] = (),
    class_days: Collection[date] = (),
    workouts: Sequence[Workout] = (),
) -> list[WeekReport]:
    """Returns a report for each week that has begun, for as long as the plan applied."""
    signed, zone, reports = standing.signed, chart.patient.zone, []
    entries = [each for each in entries if signed.came_before(each) and each.on < standing.until]
    for week in (signed.plan.week_asked(each.number) for each in signed.plan.weeks):
        start, end = signed.day(week.number - 1), signed.day(week.number)
        if start > chart.as_of or start >= standing.until:
            break
        logs = [day for day in days if start <= day.summary.date < min(end, standing.until)]
        ticks = diary.get(week.number)
        evidence, minutes, harder, known = measured_minutes(
            week, signed.plan, chart, logs, ticks, limits
        )
        within = (e for e in entries if start <= e.on < min(end, standing.until))
        own = [each for entry in within for each in entry.by_activity() if not each.unsure]
        opens, closes = (clock.midnight(day, zone) for day in (start, min(end, standing.until)))
        done = [each for each in workouts if max(opens, signed.minute) <= each.start < closes]
        logged, written, daily = unmeasured_minutes(week, chart, logs, done, own, evidence, limits)
        if evidence is Evidence.DIARY:  # ticks may well be the same sessions as either
            beyond_ticks = max(logged + written - (minutes or 0), 0)
            logged = min(logged, beyond_ticks)
            written = beyond_ticks - logged
        if evidence is None and (own or done):
            evidence = Evidence.WRITTEN if own and not logged else Evidence.WORKOUTS
            known = len({entry.on for entry in own} | {as_entry(w, zone).on for w in done})
        minutes = None if evidence is None else (minutes or 0) + logged + written
        enough = week.days * week.minutes * limits.adherence_percent / 100
        in_class = sum(start <= day < min(end, standing.until) for day in class_days)
        ticked, unfinished = ticks.move_days if ticks else None, _unfinished(standing, end, chart)
        exercises = _by_days(signed.plan, ticked, in_class, unfinished, limits)
        if not week.minutes:  # without an aerobic part, only the ticks and the register can tell
            evidence, minutes, logged, written = None, None, 0, 0
            if in_class or ticked is not None:
                evidence = Evidence.CLASS if in_class > (ticked or 0) else Evidence.DIARY
            verdict = exercises
        elif minutes is not None and minutes >= enough:
            verdict = Verdict.KEPT
        elif unfinished:
            verdict = unfinished
        # An unworn day may have held a session, so it can never make a week short.
        elif minutes is None or minutes + (7 - known) * week.minutes >= enough:
            verdict = Verdict.UNKNOWN
        else:
            verdict = Verdict.SHORT
        excesses = [found for day in logs if (found := day_excess(day, signed, chart, limits))]
        flagged = {each.on for each in excesses}  # a watch's workout is in its minutes too
        hard = (workout_excess(each, signed.plan, chart, limits) for each in done)
        too_hard_workouts = [each for each in hard if each and each.on not in flagged]
        excesses += too_hard_workouts
        if ticks and (over := diary_excess(ticks.minutes, start, totals_of(signed.chart))):
            excesses.append(over)
        effort = (ticks.effort if ticks else None) or 0
        if effort > signed.plan.effort(signed.plan.ceiling)[1]:
            words = f"the tick diary has an effort of {effort} for the week that began then"
            excesses.append(Excess(start, words))
        excesses += (
            Excess(entry.on, f"the diary has {entry.activity.replace('_', ' ')}")
            for entry in own
            if kind_is_too_hard(entry, signed.plan, chart, limits)
            and all(entry.on != each.on for each in too_hard_workouts)
        )
        # Daily life alone can double a small goal, so nothing within the guideline is too much.
        most = max(week.days * week.minutes * limits.overdone_percent / 100, WHO_WEEKLY_MINUTES)
        told = sum(entry.minutes or 0 for entry in own if is_session(entry, week, chart))
        told = max(told, sum(ticks.minutes) if ticks else 0)
        overdone = max(minutes or 0, told) > most, told if told > most else 0
        measured = (evidence, minutes, harder, known, ticks, verdict, tuple(excesses), written)
        too_hard = effort > signed.plan.effort(week.target)[1]
        apart = exercises if week.minutes and exercise_days(signed.plan.draft) else None
        unprinted = week.number > (signed.plan.printed_weeks or week.number)
        after_diary = unprinted and not (evidence or ticks or in_class)
        rest = too_hard, in_class, apart, logged, daily, *overdone, after_diary
        reports.append(WeekReport(week, start, *measured, *rest))
    return reports


def _unfinished(standing: PlanStanding, end: date, chart: Chart) -> Verdict | None:
    """Why a week that ends on a date has not had its seven days, and so cannot be short."""
    if standing.until < end and standing.until <= chart.as_of:
        return Verdict.STOPPED
    return Verdict.UNDER_WAY if end > chart.as_of else None


def _move_days(ticked: int | None, in_class: int) -> int | None:
    """Ticks have no dates and may well be the class's days, so the two are never added."""
    return in_class or None if ticked is None else max(ticked, in_class)


def _by_days(
    plan: Plan, ticked: int | None, in_class: int, unfinished: Verdict | None, limits: Limits
) -> Verdict:
    """The register says nothing of days at home, so it alone never makes a week short."""
    done = _move_days(ticked, in_class)
    if done is not None and done >= exercise_days(plan.draft) * limits.adherence_percent / 100:
        return Verdict.KEPT
    return unfinished or (Verdict.UNKNOWN if ticked is None else Verdict.SHORT)


def whole_weeks(reports: Sequence[WeekReport], today: date) -> list[WeekReport]:
    """Returns the last two weeks that are over. At a late review, they are the diary's last two."""
    over = [each for each in reports if (today - each.starts).days >= 7]
    while over and over[-1].after_diary:
        over.pop()
    return over[-JUDGED_WEEKS:]


def latest_weeks(reports: Sequence[WeekReport], today: date) -> list[WeekReport]:
    """Returns the last two whole weeks, and any days since."""
    whole = whole_weeks(reports, today)
    return [report for report in reports if not whole or report.starts >= whole[0].starts]


def advise(reports: Sequence[WeekReport], today: date) -> tuple[PlanAdvice, str]:
    """Proposes what to do next by adherence and effort alone. `concerns.proposal` weighs the rest
    of the patient."""
    whole, latest = whole_weeks(reports, today), latest_weeks(reports, today)
    verdicts = [report.verdict for report in whole]
    # Where the plan has both parts, only the aerobic one is judged here, and the words say so.
    apart = any(report.exercise_verdict for report in whole)
    late = any(each.after_diary and (today - each.starts).days >= 7 for each in latest)
    weeks = "diary's last two weeks" if late else "last two weeks"
    weeks += "' aerobic minutes" if apart else ""
    if any(report.felt_too_hard for report in latest):
        return PlanAdvice.EASE, "The patient found it harder than prescribed."
    if len(whole) < JUDGED_WEEKS:
        return PlanAdvice.HOLD, "It takes two whole weeks to judge."
    if set(verdicts) == {Verdict.KEPT}:
        if late:
            return (
                PlanAdvice.HOLD,
                f"The {weeks} were kept, but nothing is known since. To progress, ask about the "
                "later weeks and enter them.",
            )
        if any(report.overdone for report in latest):
            return (
                PlanAdvice.PROGRESS,
                "The last two weeks were kept, but the minutes went far beyond the plan. Ask "
                "whether that was daily life or exercise.",
            )
        return PlanAdvice.PROGRESS, f"The {weeks} were kept, within the limits."
    if set(verdicts) == {Verdict.SHORT}:
        return PlanAdvice.EASE, f"The {weeks} fell short. Ask what got in the way."
    if Verdict.UNKNOWN in verdicts or Verdict.STOPPED in verdicts:
        return (
            PlanAdvice.HOLD,
            f"Too little is known of the {weeks}. Import data or enter them from the diary, or "
            "the next plan will start where this one did.",
        )
    of_part = " of its aerobic minutes" if apart else ""
    return PlanAdvice.HOLD, f"One of the last two weeks fell short{of_part}."
