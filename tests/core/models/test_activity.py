from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from core.clinical.charting import observations_of
from core.clinical.patient import Patient
from core.demo.lifelogs import Device, Habits, generate
from core.lab.activity.training_set import coarsened
from core.lab.boosting import fit_trees
from core.lifelog.merge import merge
from core.lifelog.timeline import Timeline
from core.models.activity import model
from core.models.activity.explanation import explain_epoch
from core.models.activity.features import COLUMN, epoch_features
from core.models.activity.heart import Heart
from core.models.activity.small_trees import SmallTrees
from core.models.trained import shipped
from tests.helpers import TODAY, UTC, answers, days_of, minute, series

BAND = generate(Habits(5, (40, 40), 118, device=Device.BAND, forgets=0), date(2024, 5, 6), UTC, 1)
TREES = model.loaded(shipped("activity"))
TEN = 40  # the epoch that starts at 10:00


def heart_of(**given):
    return Heart.of(Patient("F1", "UTC"), observations_of(answers(**given), TODAY))


def hour_at_ten(pulse=None, steps=None, span=1, heart=None):
    """The levels of an hour of exercise in a day that is otherwise quiet."""
    signals = []
    if pulse:
        rates = [58] * 420 + [68] * 180 + [pulse] * 60 + [68] * 780
        signals.append(series("heart_rate", "2024-05-01 00:00", rates[::span], span))
    if steps is not None:
        counts = np.array([0] * 480 + [10, 0, 0, 0] * 30 + [steps] * 60 + [10, 0, 0, 0] * 195)
        signals.append(series("steps", "2024-05-01 00:00", counts.reshape(-1, span).sum(1), span))
    return days_of(*signals, heart=heart)[0].epochs["level"][TEN : TEN + 4].tolist()


def test_a_bout_is_seen_across_the_edge_of_an_epoch():
    walk = series("steps", "2024-05-01 10:10", [90] * 10 + [0] * 20 + [90] * 3)
    rows = epoch_features(next(merge([replace(BAND, series=(walk,), totals={})], UTC)), Heart())
    assert rows[TEN : TEN + 4, COLUMN["bout_80"]].tolist() == [5, 5, 0, 0]
    assert rows[TEN : TEN + 4, COLUMN["steps"]].tolist() == [450, 450, 270, 0]


@pytest.mark.parametrize("span", [1, 15])
@pytest.mark.parametrize("with_pulse", [True, False])
def test_levels_rise_with_cadence(with_pulse, span):
    for steps, level in ((0, 1), (25, 2), (135, 4)):
        pulse = 68 + steps // 2 if with_pulse else None
        assert hour_at_ten(pulse, steps, span)[1:3] == [level] * 2


def test_calories_change_nothing():
    with_energy = days_of(*BAND.series, series("kcal", "2024-05-02 10:00", [15] * 180))
    assert [day.epochs.tolist() for day in with_energy] == [
        day.epochs.tolist() for day in days_of(*BAND.series)
    ]


@pytest.mark.parametrize("span", [1, 15])
@pytest.mark.parametrize("steps", [0, None])
def test_cycling_is_not_sedentary(steps, span):
    assert min(hour_at_ten(120, steps, span)) >= 3
    assert hour_at_ten(150, steps, span) == [4] * 4
    assert hour_at_ten(70, steps, span) == [1] * 4


def test_a_ride_at_dawn_is_neither_sleep_nor_sitting():
    def day(pulse):
        rates = series("heart_rate", "2024-05-01 00:00", [58] * 360 + [pulse] * 120 + [68] * 960)
        steps = series("steps", "2024-05-01 00:00", [0] * 480 + [10, 0, 0, 0] * 240)
        return days_of(rates, steps)[0].summary

    idle, ride = day(60), day(135)
    assert (idle.sleep_minutes, ride.sleep_minutes) == (480, 360)
    assert ride.sedentary_minutes == idle.sedentary_minutes


def test_a_ride_is_not_its_own_rest():
    (day,) = days_of(series("heart_rate", "2024-05-01 10:00", [140] * 120))
    assert day.epochs["level"][TEN : TEN + 8].tolist() == [4] * 8


def test_the_same_slow_walk_is_harder_work_at_85():
    young, old = (hour_at_ten(120, 55, heart=Heart(born=2024 - age))[1] for age in (25, 85))
    assert 1 < young < old


def test_atrial_fibrillation_at_rest_is_not_exercise():
    heart = heart_of(conditions={"atrial_fibrillation"})
    assert hour_at_ten(140, 0, heart=heart) == [1] * 4


def test_a_measured_peak_outranks_age():
    assert heart_of().peak_on(date(2025, 1, 1)) == pytest.approx(208 - 0.7 * 68)
    assert heart_of(measured_peak_hr=120).peak_on(date(2025, 1, 1)) == 120


def test_an_explanation_adds_up_to_the_score_of_the_stored_level():
    fine = coarsened(next(merge([BAND], UTC)), 15, 15)
    rates, steps = (fine.values[name][::15] for name in ("heart_rate", "steps"))
    start = int(fine.edges[0])
    coarse = series("heart_rate", start, rates, 15), series("steps", start, 15 * steps, 15)
    features = epoch_features(next(merge([replace(BAND, series=coarse, totals={})], UTC)), Heart())
    timeline, scores = Timeline(days_of(*coarse), UTC), TREES.margin(features)
    labeller = model.Labeller(shipped("activity"), Heart())
    for at in (minute("2024-05-03 00:00"), minute("2024-05-03 10:10"), minute("2024-05-04 23:50")):
        why = explain_epoch(timeline, at, labeller)
        total = why.baseline + sum(each.value for each in why.contributions)
        assert total == pytest.approx(scores[(at - timeline.start) // 15].max(), abs=1e-4)


def test_a_level_that_heart_rate_set_says_so():
    rates = series("heart_rate", "2024-05-01 00:00", [62] * 600 + [112] * 60 + [62] * 780)
    timeline = Timeline(days_of(rates, series("steps", "2024-05-01 00:00", [0] * 1440)), UTC)
    labeller = model.Labeller(shipped("activity"), Heart())
    why = explain_epoch(timeline, minute("2024-05-01 10:15"), labeller)
    assert "42% of the way from rest to peak, which is moderate" in why.text
    assert not why.contributions


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 9, 2500])
def test_numpy_gives_exactly_the_margins_of_xgboost(count):
    rng = np.random.default_rng(0)
    rows = rng.integers(-5, 120, (2500, len(COLUMN))).astype(np.float32)  # so some lie on a cut
    rows[rng.random(rows.shape) < 0.2] = np.nan
    deep = {"objective": "multi:softprob", "num_class": 3, "max_depth": 9}
    own = SmallTrees(fit_trees(deep, 2, rows, rng.integers(3, size=len(rows))).stored)
    for trees in (TREES, own):
        assert np.array_equal(trees.log_odds(rows[:count]), trees.margin(rows[:count], "cpu"))
