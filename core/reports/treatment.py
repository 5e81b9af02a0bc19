"""States what was prescribed and how it went, for the visit note, the letters and a discharge."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from core.clinical import stances, vocabulary
from core.clinical.chart import Chart
from core.clinical.decline import MEASURES, Decline, declines
from core.clinical.vo2max import vo2max
from core.formatting import counted, long_date
from core.prescription.adherence import PlanAdvice, Verdict, WeekReport, latest_weeks, whole_weeks
from core.prescription.attendance import RegisterMark
from core.prescription.concerns import Concern, concerns, new_falls, proposal
from core.prescription.exercise_review import Done, ExerciseReport, Felt, Reports, pain_concerns
from core.prescription.exercise_selection import exercise_days
from core.prescription.plan import Plan, Week
from core.prescription.retests import SHORTEST_PROGRAMME
from core.prescription.signed import PlanStanding, SignedPlan, Status
from core.prescription.snapshot import PatientSnapshot
from core.reports import findings, function, wording
from core.reports.exercise_words import full_words
from core.reports.findings import FindingLine

REASSESS = "Do not progress: reassess"
_DONE = {Done.MOST: "done on most days", Done.SOME: "done on some days", Done.NONE: "not done"}
_FELT = {Felt.EASY: "felt easy", Felt.RIGHT: "felt about right", Felt.HARD: "felt too hard"}


@dataclass(frozen=True)
class PlanFollowed:
    """The plan that a patient had before a visit, and what is known of how it went."""

    standing: PlanStanding
    weeks: list[WeekReport]
    reports: Reports

    @property
    def signed(self) -> SignedPlan:
        return self.standing.signed

    def is_kept(self, today: date) -> bool:
        """Returns whether the patient has kept to the plan in its latest weeks."""
        kept = any(each.verdict is Verdict.KEPT for each in latest_weeks(self.weeks, today))
        return kept and self.standing.status is not Status.SUSPENDED


def setbacks(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> list[Concern]:
    """Returns what has gone wrong, including under a plan that was replaced at this visit."""
    if followed is None or followed.signed.number == snapshot.signed[-1].number:
        return snapshot.concerns
    chart, signed = snapshot.chart, followed.signed
    found = (
        *concerns(chart, signed.signed_on, signed.chart, followed.weeks, snapshot.entries),
        *pain_concerns(chart, signed.plan.draft.practices, followed.reports),
        *snapshot.concerns,
    )
    return list({each.text: each for each in found}.values())


def every_decline(chart: Chart, since: date | None) -> list[Decline]:
    """Returns each test that has worsened since it was last done, or else slowly since a date."""
    slow = declines(chart, since) if since else []
    return list({each.test: each for each in (*slow, *declines(chart))}.values())


def other_setbacks(found: Sequence[Concern], stated: Sequence[str]) -> list[str]:
    """Returns the setbacks that need a call, but for declines and the kinds already `stated`."""
    known = (*MEASURES, *stated)
    return [each.in_full for each in found if each.needs_a_call and each.facts[0] not in known]


def why_reassess(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> str:
    """Returns why the follow-up of a plan says to reassess, or "" if it does not."""
    weeks = followed.weeks if followed else []
    advice, why = proposal(weeks, snapshot.as_of, setbacks(snapshot, followed))
    return why if snapshot.signed and advice is PlanAdvice.REASSESS else ""


def why_no_retest(snapshot: PatientSnapshot, signed: SignedPlan) -> str:
    """Says why a plan has no retest of VO2max."""
    then, days = snapshot.chart_on(signed.signed_on), snapshot.settings.recent_days
    before = vo2max(then)
    if before is None and "walk_6min_m" in then.answers:
        return (
            "VO2max cannot be estimated from this patient's six-minute walk. Follow the distance "
            "on the Overview."
        )
    if before is None or (signed.signed_on - before.on).days > days:
        return f"There was no six-minute walk or VO2max in the {days} days up to signing."
    return (
        f"The test of {long_date(before.on)} needs repeating by the same method, after at least "
        f"{SHORTEST_PROGRAMME} weeks of this plan."
    )


def goal(snapshot: PatientSnapshot) -> FindingLine:
    """Returns the goal in the patient's own words, or else the goals that were ticked."""
    own = [each.plan.draft.goal for each in snapshot.signed if each.plan.draft.goal]
    ticked = vocabulary.labels(snapshot.chart.items("goals"), vocabulary.GOALS)
    return FindingLine("Goal", own[-1] if own else ticked or "none recorded")


