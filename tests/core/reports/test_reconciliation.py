from core.lifelog.merge import compare_totals
from core.lifelog.recording import Recording
from core.reports.reconciliation import agreement, differences_table
from tests.core.lifelog.test_device_days import abroad, totals_of
from tests.helpers import UTC


def test_a_day_abroad_is_explained():
    people = {"A": compare_totals([abroad(2000)], UTC), "B": compare_totals([abroad(2600)], UTC)}
    whole, short = differences_table(people).rows
    assert whole[:5] == ["A", "5 Mar 2024", "2,000", "1,000", "1,000 (the minutes)"]
    assert ("time zone" in whole[5], "missing" in whole[5]) == (True, False)
    assert ("time zone" in short[5], "missing" in short[5]) == (True, True)
    assert short[4] == "1,600 (the minutes and the 600 that they miss)"


def test_totals_without_minutes_have_nothing_to_reconcile():
    days = compare_totals([Recording("Ring", (), totals_of(4000, 5000))], UTC)
    assert (agreement(days), differences_table({"": days}).rows) == ("", [])
