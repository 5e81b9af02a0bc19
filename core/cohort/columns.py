"""The cohort table's columns and filters."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from core.cohort.member import Member
from core.cohort.status import PatientStatus
from core.formatting import long_date
from core.models.risk.model import HIGH_FROM, RiskClass, percent


@dataclass(frozen=True)
class MemberColumn:
    title: str
    value: Callable[[Member], Any]  # what it sorts by. None is unknown, and always comes last
    words: Callable[[Any], str] = str

    def text(self, member: Member) -> str:
        """Returns a member's cell, or a dash if the value is unknown."""
        return "—" if (value := self.value(member)) is None else self.words(value)


def _measure(title: str, name: str, scale: int = 1) -> MemberColumn:
    return MemberColumn(title, lambda each: each.measures.get(name), lambda n: f"{scale * n:,.0f}")


def _active(member: Member) -> tuple[float, bool] | None:
    """The daily minutes, and whether they are a floor, as when none can be told to be vigorous."""
    if (minutes := member.measures.get("active_minutes")) is not None:
        return minutes, False
    return None if member.mvpa_minutes is None else (member.mvpa_minutes, True)


def _day(text: str) -> str:
    return long_date(date.fromisoformat(text))


def _risk(probability: float, at_least: bool) -> str:
    words = f"{percent(probability)}, {RiskClass.of(probability)} risk"
    return f"At least {words}" if at_least else words


_ID, _NAME = (
    MemberColumn("ID", lambda m: m.patient_id),
    MemberColumn("Name", lambda m: m.name or None),
)
_FIGURES = (
    _measure("Age", "age"),
    MemberColumn(
        "Valid\ndays",
        lambda m: (m.valid_days, m.period_days or m.days) if m.days else None,
        "{0[0]} of {0[1]}".format,
    ),
    MemberColumn("Last data", lambda each: each.last_data, _day),
    _measure("Steps\na day", "steps"),
    MemberColumn("Active min\na week", _active, lambda a: f"{'At least ' * a[1]}{7 * a[0]:,.0f}"),
    MemberColumn(
        "Five-year\nmortality",  # its class must never be read as a level of exercise
        lambda each: None if each.risk is None else (each.risk, each.risk_at_least),
        lambda risk: _risk(*risk),
    ),
)
PATIENTS = (
    *(_NAME, _ID, *_FIGURES),
    MemberColumn("Weeks\nkept", lambda each: each.adherence, "{:.0%}".format),
    MemberColumn("Review due", lambda each: each.review_on, _day),
)
PARTICIPANTS = (
    *(_ID, *_FIGURES),
    MemberColumn(
        "Included", lambda each: each.lacks, lambda lacks: f"No: needs {lacks}" if lacks else "Yes"
    ),
)

Filter = Callable[[Member], object]
_EVERYONE: dict[str, Filter] = {"Everyone": lambda each: True}
_HIGH: dict[str, Filter] = {"High mortality risk": lambda m: (m.risk or 0) >= HIGH_FROM}
PATIENT_FILTERS: dict[str, Filter] = {
    **_EVERYONE,
    "Need attention": lambda each: each.attention,
    **_HIGH,
    "On a plan": lambda each: each.care in (PatientStatus.ON_PLAN, PatientStatus.INTERIM),
    "Review due": lambda each: each.review_on and each.review_on <= each.as_of,
    "No recent data": lambda each: not each.days,
}
PARTICIPANT_FILTERS: dict[str, Filter] = {
    **_EVERYONE,
    "Included": lambda each: not each.lacks,
    "Excluded": lambda each: each.lacks,
    **_HIGH,
}
