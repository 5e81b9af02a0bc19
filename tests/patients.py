"""Generated patients for property tests."""

from hypothesis import strategies as st

from core.clinical.conditions import conditions
from core.clinical.medicines import classes
from core.lifelog.days import Day
from core.lifelog.wear import WearRule
from tests.helpers import ago, chart


def wearable_days(count=7, **metrics):
    usual = {"steps": 5000, "peak_cadence": 70, "moderate_minutes": 0, "vigorous_minutes": 0}
    return [Day(ago(count - n), WearRule.STEPS, True, **usual | metrics) for n in range(count)]


def some(options, most):
    return st.sets(st.sampled_from(sorted(options)), max_size=most)


def any_patient():
    """Most pass screening, since it is the plans that need testing."""
    return st.builds(
        chart,
        sex=st.sampled_from(["female", "male"]),
        age=st.integers(18, 100),
        bmi=st.integers(17, 45),
        resting_hr=st.integers(50, 101),
        systolic=st.integers(105, 182),
        regular_exerciser=st.booleans(),
        walking_aid=st.booleans(),
        walk_4m_s=st.sampled_from([None, None, 3.5, 7]),
        falls_last_year=st.sampled_from([0, 0, 0, 1, 2]),
        conditions=some(conditions(), 4),
        medications=some(classes(), 2),
        cardiac_event_date=st.sampled_from([None, ago(500), ago(60)]),
        clearance_date=st.sampled_from([ago(10), ago(10), None]),
        clearance_intensity=st.sampled_from(["moderate", "vigorous"]),
        measured_peak_hr=st.none() | st.integers(90, 190),
        angina_hr=st.none() | st.integers(90, 170),
        defibrillator_hr=st.none() | st.integers(120, 220),
    )


# The clinical reference's eleventh case.
FRAIL = {
    "age": 84,
    "conditions": {"vertebral_fracture"},
    "falls_last_year": 2,
    "feet_together_s": 10,
    "semi_tandem_s": 10,
    "tandem_s": 2,
    "walk_4m_s": 6.5,
    "five_rises_s": 17.5,
    "up_and_go_s": 21,
}
ULCER = {
    "conditions": {"diabetes", "foot_ulcer"},
    "medications": {"insulin"},
    "clearance_date": ago(5),
}
