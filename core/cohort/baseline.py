"""A participant's visits, and which of them are their baseline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from core.clinical.chart import Chart, Observation, chart_on
from core.clinical.patient import Patient
from core.cohort.variables import Entry
from core.cohort.windows import Span, start_of

# A first assessment may take two appointments. The fortnight is a convention.
FIRST_VISIT = timedelta(14)
DEFINITION = (
    f"Baseline is the first visit, with answers first given up to {FIRST_VISIT.days} days after "
    "it. With windows, it is the first answer in the baseline window, or else the last before it. "
    "Someone with no visit by that window's end takes their first visit if it is within "
    f"{FIRST_VISIT.days} days of the end and before the next window. Undated rows fill what is "
    "still blank. Age is at baseline."
)


def answers_by_visit(
    observations: Sequence[Observation],
) -> dict[date | None, dict[str, Observation]]:
    """Returns each visit's final answers. An undated answer is under None, unless an earlier
    undated table gave one: it is then of the day on which it was imported."""
    visits: dict[date | None, dict[str, Observation]] = {}
    undated: dict[str, date] = {}
    for each in observations:
        first = each.undated and undated.setdefault(each.field, each.measured_on)
        day = None if first == each.measured_on else each.measured_on
        visits.setdefault(day, {})[each.field] = each
    given = {
        day: {name: each for name, each in answers.items() if each.answer is not None}
        for day, answers in visits.items()
    }
    return {day: answers for day, answers in given.items() if answers}


def baseline_visits(visits: Collection[date | None], spans: Sequence[Span]) -> list[date | None]:
    """Returns the visits that give baseline values. The first that has a value gives it."""
    dated = sorted(day for day in visits if day)
    early = [day for day in dated if day - dated[0] <= FIRST_VISIT]
    if spans and (end := spans[0].end):
        by_end = [day for day in dated if day <= end]
        within = [day for day in by_end if spans[0].holds(day)]
        after = min((s.start for s in spans[1:] if s.start and s.start > end), default=date.max)
        soon = [day for day in early if day - end <= FIRST_VISIT and day < after]
        early = within + [day for day in reversed(by_end) if day not in within] or soon
    return [*early, *([None] if None in visits else [])]


def baseline_chart(
    patient: Patient,
    observations: Sequence[Observation],
    entries: Sequence[Entry],
    spans: Sequence[Span],
    first_data: date | None,
) -> Chart:
    """Returns what was known of a participant at baseline. Its date is that of their baseline
    visit or, without one, of their start."""
    visits = answers_by_visit(observations)
    order = baseline_visits({*visits, *(each.measured_on for each in entries)}, spans)
    starts = *order[:1], spans[0].start if spans else None, start_of(entries, first_data)[0]
    on = next(filter(None, starts), None) or patient.today()
    chosen = {name: each for day in reversed(order) for name, each in visits.get(day, {}).items()}
    answers = [replace(each, measured_on=on) for name, each in chosen.items() if name != "age"]
    return chart_on(patient, [*answers, *_age(chosen.get("age"), observations, on)], on)


def _age(
    stated: Observation | None, observations: Iterable[Observation], on: date
) -> list[Observation]:
    """Unlike other answers, an age that was stated at another visit gives the age at baseline."""
    if stated is None:
        return [each for each in observations if each.field == "age"]
    near = stated.undated or abs(stated.measured_on - on) <= FIRST_VISIT or stated.measured_on > on
    return [replace(stated, measured_on=on) if near else stated]
