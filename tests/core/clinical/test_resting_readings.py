"""Readings past their limits give one piece of advice, with the date of an old one."""

from datetime import timedelta

from core.clinical.limits import Limits
from core.clinical.screening import screen
from core.formatting import long_date
from tests.helpers import chart


def reasons(found):
    return [each.text for each in screen(found, Limits()).reasons]


def test_one_urgent_number_makes_the_whole_pressure_urgent():
    (text,) = reasons(chart(systolic=186, diastolic=112))
    assert all(words in text for words in ("186 mmHg is", "112 mmHg is", "medical review today"))
    assert "Repeat" not in text


def test_an_old_reading_has_its_date():
    then = chart(systolic=186)
    (text,) = reasons(then.on(then.as_of + timedelta(14)))
    assert f"186 mmHg, on {long_date(then.as_of)}, is above 180 mmHg. Repeat" in text
