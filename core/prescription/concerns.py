"""What has gone wrong since a plan was signed. Each concern stops progress and needs a call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from core.clinical.chart import Chart
from core.clinical.condition_rules import applied_rules
from core.clinical.decline import declines
from core.clinical.diary_alerts import Alert
from core.clinical.medicines import Effect
from core.clinical.weight_gain import OLD_HOME_DAYS
from core.formatting import counted, long_date
from core.lifelog.diary import AlertStatus, DiaryEntry
from core.prescription.adherence import PlanAdvice, WeekReport, advise, latest_weeks
from core.prescription.diary_credit import alerts_of, alerts_with

# The pain rule, out of 10: progress up to the first, and ease above the second.
PAIN_TO_PROGRESS, PAIN_TO_HOLD = 2, 5
OLDEST_ALERT_DAYS = 365
LONGEST_QUOTE = 300
EMERGENCY = "On a blood thinner, that needs emergency care now, unless a doctor has assessed it."


@dataclass(frozen=True)
class Concern:
    text: str
    advice: PlanAdvice = PlanAdvice.REASSESS
    urgent: bool = False
    one_exercise: bool = False  # it holds the aerobic dose, but no other exercise
    in_diary: bool = False
    home_weight: bool = False
    quote: str = ""  # what the patient wrote
    # What it rests on. It changes when something new happens, and never with the wording.
    facts: tuple[object, ...] = field(kw_only=True)

    @property
    def in_full(self) -> str:
        """The text and the patient's own words, for a reader who cannot open the diary."""
        if not self.quote:
            return self.text
        words = " ".join(self.quote.split())
        cut = f"{words[:LONGEST_QUOTE]}…" if len(words) > LONGEST_QUOTE else words
        return f"{self.text} They wrote: “{cut}”"

    @property
    def needs_a_call(self) -> bool:
        """Pain within the rule holds the dose, and no more."""
        return self.advice is not PlanAdvice.HOLD or self.one_exercise


def concerns(
    chart: Chart,
    since: date,
    at_signing: Chart | None,
    reports: Sequence[WeekReport],
    entries: Sequence[DiaryEntry],
) -> list[Concern]:
    """Returns what has gone wrong, the gravest first. `since` is the day of signing or, without a
    plan, a recent one."""
    lately = latest_weeks(reports, chart.as_of)
    return [
        *_diary(chart, since, entries),
        *new_falls(chart, since, at_signing),
        *_weight_gain(chart, since, list(chart.series("weight_kg").items())),
        *_weight_gain(chart, since, _home_weights(chart, since), at_home=True),
        *(
            Concern(f"{each}.", facts=(each.test, each.on, each.after))
            for each in declines(chart, since, at_signing)
        ),
        *_pain(chart, since, lately),
        *_above_the_ceiling(lately),
        *_far_beyond_the_plan(lately),
    ]


def proposal(
    reports: Sequence[WeekReport], today: date, found: Sequence[Concern]
) -> tuple[PlanAdvice, str]:
    """Returns what to do next, and why. The weeks decide only if nothing else is wrong."""
    usual = advise(reports, today)
    for advice in (PlanAdvice.REASSESS, PlanAdvice.EASE, PlanAdvice.HOLD):
        if any(each.advice is advice for each in found):
            return advice, " ".join(each.text for each in found)
        if usual[0] is advice:
            break
    return usual


def open_alerts(entries: Sequence[DiaryEntry], today: date) -> list[DiaryEntry]:
    """Returns entries of the past year that tell of a fall or symptom, and that no one has followed
    up."""
    return [
        entry
        for entry in entries
        if 0 <= (today - entry.on).days <= OLDEST_ALERT_DAYS
        and alerts_with(entry, AlertStatus.OPEN)
    ]


def needs_emergency_care(chart: Chart, alerts: Sequence[Alert]) -> bool:
    """Returns whether the alerts have a knock on the head, in someone who takes a blood thinner."""
    return Alert.HEAD_KNOCK in alerts and chart.takes(Effect.BLEEDING)


def fragile_bones(chart: Chart) -> str:
    """Returns the name of a condition to which the pain rule does not apply, if there is one."""
    found = (each.condition for each in applied_rules(chart) if each.rule.outside_pain_rule)
    return next((each.name.lower() for each in found), "")


