from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings

from core.clinical.intensity import Intensity
from core.models.dose import model
from core.models.trained import shipped
from core.prescription.checks import unsafe
from core.prescription.draft import NO_AEROBIC, Dose, Stage
from core.prescription.plan import plan_from
from core.prescription.target_choices import target_choices
from tests.core.prescription.test_plan import any_proposal, assert_within_limits, suggested
from tests.helpers import chart
from tests.patients import any_patient
from tests.people import FRAIL_FALLER


def choices_for(suggestion, gain=10, **edits):
    return target_choices(suggestion, replace(suggestion.draft, **edits), gain, shipped("dose"))


def test_only_the_networks_target_follows_the_patient_and_the_gain():
    younger, older = (suggested(chart(age=age, regular_exerciser=True)) for age in (62, 78))
    low, high, old = choices_for(younger, 5), choices_for(younger, 25), choices_for(older, 5)
    assert low.pooled.stages == high.pooled.stages == younger.draft.stages
    assert low.pooled.proposal == old.pooled.proposal
    assert low.network.weeks < high.network.weeks
    assert low.network.proposal != old.network.proposal


def test_a_target_builds_from_the_prescribers_first_week_within_the_limits():
    suggestion = suggested(chart(age=70, max_minutes=20))
    found = choices_for(suggestion, 25, stages=(Stage(12, Dose(2, 15, Intensity.VIGOROUS)),))
    assert found.network.proposal.minutes > 20
    assert found.network.stages[0].dose == Dose(2, 15, Intensity.MODERATE)
    assert found.network.stages[-1].dose == Dose(5, 20, Intensity.MODERATE)


@pytest.mark.parametrize("answers", [{"age": 80}, {"age": 59}, FRAIL_FALLER | {"age": 70}])
def test_nothing_is_offered_to_those_whom_the_trials_do_not_cover(answers):
    assert choices_for(suggested(chart(**answers))) is None


def test_nothing_is_offered_for_a_plan_that_must_not_build_or_has_no_aerobic_part():
    usual = suggested(chart(age=70))
    assert choices_for(usual)
    assert choices_for(replace(usual, draft=replace(usual.draft, held_level=True))) is None
    assert choices_for(usual, modes=(), stages=(Stage(12, NO_AEROBIC),)) is None


@pytest.mark.slow
@settings(max_examples=200)
@given(any_patient(), any_proposal)
def test_no_target_passes_a_limit_whatever_the_network_says(patient, proposal):
    suggestion = suggested(patient)
    with patch.object(model.DoseModel, "network_alone", return_value=proposal):
        found = suggestion.draft and choices_for(suggestion)
    if found:
        draft = replace(suggestion.draft, stages=found.network.stages)
        assert not list(unsafe(draft, suggestion.screening))
        assert_within_limits(plan_from(suggestion, draft), suggestion)
