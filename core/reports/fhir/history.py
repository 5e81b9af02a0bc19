"""Turns conditions, medicines and notes into FHIR resources, in the words that were typed."""

import base64
from collections.abc import Iterator, Sequence

from core.clinical.chart import Chart
from core.clinical.entries import ListEntry, State, names_for, read_entry
from core.clinical.notes import Note, NoteKind, with_versions
from core.reports.fhir.elements import LOCAL, LOINC, Resource, concept, present, term
from core.reports.fhir.observations import Keyed, in_words

# Each is in FHIR 4.0.1's value set of document types. Any other kind is a plain "Note".
_NOTE_CODES = {
    NoteKind.VISIT: "11506-3",
    NoteKind.CALL: "34748-4",
    NoteKind.LETTER: "51852-2",
    NoteKind.DISCHARGE: "18842-5",
}
_PLAIN_NOTE = "34109-9"


def conditions(chart: Chart) -> Iterator[Keyed]:
    """Yields the list of conditions. A query is unconfirmed, and words that were not recognised
    have no status.

    An entry that denies a condition, or gives it to a relative, is sent as a remark. As a Condition
    it would join the problem list of any system that overlooks a status.
    """
    for entry in chart.entries("conditions"):
        key, on, typed = f"condition/{entry.text}", chart.dates["conditions"], _as_typed(entry)
        if typed in (State.NEGATED, State.FAMILY) and not entry.keys:
            title = "Listed with the conditions, but not as a diagnosis"
            yield key, in_words("history_remark", title, on, entry.text)
            continue
        sure = not entry.is_open and "confirmed"
        status = "unconfirmed" if typed is State.QUERY else sure
        condition = {
            "resourceType": "Condition",
            "verificationStatus": status and term("condition-ver-status", status),
            "code": _named(entry),
            "recordedDate": str(on),
        }
        yield key, present(condition)


def medicines(chart: Chart) -> Iterator[Keyed]:
    """Yields the list of medicines. One that may have been stopped is not called active."""
    for entry in chart.entries("medications"):
        statement = {
            "resourceType": "MedicationStatement",
            "status": "unknown" if _as_typed(entry) is State.QUERY else "active",
            "medicationCodeableConcept": _named(entry),
            "dateAsserted": str(chart.dates["medications"]),
        }
        yield f"medicine/{entry.text}", statement


def documents(notes: Sequence[Note]) -> Iterator[Keyed]:
    """Yields the latest version of each note, as plain text."""
    for versions in with_versions(notes):
        note = versions[0]
        attachment = {
            "contentType": "text/plain; charset=utf-8",
            "data": base64.b64encode(note.text.encode()).decode(),
            "title": note.kind.label,
            "creation": str(note.on),
        }
        document = {
            "resourceType": "DocumentReference",
            "status": "current",
            "type": concept(note.kind.label, LOINC, _NOTE_CODES.get(note.kind, _PLAIN_NOTE)),
            "author": [{"display": note.by}],
            "content": [{"attachment": present(attachment)}],
        }
        yield f"note/{versions[-1].number}", document


def _as_typed(entry: ListEntry) -> State:
    """A clinic that classifies "?angina" has said which rules apply, not that it is certain."""
    return read_entry(entry.field, entry.text, {}).state


def _named(entry: ListEntry) -> Resource:
    """Only an entry that is exactly one of StrideRx's names has a code. A standard code that was
    chosen by reading free text could be wrong."""
    codes = [entry.text] if entry.text in names_for(entry.field) else []
    return concept(entry.label, LOCAL, *codes)
