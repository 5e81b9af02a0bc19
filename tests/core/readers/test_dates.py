from datetime import date, datetime, timedelta

import pytest

from core.errors import UserError, YearNeededError
from core.readers import dates as date_reader
from core.readers.options import DateOrder, ReadingOptions
from core.readers.wearables import read_exports
from tests.helpers import UTC, minute


def read(path, **options):
    return read_exports([path], lambda person: UTC, ReadingOptions(**options)).people[""]


def days(write, *dates, **options):
    rows = "".join(f'"{each}",{1000 + at}\n' for at, each in enumerate(dates))
    totals = read(write(f"day,steps\n{rows}"), **options).totals
    return [str(day) for day in sorted(totals, key=lambda day: [*totals[day].values()])]


def test_dates_without_a_year_are_asked_about(write):
    with pytest.raises(YearNeededError, match="Mar 4"):
        days(write, "Mar 4", "Mar 5")


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (("Mar 4", "Tue, Mar 5", "6 March", "7-Mar"), [f"2024-03-0{day}" for day in (4, 5, 6, 7)]),
        (("Dec 30", "Dec 31", "Jan 1", "Total"), ["2023-12-30", "2023-12-31", "2024-01-01"]),
        (("Jan 2", "Dec 31"), ["2024-01-02", "2023-12-31"]),
        (("28/2", "29/2", "1/3"), ["2024-02-28", "2024-02-29", "2024-03-01"]),
    ],
)
def test_the_year_is_that_of_the_latest_date(write, dates, expected):
    assert days(write, *dates, year=2024) == expected


@pytest.mark.parametrize(
    ("dates", "year", "cause"),
    [
        (("Feb 28", "Feb 29"), 2023, "not in the calendar for 2023"),
        (("Oct 1", "Mar 1"), 2024, "does not show which year"),
        (("Mar 1", "2024-03-02"), 2024, "does not show which year"),
        (("Mar 1",), date.today().year + 2, "in the future"),
        (("3/4", "3/5"), 2024, "day or the month first"),
        (("Mar 2024", "Apr 2024"), 2024, "not a date"),
    ],
)
def test_a_year_is_never_guessed(write, dates, year, cause):
    with pytest.raises(UserError, match=cause):
        days(write, *dates, year=year)


def test_the_order_of_dates_applies_to_those_without_a_year(write):
    assert days(write, "3/4", year=2024, order=DateOrder.MONTH_FIRST) == ["2024-03-04"]


@pytest.mark.parametrize(
    "stamp",
    [
        *("2024-05-13T14:00:00.123456789Z", "2024-05-13 14:00:07.5", "2024-05-13T14"),
        *("1715608800123456", "1715608800123456789", "1715608800123.5", "1715608800.25"),
        *("20240513T160000+0200", "20240513140000", "202405131400", "2024-05-13 14:00 Uhr"),
        *("13 mei 2024 14:00", "13 may. 2024 14:00", "13. Mai 2024 14:00"),
    ],
)
def test_a_stamp_may_have_any_precision(write, stamp):
    (series,) = read(write(f"time,steps\n{stamp},5\n")).series
    assert series.starts.tolist() == [minute("2024-05-13 14:00")]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.000Z", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y,%H:%M:%S"],
)
def test_a_clock_time_is_parsed_once_for_each_hour(write, monkeypatch, spelling):
    parsed, parse = [], date_reader._clock
    monkeypatch.setattr(date_reader, "_clock", lambda text: parsed.append(text) or parse(text))
    monkeypatch.setattr("core.readers.stamps._STAMPS_AT_ONCE", 100)
    times = [datetime(2024, 3, 20, 22) + timedelta(seconds=61 * at) for at in range(200)]
    rows = "".join(f"{each.strftime(spelling)},{60 + each.minute}\n" for each in times)
    headings = "date,time" if "," in spelling else "time"
    [series] = read(write(f"{headings},heart_rate\n{rows}")).series
    assert series.starts.tolist() == [minute(f"{each:%Y-%m-%d %H:%M}") for each in times]
    assert len([*filter(None, parsed)]) == 4


def test_the_end_of_a_day_is_the_last_possible_time(write):
    clocks = "23:58:00", "23:59:60", "23:60:00", "24:00:00", "24:00:01", "24:01:00", "25:01:00"
    rows = "".join(f"2024-03-20 {each},70\n" for each in clocks)
    [file] = read_exports([write(f"time,heart_rate\n{rows}")], lambda person: UTC).files
    assert file.set_aside == ["Set aside 4 with an impossible date."]
