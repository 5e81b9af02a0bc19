"""Goals, streaks, points and milestones. Nothing is earned by doing more than the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from core.clinical.limits import Limits
from core.lifelog.averages import Week
from core.lifelog.rules import WHO_WEEKLY_MINUTES
from core.prescription.adherence import Verdict, WeekReport
from core.prescription.draft import Draft
from core.prescription.practice import exercise_days

FULL_WEEK = 100  # points
STREAKS, POINTS = (1, 2, 4, 8, 12, 26, 52), (500, 1000, 2500, 5000)


@dataclass(frozen=True)
class GoalWeek:
    starts: date
    goal: int
    done: int | None
    verdict: Verdict
    too_hard: bool = False
    unit: str = "min"  # or days, for a plan without an aerobic part

    @property
    def kept(self) -> bool:
        return self.verdict is Verdict.KEPT and not self.too_hard

    @property
    def points(self) -> int:
        share = min((self.done or 0) / self.goal, 1)
        return 0 if self.too_hard else FULL_WEEK if self.kept else int(FULL_WEEK * share)


@dataclass(frozen=True)
class Achievements:
    weeks: list[GoalWeek]  # oldest first
    goal: str  # this week's, or empty with `paused` saying why there is none
    paused: str = ""

    @property
    def points(self) -> int:
        return sum(week.points for week in self.weeks)

    def _streaks(self) -> list[int]:
        """A week that is unknown or unfinished neither adds to a streak nor ends it."""
        streaks = [0]
        for week in self.weeks:
            broken = week.too_hard or week.verdict is Verdict.SHORT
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
            *(f"{points:,} points" for points in POINTS if points <= self.points),
        ]

    @property
    def next_milestone(self) -> str:
        best = max(self._streaks())
        return next((_streak_words(weeks) for weeks in STREAKS if weeks > best), "")


def _streak_words(weeks: int) -> str:
    return "First week kept" if weeks == 1 else f"{weeks} weeks in a row"


def of_plan(report: WeekReport, draft: Draft, limits: Limits) -> GoalWeek:
    if not draft.modes:
        done, too_hard = report.ticks.days if report.ticks else None, bool(report.excesses)
        return GoalWeek(report.starts, exercise_days(draft), done, report.verdict, too_hard, "days")
    goal = report.week.days * report.week.minutes
    # Daily life alone can double a small goal, so nothing within the guideline is too much.
    overdone = (report.minutes or 0) > max(goal * limits.overdone_percent / 100, WHO_WEEKLY_MINUTES)
    too_hard = overdone or bool(report.excesses)
    return GoalWeek(report.starts, goal, report.minutes, report.verdict, too_hard)


def of_guideline(weeks: Sequence[Week], today: date) -> list[GoalWeek]:
    def verdict(week: Week) -> Verdict:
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
