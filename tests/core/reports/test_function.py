from datetime import date, timedelta

import pytest

from core.clinical.chart import Observation
from core.clinical.charting import chart_on
from core.clinical.fitness import findings
from core.clinical.patient import Patient
from core.reports.function import ChangeVerdict, trend, trends

TODAY = date(2025, 6, 1)


def visits(field, *values, age=78, **other):
    """A woman with a result every 30 days, up to today."""
    patient = Patient("F1", "UTC", birth_date=date(2025 - age, 1, 1), sex="female")
    days = [TODAY - timedelta(30 * ago) for ago in reversed(range(len(values)))]
    seen = [Observation(field, value, day) for day, value in zip(days, values, strict=True)]
    seen += [Observation(name, value, TODAY) for name, value in other.items()]
    return chart_on(patient, seen, TODAY)


@pytest.mark.parametrize(
    ("test", "values", "first", "last"),
    [
        ("up_and_go_s", (20, 15, 17), ChangeVerdict.BETTER, ChangeVerdict.WORSE),
        ("up_and_go_s", (20, 19, 18.1), ChangeVerdict.NEITHER, ChangeVerdict.NEITHER),
        ("up_and_go_s", (0, 12, 0), ChangeVerdict.NEITHER, ChangeVerdict.WORSE),
        ("walk_4m_s", (8, 0, 5), ChangeVerdict.BETTER, ChangeVerdict.BETTER),
        ("chair_stands", (12, 11, 10), ChangeVerdict.WORSE, ChangeVerdict.NEITHER),
    ],
)
def test_a_change_is_judged_since_the_first_and_the_last_test(test, values, first, last):
    found = trend(visits(test, *values), test)
    assert (found.since_first.verdict, found.since_last.verdict) == (first, last)


def test_unable_is_no_time_and_meets_no_norm():
    found = trend(visits("up_and_go_s", 14, 0), "up_and_go_s")
    assert (found.latest.value, found.latest.words, found.norm.met) == (None, "Unable", False)
    assert str(found.since_last) == "was 14 s on 2 May 2025: meaningfully worse"


def test_an_untested_measure_neither_meets_nor_misses_its_norm():
    gait = trends(visits("grip_kg", 20))[0]
    assert (gait.latest, gait.norm.met, gait.since_first) == (None, None, None)


def test_cut_offs_for_older_adults_are_not_used_for_the_young():
    found = trend(visits("walk_4m_s", 3, 6, age=45), "walk_4m_s")
    assert (found.norm, found.band, found.since_last.verdict) == (
        None,
        None,
        ChangeVerdict.NOT_JUDGED,
    )


@pytest.mark.parametrize(
    ("test", "values"),
    [
        ("walk_4m_s", (4.9, 5)),
        ("up_and_go_s", (11.9, 12)),
        ("chair_stands", (10, 9)),
        ("grip_kg", (16, 15.9)),
        ("walk_6min_m", (280, 270)),
    ],
)
def test_the_norms_agree_with_the_findings_at_their_edges(test, values):
    for value, met in zip(values, (True, False), strict=True):
        chart = visits(test, value, height_cm=160, weight_kg=60)
        assert trend(chart, test).norm.met is met
        assert findings(chart)[0].concern is not met


def test_us_units_convert_the_walk_with_its_norm_and_its_change():
    chart = visits("walk_6min_m", 300, height_cm=160, weight_kg=60)
    metric, us = (trend(chart, "walk_6min_m", each) for each in (False, True))
    assert us.latest.words == "984 ft"
    assert us.norm.limit == pytest.approx(metric.norm.limit / 0.3048)
    assert us.meaningful == pytest.approx(20 / 0.3048)