def plan(snapshot: PatientSnapshot, in_full: bool = True) -> list[str]:
    """Returns the signed plan as it stands this week, or says that none applies.

    `in_full` gives each exercise a line with its dose. Otherwise they are only named.
    """
    if (standing := snapshot.latest_plan) is None:
        return ["No plan has been signed."]
    signed, draft = standing.signed, standing.signed.plan.draft
    by = f"Signed by {signed.prescriber} on {long_date(signed.signed_on)}."
    if standing.status is not Status.CURRENT:
        state = f"The last plan is NOT CURRENT ({standing.status}), and no new one is signed."
        return [" ".join([state, by, *standing.reasons])]
    week, us_units = signed.week_on(snapshot.as_of), snapshot.settings.us_units
    kind = "Interim plan, week" if signed.plan.interim else "Week"
    lines = [f"{kind} {week.number} of {len(signed.plan.weeks)}: {_aerobic(signed.plan, week)}."]
    if cap := signed.plan.heart_rate_cap:
        lines[0] += f" Pulse never over {cap} bpm."
    staged = [
        (each, each.stage_in(week.number)) for each in signed.plan.as_printed().draft.practices
    ]
    if in_full:
        lines += (
            f"- {full_words(each, stage, us_units)}, {counted(each.days, 'day')} a week."
            for each, stage in staged
        )
        lines += [str(FindingLine("Advice given", draft.note))] if draft.note else []
    else:
        names = ", ".join(each.rung(stage).name.lower() for each, stage in staged)
        lines.append(str(FindingLine("Exercises", names or "none")))
    return [*lines, f"{by} Review by {long_date(signed.review_on)}."]


def _aerobic(whole: Plan, week: Week) -> str:
    def dose(of: Week) -> str:
        return f"{of.minutes} {of.dose.intensity.label} minutes on {counted(of.days, 'day')} a week"

    last = whole.weeks[-1]
    words = "no aerobic exercise"
    if week.minutes:
        modes = vocabulary.labels(frozenset(whole.draft.modes), vocabulary.MODES)
        effort = wording.number_range(*whole.effort(week.target))
        words = f"{modes}, {dose(week)}, effort {effort} of {whole.top_effort}"
        words += f", pulse {zone} bpm" if (zone := wording.pulse(week.target)) else ""
    if last.minutes and last.dose != week.dose:
        words += f". By week {last.number}, {dose(last)}"
    return words


def adherence(followed: PlanFollowed) -> FindingLine:
    """Says in how many whole weeks the patient kept to each part of a plan, and when the plan
    stopped if that was early."""
    weeks, standing = followed.weeks, followed.standing
    of_exercises = [each.exercise_verdict for each in weeks if each.exercise_verdict]
    first = "the aerobic activity" if of_exercises else "the plan"
    sentences = [_kept_to(first, (each.verdict for each in weeks))]
    if exercises := _kept_to("the exercises", of_exercises):
        sentences.append(exercises)
        if attended := sum(each.class_days for each in weeks):
            sentences.append(f"This includes {counted(attended, 'day')} in class")
    words = ". ".join(filter(None, sentences))
    how = "suspended" if standing.status is Status.SUSPENDED else "replaced"
    stopped = f"was {how} on {long_date(standing.until)}"
    if words and standing.status is Status.SUSPENDED:
        why = standing.reasons[0].removeprefix(f"As of {long_date(standing.until)}: ")
        words += f". The plan {stopped}, and nothing is counted from then. {why}"
    elif not words and all(each.verdict is Verdict.STOPPED for each in weeks):
        words = f"it {stopped}, before it had run for a week"
    title = f"Adherence to the plan of {long_date(followed.signed.signed_on)}"
    words = words[:1].lower() + words[1:]
    return FindingLine(title, words or "its first week is not over")


def _kept_to(part: str, verdicts: Iterable[Verdict]) -> str:
    """Returns sentences without the last full stop, or "" if no week can be judged yet."""
    found = Counter(verdicts)
    kept, short, unknown = found[Verdict.KEPT], found[Verdict.SHORT], found[Verdict.UNKNOWN]
    total = kept + short + unknown
    if not (kept or short):
        return f"We do not know how {part} went over {counted(total, 'week')}" if total else ""
    weeks = f"{kept or short} of {total} weeks" if total > 1 else "the first week"
    words = f"They kept to {part} in {weeks}"
    if not kept:
        words = f"They did less of {part} than prescribed in {weeks}"
    elif short:
        words += f", and did less than prescribed in {short}"
    if unknown:
        words += (
            f". We do not know about the other {'week' if unknown == 1 else f'{unknown} weeks'}"
        )
    return words


