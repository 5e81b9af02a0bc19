"""What the Today page lists: calls, reviews, unfinished work and recent patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from core.clinical.notes import Note
from core.cohort.member import Member
from core.cohort.worklist import WEEK, Item, ItemKind, Urgency, review_item


@dataclass(frozen=True)
class HandledMark:
    """That an item was handled, how urgent it then was, and the note of what was done."""

    urgency: Urgency
    note: Note


@dataclass(frozen=True)
class Entry:
    """A patient with some of their items, the most urgent first."""

    member: Member
    items: tuple[Item, ...]

    @property
    def lines(self) -> list[tuple[Item, list[str]]]:
        """Each item, with those of its details that an earlier item has not given."""
        return [
            (
                item,
                [d for d in item.details if all(d not in e.details for e in self.items[:at])],
            )
            for at, item in enumerate(self.items)
        ]


@dataclass(frozen=True)
class Agenda:
    patients: int
    calls: list[Entry] = field(default_factory=list)  # the most urgent first
    reviews: list[Entry] = field(default_factory=list)  # within a week, the earliest first
    overdue: list[Entry] = field(default_factory=list)  # the longest overdue first
    handled: list[tuple[Note, Entry]] = field(default_factory=list)  # the latest first
    visits: list[tuple[date, Member]] = field(default_factory=list)  # unfinished
    drafts: list[tuple[date, Member]] = field(default_factory=list)  # unsigned
    letters: list[tuple[date, Member]] = field(default_factory=list)  # clearance not asked for
    recent: list[Member] = field(default_factory=list)


def agenda_of(members: Sequence[Member], marks: Mapping[tuple[str, str], HandledMark]) -> Agenda:
    """Sorts patients' items into calls, reviews and those that have been handled.

    `marks` are by patient ID and item key. A mark no longer covers an item that has become more
    urgent.
    """
    found = Agenda(len(members))
    for member in members:
        calls: list[Item] = []
        handled: dict[Note, list[Item]] = {}
        for item in _items(member):
            mark = marks.get((member.patient_id, item.key))
            if mark and mark.urgency <= item.urgency:
                handled.setdefault(mark.note, []).append(item)
            elif item.kind is ItemKind.REVIEW:
                reviews = found.reviews if item.urgency is Urgency.SOON else found.overdue
                reviews.append(Entry(member, (item,)))
            else:
                calls.append(item)
        if calls:
            found.calls.append(Entry(member, tuple(calls)))
        found.handled.extend((note, Entry(member, (*items,))) for note, items in handled.items())
    found.calls.sort(key=_priority)
    for reviews in (found.reviews, found.overdue):
        reviews.sort(key=lambda each: str(each.member.review_on))
    found.handled.sort(key=lambda each: -each[0].number)
    return found


def _items(member: Member) -> list[Item]:
    today = date.fromisoformat(member.as_of)
    due = date.fromisoformat(member.review_on) if member.review_on else None
    if due and 0 <= (due - today).days <= WEEK:
        return [*member.attention, review_item(due, today)]
    return member.attention


def _priority(entry: Entry) -> tuple[Urgency, bool, str]:
    """Among the most urgent, someone who may be ill comes before a plan or a clock."""
    of_illness = ItemKind.SAME_DAY, ItemKind.DIARY, ItemKind.SETBACK, ItemKind.HOME_READING
    may_be_ill = any(each.kind in of_illness for each in entry.items)
    return entry.items[0].urgency, not may_be_ill, entry.member.name.casefold()
