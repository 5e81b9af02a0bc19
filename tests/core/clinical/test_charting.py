from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from core.clinical.chart import Observation
from core.clinical.charting import chart_on, charts_on
from core.clinical.home_log import NO_HOME_LOG
from core.clinical.patient import Patient

days = st.integers(0, 6).map(lambda number: date(2024, 5, 1) + timedelta(number))
ANSWERS = {
    "age": st.integers(70, 72),
    "tandem_s": st.sampled_from([3, 10]),
    "one_leg_s": st.sampled_from([3, 10]),
    "clearance_date": days,
    "clearance_hr": st.integers(100, 101),
    "fracture_date": days,
    "full_weight_bearing": st.booleans(),
    "conditions": st.frozensets(st.sampled_from(["copd", "diabetes"])),
}
observations = st.one_of(
    st.builds(Observation, st.just(field), answer | st.none(), days)
    for field, answer in ANSWERS.items()
)


@given(st.lists(observations, max_size=14), st.sets(days).map(sorted))
def test_charts_made_in_one_pass_are_those_made_one_by_one(seen, asked):
    patient = Patient("F1", "UTC")
    together = list(charts_on(patient, seen, asked, NO_HOME_LOG))
    assert together == [chart_on(patient, seen, day) for day in asked]