def recent_move_days(plan: Plan, weeks: Sequence[WeekReport], today: date) -> str:
    """Says on how many days the exercises were done lately, or "" if no diary tells of that."""
    done = [
        f"{counted(each.move_days or 0, 'day')} in week {each.week.number}"
        for each in whole_weeks(weeks, today)
        if each.ticks and each.ticks.move_days is not None
    ]
    days = exercise_days(plan.draft)
    daily = any(each.days > days for each in plan.draft.practices)
    planned = f"The plan has {days} a week{', besides its daily ones' if daily else ''}."
    return f"The exercises were done on {' and '.join(done)}. {planned}" if done else ""


def exercise_follow_up(followed: PlanFollowed, as_of: date) -> list[str]:
    """Returns what the patient said of the exercises. Those that went alike share a line."""
    alike: dict[str, list[str]] = {}
    for at, report in sorted(followed.reports.items()):
        practice = followed.signed.plan.draft.practices[at]
        name = practice.rung(practice.stage_in(report.week)).name.lower()
        alike.setdefault(_report(report, as_of), []).append(name)
    return [f"- {said[0].upper()}{said[1:]}: {'; '.join(names)}." for said, names in alike.items()]


def _report(report: ExerciseReport, as_of: date) -> str:
    parts = (
        _DONE[report.done],
        "" if report.done is Done.NONE else _FELT[report.felt],
        f"pain {report.pain} of 10" if report.pain else "",
        "sore the next day" if report.lasting else "",
    )
    when = "" if report.on == as_of else f" ({long_date(report.on)})"
    return f"{', '.join(filter(None, parts))}{when}"


def falls_since(snapshot: PatientSnapshot, day: date) -> str:
    """Says how often the patient has fallen since a visit, or that no one has asked."""
    chart = snapshot.chart
    if fell := next(new_falls(chart, day, snapshot.chart_on(day)), None):
        return fell.text
    if chart.dates.get("falls_last_year", day) > day:
        return f"No new fall recorded since {long_date(day)}."
    return f"Falls have not been asked about since {long_date(day)}."


def classes_attended(snapshot: PatientSnapshot) -> list[str]:
    """Returns a sentence for each class on whose register the patient has been marked."""
    lines = []
    for name in dict.fromkeys(each.class_name for each in snapshot.attendance):
        marked = [each for each in snapshot.attendance if each.class_name == name]
        kept = [each.on for each in marked if each.mark is RegisterMark.PRESENT]
        said = f"{name}: took part in {len(kept)} of {counted(len(marked), 'session')}"
        lines.append(f"{said}, last on {long_date(kept[-1])}." if kept else f"{said}.")
    return lines


def _setback_after(chart: Chart, trend: function.Trend) -> str:
    """Names the fall or decline that a test's latest result came before, if there is one."""
    if trend.fall_since:
        return str(trend.fall_since)
    worse = [each.on for each in declines(chart) if each.on > trend.results[-1].on]
    return f"the decline found on {long_date(max(worse))}" if worse else ""


def _course(chart: Chart, trend: function.Trend) -> str:
    """The first result must not hide a decline since the last one."""
    dated = [f"{each.words.lower()} on {long_date(each.on)}" for each in trend.results]
    if not (trend.since_first and trend.since_last):
        return f"{dated[0]}, not retested"
    overall, lately = trend.since_first.judged, trend.since_last.judged
    if trend.since_last.verdict is function.ChangeVerdict.WORSE and len(dated) > 2:
        results = ", ".join([dated[0], *dated[-2:]])
        return f"{results}: {lately} since the last test ({overall} since the first)"
    if setback := _setback_after(chart, trend):
        return f"{dated[0]}, {dated[-1]}: {overall} then, but not retested since {setback}"
    return f"{dated[0]}, {dated[-1]}: {overall}"


def outcomes(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> list[str]:
    """Returns the goal, each test's first result against its last, falls, classes and adherence."""
    lines = [str(goal(snapshot))]
    for each in findings.trends_done(snapshot.chart, snapshot.settings.us_units):
        lines.append(str(FindingLine(each.label, _course(snapshot.chart, each))))
    lines += (f"{each}." for each in declines(snapshot.chart) if each.test in stances.ORDER)
    if len(lines) == 1:
        lines.append("No physical test was recorded.")
    if counts := snapshot.chart.series("falls_last_year"):
        began, count = next(iter(counts.items()))
        before = f"{count:g} in the year to {long_date(began)}."
        later = falls_since(snapshot, began) if began < snapshot.as_of else ""
        lines.append(f"Falls: {before} {later}".strip())
    else:
        lines.append(str(FindingLine("Falls", findings.falls(snapshot.chart))))
    lines += (f"Class, {each}" for each in classes_attended(snapshot))
    return [*lines, str(adherence(followed))] if followed else lines
