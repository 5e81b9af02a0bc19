"""Which entries are a nitrate for an attack, and what that rule does to a signed plan."""

from dataclasses import replace

import pytest

from core.clinical.limits import Limits
from core.clinical.screening import screen
from core.models.trained import shipped
from core.prescription.plan import plan_from
from core.prescription.signed import SignedPlan, conflicts, lacks_warnings
from core.prescription.suggestion import suggest
from tests.helpers import ago, chart


@pytest.mark.parametrize(
    ("field", "entry", "carried"),
    [
        ("medications", "GTN spray prn", True),
        ("medications", "Glyceryl trinitrate 500 microgram tablets", True),
        ("medications", "Nitrostat 0.4 mg SL", True),
        ("medications", "angina spray", True),
        ("medications", "Isosorbide dinitrate spray", True),
        ("conditions", "IHD on GTN", True),
        ("medications", "GTN patch 5mg", False),
        ("medications", "Rectogesic", False),
        ("medications", "Isosorbide mononitrate 60mg", False),
        ("medications", "Mometasone nasal spray", False),
    ],
)
def test_only_a_fast_nitrate_is_to_be_carried(field, entry, carried):
    found = screen(chart(**{field: {entry}}), Limits()).precautions
    assert any(each.name == "angina_reliever" for each in found) == carried


def test_a_plan_from_before_the_rule_is_flagged_but_not_suspended():
    patient = chart(
        conditions={"IHD"}, medications={"GTN spray"}, clearance_date=ago(2), max_minutes=20
    )
    suggestion = suggest(patient, [], Limits(), shipped("dose"))
    plan = plan_from(suggestion)
    older = replace(plan, facts=tuple(set(plan.facts) - {"angina_reliever"}), printed_weeks=None)
    new, old = (SignedPlan(1, patient.as_of, "Pat", each, patient) for each in (plan, older))
    assert not list(conflicts(old, patient, Limits()))
    assert [lacks_warnings(each, suggestion.screening) for each in (old, new)] == [True, False]
