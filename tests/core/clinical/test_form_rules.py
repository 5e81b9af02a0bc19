from datetime import date

import pytest

from core.clinical import form_rules
from core.clinical.chart import CLEARANCE_TERMS

DAY = date(2025, 3, 1)


@pytest.mark.parametrize(
    ("field", "earlier", "bears_weight", "withdrawn"),
    [
        ("clearance_date", DAY, None, CLEARANCE_TERMS),
        ("clearance_date", None, None, ()),
        ("fracture_date", DAY, True, ("full_weight_bearing",)),
        ("fracture_date", DAY, False, ()),  # a ban stays
        ("stroke_date", DAY, True, ()),
    ],
)
def test_a_new_date_withdraws_the_last_ones_terms(field, earlier, bears_weight, withdrawn):
    before = {field: earlier, "full_weight_bearing": bears_weight}
    assert form_rules.answers_withdrawn_by(field, before) == withdrawn


def test_no_one_becomes_a_never_smoker():
    assert "never" in form_rules.possible_smoking_habits("never")
    assert "never" not in form_rules.possible_smoking_habits("former")
