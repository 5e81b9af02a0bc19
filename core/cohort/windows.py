"""Measurement windows: the periods in which a study's participants are compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

from core.cohort.variables import Entry, current
from core.errors import UserError
from core.ids import id_key

LONGEST_NAME, MOST_WINDOWS, MOST_DAYS = 40, 100, 9999
EARLIEST, LATEST = date(1970, 1, 1), date(2199, 12, 31)
FIRST_DATA = "first day of data"
# The first of these variables that a participant has is their day 1.
START_NAMES = tuple(
    form.format(word)
    for word in (
        *("start", "studystart", "randomisation", "randomization", "randomised", "randomized"),
        *("rand", "baseline", "enrolment", "enrollment", "enrolled"),
    )
    for form in ("{}date", "dateof{}", "date{}", "{}on", "{}")
)


@dataclass(frozen=True)
class Window:
    """Both ends are included. They are dates, or days of which the person's own start is day 1."""

    name: str
    start: date | int
    end: date | int
    patient_id: str | None = None  # whose it is, in place of everyone's window of that name

    def flat(self) -> dict[str, Any]:
        """Returns the window as it is stored and exported."""
        start, end = (str(e) if isinstance(e, date) else e for e in (self.start, self.end))
        return {"window": self.name, "start": start, "end": end, "patient_id": self.patient_id}


class Span(NamedTuple):
    """A window on one person's calendar. Its dates are unknown if they have no start."""

    window: str
    start: date | None = None
    end: date | None = None
    counted_from: str | None = None  # a variable's name or FIRST_DATA, if it is in days

    def holds(self, day: date | None) -> bool:
        """Returns whether a day lies in the window."""
        return bool(day and self.start and self.end and self.start <= day <= self.end)


class Schedule:
    """A study's windows, arranged to find each person's quickly."""

    def __init__(self, windows: Sequence[Window] = ()) -> None:
        self.windows = tuple(windows)
        self.names = list(dict.fromkeys(each.name for each in windows))
        self._found = {(each.name, id_key(each.patient_id or "")): each for each in windows}

    def of(self, patient_id: str) -> list[Window | None]:
        """Returns the person's own window of each name, or else everyone's, or else None."""
        key = id_key(patient_id)
        return [self._found.get((n, key)) or self._found.get((n, "")) for n in self.names]

    def spans(self, patient_id: str, entries: Iterable[Entry], first: date | None) -> list[Span]:
        """Returns a person's windows in the study's order. `first` is their first day of data."""
        day_one, source = start_of(entries, first)
        spans = []
        for name, window in zip(self.names, self.of(patient_id), strict=True):
            ends = (window.start, window.end) if window else ()
            if dates := [each for each in ends if isinstance(each, date)]:
                spans.append(Span(name, dates[0], dates[1]))
            elif ends and day_one:
                start, end = (day_one + timedelta(n - 1) for n in ends if isinstance(n, int))
                spans.append(Span(name, start, end, source))
            else:
                spans.append(Span(name))
        return spans


def start_of(entries: Iterable[Entry], first: date | None) -> tuple[date | None, str]:
    """Returns a person's day 1, and the name of the variable that gave it, or FIRST_DATA."""
    given = [
        (START_NAMES.index(key), each.value, each.name)
        for each in current(entries)
        if isinstance(each.value, date) and (key := start_key(each.name))
    ]
    return min(given)[1:] if given else (first, FIRST_DATA)


def start_key(name: str) -> str | None:
    """Returns the one of START_NAMES that a variable's name spells, if any."""
    key = name.removeprefix("own_").replace("_", "")
    return key if key in START_NAMES else None


def check_windows(windows: Sequence[Window], places: Sequence[str] = ()) -> None:
    """Refuses windows that cannot be used. `places` has each one's file and line, if known."""
    seen = set()
    for at, each in enumerate(windows):
        key = each.name.casefold(), id_key(each.patient_id or "")
        fault = "The window is given twice. Remove one." if key in seen else _fault(each)
        if fault:
            raise UserError(f"{places[at] if places else each.name or 'Windows'}: {fault}")
        seen.add(key)
    if len({name for name, _ in seen}) > MOST_WINDOWS:
        raise UserError(f"A study has up to {MOST_WINDOWS} windows. Give people's the same names.")


def _fault(window: Window) -> str:
    start, end = window.start, window.end
    if not 0 < len(window.name.strip()) <= LONGEST_NAME:
        return f"Give the window a name of up to {LONGEST_NAME} characters."
    if isinstance(start, date) and isinstance(end, date):
        if not all(EARLIEST <= each <= LATEST for each in (start, end)):
            return (
                f"The window runs from {start} to {end}. Check the years, and write them in full."
            )
        backwards = end < start
    elif isinstance(start, int) and isinstance(end, int):
        if max(abs(start), abs(end)) > MOST_DAYS:
            return f"A window's days go up to {MOST_DAYS:,}."
        backwards = end < start
    else:
        return "The start and the end must both be dates, or both be numbers of days."
    return f"The window ends ({end}) before it starts ({start})." if backwards else ""
