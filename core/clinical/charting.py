"""Makes a patient's chart for a date from their dated answers."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from operator import attrgetter

from core.clinical import stances
from core.clinical.chart import CLEARANCE_TERMS, Chart, Observation
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS, Answer
from core.clinical.home_log import NO_HOME_LOG, HomeLog
from core.clinical.patient import Patient


def chart_on(
    patient: Patient, observations: Sequence[Observation], as_of: date, home: HomeLog = NO_HOME_LOG
) -> Chart:
    """Returns what was known about the patient on a date. `observations` are in the order recorded,
    which settles two answers of the same date."""
    return next(charts_on(patient, observations, [as_of], home))


def charts_on(
    patient: Patient, observations: Sequence[Observation], days: Iterable[date], home: HomeLog
) -> Iterator[Chart]:
    """Yields `chart_on` for each of these days, which must be oldest first, in one pass."""
    in_order, done = sorted(observations, key=attrgetter("measured_on")), 0
    ages = [each for each in in_order if each.field == "age"]
    lists = [each for each in observations if each.field in ENTRY_FIELDS]
    meanings = {
        name: keys for each in observations if each.meanings for name, keys in each.meanings.items()
    }
    so_far: dict[str, dict[date, Answer]] = {}
    withdrawn: set[str] = set()
    for as_of in days:
        known = bisect_right(in_order, as_of, key=attrgetter("measured_on"))
        _enter(in_order[done:known], so_far, withdrawn)
        history, left_out = {field: dated.copy() for field, dated in so_far.items()}, {*withdrawn}
        if "age" not in history:  # a stated age also gives the age on an earlier date
            _enter(ages[:1], history, left_out)
        done = known
        dates = {
            field: next(reversed(dated))
            for field, dated in history.items()
            if dated and field not in left_out
        }
        answers = {field: history[field][day] for field, day in dates.items()}
        for stance in set(stances.outdated(answers, dates)):
            del answers[stance], dates[stance]
        last_typed = {each.field: each.answer for each in lists if each.measured_on <= as_of}
        overridden = frozenset(
            item
            for field, typed in last_typed.items()
            if isinstance(typed, frozenset) and isinstance(now := answers.get(field), frozenset)
            for item in typed - now
        )
        wrong = _misdated(observations, as_of, answers, dates) if as_of >= patient.today() else ()
        then = home and home.until(as_of)
        yield Chart(patient, as_of, answers, dates, history, overridden, meanings, wrong, then)


def _enter(
    observations: Iterable[Observation], history: dict[str, dict[date, Answer]], withdrawn: set[str]
) -> None:
    """Adds answers, oldest first, to the history of those before them."""
    for seen in observations:
        field, answer, day = seen.field, seen.answer, seen.measured_on
        if dated := history.setdefault(field, {}):
            changed = next(reversed(dated.values())) != answer
            if changed and field == "clearance_date":
                withdrawn.update(CLEARANCE_TERMS)
            # Leave to bear weight was for the last fracture. A ban stays until it is lifted.
            if changed and field == "fracture_date" and _may_bear_weight(history):
                withdrawn.add("full_weight_bearing")
            dated.pop(day, None)
        withdrawn.discard(field)
        if answer is not None:
            dated[day] = answer
        elif not FIELDS[field].each_visit:  # a cleared measurement uncovers the one before
            withdrawn.add(field)


def _misdated(
    observations: Sequence[Observation],
    as_of: date,
    answers: Mapping[str, Answer],
    dates: Mapping[str, date],
) -> tuple[Observation, ...]:
    last_saved = {each.field: each for each in observations}.values()
    hidden = [
        each
        for each in last_saved
        if each.clock_went_back
        and each.measured_on < dates.get(each.field, date.min)
        and each.answer != answers[each.field]
    ]
    return (*(each for each in observations if each.measured_on > as_of), *hidden)


def _may_bear_weight(history: Mapping[str, Mapping[date, Answer]]) -> bool:
    return [*history.get("full_weight_bearing", {}).values()][-1:] == [True]


def observations_of(
    answers: Mapping[str, Answer | None], measured_on: date, undated: bool = False
) -> list[Observation]:
    """Returns one visit's answers as observations, with a clearance before its terms."""
    given = (field for field in FIELDS if field in answers)
    return [Observation(field, answers[field], measured_on, undated=undated) for field in given]
