"""Who came to a class, and which of those days count toward a plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import IntEnum


class RegisterMark(IntEnum):
    """A line of the register. The store keeps these numbers."""

    ABSENT = 0
    PRESENT = 1
    NOT_COUNTED = 2  # they came on a day when they must not exercise


@dataclass(frozen=True)
class Attendance:
    class_name: str
    on: date
    mark: RegisterMark


def class_days(attendance: Iterable[Attendance]) -> frozenset[date]:
    """Returns the days on which a patient exercised in a class. Two classes make one day."""
    return frozenset(each.on for each in attendance if each.mark is RegisterMark.PRESENT)
