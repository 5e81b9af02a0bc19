"""A participant's visits, and which of them are their baseline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.cohort.variables import Entry
from core.cohort.windows import Span, start_of

# A first assessment may take two appointments. The fortnight is a convention.
FIRST_VISIT = timedelta(14)
DEFINITION = (
    f"Baseline is the first visit, with answers first given up to {FIRST_VISIT.days} days after "
    "it. With windows, it is the first answer in the baseline window, or else the last before it, "
    "or else the first from a later visit that belongs to that window. Undated rows fill what is "
    "still blank. Age is at baseline."
)
NEAR_A_WINDOW = (
    "A visit belonged to one window only: the first that held it, or else the nearest within "
    f"{FIRST_VISIT.days} days."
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


def visits_by_window(visits: Collection[date | None], spans: Sequence[Span]) -> list[list[date]]:
    """Returns each window's visits, with those inside it first and then the nearest. A device is
    usually handed back at a visit, so one just outside a window belongs to it."""
    found: list[list[tuple[timedelta, date]]] = [[] for _ in spans]
    for day in filter(None, visits):
        gaps = [
            (max(each.start - day, day - each.end, timedelta()), at)
            for at, each in enumerate(spans)
            if each.start and each.end
        ]
        if gaps and (nearest := min(gaps))[0] <= FIRST_VISIT:
            found[nearest[1]].append((nearest[0], day))
    return [[day for _, day in sorted(each)] for each in found]


def baseline_visits(visits: Collection[date | None], spans: Sequence[Span]) -> list[date | None]:
    """Returns the visits that give baseline values. The first that has a value gives it."""
    own, *later = visits_by_window(visits, spans) or [[]]
    dated = sorted({*filter(None, visits)}.difference(*later))
    early = [day for day in dated if day - dated[0] <= FIRST_VISIT]
    if spans and (start := spans[0].start):
        before = [day for day in reversed(dated) if day < start]
        early = [*dict.fromkeys([*filter(spans[0].holds, own), *before, *own])]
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
