"""Gives the words of a patient's sheets in the patient's language.

Everything is in English, except within `in_language`. Babel is imported only when another language
is used, so that English sheets and start-up stay quick.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from core.formatting import WEEKDAYS, long_date, short_date

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
Made = TypeVar("Made")


@dataclass(frozen=True)
class Language:
    code: str
    # By the English, or its singular: the translation, or each of its plural forms.
    entries: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    plural_form: Callable[[int], int] = lambda count: 0
    checked: bool = True
    in_place_of: str = ""  # the name of the patient's language, if it has no catalogue


ENGLISH = Language("en")
_CURRENT = ContextVar("language", default=ENGLISH)


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    """Sets the language of the sheets that this thread makes within the block."""
    token = _CURRENT.set(language)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def current() -> Language:
    """Returns the language of the sheet that is being made."""
    return _CURRENT.get()


def current_language() -> str:
    """Returns the code of the language of the sheet that is being made."""
    return current().code


def is_english() -> bool:
    """Returns whether the sheet that is being made is in English."""
    return current_language() == ENGLISH.code


def in_english(make: Callable[[], Made]) -> Made:
    """Returns what `make` gives in English, whatever the sheet's language."""
    with in_language(ENGLISH):
        return make()


def _(message: str) -> str:
    """Returns a message in the sheet's language, or in English if it has no translation."""
    return current().entries.get(message, (message,))[0]


def N_(message: str) -> str:
    """Marks a message for the catalogues, to be translated later with `_`."""
    return message


def ngettext(one: str, many: str, count: int) -> str:
    """Returns the form of a message that suits a count."""
    if forms := current().entries.get(one):
        return forms[current().plural_form(count)]
    return one if count == 1 else many


def bilingual(message: str) -> str:
    """Returns a short message that both the patient and the clinic must be able to read."""
    return " / ".join(dict.fromkeys([_(message), message]))


def day_name(weekday: int, short: bool = False) -> str:
    """Returns a weekday's name, from Monday at 0."""
    if is_english():
        return WEEKDAYS[weekday] if short else _DAYS[weekday]
    from babel.dates import get_day_names

    return get_day_names("abbreviated" if short else "wide", locale=current_language())[weekday]


def date_words(day: date, year: bool = True) -> str:
    """Returns a date as the patient's language writes it."""
    if is_english():
        return long_date(day) if year else short_date(day)
    from babel.dates import format_date, format_skeleton

    if year:
        return format_date(day, "long", current_language())
    return format_skeleton("MMMd", day, locale=current_language())


def number_words(number: int) -> str:
    """Returns a whole number, with its thousands marked as the patient's language marks them."""
    if is_english():
        return f"{number:,}"
    from babel.numbers import format_decimal

    return format_decimal(number, locale=current_language())


def listed(items: list[str], either: bool = False) -> str:
    """Joins items as "a, b and c", or as "a, b or c"."""
    if is_english():
        last = " or " if either else " and "
        return last.join(filter(None, [", ".join(items[:-1]), items[-1]]))
    from babel.lists import format_list

    return format_list(items, "or" if either else "standard", current_language())
