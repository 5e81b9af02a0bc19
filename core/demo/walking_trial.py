"""Describes the demo's study: a tiny trial of walking, with two arms and two windows."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.cohort.windows import Window
from core.demo.lifelogs import Device, Habits

STUDY, WORN_DAYS, FOLLOW_UP_DAY, ENDED_DAYS_AGO = "Fictitious walking trial", 4, 78, 14
WINDOWS = (
    Window("Baseline", 1, WORN_DAYS),
    Window("Week 12", FOLLOW_UP_DAY, FOLLOW_UP_DAY + WORN_DAYS - 1),
)


@dataclass(frozen=True)
class Volunteer:
    """One participant, with their habits in each window that they wore the device."""

    variables: dict[str, str]
    age: int
    habits: list[Habits]


def volunteers() -> Iterator[Volunteer]:
    """Yields the participants. Those in the walking arm walk more later, and the last drops out."""
    for number in range(11):
        walks, minutes = number % 2, 15 + 7 * number % 30
        ago = ENDED_DAYS_AGO + FOLLOW_UP_DAY - 1, ENDED_DAYS_AGO
        habits = [
            Habits(WORN_DAYS, (n, n), device=Device.WATCH, forgets=0, ended_days_ago=ended)
            for n, ended in zip((minutes, minutes + 25 * walks), ago, strict=True)
        ]
        variables = {
            "arm": ("Control", "Walking")[walks],
            "site": ("North", "South")[number % 4 > 1],
        }
        yield Volunteer(variables, 66 + 5 * number % 19, habits[: 1 if number == 10 else 2])
