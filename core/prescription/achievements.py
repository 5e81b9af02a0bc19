"""Goals, streaks, points and milestones. Nothing is earned by doing more than the plan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from core.clinical.patient import ADULT_AGE
from core.clinical.screening import Decision, screen
from core.formatting import long_date
from core.lifelog.averages import ActivityWeek
from core.lifelog.rules import CHILDRENS_TARGET
from core.prescription.adherence import Verdict, WeekReport
from core.prescription.concerns import open_alerts
from core.prescription.draft import Draft
from core.prescription.exercise_selection import exercise_days
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot
from core.translation import _, ngettext, number_words

FULL_WEEK = 100  # points
STREAKS, POINTS = (1, 2, 4, 8, 12, 26, 52), (500, 1000, 2500, 5000)


@dataclass(frozen=True)
class GoalWeek:
    starts: date
    goal: int
    done: int | None
    verdict: Verdict
    too_hard: str = ""  # how it went too far, if it did
    in_days: bool = False  # a plan without an aerobic part counts days, and others minutes

    @property
    def kept(self) -> bool:
        return self.verdict is Verdict.KEPT and not self.too_hard

    @property
    def points(self) -> int:
        share = min((self.done or 0) / self.goal, 1)
        return 0 if self.too_hard else FULL_WEEK if self.kept else int(FULL_WEEK * share)

    @property
    def why_no_points(self) -> str:
        return self.too_hard or "no exercise that counts toward the goal was recorded"


@dataclass(frozen=True)
class Achievements:
    weeks: list[GoalWeek]  # oldest first
    goal: str  # this week's, or empty with `paused` saying why there is none
    paused: str = ""

    @property
    def points(self) -> int:
        return sum(week.points for week in self.weeks)

    @property
    def weeks_to_explain(self) -> list[GoalWeek]:
        """Those that lost their points, or else the last whole week if it earned none."""
        unfinished = Verdict.UNDER_WAY, Verdict.STOPPED
        last = [week for week in self.weeks if week.verdict not in unfinished][-1:]
        return [week for week in self.weeks if week.too_hard] or [w for w in last if not w.points]

    def week_on(self, day: date) -> GoalWeek | None:
        """Returns the week that has this day, if there is one."""
        return next((w for w in reversed(self.weeks) if 0 <= (day - w.starts).days < 7), None)

    def _streaks(self) -> list[int]:
        """A week that is unknown or unfinished neither adds to a streak nor ends it."""
        streaks = [0]
        for week in self.weeks:
            broken = bool(week.too_hard) or week.verdict is Verdict.SHORT
            streaks.append(0 if broken else streaks[-1] + week.kept)
        return streaks

    @property
    def streak(self) -> int:
        return self._streaks()[-1]

    @property
    def milestones(self) -> list[str]:
        best = max(self._streaks())
        return [
            *(_streak_words(weeks) for weeks in STREAKS if weeks <= best),
            *(points_words(points) for points in POINTS if points <= self.points),
        ]

    @property
    def next_milestone(self) -> str:
        best = max(self._streaks())
        return next((_streak_words(weeks) for weeks in STREAKS if weeks > best), "")


def points_words(points: int) -> str:
    """Returns a number of points in words."""
    return ngettext("{count} point", "{count} points", points).format(count=number_words(points))


def _streak_words(weeks: int) -> str:
    in_a_row = ngettext("{count} week in a row", "{count} weeks in a row", weeks)
    return _("First week kept") if weeks == 1 else in_a_row.format(count=weeks)


def of_plan(report: WeekReport, draft: Draft) -> GoalWeek:
    """Returns what one week of a plan earned."""
    too_hard = _how_too_hard(report)
    if not draft.modes:
        done = report.move_days
        return GoalWeek(report.starts, exercise_days(draft), done, report.verdict, too_hard, True)
    goal = report.week.days * report.week.minutes
    return GoalWeek(report.starts, goal, report.minutes, report.verdict, too_hard)


def _how_too_hard(report: WeekReport) -> str:
    reasons = [
        f"exercise went above the ceiling on {long_date(each.on)} ({each.words})"
        for each in report.excesses[-1:]
    ]
    if report.overdone:
        minutes = max(report.minutes or 0, report.overdone_in_diary)
        reasons.insert(0, f"{minutes} minutes is far beyond the plan")
    return ", and ".join(reasons)


def diary_minutes_this_week(snapshot: PatientSnapshot) -> int:
    """Returns the active minutes that the diary has added since Monday."""
    days = (snapshot.as_of - timedelta(back) for back in range(snapshot.as_of.weekday() + 1))
    return sum(snapshot.diary_minutes.get(day, 0) for day in days)


def of_guideline(weeks: Sequence[ActivityWeek], today: date) -> list[GoalWeek]:
    """Returns what each week earned against the guideline."""

    def verdict(week: ActivityWeek) -> Verdict:
        if week.active_minutes >= week.target.minutes:
            return Verdict.KEPT
        if today < week.monday + timedelta(7):
            return Verdict.UNDER_WAY
        return Verdict.SHORT if week.known_days == 7 else Verdict.UNKNOWN

    return [
        GoalWeek(each.monday, each.target.minutes, each.active_minutes, verdict(each))
        for each in weeks
        if each.known_days
    ]


def achievements_of(
    snapshot: PatientSnapshot, reports: Iterable[tuple[Draft, WeekReport]]
) -> Achievements:
    """Returns the patient's goal, streak and points. An adult's goal comes only from a signed plan,
    since the guideline may be beyond them."""
    if snapshot.target is CHILDRENS_TARGET:
        if not _only_age_holds(snapshot):
            return Achievements(
                [], "", _("There is no goal until the clinic has checked it is safe.")
            )
        return Achievements(
            of_guideline(snapshot.weeks, snapshot.as_of), _("60 active minutes a day, on average")
        )
    weeks = [of_plan(report, draft) for draft, report in reports]
    latest = snapshot.latest_plan
    if open_alerts(snapshot.entries, snapshot.as_of):
        return Achievements(weeks, "", _("Goals are paused. Please speak to the clinic first."))
    if latest and latest.status is Status.CURRENT:
        week, draft = latest.signed.week_on(snapshot.as_of), latest.signed.plan.draft
        if not draft.modes:
            days = exercise_days(draft)
            goal = ngettext("your moves on {count} day", "your moves on {count} days", days)
            return Achievements(weeks, goal.format(count=days))
        goal = ngettext(
            "{minutes} minutes on {count} day", "{minutes} minutes on {count} days", week.days
        )
        return Achievements(weeks, goal.format(minutes=week.minutes, count=week.days))
    if latest and (
        latest.status is Status.SUSPENDED or snapshot.screening.decision is not Decision.GO
    ):
        return Achievements(
            weeks, "", _("The plan is paused. Please wait to hear from the clinic.")
        )
    return Achievements(weeks, "", _("Goals and points come with a signed exercise plan."))


def _only_age_holds(snapshot: PatientSnapshot) -> bool:
    """Whether an adult with this child's answers could start, with no condition to allow for."""
    chart = replace(
        snapshot.chart,
        patient=replace(snapshot.patient, birth_date=None),
        answers={**snapshot.chart.answers, "age": ADULT_AGE},
        dates={**snapshot.chart.dates, "age": snapshot.as_of},
    )
    return (
        screen(chart, snapshot.settings.limits).decision is Decision.GO
        and not chart.conditions
        and not any(each.is_open for each in chart.entries("conditions"))
    )
