from datetime import date

import pytest

from core.errors import FieldError
from core.readers.form_parsing import latest_day_of

TODAY = date(2025, 6, 10)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2019", date(2019, 12, 31)),
        ("February 2020", date(2020, 2, 29)),
        ("3/2021", date(2021, 3, 31)),
        ("2025", TODAY),
        ("jun 2025", TODAY),
        ("3 Mar 2021", None),
    ],
)
def test_a_year_or_month_is_its_latest_day(text, day):
    assert latest_day_of("stroke_date", text, TODAY) == day


@pytest.mark.parametrize("text", ["2026", "Jul 2025", "13/2020", "spring 2020"])
def test_a_future_or_unreadable_month_is_refused(text):
    with pytest.raises(FieldError):
        latest_day_of("stroke_date", text, TODAY)


def test_a_clearance_needs_its_day():
    assert latest_day_of("clearance_date", "2024", TODAY) is None
