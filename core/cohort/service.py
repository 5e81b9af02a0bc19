"""Works out a service's own results over a period: who was seen, who finished, and who gained."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from core.clinical import mobility
from core.clinical.chart import Chart
from core.clinical.decline import is_worse, results
from core.cohort.fall_rates import FallRates, fall_rates, own_falls
from core.cohort.programmes import COMPLETIONS, GRACE, Ending, Episode

# The answers from which the results are worked out. A condition can change what is meaningful.
FIELDS_READ = (
    *("walk_4m_s", "up_and_go_s", "chair_stands", "five_rises_s", "grip_kg", "walk_6min_m"),
    *mobility.STANCES,
    *("age", "conditions", "falls_last_year", "fall_log", "died_on"),
)


@dataclass(frozen=True)
class ServiceRecord:
    chart: Chart  # as of the period's last day
    seen: bool  # in the period
    programmes: Sequence[Episode]


class Outcome(Enum):
    IMPROVED = auto()
    UNCHANGED = auto()
    WORSENED = auto()
    NOT_RETESTED = auto()
    TOO_YOUNG = auto()  # for the meaningful changes, which come from studies of older adults


JUDGED = (Outcome.IMPROVED, Outcome.UNCHANGED, Outcome.WORSENED)


@dataclass(frozen=True)
class ServiceResults:
    first: date
    last: date
    seen: int
    started: int
    carried_over: int  # programmes that began before the period
    endings: Counter[Ending]
    tests: Mapping[str, Counter[Outcome]]
    falls: FallRates

    @property
    def ended(self) -> int:
        return self.endings.total()

    @property
    def completed(self) -> int:
        return sum(self.endings[each] for each in COMPLETIONS)

    @property
    def under_way(self) -> int:
        return self.started + self.carried_over - self.ended


def service_results(
    records: Iterable[ServiceRecord], tests: Sequence[str], first: date, last: date
) -> ServiceResults:
    """Returns the results of a period, whose first and last days both count."""
    seen, running, falls = 0, [], []
    outcomes = {test: Counter[Outcome]() for test in tests}
    for record in records:
        own = [each for each in record.programmes if each.runs_in(first, last)]
        seen += record.seen
        running += own
        since = min(first, own[0].start - GRACE) if own else first
        for test in tests:
            if found := outcome(record.chart, test, since, first):
                outcomes[test][found] += 1
        if own:
            falls.append(own_falls(record.chart, own[0].start, own[0].end))
    started = sum(each.start >= first for each in running)
    endings = Counter(each.ending for each in running if each.end <= last)
    carried_over = len(running) - started
    return ServiceResults(
        first, last, seen, started, carried_over, endings, outcomes, fall_rates(falls)
    )


def outcome(chart: Chart, test: str, since: date, first: date) -> Outcome | None:
    """Sets a patient's last result against their first since a date.

    Returns None unless they did the test on or after `first`, the period's first day.
    """
    values = {day: value for day, value in results(chart, test).items() if day >= since}
    if not values or max(values) < first:
        return None
    if len(values) == 1:
        return Outcome.NOT_RETESTED
    if (chart.age or 0) < mobility.OLDER_ADULT:
        return Outcome.TOO_YOUNG
    before, after = values[min(values)], values[max(values)]
    if is_worse(chart, test, before, after):
        return Outcome.WORSENED
    return Outcome.IMPROVED if is_worse(chart, test, after, before) else Outcome.UNCHANGED
