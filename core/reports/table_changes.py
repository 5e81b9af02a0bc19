"""Describes what importing a table of patients changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from core.clinical.chart import Chart
from core.clinical.charting import chart_on
from core.clinical.fields import FIELDS, Answer
from core.clinical.patient import Patient
from core.clinical.patient_update import PatientUpdate
from core.clinical.screening import screen
from core.clinical.worse_answer import FINDING_LISTS, worse
from core.formatting import long_date
from core.reports.new_record import NewRecord
from core.settings import Settings

DETAILS = {"name": "Name", "birth_date": "Date of birth", "sex": "Sex", "timezone": "Time zone"}


_LABELS = DETAILS | {"archived": "Archived", "study": "Study"}


@dataclass(frozen=True)
class Difference:
    """One way in which a table differs from a patient's record."""

    patient: Patient
    what: str
    was: str
    becomes: str
    note: str = ""
    notable: bool = False  # a finding goes, the person or the decision changes, or ours stands

    def __str__(self) -> str:
        change = f"{self.was or 'blank'} becomes {self.becomes}."
        change = f"stays {self.was or 'blank'}." if self.was == self.becomes else change
        return f"{self.patient.patient_id}, {self.what.lower()}: {change} {self.note}".strip()


@dataclass(frozen=True)
class TableChanges:
    added: list[Patient]
    known: int
    changed: int  # of those who are known
    differences: list[Difference]  # for those who are known, notable ones first
    unread_columns: list[str]
    left_out: list[str]  # a message for each sheet that was not read
    undated: bool  # some answers get today's date for want of their own
    number: int | None = None  # of the import, once it has saved anything
    variable_notes: Sequence[str] = ()  # on the columns that a study's participants keep
    unanswered: Sequence[str] = ()  # on cells that settle no exact answer
    new_records: Sequence[NewRecord] = ()  # of those who are added, in a preview

    def __str__(self) -> str:
        unread = ", ".join(self.unread_columns)
        counts = f"Patients added: {len(self.added):,}. Already known: {self.known:,}."
        counts = f"{counts} Columns not used: {unread}." if unread else counts
        return " ".join([counts, *self.unanswered, *self.variable_notes])


def _words(name: str, value: Any, us_units: bool) -> str:
    """Formats an answer or a detail as the user reads it."""
    if value is None:
        return ""
    if name in FIELDS:
        return FIELDS[name].describe(value, us_units)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return long_date(value) if isinstance(value, date) else str(value)


def _removed(name: str, was: Answer | None, now: Answer | None) -> frozenset[str]:
    if name in FINDING_LISTS and isinstance(was, frozenset) and isinstance(now, frozenset):
        return was - now
    return frozenset()


def differences_of(update: PatientUpdate, after: Chart, settings: Settings) -> Iterator[Difference]:
    """Yields each way that a table differs from a stored patient, whose chart becomes `after`."""
    limits, us_units = settings.limits, settings.us_units
    old, patient = update.before, update.after
    assert old is not None

    words = partial(_words, us_units=us_units)
    for name, label in DETAILS.items():
        if (was := getattr(old, name)) != (now := getattr(patient, name)):
            yield Difference(old, label, words(name, was), words(name, now), notable=bool(was))
    before = chart_on(old, update.stored, patient.today())
    for each in update.new:
        was, label = before.answers.get(each.field), FIELDS[each.field].label
        given = words(each.field, each.answer)
        if after.dates.get(each.field) != each.measured_on:
            note = f"Saved under an earlier date, {long_date(each.measured_on)}: {given}."
            latest = after.answers.get(each.field)
            hidden = (
                latest is not None
                and each.answer is not None
                and worse(each.field, latest, each.answer) not in (None, latest)
            )
            now = words(each.field, latest)
            yield Difference(old, label, now, now, note, hidden)
        else:
            gone = _removed(each.field, was, each.answer)
            note = f"Removes {words(each.field, gone)}." if gone else ""
            note = note or f"Dated {long_date(each.measured_on)}."
            yield Difference(old, label, words(each.field, was), given, note, bool(gone))
    for name, theirs in update.passed_over.items():
        ours = words(name, after.answers.get(name) if name in FIELDS else getattr(patient, name))
        if not (name in FINDING_LISTS and any(each.field == name for each in update.new)):
            note = f"The table has {words(name, theirs)}, which may be out of date."
            label = FIELDS[name].label if name in FIELDS else _LABELS[name]
            yield Difference(old, label, ours, ours, note, notable=True)
    decided, decides = (screen(chart, limits).decision for chart in (before, after))
    if decided is not decides:
        yield Difference(old, "Screening", decided.label, decides.label, notable=True)