def _diary(chart: Chart, since: date, entries: Sequence[DiaryEntry]) -> Iterator[Concern]:
    waiting = open_alerts(entries, chart.as_of)
    for entry in reversed(entries):
        is_open = entry in waiting
        if is_open or (since < entry.on <= chart.as_of and alerts_of(entry)):
            unanswered = alerts_with(entry, AlertStatus.OPEN) if is_open else ()
            named = ", ".join(unanswered or alerts_of(entry))
            told = f"The diary of {long_date(entry.on)} tells of: {named}."
            if needs_emergency_care(chart, unanswered):
                told += f" {EMERGENCY}"
            if not is_open:
                told += " It was followed up."
            elif answered := alerts_with(entry, AlertStatus.FOLLOWED_UP):
                told += f" Already followed up: {', '.join(answered)}."
            facts = *entry.identity, needs_emergency_care(chart, alerts_of(entry))
            yield Concern(told, urgent=is_open, in_diary=True, quote=entry.text, facts=facts)


def new_falls(chart: Chart, since: date, at_signing: Chart | None) -> Iterator[Concern]:
    """Yields a concern if the patient has fallen since a date, on which the chart was as given."""
    counts = pairwise(chart.series("falls_last_year").items())
    risen = sum(max(new - old, 0) for (_, old), (on, new) in counts if on > since)
    logged = [fall for fall in chart.logged_falls if fall.on > since]
    known = at_signing.falls if at_signing else None
    new = int(max(risen, len(logged), 0 if known is None else (chart.falls or 0) - known))
    if new:
        when = f", the last on {long_date(logged[-1].on)}" if logged else ""
        facts = "falls", chart.series("falls_last_year"), sorted(chart.items("fall_log"))
        yield Concern(f"{counted(new, 'new fall')} since {long_date(since)}{when}.", facts=facts)


def _home_weights(chart: Chart, since: date) -> list[tuple[date, float]]:
    """A weight from long before says nothing of a gain since, and an old log raises nothing."""
    weights = [e for e in chart.home.daily_weights.items() if (since - e[0]).days <= OLD_HOME_DAYS]
    return weights if weights and (chart.as_of - weights[-1][0]).days <= OLD_HOME_DAYS else []


def _weight_gain(
    chart: Chart, since: date, weights: Sequence[tuple[date, float]], at_home: bool = False
) -> Iterator[Concern]:
    what = "weight at home" if at_home else "weight"
    earlier = [each for each in weights if each[0] <= since][-1:] or weights[:1]
    for condition in chart.records:
        if condition.weight_gain_kg and weights and weights[-1][0] > since:
            gain = round(weights[-1][1] - earlier[0][1], 2)
            if gain >= condition.weight_gain_kg:
                yield Concern(
                    f"With {condition.name.lower()}, {what} has risen by {gain:.1f} kg since "
                    f"{long_date(earlier[0][0])}.",
                    urgent=True,
                    home_weight=at_home,
                    facts=("home" if at_home else "weight", condition.key, *weights[-1]),
                )


def _pain(chart: Chart, since: date, lately: Sequence[WeekReport]) -> Iterator[Concern]:
    new = {name for name, day in chart.dates.items() if day > since}
    scores = [report.ticks.pain or 0 for report in lately if report.ticks]
    worst = int(max([0, *scores, (chart.number("pain_score") or 0) if "pain_score" in new else 0]))
    lasting = "pain_lasting" in new and chart.says("pain_lasting")
    if not (worst or lasting):
        return
    said = f"Pain reached {worst} of 10" if worst else "There was pain"
    said += ", and pain or swelling lasted to the next day" if lasting else ""
    weeks = [each.starts for each in lately if each.ticks and each.ticks.pain]
    facts = "pain", worst, lasting, chart.dates.get("pain_score"), max(weeks, default=None)
    if bones := fragile_bones(chart):
        yield Concern(f"{said}. With {bones}, any pain needs review.", facts=facts)
    elif lasting or worst > PAIN_TO_HOLD:
        yield Concern(f"{said}: drop a step.", PlanAdvice.EASE, facts=facts)
    elif worst > PAIN_TO_PROGRESS:
        yield Concern(f"{said}: stay at this dose.", PlanAdvice.HOLD, facts=facts)


def _above_the_ceiling(lately: Sequence[WeekReport]) -> Iterator[Concern]:
    if excesses := [each for report in lately for each in report.excesses]:
        last = max(excesses, key=lambda each: each.on)
        yield Concern(
            f"Exercise went above the ceiling on {long_date(last.on)}: {last.words}. Go over "
            "the limits, and how hard it should feel.",
            PlanAdvice.EASE,
            facts=("ceiling", last.on),
        )


def _far_beyond_the_plan(lately: Sequence[WeekReport]) -> Iterator[Concern]:
    if last := next((each for each in reversed(lately) if each.overdone_in_diary), None):
        planned = last.week.days * last.week.minutes
        yield Concern(
            f"Exercise went far beyond the plan in the week from {long_date(last.starts)}: the "
            f"diary has {last.overdone_in_diary} minutes, and the plan has {planned or 'none'}. Go "
            "over how much to do.",
            PlanAdvice.EASE,
            facts=("overdone", last.starts),
        )
