"""The dose that the network learns from, and the hit rates, on a real clinic."""

from datetime import date

import pytest

from core.clinical.intensity import Intensity
from core.clinical.vo2max import Vo2max
from core.prescription.draft import NO_AEROBIC, Dose, Stage
from core.prescription.minutes_done import Ticks
from core.prescription.retests import Retest, agreement
from core.workflows import access
from core.workflows.follow_up import completed_programmes, record_ticks
from core.workflows.patients import add_patient
from tests.plans import ANN, both_parts, sign, tell, wear

PRESCRIBED = {"stages": (Stage(12, Dose(3, 30, Intensity.MODERATE)),), "reason": "A test"}
IN_ZONE, ABOVE_ZONE = 115, 140  # bpm


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def four_weeks(clinic, ticks=(), edits=PRESCRIBED):
    """Signs a plan four weeks ago, with a diary or a count of days for each week, and retests."""
    signed = sign(clinic, 28, edits, vo2max=20, regular_exerciser=True)
    weeks = (both_parts(signed, n, d) if isinstance(d, int) else d for n, d in enumerate(ticks, 1))
    record_ticks(clinic, "F1", signed.number, dict(enumerate(weeks, 1)))
    tell(clinic, vo2max=22)


def done(clinic):
    (retest,) = completed_programmes(clinic)
    assert (retest.weeks, retest.gain) == (4, pytest.approx(10))
    found = retest.programme
    return found and pytest.approx((found.days, found.minutes, found.reserve_percent))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ticks", "dose"),
    [
        ((2, 2), (2, 30, 49.5)),  # the two blank weeks are not zero
        ((2, 2, 0, 0), (1, 30, 49.5)),
        ((3,), None),
        ((Ticks(move_days=3),) * 4, None),
        ((Ticks(move_days=7, minutes=(10, 0, 20)),) * 2, (2, 15, 49.5)),
        ((Ticks(minutes=(100,)),) * 2, (3, 100 / 3, 49.5)),  # a total, in sessions of about 30
        ((Ticks(session_days=2),) * 2, (2, 30, 49.5)),
        ((), None),
        ((0, 0, 0, 0), None),
    ],
)
def test_the_tick_diary_gives_the_dose_and_only_a_stated_zero_is_zero(clinic, ticks, dose):
    four_weeks(clinic, ticks)
    assert done(clinic) == dose


@pytest.mark.slow
def test_a_wearable_gives_the_days_minutes_and_intensity(clinic):
    four_weeks(clinic)
    wear(clinic, 28, [40, 0, 4, 0, 40, 0, 0], pulse=IN_ZONE)
    wear(clinic, 21, [40, 0, 0, 0, 40, 0, 0], pulse=ABOVE_ZONE)
    assert done(clinic) == (2, 40, (49.5 + 66.5) / 2)


@pytest.mark.slow
def test_unworn_days_are_not_days_of_rest(clinic):
    four_weeks(clinic)
    half, too_few = [20, 0, 20, 0, None, None, None], [0, 0, 0, None, None, None, None]
    wear(clinic, 28, half + half + too_few, pulse=IN_ZONE, cadence=110)
    assert done(clinic) == (3.5, 20, 49.5)


@pytest.mark.slow
def test_days_of_strength_exercise_are_no_aerobic_dose(clinic):
    four_weeks(clinic, (3, 3, 3, 3), {"stages": (Stage(12, NO_AEROBIC),), "modes": ()})
    assert done(clinic) is None


def test_larger_errors_lower_the_fixed_hit_rate_but_not_the_papers():
    def retest(error):
        before, after = (Vo2max(v, "measured", None, date(2026, 1, 1)) for v in (20, 22 + error))
        return Retest(before, after, (5, 15), 12, 10 + 5 * error, None)

    near, far = (agreement([retest(size * e) for e in (-1, -0.3, 0.1, 1)]) for size in (1, 5))
    assert near.hit_rate(1) == far.hit_rate(1)
    assert (near.fixed_hit_rate, far.fixed_hit_rate) == (1, 0.25)
    assert (near.no_change_hit_rate, far.no_change_hit_rate) == (0.25, 0.25)
