"""What a plan's printed diary asks for, and how it is read when it comes back."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from core.errors import FieldError
from core.prescription.minutes_done import Ticks
from core.prescription.plan import BORG_TOP, Plan

MINUTES_IN_A_WEEK = 7 * 24 * 60
_NUMBER = re.compile(r"\d{1,6}")


class Figure(StrEnum):
    """One of a week's figures, by its name in `Ticks`, in the order of the paper."""

    SESSION_DAYS = "session_days"
    MOVE_DAYS = "move_days"
    MINUTES = "minutes"
    PAIN = "pain"
    EFFORT = "effort"


def figures_of(plan: Plan, entered: Iterable[Ticks | None]) -> list[Figure]:
    """Returns the figures that a plan's diary asks for, and any others that were entered.

    A plan with Borg's scale was printed with one row, for the days on which the minutes were done.
    A reprint of it has today's rows.
    """
    asked = {
        Figure.SESSION_DAYS: plan.top_effort == BORG_TOP and plan.draft.modes,
        Figure.MOVE_DAYS: plan.draft.practices,
        Figure.MINUTES: plan.draft.modes,
        Figure.PAIN: True,
        Figure.EFFORT: plan.draft.modes,
    }
    weeks = list(entered)
    return [each for each in Figure if asked[each] or any(as_typed(w, each) for w in weeks)]


def as_typed(ticks: Ticks | None, figure: Figure) -> str:
    """Returns a figure as it is typed, or "" if it is not known."""
    if ticks and figure is Figure.MINUTES:
        return "+".join(map(str, ticks.minutes))
    value = getattr(ticks, figure) if ticks else None
    return "" if value is None else str(value)


def typed_minutes(text: str) -> tuple[int, ...] | None:
    """Reads a week's total, or its days as in 10+15+10. Returns None if it is neither."""
    parts = text.replace("+", " ").split()
    return tuple(map(int, parts)) if all(map(_NUMBER.fullmatch, parts)) else None


def read_week(week: int, typed: Mapping[Figure, str]) -> Ticks | None:
    """Reads what was typed for a week. A blank figure is unknown, and a blank week is None."""
    minutes = typed_minutes(typed.get(Figure.MINUTES, ""))
    if minutes is None:
        raise FieldError(f"week {week}", "Enter the minutes as a total, or as in 10+15+10.")
    others = {each.value: text.strip() for each, text in typed.items() if each != Figure.MINUTES}
    if not all(_NUMBER.fullmatch(text) for text in others.values() if text):
        raise FieldError(f"week {week}", "Enter days, pain and effort as whole numbers.")
    numbers = {name: int(text) for name, text in others.items() if text}
    return Ticks(minutes=minutes, **numbers) if minutes or numbers else None


def check_week(week: int, ticks: Ticks, plan: Plan) -> None:
    """Refuses a figure that cannot be true."""
    efforts = plan.efforts
    if any(days not in (None, *range(8)) for days in (ticks.move_days, ticks.session_days)):
        raise FieldError(f"week {week}", "Days are 0 to 7.")
    if min(ticks.minutes, default=0) < 0 or sum(ticks.minutes) > MINUTES_IN_A_WEEK:
        raise FieldError(f"week {week}", "A week cannot hold those minutes. Is a + missing?")
    if ticks.pain not in (None, *range(11)):
        raise FieldError(f"week {week}", "Pain is 0 to 10.")
    if ticks.effort not in (None, *efforts):
        raise FieldError(f"week {week}", f"Effort is {efforts[0]} to {efforts[-1]}.")
