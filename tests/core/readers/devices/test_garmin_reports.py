from datetime import date

import pytest

from core.errors import UserError, YearNeededError
from core.lifelog.recording import Total
from core.readers.devices import garmin_reports
from core.readers.options import ReadingOptions
from tests.core.readers.devices.conformance import Conformance, read

STEPS = "Date,Actual,Goal\n"
SLEEP = "Sleep Score 7 Days,Score,Resting Heart Rate,Quality,Duration,Bedtime,Wake Time\n"


class TestGarminReports(Conformance):
    source = garmin_reports.NAME

    @pytest.fixture
    def sample(self, write):
        write(
            STEPS + "2024-05-13,3100,6000\n2024-05-14,4800,6000\n2024-05-15,0,6000\n", "Steps.csv"
        )
        write(
            "Date,Resting Heart Rate\n2024-05-13,64\n2024-05-14,62 bpm\n", "Resting Heart Rate.csv"
        )
        write("Date,Actual,Goal\n2024-05-06,90,150\n2024-05-13,70,150\n", "Intensity Minutes.csv")
        nights = "2024-05-14,--,--,--,--,--,--\n2024-05-13,70,64,Fair,6h 5min,11:10 PM,5:40 AM\n"
        return write(SLEEP + nights, "Sleep.csv").parent

    def test_each_gives_daily_figures_and_an_unworn_day_has_none(self, sample):
        first = {Total.STEPS: 3100, Total.RESTING_HEART_RATE: 64, Total.MINUTES_ASLEEP: 365}
        assert read(sample).people[""].totals == {
            date(2024, 5, 13): first,
            date(2024, 5, 14): {Total.STEPS: 4800, Total.RESTING_HEART_RATE: 62},
        }


@pytest.mark.parametrize("headings", [STEPS, "Steps\n,Actual,Goal\n"])
def test_dates_without_a_year_need_one(write, headings):
    path = write(headings + 'Dec 31,"5,100",6000\nJan 1,2200,6000\n', "a.csv")
    with pytest.raises(YearNeededError):
        read(path)
    assert read(path, options=ReadingOptions(year=2024)).people[""].totals == {
        date(2023, 12, 31): {Total.STEPS: 5100},
        date(2024, 1, 1): {Total.STEPS: 2200},
    }


@pytest.mark.parametrize(
    "dates",
    [
        ("Mar 4", "Mar 11"),
        ("2024-03-01", "2024-04-01"),
        ("Mar 2024", "Apr 2024"),
        ("Mar", "Apr"),
        ("Mar 4-10", "Mar 11-17"),
        ("Feb 26 - Mar 3", "Mar 4-10"),
    ],
)
def test_a_week_or_a_month_is_never_a_day(write, dates):
    path = write(STEPS + "".join(f"{each},31000,42000\n" for each in dates), "Steps.csv")
    with pytest.raises(UserError, match="by the week or the month"):
        read(path, options=ReadingOptions(year=2024))


def test_average_sleep_is_never_a_night(write):
    text = "Date,Avg Duration,Avg Bedtime,Avg Wake Time\nNov 1-7,6h 11min,11:00 PM,6:00 AM\n"
    with pytest.raises(UserError, match="by the week or the month"):
        read(write(text, "Sleep.csv"))


def test_another_report_with_the_same_headings_is_not_steps(write):
    with pytest.raises(UserError, match="other than steps"):
        read(write(STEPS + "2024-05-13,40,150\n2024-05-14,75,150\n", "report.csv"))
