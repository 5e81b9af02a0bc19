"""Describes what a table will record of a patient whom it adds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from core.clinical.chart import Chart
from core.clinical.entries import ENTRY_FIELDS, ListEntry, Meanings, names_for
from core.clinical.fields import FIELDS
from core.clinical.patient import Patient
from core.clinical.patient_update import PatientUpdate
from core.clinical.screening import screen
from core.formatting import counted, long_date
from core.settings import Settings


@dataclass(frozen=True)
class NewRecord:
    """Nothing is worked out until it is asked for, since a table may add thousands."""

    update: PatientUpdate
    meanings: Meanings  # the clinic's own
    settings: Settings

    @property
    def patient(self) -> Patient:
        return self.update.after

    @cached_property
    def _chart(self) -> Chart:
        chart = self.update.chart(self.patient.today())
        return replace(chart, meanings={**chart.meanings, **self.meanings})

    @cached_property
    def decision(self) -> str:
        """The screening's decision, once the table is saved."""
        screening = screen(self._chart, self.settings.limits)
        return screening.urgent_need or screening.decision.label

    @cached_property
    def lines(self) -> list[str]:
        """The patient's details, conditions, medicines and other latest answers."""
        chart, us_units = self._chart, self.settings.us_units
        lists = [
            f"{FIELDS[name].label}: {'; '.join(map(_as_read, chart.entries(name))) or 'none'}"
            for name in ENTRY_FIELDS
            if name in chart.answers
        ]
        others = " · ".join(
            f"{spec.label}: {spec.describe(chart.answers[name], us_units)}"
            for name, spec in FIELDS.items()
            if name in chart.answers and name not in ENTRY_FIELDS
        )
        return list(filter(None, [", ".join(self._details()), *lists, others]))

    def _details(self) -> Iterator[str]:
        patient = self.patient
        if patient.sex:
            yield patient.sex
        if patient.birth_date:
            yield f"born {long_date(patient.birth_date)}"
        if patient.study:
            yield f"in {patient.study}"
        if patient.archived:
            yield "archived"
        if days := {each.measured_on for each in self.update.new}:
            visits = f"{counted(len(days), 'visit')}, the latest" if len(days) > 1 else "answers"
            yield f"{visits} dated {long_date(max(days))}"


def _as_read(entry: ListEntry) -> str:
    """Returns an entry as it was typed, with what it is read as, or why it is open."""
    names = names_for(entry.field)
    meant = ", ".join(sorted(names[key] for key in entry.mentions if names[key] != entry.label))
    if entry.is_open:
        return f"⚠ {entry.label} [{entry.state}]"
    return f"{entry.label} [{meant}]" if meant else entry.label
